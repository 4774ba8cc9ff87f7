interface Bindings {
  /** Asking for it makes microtasks carry `loop.context`. Its members are for `Promise` and its prototype. */
  contexts: { then: AnyFunction; resolve: AnyFunction; constructor: unknown };
}
