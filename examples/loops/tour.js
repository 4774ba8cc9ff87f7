const { readFile } = require('fs');

async function serve(order) {
  await null;
  console.log(`serve ${order.drink}`);
}

function take(drink, queue) {
  const order = { drink, paid: false };
  queue.push(order);
  serve(order);
  process.nextTick(function pay() {
    order.paid = true;
  });
}

const queue = [];
setTimeout(() => console.log('closing time'), 100);
setImmediate(() => console.log('wipe the counter'));
readFile(__filename, () => console.log('menu read'));
console.log('open');
take('tea', queue);
take('coffee', queue);
