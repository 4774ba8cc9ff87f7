interface Bindings {
  window: {
    /** An object whose own properties are whatever `lookUpName` in lib/web/window.ts finds. */
    createNamedProperties(prototype: object): object;
    hasRunnableTask(): boolean;
  };
}
