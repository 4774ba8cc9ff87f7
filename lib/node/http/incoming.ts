/** `http.IncomingMessage`, and the reading of messages from a socket that servers and clients share. */
import { maxHeaderSize } from '../../base/node-options';
import { callable, rules } from '../stream/base';
import { Readable, ReadableState } from '../stream/readable';
import type { Done, Failure, Listener } from '../stream/types';
import type { OutgoingMessage } from './outgoing';
import { divert, endDiversion, interruptDiversion, type Socket } from '../net/socket';

const http = binding('http');
const { nextTick } = binding('loop');
const { create } = Object;

/** The flags of a head, as src/api/net/http_binding.c sets them. */
export enum Head {
  KEEP_ALIVE = 1,
  UPGRADE = 2,
  HAS_HOST = 4,
  HAS_EXPECT = 8,
  HAS_KEEP_ALIVE_FIELD = 16,
  IS_HTTP_1_1 = 32,
  HAS_FRAMING = 64,
}

export const MAX_HEADER_SIZE = maxHeaderSize();
export const MOST_HEADERS = 1000;

export type Headers = Record<string, string | string[] | undefined>;

/** A socket that HTTP is using. It may be any duplex stream. */
export type HttpSocket = Socket & {
  _httpMessage?: OutgoingMessage | null;
  _paused?: boolean;
  encrypted?: boolean;
  parser?: HttpParser | null;
};

function distinct(raw: string[]): Record<string, string[]> {
  const fields: Record<string, string[]> = Object.create(null);
  for (let i = 0; i < raw.length; i += 2) (fields[raw[i].toLowerCase()] ??= []).push(raw[i + 1]);
  return fields;
}

/** An error that nobody listens for is dropped, so that a client that goes away cannot end the server. */
function finishDestroying(message: IncomingMessage, error: Failure, done: Done): void {
  done(error && message.listenerCount('error') > 0 ? error : null);
}

/** How far a message has got without a stream's state, and without anybody's listening. */
const AWAKE = 0;
const UNTOUCHED = 1;
const ENDING = 2;
const CLOSING = 3;
const CLOSED = 4;

/** Gives the message the state that it would have had by now. */
function wake(message: IncomingMessage): ReadableState {
  const sleep = message._sleep;
  const state = new ReadableState();
  message._readableState = state;
  state.highWaterMark = message.socket?._readableState?.highWaterMark ?? state.highWaterMark;
  // It must not read ahead: the first `_read` is how it knows that the program wants the body.
  state.readingMore = true;
  if (!message.complete) return state;
  state.ended = state.endUnannounced = true;
  state.endScheduled = sleep === ENDING;
  state.endEmitted = state.destroyed = state.closed = sleep >= CLOSING;
  state.closeEmitted = sleep === CLOSED;
  return state;
}

const isAsleep = (message: IncomingMessage) => message._sleep !== AWAKE && message._eventsCount === 0;

function endUnread(message: IncomingMessage): void {
  if (isAsleep(message)) {
    message._sleep = CLOSING;
    nextTick(emitClose, message);
  } else if (!message.destroyed) {
    message._readableState.endEmitted = true;
    message.emit('end');
    message.destroy();
  }
}

function emitClose(message: IncomingMessage): void {
  if (isAsleep(message)) return void (message._sleep = CLOSED);
  message._readableState.closeEmitted = true;
  message.emit('close');
}

class IncomingMembers extends Readable {
  declare socket: HttpSocket | null;
  declare httpVersion: string;
  declare httpVersionMajor: number;
  declare httpVersionMinor: number;
  declare url: string;
  declare method: string | null;
  declare statusCode: number;
  declare statusMessage: string | null;
  declare complete: boolean;
  declare aborted: boolean;
  declare upgrade: boolean | null;
  declare req?: OutgoingMessage;
  declare joinDuplicateHeaders: boolean;
  declare _consuming: boolean;
  declare _dumped: boolean;
  declare _sleep: number;
  /** The header lines and the trailer lines as they came. They become objects only if the program looks. */
  declare _lines: string;
  declare _trailerLines: string;
  declare _mostHeaders: number;
  declare headers: Headers;
  declare rawHeaders: string[];
  declare trailers: Headers;
  declare rawTrailers: string[];

  constructor(_socket: HttpSocket) {
    super();
  }

  get connection(): HttpSocket | null {
    return this.socket;
  }

  set connection(socket: HttpSocket | null) {
    this.socket = socket;
  }

  setTimeout(milliseconds: number, callback?: Listener): this {
    if (callback) this.on('timeout', callback);
    this.socket?.setTimeout(milliseconds);
    return this;
  }

  override _read(): void {
    if (!this._consuming) {
      this._readableState.readingMore = false;
      this._consuming = true;
    }
    if (this.socket) resumeInput(this.socket);
  }

  /** Nearly every message is destroyed just after its `end`, when there is nothing to release. */
  override destroy(error?: Failure, callback?: Done): this {
    if (!rules.abortsDestroy) {
      this.socket?.destroy(error);
      return this;
    }
    const state = this._readableState;
    if (error || callback || !state.endEmitted || state.destroyed || !this.complete || this._destroy !== ownDestroy) {
      return super.destroy(error, callback);
    }
    state.destroyed = state.closed = true;
    nextTick(emitClose, this);
    return this;
  }

  override _destroy(error: Failure, done: Done): void {
    if (!this.complete || !this._readableState.endEmitted) {
      this.aborted = true;
      this.emit('aborted');
    }
    const { socket } = this;
    if (!this.aborted && !error) return void done();
    if (!this.aborted || !socket || socket.destroyed) return void nextTick(finishDestroying, this, error, done);
    socket.destroy(error);
    const stop = require<typeof import('../stream/finished')>('../stream/finished').finished(socket, (cause) => {
      stop();
      nextTick(finishDestroying, this, cause && cause.code !== 'ERR_STREAM_PREMATURE_CLOSE' ? cause : error, done);
    });
  }

  /** Whether the program has begun to read the body, or is about to. */
  _isWanted(): boolean {
    return this._sleep === AWAKE && (this._consuming || this._readableState.resumeScheduled);
  }

  /** For `optimizeEmptyRequests`: it has no body, and no event will say so. */
  _dumpAndCloseReadable(): void {
    this._dumped = true;
    const state = this._readableState;
    state.ended = state.endEmitted = state.destroyed = state.closed = state.closeEmitted = true;
  }

  /** Nobody wants the body, so it is dropped as it comes. */
  _dump(): void {
    if (this._dumped) return;
    this._dumped = true;
    if (this.complete && this._sleep === UNTOUCHED && rules.skipsUnreadBodies) {
      this._sleep = ENDING;
      return void nextTick(endUnread, this);
    }
    if (this._events.data !== undefined) this.removeAllListeners('data');
    const state = this._readableState;
    if (this.complete && state.length === 0 && !state.destroyed && rules.skipsUnreadBodies) this.read(0);
    else this.resume();
  }
}

const { prototype } = IncomingMembers;
const ownDestroy = prototype._destroy;
Object.assign(prototype, {
  httpVersion: null,
  httpVersionMajor: null,
  httpVersionMinor: null,
  url: '',
  method: null,
  statusCode: null,
  statusMessage: null,
  complete: false,
  aborted: false,
  upgrade: false,
  joinDuplicateHeaders: false,
  _consuming: false,
  _dumped: false,
  _sleep: UNTOUCHED,
  _lines: '',
  _trailerLines: '',
  _mostHeaders: MOST_HEADERS,
});

/** A property that is worked out when first read, unless it has been set. */
function derive(
  name: string,
  make: (message: IncomingMessage) => unknown,
  isFinal = (_: IncomingMessage) => true,
): void {
  const key = Symbol(name);
  Object.defineProperty(prototype, name, {
    configurable: true,
    get(this: IncomingMessage & Record<symbol, unknown>) {
      return this[key] ?? (this._events && isFinal(this) ? (this[key] = make(this)) : make(this));
    },
    set(this: IncomingMessage & Record<symbol, unknown>, value: unknown) {
      this[key] = value;
    },
  });
}

/** It aborts if the connection closes before the exchange is over. */
function abortSignalOf(message: IncomingMessage): unknown {
  const controller = require<typeof import('../stream/abort')>('../stream/abort').newController();
  const { socket } = message;
  const abort = () => controller.abort();
  if (message.aborted || socket?.destroyed) abort();
  message.once('aborted', abort);
  const response = socket?._httpMessage;
  if (!message.req) response?.once('close', () => response.writableFinished || abort());
  return controller.signal;
}

// Most requests have no body and are never looked at as streams, so the stream's state is made on first use.
Object.defineProperty(prototype, '_readableState', {
  configurable: true,
  get(this: IncomingMessage) {
    return this._events ? wake(this) : undefined;
  },
  set(this: IncomingMessage, value: ReadableState) {
    this._sleep = AWAKE;
    http.defineState(this, value);
  },
});

const isComplete = (message: IncomingMessage) => message.complete;
derive('headers', (message) => http.mergeFields(message._lines, message._mostHeaders, message.joinDuplicateHeaders));
derive('rawHeaders', (message) => http.listFields(message._lines, message._mostHeaders));
derive('headersDistinct', (message) => distinct(message.rawHeaders));
derive(
  'trailers',
  (message) => http.mergeFields(message._trailerLines, MOST_HEADERS, message.joinDuplicateHeaders),
  isComplete,
);
derive('rawTrailers', (message) => http.listFields(message._trailerLines, MOST_HEADERS), isComplete);
derive('trailersDistinct', (message) => distinct(message.rawTrailers), isComplete);
derive('client', (message) => message.socket);
derive('signal', abortSignalOf);

export type IncomingMessage = IncomingMembers;
export const IncomingMessage = callable(function IncomingMessage(this: IncomingMessage, socket: HttpSocket) {
  this._events = create(null);
  this.socket = socket;
}, IncomingMembers);

/** On Node 10 a message that is cut short has this event, and no error. */
export function announceAbort(message: IncomingMessage): void {
  message.aborted = true;
  message.emit('aborted');
}

function resumeInput(socket: HttpSocket): void {
  if (socket._readableState?.flowing !== true && !socket._paused && socket.readable) socket.resume();
}

export interface ReadingLimits {
  maxHeadersCount?: number | null;
  joinDuplicateHeaders?: boolean;
}

export const kReader = Symbol('reader');
export type ReadSocket = HttpSocket & { [kReader]: MessageReader };

/** Turns a socket's input into messages. */
export abstract class MessageReader {
  readonly parser: HttpParser;
  /** The message whose body is coming. */
  message: IncomingMessage | null = null;
  /** The socket belongs to another protocol now, or has failed. */
  isReleased = false;
  #hasPaused = false;
  static readonly #listeners: Record<string, (this: ReadSocket, detail: never) => void> = {
    data(chunk: NodeBuffer | string) {
      const bytes =
        typeof chunk === 'string' ? binding('text').encode(chunk, this.readableEncoding ?? undefined) : chunk;
      this[kReader].parser.feed(bytes);
      this[kReader].pump();
    },
    end() {
      this[kReader].onEnd();
    },
    close() {
      this[kReader].onClose();
    },
    error(error: Error) {
      this[kReader].onError(error);
    },
    drain() {
      this[kReader].onDrain();
    },
  };

  constructor(
    readonly socket: HttpSocket,
    readonly readsResponses: boolean,
    readonly headLimit: number,
    readonly leniency: number,
    fieldLimit = 0,
  ) {
    this.parser = socket.parser = http.createParser(readsResponses, headLimit, fieldLimit, leniency);
    const listeners = MessageReader.#listeners as Record<string, Listener>;
    (socket as ReadSocket)[kReader] = this;
    for (const type in listeners) socket.on(type, listeners[type]);
    divert(socket, this);
  }

  /** Returns false to stop reading. */
  protected abstract onHead(flags: number): boolean;
  protected abstract onParseError(): void;
  /** The input is used up in the middle of a message. */
  protected abstract onWaiting(): void;
  protected abstract onEnd(): void;
  protected abstract onClose(): void;
  protected abstract onError(error: Error): void;
  protected abstract onDrain(): void;

  protected begin(message: IncomingMessage, limits: ReadingLimits): void {
    this.parser.describe(message);
    if (limits.maxHeadersCount !== null) message._mostHeaders = limits.maxHeadersCount || 2 ** 31;
    if (limits.joinDuplicateHeaders) message.joinDuplicateHeaders = true;
    this.message = message;
  }

  protected complete(trailerLines: string): void {
    const { message } = this;
    this.message = null;
    if (message) {
      // Node 10 announces the end of even a stream that nobody reads.
      const isHeard = message._sleep === AWAKE || (!rules.skipsUnreadBodies && message._readableState);
      message.complete = true;
      if (trailerLines) message._trailerLines = trailerLines;
      if (isHeard && !message._readableState.closed) message.push(null);
    }
    if (this.#hasPaused) resumeInput(this.socket);
    this.#hasPaused = false;
  }

  pump(): void {
    const { parser, socket } = this;
    while (!this.isReleased) {
      const event = parser.next();
      if (typeof event === 'number') {
        if (!this.onHead(event)) return;
      } else if (typeof event === 'string') {
        this.complete(event);
      } else if (!event) {
        if (event === null) this.onParseError();
        else if (event === false) this.onWaiting();
        return;
      } else {
        if (this.message && !this.message._dumped && !this.message.push(event)) {
          this.#hasPaused = true;
          socket.pause();
        }
        // Node's server runs ticks and microtasks after each piece of a body.
        if (!this.readsResponses && interruptDiversion(socket)) return;
      }
    }
  }

  /** Stops reading, but still hears of the socket's fate. */
  protected stopListening(): void {
    this.isReleased = true;
    for (const type of ['data', 'end']) this.socket.removeListener(type, MessageReader.#listeners[type] as Listener);
  }

  /** Stops reading, and takes every listener off the socket. */
  release(): void {
    this.isReleased = true;
    this.socket.parser = null;
    endDiversion(this.socket);
    const listeners = MessageReader.#listeners as Record<string, Listener>;
    for (const type in listeners) this.socket.removeListener(type, listeners[type]);
  }

  /** Gives the socket to another protocol, and returns what has already come of that. */
  protected handOver(): NodeBuffer {
    const rest = this.parser.takeRest();
    if (this.message) this.complete('');
    this.release();
    this.socket.readableFlowing = null;
    return rest;
  }
}
