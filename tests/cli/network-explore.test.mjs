// The choices that the simulated network offers, and those that it must not.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { explore, folderWith } from './rondo.mjs';

function outputs(files, ...options) {
  const report = explore(['--keep-going', '--budget', '30s', ...options, 'main.js'], { cwd: folderWith(files) });
  assert.ok(report.complete);
  return report.outcomes.map(({ stdout }) => stdout.trim()).sort();
}

const chunksOf = (writes) => ({
  'main.js': `const net = require('node:net');
    const server = net.createServer((socket) => {
      const chunks = [];
      socket.on('data', (chunk) => chunks.push(chunk.length)).on('end', () => console.log(chunks.join()));
      server.close();
    }).listen(0, '127.0.0.1', () => {
      const client = net.connect(server.address().port, '127.0.0.1', () => { ${writes}; client.destroy(); });
    });`,
});

test('writes merge, or part where they were made', () => {
  assert.deepEqual(outputs(chunksOf('client.write("a"); client.write("bb"); client.write("cccc")')), [
    '1,2,4',
    '1,6',
    '3,4',
    '7',
  ]);
  assert.deepEqual(outputs(chunksOf('client.cork(); client.write("a"); client.write("bb"); client.uncork()')), ['3']);
  assert.deepEqual(outputs(chunksOf('client.write(Buffer.alloc(70000))')), ['65536,4464']);
});

test('--split-writes also cuts inside a write', () => {
  assert.deepEqual(outputs(chunksOf('client.write("abc")'), '--split-writes'), ['1,1,1', '1,2', '2,1', '3']);
});

test("the last of a page's five responses can come first", () => {
  const page = `Promise.race([...'abcde'].map((name) => fetch(name).then(() => name))).then((name) => {
    if (name === 'e') throw new Error('overtaken');
  });`;
  const { outcomes } = explore(['--budget', '30s', '--host', 'browser', '-e', page]);
  assert.deepEqual(outcomes.map(({ exit }) => exit).sort(), [0, 1]);
});

test("a worker reaches the main thread's server", () => {
  const program = `const net = require('node:net');
    const { isMainThread, Worker, workerData } = require('node:worker_threads');
    if (isMainThread) {
      const server = net.createServer((socket) => socket.on('data', (text) => console.log('' + text)).on('close', () => server.close()));
      server.listen(0, '127.0.0.1', () => new Worker(__filename, { workerData: server.address().port }));
    } else {
      const socket = net.connect(workerData, '127.0.0.1', () => socket.write('from the worker', () => process.exit()));
    }`;
  assert.deepEqual(outputs({ 'main.js': program }), ['from the worker']);
});

test('a script that is first loaded by a request is the same in every order', () => {
  const files = {
    ...chunksOf('client.write("a"); client.write("b"); require("./late.js")'),
    'late.js':
      '\nconst where = () => new Error().stack.match(/late.js:\\d+/)[0];\nconsole.log(where(), String(where).length);',
  };
  assert.deepEqual(outputs(files), ['late.js:2 47\n1,1', 'late.js:2 47\n2']);
});
