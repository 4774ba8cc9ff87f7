const assert = require('assert');
const EventEmitter = require('events');
const { inherits } = require('util');

function Old() {
  EventEmitter.call(this);
}
inherits(Old, EventEmitter);

const log = [];
const old = new Old();
const first = (...args) => log.push(['first', ...args]);
old.on('newListener', (type) => log.push(['new', type]));
old.on('removeListener', (type, listener) => log.push(['removed', type, (listener.listener ?? listener).name]));
old.once('a', first).prependListener('a', () => old.removeAllListeners('a'));
assert.strictEqual(old.listeners('a')[1], first);
assert.strictEqual(old.rawListeners('a')[1].listener, first);
assert.deepStrictEqual([old.emit('a', 1, 2), old.emit('a'), old.emit()], [true, false, false]);
assert.deepStrictEqual(log.slice(1), [
  ['new', 'a'],
  ['new', 'a'],
  ['removed', 'a', 'first'],
  ['removed', 'a', ''],
  ['first', 1, 2],
]);

// As Express does it: the methods are mixed in, and no constructor runs.
const mixed = Object.assign(() => {}, EventEmitter.prototype).setMaxListeners(0);
let calls = 0;
for (let i = 0; i < 1000; i++) mixed.on(7, () => calls++);
mixed.emit('7');
assert.strictEqual(calls, 1000);

const monitored = new EventEmitter().on(EventEmitter.errorMonitor, () => calls++);
assert.throws(() => monitored.emit('error', new RangeError()), RangeError);
assert.strictEqual(calls, 1001);

async function main() {
  const capturing = new EventEmitter({ captureRejections: true }).on('go', async (error) => Promise.reject(error));
  capturing.emit('go', 'reason');
  assert.deepStrictEqual(await EventEmitter.once(capturing, 'error'), ['reason']);

  const controller = new AbortController();
  const waiting = EventEmitter.once(capturing, 'never', { signal: controller.signal });
  controller.abort('why');
  await assert.rejects(waiting, { name: 'AbortError', code: 'ABORT_ERR', cause: 'why' });
  assert.deepStrictEqual(capturing.eventNames(), ['go']);
  assert.deepStrictEqual(EventEmitter.getEventListeners(controller.signal, 'abort'), []);

  const items = EventEmitter.on(capturing, 'item', { close: ['end'] });
  for (const type of ['item', 'item', 'end', 'item']) capturing.emit(type, type);
  assert.deepStrictEqual(await Array.fromAsync(items), [['item'], ['item']]);

  process.removeAllListeners('warning');
  new EventEmitter().setMaxListeners(1).on('x', first).on('x', first);
  const [warning] = await EventEmitter.once(process, 'warning');
  assert.deepStrictEqual([warning.name, warning.type, warning.count], ['MaxListenersExceededWarning', 'x', 2]);
  process.exitCode = 0;
}

process.exitCode = 1;
main();
