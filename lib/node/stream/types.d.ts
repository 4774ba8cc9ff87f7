// biome-ignore lint/suspicious/noExplicitAny: in object mode a stream carries whatever its users agree on
export type Chunk = any;
export type Failure = (Error & { code?: string }) | null | undefined;
export type Done = (error?: Failure) => void;
// biome-ignore lint/suspicious/noExplicitAny: each event has arguments of its own
export type Listener = (...args: any[]) => unknown;

export interface Signal {
  readonly aborted: boolean;
  readonly reason?: unknown;
  addEventListener(type: string, listener: () => void, options?: object): void;
  removeEventListener(type: string, listener: () => void): void;
}

/**
 * Anything that a program may pass as a stream: Node's own, a copy from npm, one of 2011's kind, an HTTP message, a web
 * stream, an iterable. They are told apart by the members that they have.
 */
// biome-ignore lint/suspicious/noExplicitAny: see above
export type StreamLike = any;

export interface StreamOptions {
  objectMode?: boolean;
  readableObjectMode?: boolean;
  writableObjectMode?: boolean;
  highWaterMark?: number | null;
  readableHighWaterMark?: number | null;
  writableHighWaterMark?: number | null;
  encoding?: string | null;
  defaultEncoding?: string | null;
  decodeStrings?: boolean;
  emitClose?: boolean;
  autoDestroy?: boolean;
  allowHalfOpen?: boolean;
  readable?: boolean;
  writable?: boolean;
  captureRejections?: boolean;
  signal?: Signal;
  construct?(this: StreamLike, done: Done): void;
  destroy?(this: StreamLike, error: Failure, done: Done): void;
  read?(this: StreamLike, size: number): void;
  write?(this: StreamLike, chunk: Chunk, encoding: string, done: Done): void;
  writev?(this: StreamLike, chunks: { chunk: Chunk; encoding: string }[], done: Done): void;
  final?(this: StreamLike, done: Done): void;
  transform?(this: StreamLike, chunk: Chunk, encoding: string, done: (error?: Failure, output?: Chunk) => void): void;
  flush?(this: StreamLike, done: (error?: Failure, output?: Chunk) => void): void;
}
