const assert = require('node:assert');
const { test } = require('node:test');

test('many listeners keep their order and their identity', () => {
  const target = new EventTarget();
  require('node:events').setMaxListeners(0, target);
  const heard = [];
  const listeners = Array.from({ length: 2000 }, (_, i) => () => heard.push(i));
  for (const listener of [...listeners, ...listeners]) target.addEventListener('a', listener);
  for (const listener of listeners.slice(3)) target.removeEventListener('a', listener);
  target.addEventListener('a', listeners[5], { once: true });
  target.dispatchEvent(new Event('a'));
  target.dispatchEvent(new Event('a'));
  assert.deepStrictEqual(heard, [0, 1, 2, 5, 0, 1, 2]);
});

test('there is no capturing phase, and an event shows its target afterwards', () => {
  const target = new EventTarget();
  const heard = [];
  target.addEventListener('a', (event) => heard.push(event.eventPhase, event.detail));
  target.addEventListener('a', { handleEvent: (event) => heard.push(event.target === target) }, true);
  const event = new CustomEvent('a', { detail: 7 });
  target.dispatchEvent(event);
  assert.deepStrictEqual([heard, event.target === target, event.currentTarget], [[2, 7, true], true, null]);
});

test('bad arguments have their codes', () => {
  const target = new EventTarget();
  assert.throws(() => new Event(), { code: 'ERR_MISSING_ARGS' });
  assert.throws(() => target.dispatchEvent({}), { code: 'ERR_INVALID_ARG_TYPE' });
  assert.throws(() => target.addEventListener('a', 1), { code: 'ERR_INVALID_ARG_TYPE' });
  assert.throws(() => target.addEventListener('a', () => {}, { signal: {} }), { code: 'ERR_INVALID_ARG_TYPE' });
  assert.throws(() => target.dispatchEvent.call({}, new Event('a')), { code: 'ERR_INVALID_THIS' });
  assert.throws(() => new AbortSignal(), { code: 'ERR_ILLEGAL_CONSTRUCTOR' });
});

test('a signal from any() aborts after its source, with the same reason', () => {
  const controller = new AbortController();
  const combined = AbortSignal.any([AbortSignal.any([controller.signal])]);
  const heard = [];
  combined.onabort = () => heard.push('combined');
  controller.signal.onabort = () => heard.push(`source, combined ${combined.aborted}`);
  controller.abort();
  assert.deepStrictEqual(heard, ['source, combined true', 'combined']);
  assert.strictEqual(combined.reason, controller.signal.reason);
  const { name, code, message } = combined.reason;
  assert.deepStrictEqual([name, code, message], ['AbortError', 20, 'This operation was aborted']);
});
