interface Bindings {
  /** An object whose own properties are whatever `lookUpName` in lib/web/window.ts finds. */
  window: object;
}
