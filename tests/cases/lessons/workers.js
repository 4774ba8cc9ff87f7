const threads = require('worker_threads');
const port = threads.parentPort;

if (threads.isMainThread) {
  const cart = { items: 1 };
  const worker = new threads.Worker(__filename);
  worker.on('message', function answer(copy) {
    console.log(`the worker has ${copy.items}`);
    console.log(`main still has ${cart.items}`);
  });
  worker.postMessage(cart);
  cart.items = 10;
  console.log('sent');
} else {
  port.once('message', function add(cart) {
    cart.items++;
    port.postMessage(cart);
  });
}
