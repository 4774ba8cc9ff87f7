process.on('uncaughtException', (error) => console.log(`uncaught ${error.message}`));
const target = new EventTarget();
target.addEventListener('ping', () => {
  throw new Error('thrown');
});
target.addEventListener('ping', async () => {
  throw new Error('rejected');
});
target.addEventListener('ping', () => console.log('next listener'));
process.nextTick(() => console.log('earlier tick'));
queueMicrotask(() => console.log('microtask'));
target.dispatchEvent(new Event('ping'));
console.log('dispatched');
