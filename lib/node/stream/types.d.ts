import type EventEmitter = require('../events');
import type { Duplex } from './duplex';
import type { Readable, ReadableState } from './readable';
import type { WritableState } from './writable';

/** In object mode a stream carries whatever its users agree on. */
export type Chunk = unknown;
/** What a socket or a message is written with. */
export type Data = string | Uint8Array;
export type Failure = (Error & { code?: string }) | null | undefined;
export type Done = (error?: Failure) => void;
export type Transformed = (error?: Failure, output?: Chunk) => void;
export type Listener = Parameters<EventEmitter['on']>[1];

export interface Signal {
  readonly aborted: boolean;
  readonly reason?: unknown;
  addEventListener(type: string, listener: () => void, options?: object): void;
  removeEventListener(type: string, listener: () => void): void;
}

/**
 * A Node stream that rondo may not have made: a copy from npm, one of 2011's kind, an HTTP message. They are told apart
 * by the members that they have.
 */
export interface StreamLike extends EventEmitter {
  _readableState?: ReadableState;
  _writableState?: WritableState;
  _isStdio?: boolean;
  readable?: boolean;
  readableAborted?: boolean;
  readableDidRead?: boolean;
  readableErrored?: Failure;
  readableHighWaterMark?: number;
  readableObjectMode?: boolean;
  objectMode?: boolean;
  writable?: boolean;
  writableEnded?: boolean;
  writableErrored?: Failure;
  writableFinished?: boolean;
  writableHighWaterMark?: number;
  writableNeedDrain?: boolean;
  writableObjectMode?: boolean;
  destroyed?: boolean;
  closed?: boolean;
  pipe?<To extends Sink>(destination: To, options?: { end?: boolean }): To;
  read?(size?: number): Chunk;
  pause?(): unknown;
  resume?(): unknown;
  write?(chunk: Chunk, encoding?: string | null | Done, callback?: Done): boolean;
  destroy?(error?: Failure, callback?: Done): unknown;
  close?(): unknown;
}

/** What tells the kinds of HTTP message apart, and how far they have got. */
export interface MessageLike extends StreamLike {
  req?: MessageLike;
  socket?: unknown;
  aborted?: boolean;
  _closed?: boolean;
  _consuming?: boolean;
  _dumped?: boolean;
  _sent100?: boolean;
  setHeader?: unknown;
  abort?(): void;
}

export type Source = StreamLike & Required<Pick<StreamLike, 'pipe' | 'read' | 'pause' | 'resume'>>;
export type Sink = StreamLike & Required<Pick<StreamLike, 'write'>> & { end(): unknown };

export type WebSource = import('../../web/streams').ReadableStream;
export type WebSink = import('../../web/streams').WritableStream;
export type WebPair = { readable: WebSource; writable: WebSink };

export type Values = Iterable<Chunk> | AsyncIterable<Chunk>;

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
  read?(this: Readable, size: number): void;
  write?(this: StreamLike, chunk: Chunk, encoding: string, done: Done): void;
  writev?(this: StreamLike, chunks: { chunk: Chunk; encoding: string }[], done: Done): void;
  final?(done: Done): void;
  transform?(this: Duplex, chunk: Chunk, encoding: string, done: Transformed): void;
  flush?(this: Duplex, done: Transformed): void;
}
