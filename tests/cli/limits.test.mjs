// What happens at each limit of docs/limits.md that no other test meets, and when the system's own run out.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { folderWith, RONDO, rondo } from './rondo.mjs';

/** Runs rondo under `ulimit LIMIT`. */
function limited(limit, args) {
  return spawnSync('sh', ['-c', `ulimit ${limit} && exec "$0" "$@"`, RONDO, ...args], {
    encoding: 'utf8',
    timeout: 60_000,
  });
}

// Each would hold 300 MB, little of it in the heap.
const HOARDS = {
  'shared buffers': 'const all = []; repeat(() => all.push(new SharedArrayBuffer(1e5)))',
  messages: 'const { port1, port2 } = new MessageChannel(); repeat(() => port1.postMessage(text))',
  'transferred buffers': `const { port1, port2 } = new MessageChannel();
    repeat(() => { const buffer = new ArrayBuffer(1e5); port1.postMessage(buffer, [buffer]); })`,
  broadcasts: `const [from, to] = [1, 2].map(() => new BroadcastChannel('a'));
    repeat(() => from.postMessage(text)); from.close(); to.close()`,
  'file writes': "const bytes = Buffer.from(text); repeat(() => fs.writeFile('/dev/null', bytes, () => {}))",
  codecs: 'const all = []; repeat(() => all.push(zlib.createGzip()))',
  'inflated bytes': 'zlib.gunzipSync(Buffer.concat(Array(3000).fill(zlib.gzipSync(text))))',
};
const PRELUDE = "const text = 'x'.repeat(1e5), repeat = (action) => { for (let i = 0; i < 3000; i++) action(); };";

for (const [name, code] of Object.entries(HOARDS)) {
  test(`--max-memory bounds ${name}`, () => {
    const { status, stderr } = rondo(['--max-memory', '16M', '-e', PRELUDE + code]);
    assert.match(stderr, /out of memory: .* 16 MB/);
    assert.equal(status, 2);
  });
}

test('memory outside the heap is given back', () => {
  const code = `const { port1, port2 } = new MessageChannel();
    repeat(() => {
      const cycle = { buffer: new SharedArrayBuffer(2e4) };
      cycle.self = cycle;
      port1.postMessage(text.slice(0, 2e4));
      worker_threads.receiveMessageOnPort(port2);
    });
    for (let i = 0; i < 100; i++) zlib.deflateSync('a');`;
  const { status, stderr } = rondo(['--max-memory', '16M', '-e', PRELUDE + code]);
  assert.deepEqual([status, stderr], [0, '']);
});

const OVERFLOW = 'try { (function f() { f(); })(); } catch (error) { console.log(error.name); }';
const needsAddressSpace = { skip: process.env.SANITIZE ? 'a sanitizer reserves terabytes' : false };

test('the default heap limit is within a cap on address space', needsAddressSpace, () => {
  const { status, stderr } = limited('-v 204800', ['-e', 'for (const all = []; ; ) all.push(new Array(100).fill(0))']);
  assert.match(stderr, /out of memory/);
  assert.equal(status, 2);
});

test('the stack has room when all other address space is taken', needsAddressSpace, () => {
  const fill = 'const all = []; try { for (;;) all.push(new SharedArrayBuffer(1e6)); } catch { all.pop(); }';
  const { stdout } = limited('-v 204800', ['--max-memory', '1G', '-e', `console.log(); ${fill} ${OVERFLOW}`]);
  assert.equal(stdout, '\nRangeError\n');
});

test('recursion throws under a small hard limit on the stack', () => {
  assert.equal(limited('-s 512', ['-e', OVERFLOW]).stdout, 'RangeError\n');
});

test('the first asynchronous call can find no descriptor free', () => {
  for (const free of [0, 1, 2, 3, 4]) {
    const code = `const { openSync, closeSync, stat } = fs, { spawnSync } = child_process, held = [];
      try { for (;;) held.push(openSync('/dev/null')); } catch {}
      held.splice(0, ${free}).forEach((descriptor) => closeSync(descriptor));
      console.log(spawnSync('true').error.code);
      try { stat('.', () => {}); } catch (error) { console.log(error.message); }
      held.forEach((descriptor) => closeSync(descriptor));`;
    const { status, stdout } = limited('-n 32', ['-e', code]);
    assert.match(stdout, /^EMFILE\n.*Too many open files/);
    assert.equal(status, 0);
  }
});

test('a long chain of iterators throws', () => {
  const code = `const links = [(inner) => inner.drop(0), Iterator.concat, (inner) => Iterator.from({ __proto__: null, [Symbol.iterator]: () =>
      Object.setPrototypeOf(inner, { next: inner.next, return: inner.return }) })];
    for (const link of links) {
      let iterator = [1].values();
      for (let i = 0; i < 2e4; i++) iterator = link(iterator);
      try { iterator.next(); } catch (error) { console.log(error.name); }
    }
    let iterator = [1].values();
    for (let i = 0; i < 2e4; i++) iterator = iterator.drop(0);
    try { iterator.return(); } catch (error) { console.log(error.name); }`;
  assert.equal(limited('-s 1024', ['-e', code]).stdout, 'RangeError\n'.repeat(4));
});

test('an overflow in a listener is reported as any error is', () => {
  const code = `const target = new EventTarget(), fire = () => target.dispatchEvent(new Event('a'));
    target.addEventListener('a', fire);
    fire();`;
  for (const host of ['node', 'browser']) {
    const { status, stderr } = rondo(['--host', host, '-e', code]);
    assert.match(stderr, /RangeError/);
    assert.equal(status, 1);
  }
});

test('a report never replaces a file that the program loads', () => {
  const files = { 'main.js': "require('./part.js');", 'part.js': '// A part.' };
  const cwd = folderWith(files);
  for (const name of Object.keys(files)) {
    const { status, stderr } = rondo(['explore', '--junit', name, 'main'], { cwd });
    assert.match(stderr, /would be lost/);
    assert.equal(status, 2);
    assert.equal(fs.readFileSync(path.join(cwd, name), 'utf8'), files[name]);
  }
});

test('a program can watch files while an older trace is replaced', () => {
  const cwd = folderWith({ 'trace.html': 'old' });
  assert.equal(rondo(['trace', '--real', '-e', "fs.watch('.').close()"], { cwd }).status, 0);
});

test('a program can come from a pipe that has a name', () => {
  const { stdout } = spawnSync('bash', ['-c', '"$0" <(echo "console.log(1)")', RONDO], { encoding: 'utf8' });
  assert.equal(stdout, '1\n');
});
