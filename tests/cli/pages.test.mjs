import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { explore, folderWith, rondo } from './rondo.mjs';

function open(files, ...options) {
  const pages = typeof files === 'string' || Buffer.isBuffer(files) ? { 'page.html': files } : files;
  return rondo([...options, path.join(folderWith(pages), Object.keys(pages)[0])]);
}

test('a page reads the same however it was saved', () => {
  const page = (meta) => `<!DOCTYPE html>${meta}\n<P>中\n文</P>\n<SCRIPT SRC="a b.js"></SCRIPT>`;
  const script = 'console.log(JSON.stringify(document.querySelector("p").textContent), "文")';
  const gbk = (text) => Buffer.from(text.replaceAll('中', '\xd6\xd0').replaceAll('文', '\xce\xc4'), 'latin1');
  const variants = [
    [page(''), script],
    [`\ufeff${page('<meta charset=gbk>').replaceAll('\n', '\r\n')}`, `\ufeff${script}`],
    [Buffer.from(`\ufeff${page('')}`, 'utf16le'), `\ufeff${script}`],
    [gbk(page('<!-- <meta charset=utf-8> --><meta charset="GBK">')), gbk(script)],
    [gbk(page('<meta http-equiv=Content-Type content="text/html; charset=gb2312">')), gbk(script)],
    [page('<meta charset=nonsense>'), script],
  ];
  for (const [html, js] of variants) {
    const { stdout, stderr } = open({ 'é #1/Page.HTML': html, 'é #1/a b.js': js });
    assert.equal(stdout + stderr, '"中\\n文" 文\n');
  }
});

test('an error in an inline script has its place in the page, and the page goes on', () => {
  const { stdout, stderr, status } =
    open(`<script>onerror = (...details) => console.log(details.slice(0, 3).join())</script>
<p>
<script>
  null.x;
</script><script>)</script><script>console.log('next')</script>`);
  assert.match(stdout, /^Uncaught TypeError: .*,http:\/\/localhost\/page.html,4\nUncaught SyntaxError: .*,5\nnext\n$/);
  assert.match(stderr, /page\.html:4\n {2}null\.x;\n/);
  assert.equal(status, 1);
});

test('a script that is missing, or outside the folder, is a 404 and no failure', () => {
  const html =
    '<script src="none.js"></script><script src="../secret.js"></script><script src="..%2Fsecret.js"></script>';
  const { stdout, stderr, status } = open({ 'site/page.html': html, 'secret.js': 'console.log("ran")' });
  assert.match(stderr, /^Failed to load http:\/\/localhost\/none\.js: 404 \(Not Found\)\n(Failed to load .*\n){2}$/);
  assert.deepEqual([stdout, status], ['', 0]);
});

test('a linked style sheet applies until it is removed', () => {
  const html = `<link rel=stylesheet href=a.css onload="console.log('load')"><p><script>
    const color = () => console.log(getComputedStyle(document.querySelector('p')).color);
    color();
    onload = () => (document.querySelector('link').remove(), color());
  </script>`;
  assert.equal(open({ 'page.html': html, 'a.css': 'p { color: red }' }).stdout, 'rgb(255, 0, 0)\nload\nrgb(0, 0, 0)\n');
});

test('a script may add to Object.prototype before the DOM is loaded', () => {
  const script = `Object.prototype.extra = () => {};
    const input = document.body.appendChild(document.createElement('input'));
    input.onclick = (event) => console.log(event.type, Object.hasOwn(Node, 'extra'));
    input.click();`;
  const { stdout, stderr } = open({ 'page.js': script }, '--host', 'browser');
  assert.equal(stdout + stderr, 'click false\n');
});

test('input for an element that is not there is refused', () => {
  const missing = open('<p>', '--click', '#none');
  assert.match(missing.stderr, /^rondo: --click: no element matches '#none'/);
  const invalid = open('<p>', '--type', 'p >', 'x');
  assert.match(invalid.stderr, /^rondo: --type: 'p >' is not a valid selector/);
  assert.deepEqual([missing.status, invalid.status], [2, 2]);
});

test('a page that is cut short runs what is whole', () => {
  const { stdout, status } = open(
    '<b><p><script>onload = () => console.log(document.body.children.length)</script></b><script>broken(',
  );
  assert.deepEqual([stdout, status], ['2\n', 0]);
});

test('a timeout signal holds the page only for a listener, and unheard signals from any() are collected', () => {
  const { stdout } = open(
    `<script>
      const source = AbortSignal.timeout(600_000);
      for (let i = 0; i < 100_000; i++) AbortSignal.any([source]);
      AbortSignal.any([AbortSignal.timeout(20)]).onabort = ({ target }) => console.log(target.reason.name);
    </script>`,
    '--max-memory',
    '24M',
  );
  assert.equal(stdout, 'TimeoutError\n');
});

test('detached trees are collected, with their listeners and observers', () => {
  const { stdout } = open(
    `<body><script>
      const observer = new MutationObserver(() => {});
      for (let i = 0; i < 300; i++) {
        const box = document.body.appendChild(document.createElement('div'));
        box.innerHTML = '<p class="a"><b>text</b></p>'.repeat(300);
        box.addEventListener('click', () => box.style.color);
        box.style.color = box.children[0].classList[0];
        box.remove();
        observer.observe(box, { childList: true });
      }
      console.log('done');
    </script>`,
    '--max-memory',
    '24M',
  );
  assert.equal(stdout, 'done\n');
});

test('only --any-source lets an interval count from the end of its callback', () => {
  const page = ['--host', 'browser', 'tests/cases/browser/races/interval-vs-inner-timeout.js'];
  const outputs = (...options) => explore([...options, ...page]).outcomes.map(({ stdout }) => stdout);
  const usual = 'interval 1\ninterval 2\ntimeout\n';
  assert.deepEqual(outputs(), [usual]);
  assert.deepEqual(outputs('--any-source'), [usual, 'interval 1\ntimeout\ninterval 2\n']);
});
