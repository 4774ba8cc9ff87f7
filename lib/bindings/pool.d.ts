interface Bindings {
  pool: {
    /** Calls back after an empty trip through the thread pool. */
    visit(kind: 'crypto' | 'wasm', callback: () => void): void;
  };
}
