interface Bindings {
  signals: {
    /** Replaces the signal's listener, or with `null` removes it. Returns 0 or a negative errno. */
    listen(signal: number, listener: (() => void) | null): number;
  };
}
