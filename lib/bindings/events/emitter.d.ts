interface Bindings {
  emitter: {
    /** Returns EventEmitter's methods. All hooks but `refuseListener` get the emitter as `this`. */
    connect(
      captureFlag: symbol,
      /** Called ahead of the listeners for `error`. Its second argument is those of `emit`. */
      announceError: AnyFunction,
      /** Called with an object that a listener returned and the arguments of `emit`, if `captureFlag` is set. */
      watchResult: AnyFunction,
      /** Throws for a listener that is no function. */
      refuseListener: AnyFunction,
      /** For a type that has a listener already. */
      addToList: AnyFunction,
      /** For a type that has several. Returns whether the listener was among them. */
      removeFromList: AnyFunction,
    ): Record<'emit' | 'addListener' | 'prependListener' | 'removeListener', AnyFunction> & {
      /** Leaves the emitter with no listeners. */
      clear(emitter: object): void;
    };
  };
}
