/** src/engine/stacks.c adds these. */
interface ErrorConstructor {
  stackTraceLimit: number;
  /** Gives `target` a `stack` that starts at the caller of `above`. */
  captureStackTrace(target: object, above?: unknown): void;
}
