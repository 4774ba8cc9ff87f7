/** A runner's time-outs. They end a test that hangs, but are no choices, and slow operations do not set them off. */
const native = binding('walk');

/** In an order of a search, a time-out is a hang: `bark` then ends the run, and the runner is not told. */
export const watchdogs: { bark?: () => void } = {};

class Watchdog {
  #timer!: Timeout;

  constructor(bark: () => void, delay: number) {
    this.#start(bark, delay);
  }

  #start(bark: () => void, delay: number): void {
    const before = native.delay();
    const check = () =>
      native.delay() > before ? this.#start(bark, native.delay() - before) : (watchdogs.bark ?? bark)();
    this.#timer = native.startWatchdog(check, delay);
  }

  close(): void {
    this.#timer.close();
  }

  /** The real runners have a channel that keeps their loop alive until the time is up. */
  unref(): this {
    return this;
  }
}

/** For a runner that also compares a test's duration with its time-out. */
export const nowWithoutDelays = (): number => binding('loop').now() - native.delay();

type Start = (callback: () => void, delay: number, ...rest: unknown[]) => unknown;

export const startWatchdog: Start = (callback, delay) => new Watchdog(callback, delay);

/**
 * Frameworks keep `setTimeout` as they load, out of reach of fake timers. Until the result is called, they get `start`.
 */
export function lendTimers(start: Start, global: object = globalThis): () => void {
  const { setTimeout, clearTimeout } = global as Record<string, (timer: unknown) => void>;
  const clear = (timer: unknown) => (timer instanceof Watchdog ? timer.close() : clearTimeout(timer));
  Object.assign(global, { setTimeout: start, clearTimeout: clear });
  return () => Object.assign(global, { setTimeout, clearTimeout });
}

export function withWatchdogs<Result>(load: () => Result, global?: object): Result {
  const takeBack = lendTimers(startWatchdog, global);
  try {
    return load();
  } finally {
    takeBack();
  }
}
