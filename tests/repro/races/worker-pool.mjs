// Each worker answers on a port of its own, as in Piscina and Tinypool.
import assert from 'node:assert';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { isMainThread, MessageChannel, Worker, workerData } from 'node:worker_threads';
import { fixed } from './support.cjs';

async function start() {
  const { port1, port2 } = new MessageChannel();
  new Worker(new URL(import.meta.url), { workerData: port2, transferList: [port2] });
  await once(port1, 'message');
  return port1;
}

if (isMainThread) {
  const ports = [await start(), await start()];
  const results = [];
  async function square(at) {
    ports[at].postMessage(at + 2);
    const [result] = await once(ports[at], 'message');
    results[fixed ? at : results.length] = result;
    ports[at].close();
  }
  await Promise.all([square(0), sleep(200).then(() => square(1))]);
  assert.deepEqual(results, [4, 9]);
} else {
  workerData.onmessage = ({ data }) => workerData.postMessage(data ** 2);
  workerData.postMessage('ready');
}
