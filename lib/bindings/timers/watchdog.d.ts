interface Bindings {
  watchdog: {
    /** Calls `work`. If that takes longer than it may, it is cut short, and `expired` is called in its place. */
    callWithin<Result>(work: () => Result, milliseconds: number, expired: () => Result): Result;
  };
}
