const { AsyncLocalStorage } = require('node:async_hooks');

const storage = new AsyncLocalStorage();
const show = (place) => console.log(place, storage.getStore());
const { promise, resolve } = Promise.withResolvers();
const failing = Promise.withResolvers();
process.on('unhandledRejection', () => show('unhandled'));

storage.run('awaits', async () => {
  await promise;
  await { then: (resume) => (show('then'), setImmediate(() => storage.run('other', resume))) };
  show('after a thenable');
});
storage.run('chains', () => promise.then(() => show('then')).finally(() => show('finally')));
promise.then(() => show('outside'));
storage.run('resolves', resolve);

storage.run('passes it on', () => failing.promise.then(() => {}));
storage.run('rejects', failing.reject);

const generator = storage.run('makes', async function* () {
  await undefined;
  yield show('first');
  show('second');
});
storage.run('asks first', () => generator.next());
storage.run('asks again', () => generator.next());
storage.run('in a context', () => require('node:vm').runInNewContext('(async () => show(await "vm"))()', { show }));
