const assert = require('assert');
const timers = require('timers');
const { promisify } = require('util');

const { setTimeout: sleep, setImmediate: immediate, setInterval: every, scheduler } = timers.promises;

/** Counts the microtasks between an abort and the reaction to it. */
async function ticksToAbort(start) {
  const controller = new AbortController();
  let isSettled = false;
  start(controller.signal).catch(() => (isSettled = true));
  controller.abort();
  let ticks = 0;
  for (; !isSettled; ticks++) await null;
  return ticks;
}

async function main() {
  assert.strictEqual(timers.setTimeout, setTimeout);
  assert.strictEqual(promisify(setTimeout), sleep);
  assert.strictEqual(promisify(setImmediate), immediate);
  assert.deepStrictEqual([await sleep(1, 'a'), await immediate('b'), await scheduler.wait(1)], ['a', 'b', undefined]);
  await scheduler.yield();

  await assert.rejects(sleep('1'), { code: 'ERR_INVALID_ARG_TYPE' });
  await assert.rejects(sleep(1, 0, null), { code: 'ERR_INVALID_ARG_TYPE' });
  await assert.rejects(immediate(0, { ref: 1 }), { code: 'ERR_INVALID_ARG_TYPE' });
  await assert.rejects(sleep(1e6, 0, { signal: AbortSignal.abort('why') }), { code: 'ABORT_ERR', cause: 'why' });
  await assert.rejects(every(1, 0, { signal: AbortSignal.abort() }).next(), { name: 'AbortError' });

  assert.strictEqual(await ticksToAbort((signal) => sleep(1e6, 0, { signal })), 6);
  assert.strictEqual(await ticksToAbort((signal) => immediate(0, { signal })), 6);
  assert.strictEqual(await ticksToAbort((signal) => every(1e6, 0, { signal }).next()), 4);

  const { signal } = new AbortController();
  await sleep(1, 0, { signal });
  let count = 0;
  for await (const value of every(1, 'tick', { signal })) if (value !== 'tick' || ++count === 3) break;
  assert.deepStrictEqual([count, require('events').getEventListeners(signal, 'abort')], [3, []]);

  sleep(1e6, 0, { ref: false }).then(() => assert.fail('it kept the loop alive'));
  process.exitCode = 0;
}

process.exitCode = 1;
main();
