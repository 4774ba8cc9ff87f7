// What Node adds to EventTarget and AbortSignal.
const assert = require('assert');
const events = require('events');
const { test } = require('node:test');
const { transferableAbortController } = require('util');

process.removeAllListeners('warning');

async function warningsOf(action) {
  const warnings = [];
  const note = ({ name, count }) => warnings.push([name, count]);
  process.on('warning', note);
  action();
  await new Promise(setImmediate);
  process.off('warning', note);
  return warnings;
}

function addListeners(target, count) {
  for (let i = 0; i < count; i++) target.addEventListener('abort', () => {});
}

test('too many listeners are warned of, once', async () => {
  const leak = (count) => [['MaxListenersExceededWarning', count]];
  assert.deepEqual(await warningsOf(() => addListeners(new EventTarget(), 13)), leak(11));
  const { signal } = new AbortController();
  assert.deepEqual(await warningsOf(() => addListeners(signal, 13)), []);
  const limited = new EventTarget();
  events.setMaxListeners(2, limited);
  assert.deepEqual(await warningsOf(() => addListeners(limited, 4)), leak(3));
});

test('so is a listener that is missing', async () => {
  const warnings = await warningsOf(() => new EventTarget().addEventListener('a', null));
  assert.deepEqual(warnings, [['AddEventListenerArgumentTypeWarning', undefined]]);
  assert.throws(() => new EventTarget().addEventListener('a', () => {}, 'once'), { code: 'ERR_INVALID_ARG_TYPE' });
});

test("a listener cannot keep an abort from Node's own", async () => {
  const controller = new AbortController();
  const { signal } = controller;
  signal.addEventListener('abort', (event) => event.stopImmediatePropagation());
  signal.addEventListener('abort', assert.fail);
  const waiting = events.once(new events.EventEmitter(), 'never', { signal });
  controller.abort();
  await assert.rejects(waiting, { name: 'AbortError' });
});

test('a transferable signal still follows its controller', async () => {
  const controller = transferableAbortController();
  const copy = structuredClone(controller.signal, { transfer: [controller.signal] });
  const alive = setInterval(() => {}, 1000);
  controller.abort('enough');
  await events.once(copy, 'abort');
  clearInterval(alive);
  assert.equal(copy.reason, 'enough');
});
