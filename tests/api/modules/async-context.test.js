const assert = require('node:assert/strict');
const { AsyncLocalStorage, AsyncResource } = require('node:async_hooks');
const channels = require('node:diagnostics_channel');
const fs = require('node:fs');
const { inspect } = require('node:util');

const storage = new AsyncLocalStorage();
const shared = Promise.withResolvers();
class Subclass extends Promise {}

const waits = {
  value: () => 1,
  object: () => ({}),
  settled: () => Promise.resolve(),
  shared: () => shared.promise,
  all: () => Promise.all([shared.promise, 1]),
  finally: () => shared.promise.finally(() => {}),
  nested: async () => (await 1) + (await shared.promise),
  rejected: () => Promise.reject(),
  thenable: () => ({ then: (resolve) => resolve() }),
  subclass: () => Subclass.resolve(),
  tick: () => new Promise((resolve) => process.nextTick(resolve)),
  timer: () => new Promise((resolve) => setTimeout(resolve, 1)),
  file: () => fs.promises.stat(__filename),
  otherStore: () => storage.run('other', async () => await 1),
};

let checks = 0;
function check(expected, where) {
  checks++;
  assert.equal(storage.getStore(), expected, `${where}: ${storage.getStore()}, not ${expected}`);
}

async function* generate(store) {
  yield 1;
  await shared.promise;
  check(store, 'generator');
}

// Each kind of wait, followed by each other kind, in two stores at once and in none.
async function follow(store, first, second) {
  for (const name of [first, second]) {
    try {
      await waits[name]();
    } catch {}
    check(store, name);
  }
  for await (const _ of generate(store)) check(store, 'for await');
  await shared.promise.then(() => check(store, 'then'));
}

const names = Object.keys(waits);
for (const first of names) {
  for (const second of names) {
    for (const store of ['a', 'b']) storage.run(store, follow, store, first, second);
    follow(undefined, first, second);
  }
}
storage.run('resolver', () => setTimeout(shared.resolve, 2));
process.on('exit', () => assert.equal(checks, names.length ** 2 * 3 * 5 + 6));

storage.run('import', async () => {
  await import('node:path');
  check('import', 'import()');
});

const [resource, snapshot] = storage.run('kept', () => [new AsyncResource('test'), AsyncLocalStorage.snapshot()]);
resource.runInAsyncScope(check, null, 'kept', 'resource');
snapshot(check, 'kept', 'snapshot');
storage.run('in', () => storage.exit(check, undefined, 'exit'));
check(undefined, 'outside');
assert.equal(new AsyncLocalStorage({ defaultValue: 1 }).getStore(), 1);
assert.equal(Promise.resolve().constructor, Promise);
assert.match(inspect(Promise.resolve(1)), /^Promise \{/);

const tracing = channels.tracingChannel('test');
const events = [];
assert.equal(tracing.hasSubscribers, false);
for (const name of ['start', 'end', 'asyncStart', 'asyncEnd', 'error']) {
  channels.subscribe(`tracing:test:${name}`, () => events.push(name));
}
tracing.start.bindStore(storage, ({ id }) => id);
const traced = async () => {
  await 1;
  check(7, 'bound store');
  throw new Error('traced');
};
assert.rejects(tracing.tracePromise(traced, { id: 7 }), /traced/);
process.on('exit', () => assert.deepEqual(events, ['start', 'end', 'error', 'asyncStart', 'asyncEnd']));

// The end of the program is in no context, whichever the last callback had.
storage.run('last', () => setTimeout(() => {}, 50));
process.on('beforeExit', () => assert.equal(storage.getStore(), undefined));
