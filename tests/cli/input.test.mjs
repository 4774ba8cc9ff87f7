// Input from the command line: when it comes, what it reaches, and --expect.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { explore, folderWith, rondo } from './rondo.mjs';

const site = (page, files) => ({ cwd: folderWith({ 'page.html': page, 'ok.json': '{}', ...files }) });
const failuresOf = (report) => report.outcomes.filter(({ failed }) => failed);

test('explore finds the stale response in the search box, and none once it is fixed', () => {
  const input = ['--type', '#search', 'pa', '--expect', '#results', 'Paris, Parma'];
  const [failure] = failuresOf(explore([...input, 'examples/search-box']));
  const replay = rondo(['run', '--replay', failure.replay, ...input, 'examples/search-box/']);
  assert.deepEqual(
    [replay.status, replay.stderr],
    [1, 'Expected "Paris, Parma" in #results, but its text is "Paris, Parma, Perth, Porto"\n'],
  );
  const fixed = explore([...input, 'examples/search-box/fixed.html']);
  assert.deepEqual([fixed.complete, fixed.failed], [true, false]);
});

test('input races only with --expect, and a departure says what it came before', () => {
  const options = site(`<button id=pay></button><p id=out></p><script>
    let isValid = false;
    fetch('ok.json').then(() => (isValid = true));
    pay.onclick = () => (out.textContent = isValid ? 'paid' : 'refused');
  </script>`);
  const waits = rondo(['explore', '--click', '#pay', 'page.html'], options);
  assert.equal(waits.status, 0);
  assert.match(waits.stdout, /input that races: it always waited for the page \(--expect\)/);
  const [failure] = failuresOf(explore(['--click', '#pay', '--expect', '#out', 'paid', 'page.html'], options));
  assert.deepEqual(failure.reasons, ['the click on #pay came before the response to /ok.json (page.html:3)']);
});

test('--fault fails a request that the page makes, and none of its own scripts', () => {
  const app = (more) => `fetch('ok.json').then(() => 'done')${more}.then((text) => (out.textContent = text))`;
  const files = { 'careless.js': app(''), 'careful.js': app(".catch(() => fetch('ok.json').then(() => 'done'))") };
  const search = (script) =>
    explore(
      ['--fault', 'ECONNRESET', '--expect', '#out', 'done', 'page.html'],
      site(`<p id=out></p><script src=${script}></script>`, files),
    );
  assert.deepEqual(failuresOf(search('careless.js'))[0].reasons, [
    'the response to /ok.json (careless.js:1) failed with ECONNRESET',
  ]);
  assert.equal(search('careful.js').failed, false);
});

test('racing input waits for its target, even if a long timer brings it', () => {
  const options = site(`<p id=out></p><script>
    fetch('ok.json').then(() => setTimeout(() => {
      document.body.append(Object.assign(document.createElement('button'), { onclick: () => (out.textContent = 'yes') }));
    }, 9000));
  </script>`);
  const report = explore(['--click', 'button', '--expect', '#out', 'yes', 'page.html'], options);
  assert.deepEqual([report.complete, report.failed], [true, false]);
  const { status, stderr } = rondo(['explore', '--click', '#none', '--expect', '#out', 'yes', 'page.html'], options);
  assert.equal(status, 2);
  assert.match(stderr, /--click: no element matches '#none'/);
});

test('the check waits for what a late timer starts', () => {
  const options = site(`<p id=out></p><script>
    setTimeout(() => setTimeout(() => requestAnimationFrame(() => (out.textContent = 'shown')), 3000), 3000);
  </script>`);
  assert.equal(rondo(['run', '--simulate', '--expect', '#out', 'shown', 'page.html'], options).status, 0);
});

test('a long timer holds no input back, but a user who races may outwait it', () => {
  const options = site(`<button id=save></button><p id=out></p><script>
    let hasSession = true;
    setTimeout(() => (hasSession = false), 300000);
    save.onclick = () => (out.textContent = hasSession && performance.now() < 1000 ? 'saved' : 'lost');
  </script>`);
  const args = ['--click', '#save', '--expect', '#out', 'saved', 'page.html'];
  assert.equal(rondo(['run', '--simulate', ...args], options).status, 0);
  assert.equal(failuresOf(explore(args, options))[0].kind, 'slow');
});

for (const [state, markup, reason] of [
  ['disabled', '<button id=go disabled></button>', 'disabled'],
  ['inert', '<div inert><button id=go></button></div>', 'inert, or behind a modal dialog'],
  [
    'behind a dialog',
    '<button id=go></button><dialog id=d></dialog><script>d.showModal()</script>',
    'inert, or behind a modal dialog',
  ],
]) {
  test(`a click on what is ${state} is lost, and a failure says so`, () => {
    const options = site(`${markup}<p id=out></p><script>onclick = () => (out.textContent = 'yes')</script>`);
    const { status, stderr } = rondo(['--click', '#go', '--expect', '#out', 'yes', 'page.html'], options);
    assert.equal(status, 1);
    assert.equal(stderr, `Expected "yes" in #out, but its text is ""\n  the click on #go was lost: it was ${reason}\n`);
  });
}

test('selectors reach into open shadow trees, and into no closed one', () => {
  const options = site(`<div id=a></div><div id=b></div><div id=c></div><script>
    for (const host of [a, b, c])
      host.attachShadow({ mode: host === c ? 'closed' : 'open' }).innerHTML = '<p title="x y">' + host.id + '</p>';
  </script>`);
  const status = (selector, text) => rondo(['--expect', selector, text, 'page.html'], options).status;
  assert.deepEqual([status('p', 'a'), status('body > #b [title="x y"]', 'b'), status('#c p', 'c')], [0, 0, 1]);
});

test('each --expect is checked, reads the value of a field, and ends a page that never would', () => {
  const options = site('<input><p> a </p><script>setInterval(() => {}, 100)</script>');
  const checks = ['--expect', 'input', 'hi', '--expect', 'p', 'a', '--expect', 'b', 'c'];
  const { status, stderr } = rondo(['run', '--simulate', ...checks, '--type', 'input', 'hi', 'page.html'], options);
  assert.deepEqual([status, stderr], [1, 'Expected "c" in b, but no element matches\n']);
});

test('--expect reads text as a person does', () => {
  const options = site('<p id=out>\n  Cafe\u0301&nbsp;au\n  lait</p><input id=field value="a  b">');
  const statusOf = (...words) => rondo(['--expect', ...words, 'page.html'], options).status;
  assert.deepEqual(
    [statusOf('#out', 'Caf\u00e9 au lait'), statusOf('#field', 'a  b'), statusOf('#field', 'a b')],
    [0, 0, 1],
  );
});

test('under --expect, what waits in minified code with no source map is no hang', () => {
  const script =
    "let end; new Promise((resolve) => (end = resolve)).then(() => {}); fetch('ok.json').then(() => end()); go.onclick = () => (end = () => {});";
  const kindsFor = (source) => {
    const options = site('<button id=go>go</button><script src=app.js></script>', { 'app.js': source });
    return failuresOf(explore(['--click', '#go', '--expect', '#go', 'go', 'page.html'], options)).map(
      ({ kind }) => kind,
    );
  };
  assert.deepEqual([kindsFor(script), kindsFor(script + ';'.repeat(2000))], [['hang'], []]);
});

test('a bad key or selector is refused before any input comes', () => {
  const options = site('<button onclick="console.log(1)"></button>');
  for (const [bad, message] of [
    [['--press', 'Ctrl+k'], /--press: 'Ctrl\+k' is no key/],
    [['--expect', '#', 'a'], /--expect: '#' is not a valid selector/],
  ]) {
    const { status, stdout, stderr } = rondo(['--click', 'button', ...bad, 'page.html'], options);
    assert.deepEqual([status, stdout], [2, '']);
    assert.match(stderr, message);
  }
});

test('a folder stands for its page, unless Node can run it and nothing asks for a browser', () => {
  const page = '<p>a</p><script>console.log("page")</script>';
  const options = site('', { 'dist/index.html': page, 'app/index.html': page, 'app/index.js': 'console.log("node")' });
  const printed = (...args) => rondo(args, options).stdout;
  assert.deepEqual(
    [printed('dist/'), printed('app'), printed('--hover', 'p', 'app'), printed('--host', 'browser', 'app')],
    ['page\n', 'node\n', 'page\n', 'page\n'],
  );
});

test('input does not race for a hidden element, and the report says so if that stays hidden', () => {
  const page = (shows) => `<style>.away { display: none }</style><div id=box class=away><button id=go></button></div>
    <p id=out></p><script>
      let state = 'early';
      fetch('ok.json').then(() => ((state = 'ready'), ${shows} && box.classList.remove('away')));
      go.onclick = () => (out.textContent = state);
    </script>`;
  for (const shows of [true, false]) {
    const report = explore(['--click', '#go', '--expect', '#out', 'ready', 'page.html'], site(page(shows)));
    assert.deepEqual([report.failed, report.complete, report.leftAlone.includes('hiddenInput')], [false, true, !shows]);
  }
});

test('--early-input finds a button that is there before its script', () => {
  const options = site('<button id=go></button><p id=out></p><script defer src=app.js></script>', {
    'app.js': "go.onclick = () => (out.textContent = 'clicked')",
  });
  const words = ['--click', '#go', '--expect', '#out', 'clicked', 'page.html'];
  const usual = explore(words, options);
  assert.deepEqual([usual.failed, usual.leftAlone.includes('earlyInput')], [false, true]);
  const [failure] = failuresOf(explore(['--early-input', ...words], options));
  assert.match(failure.reasons[0], /^the click on #go came before the response to \/app.js/);
  assert.equal(rondo(['run', '--replay', failure.replay, ...words], options).status, 1);
  assert.equal(rondo(['--early-input', ...words], options).status, 0);
});

test('a script that starts in a timeout is still loading, until --early-input', () => {
  const options = site(`<button id=go></button><p id=out></p>
    <script type=module>setTimeout(() => (go.onclick = () => (out.textContent = 'clicked')))</script>`);
  const words = ['--click', '#go', '--expect', '#out', 'clicked', 'page.html'];
  assert.deepEqual(
    [explore(words, options).failed, explore(['--early-input', ...words], options).failed],
    [false, true],
  );
});

test('typing into a component reaches its field, and a failed check says if keys went elsewhere', () => {
  const options = site(`<div id=box></div><input id=other><p id=out></p><script>
    box.attachShadow({ mode: 'open' }).innerHTML = '<button></button><input>';
    box.oninput = ({ data }) => data === '!' && other.focus();
  </script>`);
  const type = (target, text) => rondo(['--type', target, text, '--expect', '#box input', text, 'page.html'], options);
  assert.equal(type('#box', 'ab').status, 0);
  assert.match(type('#box', 'a!b').stderr, /its text is "a!"\n.*#box went elsewhere: the focus moved away/);
  assert.match(type('#out', 'a').stderr, /#out went elsewhere: it does not take the focus/);
});

test('the pointer, a tick and the focus start transitions', () => {
  const options = site(`<style>
      * { transition: opacity 50ms }
      #a:hover, :checked + p, form:focus-within { opacity: 0.5 }
    </style><b id=a>a</b><input type=checkbox id=box><p id=b>b</p><form id=c><input id=field></form>
    <script>addEventListener('transitionend', ({ target }) => console.log(target.id))</script>`);
  const { stdout } = rondo(
    ['--simulate', '--hover', '#a', '--click', '#box', '--type', '#field', 'x', 'page.html'],
    options,
  );
  assert.equal(stdout, 'a\na\nb\nc\n');
});

test('an element has a size only while it is displayed', () => {
  const options = site(`<body><p id=a>a</p><div hidden><p id=b>b</p></div><script>
    for (const each of [a, b, document.createElement('p')])
      console.log(each.offsetWidth > 0, each.getBoundingClientRect().height > 0, each.getClientRects().length, each.offsetParent?.localName);
  </script>`);
  assert.equal(rondo(['page.html'], options).stdout, `true true 1 body\n${'false false 0 undefined\n'.repeat(2)}`);
});

test('what can scroll has room for the rows of a virtual list', () => {
  const options = site('<div id=list style="overflow: auto"></div><script>console.log(list.offsetHeight)</script>');
  assert.equal(rondo(['page.html'], options).stdout, '768\n');
});

test('a beacon reaches the server, and the clipboard keeps its text', () => {
  const options = site(
    `<p id=out></p><script type=module>
      await navigator.clipboard.writeText('copied');
      navigator.sendBeacon('/log', await navigator.clipboard.readText());
    </script>`,
    {
      'server.cjs': `require('http').createServer((request, response) =>
        request.on('data', (data) => console.log(request.method, request.url, \`\${data}\`)).on('end', () => response.end())).listen(3000)`,
    },
  );
  assert.equal(rondo(['--server', 'server.cjs', 'page.html'], options).stdout, 'POST /log copied\n');
});

test('a search lets IndexedDB be slower than a timer', () => {
  const options = site(`<p id=out></p><script>
    indexedDB.open('notes').onsuccess = () => (out.textContent = 'stored');
    setTimeout(() => (out.textContent = 'typed'), 100);
  </script>`);
  const [failure] = failuresOf(explore(['--expect', '#out', 'typed', 'page.html'], options));
  assert.equal(failure.kind, 'slow');
  assert.match(failure.reasons[0], /^the answer to a request to IndexedDB \(page.html:2\) came \d+ ms late$/);
});

/** Lines 1 to 3 of the bundle are a package's, and the rest is `app.js`. */
function bundled(library, app) {
  const mappings = `AAAA;AACA;AACA;ACFA${';AACA'.repeat(app.length - 1)}`;
  const map = { version: 3, sources: ['node_modules/frame/index.js', 'app.js'], mappings };
  return site('<script src=bundle.js></script>', {
    'bundle.js': `${[...library, ...app].join('\n')}\n//# sourceMappingURL=bundle.js.map`,
    'bundle.js.map': JSON.stringify(map),
    'app.js': app.join('\n'),
  });
}

test("an error in a bundle shows the app's line, and folds the frames of packages", () => {
  const library = ["function inner() { throw new Error('no') }", 'function outer() { inner() }', ''];
  const { stderr } = rondo(['page.html'], bundled(library, ['let a;', 'outer();']));
  assert.match(stderr, /^\S*app.js:2\nouter\(\);\n.*Error: no\n {4}… 2 frames in frame\n {4}at \S*app.js:2/s);
});

test("an error shows none of rondo's own frames", () => {
  const { stderr } = rondo(['page.html'], site("<script>fetch('nonsense://a')</script>"));
  assert.match(stderr, /TypeError: Failed to fetch/);
  assert.doesNotMatch(stderr, /at .*rondo:/);
});

test('a package in a bundle is not blamed for a request, nor for what it leaves waiting', () => {
  const library = [
    'function get(url) { return fetch(url) }',
    'function animate() { let end; new Promise((resolve) => (end = resolve)).then(',
    '  () => {}); return end }',
  ];
  const app = [
    'let end = animate();',
    "get('ok.json').then(() => end(console.log('a')));",
    "get('ok.json?').then(() => (end = () => {}));",
  ];
  const report = explore(['page.html'], bundled(library, app));
  assert.deepEqual([report.failed, report.complete], [false, true]);
  const logs = ["get('ok.json').then(() => console.log('a'));", "get('ok.json?').then(() => console.log('b'));"];
  const { stdout } = rondo(['explore', 'page.html'], bundled(library, logs));
  assert.match(stdout, /the response to \/ok.json \(app.js:1\) waited until the response to \/ok.json\? \(app.js:2\)/);
});
