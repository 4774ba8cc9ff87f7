import { validateAbortSignal, validateBoolean, validateNumber, validateObject } from '../../base/validate';

interface Signal {
  aborted: boolean;
  reason: unknown;
}

interface Options {
  signal?: Signal;
  ref?: boolean;
}

const NO_OPTIONS: Options = {};

const timers = binding('timers');
const { then, finally: always } = Promise.prototype;

const errors = (): typeof import('../../base/errors') => require('../../base/errors');

/** Returns the function that stops listening. */
function onAbort(signal: Signal, listener: () => void): () => void {
  const listening = require<typeof import('../events')>('../events').addAbortListener(signal as never, listener);
  return () => listening[Symbol.dispose]();
}

function validate(delay: unknown, options: Options): void {
  if (delay !== undefined && typeof delay !== 'number') validateNumber(delay, 'delay');
  if (options === NO_OPTIONS) return;
  validateObject(options, 'options');
  validateAbortSignal(options.signal, 'options.signal');
  if (options.ref !== undefined) validateBoolean(options.ref, 'options.ref');
  if (options.signal?.aborted) throw errors().aborted(options.signal);
}

function wait<Value, Handle extends Immediate>(
  delay: unknown,
  options: Options,
  start: (resolve: (value: Value) => void) => Handle,
  clear: (handle: Handle) => void,
): Promise<Value> {
  let stopListening: (() => void) | undefined;
  const promise = new Promise<Value>((resolve, reject) => {
    validate(delay, options);
    const { signal, ref } = options;
    const handle = start(resolve);
    if (ref === false) handle.unref();
    if (!signal) return;
    stopListening = onAbort(signal, () => {
      clear(handle);
      reject(errors().aborted(signal));
    });
  });
  // With a signal, Node's promise settles five microtasks later.
  return stopListening ? (then.call(always.call(then.call(promise), stopListening)) as Promise<Value>) : promise;
}

export function setTimeout<Value>(delay?: number, value?: Value, options = NO_OPTIONS): Promise<Value> {
  return wait<Value, Timeout>(
    delay,
    options,
    (resolve) => timers.setTimeout(resolve, delay, value as Value),
    timers.clearTimeout,
  );
}

export function setImmediate<Value>(value?: Value, options = NO_OPTIONS): Promise<Value> {
  return wait(undefined, options, (resolve) => timers.setImmediate(resolve, value as Value), timers.clearImmediate);
}

/** Periods that end while the consumer is busy are yielded back to back. */
export async function* setInterval<Value>(delay?: number, value?: Value, options: Options = {}) {
  validate(delay, options);
  const { signal, ref } = options;
  let owed = 0;
  let wake: ((outcome?: unknown) => void) | undefined;
  const interval = timers.setInterval(() => {
    owed++;
    wake?.();
    wake = undefined;
  }, delay);
  if (ref === false) interval.unref();
  const stopListening =
    signal &&
    onAbort(signal, () => {
      timers.clearInterval(interval);
      wake?.(Promise.reject(errors().aborted(signal)));
    });

  try {
    while (owed > 0 || !signal?.aborted) {
      if (owed === 0) await new Promise((resolve) => (wake = resolve));
      yield value;
      owed--;
    }
    throw errors().aborted(signal);
  } finally {
    timers.clearInterval(interval);
    stopListening?.();
  }
}

class Scheduler {
  constructor() {
    throw errors().illegalConstructor();
  }

  wait(delay?: number, options?: Options) {
    if (this !== scheduler) throw errors().invalidThis('Scheduler');
    return setTimeout(delay, undefined, options);
  }

  yield() {
    if (this !== scheduler) throw errors().invalidThis('Scheduler');
    return setImmediate();
  }
}

export const scheduler = Object.create(Scheduler.prototype) as Scheduler;
