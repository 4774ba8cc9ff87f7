const { Worker } = require('worker_threads');

const worker = new Worker("require('worker_threads').parentPort.postMessage('hello')", { eval: true });
worker.on('online', () => worker.terminate());
worker.on('message', (word) => console.log(word));
worker.on('exit', (status) => console.log(`exit ${status}`));
