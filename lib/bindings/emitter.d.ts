interface Bindings {
  emitter: {
    /** Both functions get the emitter as `this`, and the arguments of `emit` as their second. */
    createEmit(
      eventsKey: '_events',
      errorType: 'error',
      /** Called ahead of the listeners for `error`. */
      announceError: AnyFunction,
      captureFlag: symbol,
      /** Called with an object that a listener returned, if the emitter has `captureFlag` set. */
      watchResult: AnyFunction,
    ): AnyFunction;
  };
}
