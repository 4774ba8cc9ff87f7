import assert from 'node:assert';
import { isMainThread, parentPort, Worker } from 'node:worker_threads';
import { fixed } from './support.cjs';

if (isMainThread) {
  const results = [];
  for (const number of [0, 1]) {
    const worker = new Worker(new URL(import.meta.url));
    worker.on('message', (square) => (results[fixed ? number : results.length] = square)).postMessage(number + 2);
  }
  process.on('exit', () => assert.deepEqual(results, [4, 9]));
} else {
  parentPort.once('message', (number) => parentPort.postMessage(number ** 2));
}
