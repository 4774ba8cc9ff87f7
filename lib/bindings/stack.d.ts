interface Bindings {
  stack: {
    /** The engine's own text for the frames that are running, from the caller's on. */
    capture(): string;
  };
}

interface ErrorConstructor {
  stackTraceLimit: number;
  /** Gives `target` a `stack` that starts at the caller of `above`. */
  captureStackTrace(target: object, above?: unknown): void;
}
