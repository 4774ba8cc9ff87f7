interface Bindings {
  window: {
    /** An object whose own properties are whatever `lookUpName` in lib/page/window.ts finds. */
    createNamedProperties(prototype: object): object;
    /** It is another number in each task. */
    countTurns(): number;
  };
}
