const assert = require('assert');
const { once } = require('events');
const { aborted, callbackify, deprecate, promisify } = require('util');

async function main() {
  const divide = promisify((a, b, done) => done(b === 0 ? new RangeError() : null, a / b));
  assert.strictEqual(await divide(6, 3), 2);
  await assert.rejects(divide(1, 0), RangeError);
  assert.strictEqual(await promisify(setTimeout)(1, 'late'), 'late');
  await assert.rejects(promisify(callbackify(() => Promise.reject(0)))(), {
    code: 'ERR_FALSY_VALUE_REJECTION',
    reason: 0,
  });
  await assert.rejects(assert.rejects(divide(1, 1)), { message: 'Missing expected rejection.' });

  process.removeAllListeners('warning');
  const Old = deprecate(class Old {}, 'gone', 'DEP_TEST');
  assert.ok(new Old() instanceof Old);
  const [warning] = await once(process, 'warning');
  assert.deepStrictEqual([warning.name, warning.code, warning.message], ['DeprecationWarning', 'DEP_TEST', 'gone']);

  const controller = new AbortController();
  setImmediate(() => controller.abort());
  await aborted(controller.signal, controller);

  const released = [];
  const stack = new AsyncDisposableStack();
  stack.use({ [Symbol.dispose]: () => released.push('first') });
  stack.adopt('second', async (name) => released.push(await name));
  await stack.move().disposeAsync();
  assert.deepStrictEqual(released, ['second', 'first']);
  assert.deepStrictEqual(await Array.fromAsync({ length: 1, 0: Promise.resolve(2) }, async (n) => n * 2), [4]);
  process.exitCode = 0;
}

process.exitCode = 1;
main();
