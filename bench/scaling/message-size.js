// 50000 run: one message of so many records, to a worker and back.
const size = Number(process.argv[2]);
const { Worker } = require('node:worker_threads');
const echo = `const { parentPort } = require('node:worker_threads');
  parentPort.once('message', (records) => parentPort.postMessage(records));`;
new Worker(echo, { eval: true })
  .on('message', () => {})
  .postMessage(Array.from({ length: size }, (_, id) => ({ id, name: `record ${id}` })));
