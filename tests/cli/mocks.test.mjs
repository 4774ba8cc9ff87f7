// The answer of a `fetch` or an `XMLHttpRequest` that the program has replaced may be late.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { explore, folderWith, rondo } from './rondo.mjs';

const failuresOf = (report) => report.outcomes.filter(({ failed }) => failed);
const outputsOf = (args) => [...new Set(explore(args).outcomes.map(({ stdout }) => stdout))].sort();

const TWO_FETCHES = "for (const url of 'ab') globalThis.fetch(url).then(console.log);";
const WAYS_TO_REPLACE = {
  assignment: 'fetch = mock',
  'assignment, once the real one has been read': 'const real = fetch; fetch = mock',
  'a second assignment': 'fetch = undefined; fetch = mock',
  'a computed key': "globalThis[['fetch'][0]] = mock",
  'delete, and then assignment': 'delete globalThis.fetch; globalThis.fetch = mock',
  'Object.assign': 'Object.assign(globalThis, { fetch: mock })',
  'Object.defineProperty': "Object.defineProperty(globalThis, 'fetch', { value: mock })",
  'a getter': 'Object.defineProperties(globalThis, { fetch: { get: () => mock } })',
  "node:test's mock": "require('node:test').mock.method(globalThis, 'fetch', mock)",
};

test('the answers of a fetch can change places, however it was replaced', () => {
  for (const [way, code] of Object.entries(WAYS_TO_REPLACE)) {
    const program = `const mock = async (url) => url; ${code}; ${TWO_FETCHES}`;
    assert.deepEqual(outputsOf(['-e', program]), ['a\nb\n', 'b\na\n'], way);
  }
});

test('with --network local they cannot, and the report says so', () => {
  const { stdout } = rondo(['explore', '--network', 'local', '-e', `fetch = async (url) => url; ${TWO_FETCHES}`]);
  assert.match(stdout, /Not tried: .*the late answer of a mock \(--network slow\)/);
  assert.doesNotMatch(stdout, /b\n\s*a/);
});

test('a mock stays a plain property, and the real fetch can be put back', () => {
  const program = `const real = fetch;
    fetch = Object.assign(async () => {}, { calls: 1 });
    console.log(Object.getOwnPropertyDescriptor(globalThis, 'fetch').value.calls);
    fetch = real;
    console.log(fetch === real);`;
  assert.deepEqual(outputsOf(['-e', program]), ['1\ntrue\n']);
});

test('a page may still declare a fetch of its own, or make it read-only', () => {
  const scripts = [
    'fetch; fetch = () => 1; console.log(fetch.length)',
    'var fetch = 2; fetch++; console.log(window.fetch)',
    "Object.defineProperty(window, 'fetch', { writable: false }); fetch = 4; console.log(fetch)",
    'XMLHttpRequest',
    'function XMLHttpRequest() {} XMLHttpRequest = 5; console.log(window.XMLHttpRequest)',
  ];
  const cwd = folderWith({ 'page.html': scripts.map((script) => `<script>${script}</script>`).join('') });
  assert.deepEqual(outputsOf([`${cwd}/page.html`]), ['0\n3\n3\n5\n']);
});

const MOCK_XHR = `globalThis.XMLHttpRequest = class extends EventTarget {
  #url;
  readyState = 0;
  open(method, url) { this.#url = url; this.readyState = 1; }
  send() { if (this.#url !== 'by hand') Promise.resolve().then(() => this.respond()); }
  abort() { if (this.readyState < 4) this.dispatchEvent(new Event('abort')); this.readyState = 0; }
  respond() {
    this.responseText = this.#url;
    for (this.readyState of [2, 3, 4]) this.onreadystatechange?.();
    this.dispatchEvent(new Event('load'));
  }
};
function get(url) { const request = new XMLHttpRequest(); request.open('GET', url); request.send(); return request; }`;

const STALE_PAGES = {
  fetch: [
    'window.fetch = async (url) => url; const ask = (url, done) => fetch(url).then(done);',
    /^the answer to fetch of p \(page.html:\d+\) came \d+ ms late$/,
  ],
  XMLHttpRequest: [
    `${MOCK_XHR} const ask = (url, done) => (get(url).onreadystatechange = function () {
      if (this.readyState === 4) done(this.responseText);
    });`,
    /^the answer to XMLHttpRequest of p \(page.html:\d+\) came \d+ ms late$/,
  ],
};

for (const [client, [mock, reason]] of Object.entries(STALE_PAGES)) {
  test(`a page that mocks ${client} shows a stale answer, and its mended twin does not`, () => {
    const page = (guard) => `<input id=q><p id=out></p><script>${mock}
      q.oninput = () => ask(q.value, (text) => ${guard} && (out.textContent = text));</script>`;
    const options = { cwd: folderWith({ 'page.html': page('true'), 'fixed.html': page('text === q.value') }) };
    const input = ['--type', '#q', 'pa', '--expect', '#out', 'pa'];
    const [failure] = failuresOf(explore([...input, 'page.html'], options));
    assert.equal(failure.kind, 'network');
    assert.match(failure.reasons[0], reason);
    assert.equal(rondo(['run', '--replay', failure.replay, ...input, 'page.html'], options).status, 1);
    const fixed = explore(['--latency', '20s', ...input, 'fixed.html'], options);
    assert.deepEqual([fixed.complete, fixed.failed], [true, false]);
  });
}

test('a late XMLHttpRequest ends once, can be aborted, and is not late if it is answered by hand', () => {
  const outputs = (code) => outputsOf(['-e', `${MOCK_XHR} ${code}`]);
  const once = "const a = get('a'); a.onreadystatechange = () => a.readyState === 4 && console.log('done');";
  assert.deepEqual(outputs(once), ['done\n']);
  const aborted = `const a = get('a');
    for (const type of ['load', 'abort']) a.addEventListener(type, () => console.log(type));
    setTimeout(() => a.readyState < 4 && a.abort(), 10);`;
  assert.deepEqual(outputs(aborted), ['abort\n', 'load\n']);
  const byHand = `const a = get('by hand');
    a.addEventListener('load', () => console.log('load'));
    setTimeout(() => (a.respond(), console.log('checked')));`;
  assert.deepEqual(outputs(byHand), ['load\nchecked\n']);
});
