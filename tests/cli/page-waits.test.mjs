// What a page waits for, where a recorded case cannot show it: Escape, notices, and the orders of a search.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { explore, folderWith, rondo } from './rondo.mjs';

const site = (page) => ({ cwd: folderWith({ 'page.html': page }) });

test('Escape closes what was opened last, and a dialog may refuse', () => {
  const options = site(`<dialog id=box><div id=menu popover></div></dialog><script>
    box.showModal();
    menu.showPopover();
    menu.onbeforetoggle = () => console.log('menu');
    box.addEventListener('cancel', (event) => console.log('refused') ?? event.preventDefault(), { once: true });
    box.onclose = () => console.log('closed');
  </script>`);
  const presses = Array(3).fill(['--press', 'Escape']).flat();
  assert.equal(rondo([...presses, 'page.html'], options).stdout, 'menu\nrefused\nclosed\n');
});

test('an event that never fires is named once, on standard error and in the report', () => {
  const options = site(`<video id=film></video><p id=text></p><script>
    film.oncanplay = text.onended = onscroll = text.onscroll = () => {};
    for (const type of ['copy', ...'abcdefghijklmnop', 'wheel']) document.body.addEventListener(type, () => {});
  </script>`);
  const { status, stderr } = rondo(['page.html'], options);
  assert.deepEqual([status, stderr.match(/'\w+'/g)], [0, ["'scroll'", "'canplay'"]]);
  const { failed, neverFired } = explore(['page.html'], options);
  assert.deepEqual([failed, neverFired], [false, "'scroll', 'canplay'"]);
  assert.match(rondo(['explore', 'page.html'], options).stdout, /never fire here: 'scroll', 'canplay'/);
});

test('a page gains no order from styles and preloads that it does not wait for', () => {
  const ordersWith = (head, script = '') => {
    const page = `${head}<input id=field><script>${script}
      field.focus();
      setTimeout(() => (field.className = 'dim'));
      setTimeout(() => console.log('done'), 20);
    </script>`;
    return explore(['page.html'], site(page)).orders;
  };
  const head = '<link rel=modulepreload href=a.js><style>.dim { opacity: 0; transition: 9ms }</style>';
  assert.equal(ordersWith(head), ordersWith(''));
  assert.ok(ordersWith(head, 'ontransitionend = () => {};') > ordersWith(''));
});
