/** What the loop asks of a host's library module, `node/host` or `page/host`. */

export type UserInput = { action: 'click'; selector: string } | { action: 'type'; selector: string; text: string };

export interface Program {
  /** As the user gave it. With `source` it is only a name: `[eval]`, `[stdin]` or the embedder's. */
  path: string;
  source?: string;
  /** For the program. */
  args: string[];
  /** rondo's own options that the library acts on, such as `--test-name-pattern=…`. */
  execArgv: string[];
  input: UserInput[];
}

export interface HostLibrary {
  /** Runs as the main script. An embedder may call it more than once. */
  start(program: Program): void;
  /** Unless it stops the loop, the error counts as handled. */
  uncaught(error: unknown): void;
  /**
   * At the end of a drain: promises that were rejected with no handler, and earlier ones that have now got one.
   * Each promise in `handled` was once in `unhandled`, unless its rejection was forgotten.
   */
  rejections(unhandled: Rejection[], handled: Promise<unknown>[]): void;
  /** Under HTML's loop: runs a timer's handler that was given as text. */
  runTimerSource?(source: string): void;
  /** Under libuv's loop: nothing is left to do. A drain follows, and the loop goes on if it is alive again. */
  beforeExit?(): void;
  /** Under libuv's loop: the natural end. Microtasks follow, and ticks do not. */
  exit?(): void;
}

/** The context is the async context in which the promise was rejected. */
export type Rejection = [promise: Promise<unknown>, reason: unknown, context: unknown];
