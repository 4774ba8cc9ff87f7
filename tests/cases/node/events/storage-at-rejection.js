const { AsyncLocalStorage } = require('async_hooks');

const storage = new AsyncLocalStorage();
process.on('unhandledRejection', (reason) => console.log(`${reason}: ${storage.getStore()}`));
process.on('exit', () => console.log(`exit: ${storage.getStore()}`));
storage.run('a', () => Promise.reject('first'));
storage.run('b', async () => {
  await null;
  throw 'second';
});
