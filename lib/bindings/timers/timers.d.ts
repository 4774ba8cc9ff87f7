interface Immediate {
  ref(): this;
  unref(): this;
  hasRef(): boolean;
}

interface Timeout extends Immediate {
  refresh(): this;
  close(): this;
}

type StartTimer<Handle> = <Args extends unknown[]>(
  callback: (...args: Args) => void,
  delay?: number,
  ...args: Args
) => Handle;

interface Bindings {
  /** The functions behind the globals. In a browser the handles are numbers, and there are no immediates. */
  timers: {
    setTimeout: StartTimer<Timeout>;
    setInterval: StartTimer<Timeout>;
    clearTimeout(timer: Timeout | number | null | undefined): void;
    clearInterval(timer: Timeout | number | null | undefined): void;
    setImmediate<Args extends unknown[]>(callback: (...args: Args) => void, ...args: Args): Immediate;
    clearImmediate(immediate: Immediate | null | undefined): void;
    /** A timer for the library's own use: a Timeout on every host, with no clamp, and unseen by the program's ids. */
    startTimer(callback: () => void, delay: number): Timeout;
    /** How many referenced timers and immediates wait. A timer counts while it runs too. */
    countActive(): [timers: number, immediates: number];
  };
}
