import assert from 'node:assert/strict';
import test from 'node:test';
import { folderWith, rondo } from './rondo.mjs';

const WORLDS = [[], ['--simulate']];
const inWorker = (source, rest = '') =>
  `new (require('worker_threads').Worker)(${JSON.stringify(source)}, { eval: true })${rest}`;

function outputsOf(args, options) {
  const { complete, outcomes } = JSON.parse(rondo(['explore', '--json', '--budget', '50s', ...args], options).stdout);
  assert.ok(complete);
  return outcomes.map(({ stdout }) => stdout.trim().replaceAll('\n', ' ')).sort();
}

test("a worker's error that nobody listens for ends the process, after the worker's output", () => {
  for (const world of WORLDS) {
    const { status, stdout, stderr } = rondo([
      'run',
      ...world,
      '-e',
      inWorker('console.log(1); console.log(2); throw new Error("boom")'),
    ]);
    assert.deepEqual([status, stdout], [1, '1\n2\n']);
    assert.match(stderr, /Error: boom/);
  }
});

test("rondo's own error in a worker ends the whole run", () => {
  for (const world of WORLDS) {
    const program = inWorker('process.dlopen()', ".on('error', () => {}).on('exit', () => console.log('exit'))");
    const { status, stdout, stderr } = rondo(['run', ...world, '-e', program]);
    assert.deepEqual([status, stdout], [2, '']);
    assert.match(stderr, /^rondo: process\.dlopen is not implemented[^\n]*\n$/);
  }
});

test("a page's worker that runs out of memory ends the run, and names the limit", () => {
  const cwd = folderWith({ 'page.js': "new Worker('hog.js')", 'hog.js': 'for (const all = [];;) all.push([all]);' });
  const { status, stderr } = rondo(['run', '--host', 'browser', '--max-memory', '16M', 'page.js'], { cwd });
  assert.equal(status, 2);
  assert.match(stderr, /^rondo: out of memory.*--max-memory/);
});

test('a page lives while any worker is busy, however deep, and no longer', () => {
  const cwd = folderWith({
    'page.js': "new Worker('outer.js').postMessage('late')",
    'outer.js': "onmessage = ({ data }) => new Worker('inner.js').postMessage(data)",
    'inner.js': 'onmessage = ({ data }) => setTimeout(() => console.log(data), 30)',
  });
  assert.equal(rondo(['run', '--host', 'browser', 'page.js'], { cwd }).stdout, 'late\n');
  assert.deepEqual(outputsOf(['--host', 'browser', 'page.js'], { cwd }), ['late']);
});

test("any prefix of a worker's messages can be visible, and no other order", () => {
  const worker =
    "const { parentPort } = require('worker_threads'); parentPort.postMessage('a'); parentPort.postMessage('b')";
  const program = `${inWorker(worker, ".on('message', console.log)")}; setImmediate(console.log, 'immediate')`;
  assert.deepEqual(outputsOf(['-e', program]), ['a b immediate', 'a immediate b', 'immediate a b']);
});

test("the lines of a page's worker can come on either side of its message", () => {
  const cwd = folderWith({
    'page.js': "new Worker('worker.js').onmessage = () => console.log('message')",
    'worker.js': "postMessage(0); console.log('line')",
  });
  assert.deepEqual(outputsOf(['--host', 'browser', 'page.js'], { cwd }), ['line message', 'message line']);
});

test("a worker's reply never overtakes its earlier messages, or a task that was queued before the question", () => {
  const cwd = folderWith({
    'page.js': `
      const worker = new Worker('worker.js');
      worker.onmessage = ({ data }) => console.log(data);
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => console.log('task');
      port2.postMessage(0);
      worker.postMessage(0);`,
    'worker.js': "onmessage = () => ['first', 'second'].forEach((word) => postMessage(word))",
  });
  assert.deepEqual(outputsOf(['--host', 'browser', 'page.js'], { cwd }), ['task first second']);
});

test('explore finds an update that is lost between two Atomics calls', () => {
  const cwd = folderWith({
    'count.js': `
      const { Worker, isMainThread, workerData } = require('worker_threads');
      const cells = workerData ?? new Int32Array(new SharedArrayBuffer(4));
      if (isMainThread) new Worker(__filename, { workerData: cells }).on('exit', () => console.log(cells[0]));
      Atomics.store(cells, 0, Atomics.load(cells, 0) + 1);`,
  });
  assert.deepEqual(outputsOf(['count.js'], { cwd }), ['1', '2']);
  assert.match(rondo(['explore', 'count.js'], { cwd }).stdout, /share/);
});

test('a wait that nothing will end is reported as stuck', () => {
  const { stderr } = rondo(['run', '--simulate', '-e', 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)']);
  assert.match(stderr, /stuck/);
});
