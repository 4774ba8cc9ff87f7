/** What an emitter does when something has gone wrong. */
import type EventEmitter = require('../events');
import { codedError, show } from '../../base/errors';

const { nextTick } = binding('loop');

/** What to throw for an `error` event that has no listener. */
export function unhandledError(reason: unknown): unknown {
  if (reason instanceof Error) return reason;
  let shown: string;
  try {
    shown = show(reason, 2);
  } catch {
    shown = String(reason);
  }
  return Object.assign(codedError(Error, 'ERR_UNHANDLED_ERROR', `Unhandled error. (${shown})`), { context: reason });
}

export function warnOfLeak(emitter: EventEmitter, type: string | symbol, count: number, limit: number): void {
  const warning = new Error(
    `Possible EventEmitter memory leak detected. ${count} ${String(type)} listeners added to ${show(emitter, -1)}. ` +
      `MaxListeners is ${limit}. Use emitter.setMaxListeners() to increase limit`,
  );
  const process = binding('loop').node.process();
  process.emitWarning(Object.assign(warning, { name: 'MaxListenersExceededWarning', emitter, type, count }));
}

/** Routes the rejection of a listener's promise to the emitter. `flag` is the key of its `captureRejections`. */
export function captureRejection(
  emitter: EventEmitter,
  result: unknown,
  type: string | symbol,
  args: unknown[],
  flag: symbol,
): void {
  const slots = emitter as unknown as Record<symbol, unknown>;
  const deliver = (error: unknown) => {
    const handler = slots[Symbol.for('nodejs.rejection')];
    if (typeof handler === 'function') return void handler.call(emitter, error, type, ...args);
    // An `error` listener that rejects must not come back here.
    const before = slots[flag];
    slots[flag] = false;
    try {
      emitter.emit('error', error);
    } finally {
      slots[flag] = before;
    }
  };
  try {
    const then = (result as PromiseLike<unknown> | null)?.then;
    if (typeof then === 'function') then.call(result, undefined, (error: unknown) => nextTick(deliver, error));
  } catch (error) {
    emitter.emit('error', error);
  }
}
