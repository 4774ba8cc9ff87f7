/** What a host's library module, `node/host` or `page/host`, gives to the loop and to the layers below itself. */

export interface UserInput {
  option: '--click' | '--hover' | '--type' | '--press' | '--expect';
  /** A selector, or the key to press. */
  target: string;
  text: string;
}

export interface Program {
  /** As the user gave it. With `source` it is only a name: `[eval]`, `[stdin]` or the embedder's. */
  path: string;
  source?: string;
  /** For the program. */
  args: string[];
  /** Node's options, as they were written. */
  execArgv: string[];
  input: UserInput[];
  /** For a page: `--origin`, and where its `--server` listens, oldest first. */
  origin?: string;
  server?: { host: string; port: number }[];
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

/** `binding('loop').host`. Each member loads what it needs when it is called. */
export interface HostServices extends HostLibrary {
  /** The console could not write to this descriptor. */
  writeFailed(descriptor: 1 | 2, errno: number): void;
  fetchTransport(): import('../web/fetch/types').Transport;
  webSocketUpgrade(): import('../web/websocket/types').Upgrade;
}

/** The same where `binding('loop').scope` is `node`. */
export interface NodeServices extends HostServices {
  /** Runs a thread's main program, after what its options have it load first. */
  startThread(script: Pick<Program, 'path' | 'source'> | { url: string }, options: NodeOption[]): void;
  /** Programs patch its members, so read them at each use. */
  process(): import('../node/process/types').Process;
  /** `process` calls this as it loads, to get what a worker or a forked child has besides. */
  adaptProcess(process: import('../node/process/types').Process): void;
  /** `process.argv` without its first word, and `process.execArgv`. */
  commandLine(): { args: string[]; execArgv: string[] };
  openStandardStream(descriptor: 0 | 1 | 2): object;
  /** The exports of `node:NAME`, unless rondo lacks it. */
  builtin(name: string): object | undefined;
  urls(): typeof import('../node/url/files');
  /** Adds Node's own members to the prototype of a web interface. */
  extendPort(prototype: object): void;
  timerify(...args: [AnyFunction, object?]): AnyFunction;
  /** Around the run of each CommonJS file. */
  beforeFile(filename: string, source: string, isMain: boolean): void;
  afterFile(filename: string, exports: unknown): void;
  mainRejected(error: unknown): void;
}
