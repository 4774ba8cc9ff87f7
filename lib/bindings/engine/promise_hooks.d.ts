interface Bindings {
  promise_hooks: {
    /** The events are init (0), before (1), after (2) and settled (3). The listener must not throw. */
    listen(listener: ((event: number, promise: Promise<unknown>, parent?: Promise<unknown>) => void) | undefined): void;
  };
}
