/** The promise and the timer of `Atomics.waitAsync`, for src/api/messaging/waiters.c. */

const { startTimer } = binding('timers');
const { deadlinesKeepAlive } = binding('loop').rules;

interface Settle {
  (result?: string): void;
  promise: Promise<string>;
  timer?: Timeout;
}

/** The function to call, with no argument, when the waiter is notified. */
export function prepare(): Settle {
  const { promise, resolve } = Promise.withResolvers<string>();
  const settle: Settle = (result = 'ok') => {
    settle.timer?.close();
    resolve(result);
  };
  settle.promise = promise;
  return settle;
}

/** `outcome` is the result if there was no need to wait, and otherwise gives the wait up unless it is too late. */
export function finish(settle: Settle, outcome: string | (() => boolean), timeout: number) {
  if (typeof outcome === 'string') return { async: false, value: outcome };
  if (timeout < 2 ** 31) {
    settle.timer = startTimer(() => outcome() && settle('timed-out'), Math.ceil(timeout));
    // On Node a waiter does not keep the loop alive.
    if (!deadlinesKeepAlive) settle.timer.unref();
  }
  return { async: true, value: settle.promise };
}
