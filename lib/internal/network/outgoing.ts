/** `http.OutgoingMessage`: the headers, the framing and the writing that requests and responses share. */
import { Buffer } from '../../node/buffer';
import { callable, getDefaultHighWaterMark, Stream } from '../stream/base';
import type { Chunk, Done, Failure, Listener } from '../stream/types';
import { faults } from './common';
import type { HttpSocket } from './incoming';
import { writeDirectly } from './socket';

const http = binding('http');
const { nextTick } = binding('loop');
const { utf8Length } = binding('text');
const { create } = Object;

/** What formatting came across, as src/api/node/http_fields.c reports it. */
const CONNECTION = 1;
const CLOSE = 2;
const CODING = 4;
const CHUNKED = 8;
const LENGTH = 16;
const DATE = 32;
const EXPECT = 64;
const TRAILER = 128;
const KEEP_ALIVE = 256;

export type Fields = Record<string, unknown> | unknown[];

/** Output that waits for a socket. */
interface Piece {
  head: string | undefined;
  data: Chunk;
  encoding: string | undefined;
  callback: Done | undefined;
}

const isUtf8 = (encoding: string | undefined) => !encoding || encoding === 'utf8' || encoding === 'utf-8';

function byteLength(chunk: Chunk, encoding: string | undefined): number {
  if (typeof chunk === 'string') return !encoding ? utf8Length(chunk) : Buffer.byteLength(chunk, encoding);
  if (chunk instanceof Uint8Array) return chunk.length;
  throw chunk === null ? faults().fault('ERR_STREAM_NULL_VALUES') : faults().invalidArgType('chunk', ['string', 'Buffer', 'Uint8Array'], chunk);
}

function keyOf(name: unknown): string {
  if (typeof name !== 'string') throw faults().invalidArgType('name', 'string', name);
  return name.toLowerCase();
}

/** Names and values in turn, from those or from pairs. */
export function flatFields(fields: unknown[]): unknown[] {
  const flat = Array.isArray(fields[0]) ? fields.flatMap((pair) => (pair as unknown[]).slice(0, 2)) : fields;
  if (flat.length % 2 !== 0) throw faults().invalidArgValue('headers', fields);
  return flat;
}

// --- The head ---

function connectionLines(message: OutgoingMessage, found: number): string {
  if (found & CONNECTION) {
    if (found & CLOSE) message._last = true;
    else message.shouldKeepAlive = true;
    return '';
  }
  if (message._removedConnection) {
    message._last = !message.shouldKeepAlive;
    return '';
  }
  if (!message.shouldKeepAlive || !(message.useChunkedEncodingByDefault || found & LENGTH || message.agent)) {
    message._last = true;
    return 'Connection: close\r\n';
  }
  if (message.maxRequestsOnConnectionReached) return 'Connection: close\r\n';
  return found & KEEP_ALIVE ? 'Connection: keep-alive\r\n' : message._keepAliveLines;
}

/** Decides how the end of the body will be known. */
function framingLine(message: OutgoingMessage, found: number): string {
  if (found & (LENGTH | CODING) || !message._hasBody) return '';
  if (message.useChunkedEncodingByDefault) {
    if (message._contentLength !== null && !(found & TRAILER) && !message._removedContLen) {
      return 'Content-Length: ' + message._contentLength + '\r\n';
    }
    if (!message._removedTE) {
      message.chunkedEncoding = true;
      return 'Transfer-Encoding: chunked\r\n';
    }
  }
  message._last = true;
  return '';
}

/** Fixes the head, from `fields` or else from the headers that have been set. It is sent with the first output. */
export function storeHead(message: OutgoingMessage, firstLine: string, fields?: Fields): void {
  const source = !fields ? message._fields : Array.isArray(fields) ? flatFields(fields) : fields;
  let head = source ? firstLine + http.formatFields(source, source === fields) : firstLine;
  const found = source ? http.lastFound() : 0;
  if (found & CHUNKED) {
    // Such a response has no body, not even a last chunk, and a client might wait for one.
    if (message.statusCode === 204 || message.statusCode === 304) message.shouldKeepAlive = false;
    else message.chunkedEncoding = true;
  }
  if (message.sendDate && !(found & DATE)) head += 'Date: ' + http.date() + '\r\n';
  head += connectionLines(message, found) + framingLine(message, found) + '\r\n';
  if (found & TRAILER && !message.chunkedEncoding) throw faults().fault('ERR_HTTP_TRAILER_INVALID');
  message._header = head;
  if (found & EXPECT) send(message, '');
}

// --- Output ---

function writeToSocket(socket: HttpSocket, { head, data, encoding, callback }: Piece): boolean {
  if (head === undefined) return socket.write(data, encoding, callback);
  if (data.length === 0) return socket.write(head, 'latin1', callback);
  socket.cork();
  socket.write(head, 'latin1');
  socket.write(data, encoding, callback);
  socket.uncork();
  return !socket.writableNeedDrain;
}

function noteQueued(message: OutgoingMessage, change: number): void {
  message.outputSize += change;
  message._connection?.noteQueued?.(change);
}

/** Sends the data after the head, if that is yet to go. `isLast` marks the end of the message. */
function send(message: OutgoingMessage, data: Chunk, encoding?: string, callback?: Done, isLast?: boolean): boolean {
  const head = message._headerSent ? undefined : (message._header as string);
  message._headerSent = true;
  const { socket } = message;
  if (isLast && socket?._httpMessage === message && !message._queue && writeDirectly(socket, head, data, encoding, callback as Done)) return true;
  return sendRaw(message, head, data, encoding, callback);
}

export function sendRaw(message: OutgoingMessage, head: string | undefined, data: Chunk, encoding?: string, callback?: Done): boolean {
  const { socket } = message;
  if (socket?.destroyed) return false;
  if (socket && socket._httpMessage === message && socket.writable) {
    if (message._queue) flushQueue(message, socket);
    return writeToSocket(socket, { head, data, encoding, callback });
  }
  if (message._queue) message._queue.push({ head, data, encoding, callback });
  else message._queue = [{ head, data, encoding, callback }];
  noteQueued(message, data.length + (head?.length ?? 0));
  return message.outputSize < (socket?.writableHighWaterMark ?? getDefaultHighWaterMark());
}

function flushQueue(message: OutgoingMessage, socket: HttpSocket): boolean {
  const queue = message._queue;
  if (!queue) return true;
  message._queue = null;
  noteQueued(message, -message.outputSize);
  const { head, data, encoding, callback } = queue[0];
  if (queue.length === 1 && callback && message.finished && writeDirectly(socket, head, data, encoding, callback)) return true;
  let hasRoom = true;
  socket.cork();
  for (const piece of queue) hasRoom = writeToSocket(socket, piece);
  socket.uncork();
  return hasRoom;
}

/** Sends pieces of a chunked body as one chunk, and then `after`. */
function sendChunk(message: OutgoingMessage, pieces: Piece[], length: number, after: string, callback?: Done): boolean {
  const isLast = after !== '';
  if (length === 0) return send(message, after, 'latin1', callback, isLast);
  const size = length.toString(16) + '\r\n';
  let text: string | undefined = message._trailer ? undefined : size;
  for (let i = 0; i < pieces.length && text; i++) {
    const { data, encoding } = pieces[i];
    // Halves of a surrogate pair would shrink if they were joined.
    text = typeof data === 'string' && isUtf8(encoding) && (i === 0 || data.isWellFormed()) ? text + data : undefined;
  }
  if (text) return send(message, text + '\r\n' + after, undefined, callback, isLast);
  const { socket } = message;
  socket?.cork();
  send(message, size, 'latin1');
  for (const { data, encoding } of pieces) send(message, data, encoding);
  const hasRoom = send(message, '\r\n' + after, 'latin1', callback);
  socket?.uncork();
  return hasRoom;
}

/** What a corked message is given goes out as one chunk. */
function gather(message: OutgoingMessage, data: Chunk, encoding: string | undefined, length: number, callback?: Done): void {
  (message._gathered ??= []).push({ head: undefined, data, encoding, callback });
  message._gatheredLength += length;
}

function sendGathered(message: OutgoingMessage, after: string, finish?: Done): boolean {
  const pieces = message._gathered ?? [];
  const length = message._gatheredLength;
  message._gathered = null;
  message._gatheredLength = 0;
  const callbacks = pieces.map(({ callback }) => callback).filter((callback) => typeof callback === 'function');
  const callAll: Done = (error) => {
    for (const callback of callbacks) callback(error);
    finish?.(error);
  };
  if (!message.destroyed && !message.socket?.destroyed) return sendChunk(message, pieces, length, after, callbacks.length > 0 ? callAll : finish);
  nextTick(callAll, message.errored ?? faults().fault('ERR_STREAM_DESTROYED'));
  return false;
}

function finish(message: OutgoingMessage, failure: Failure): void {
  const { socket, _endCallbacks: callbacks } = message;
  const error = failure || (socket?._handle ? null : message.errored || socket?.errored || (socket?._hadError && faults().fault('ERR_STREAM_DESTROYED')));
  if (!error) message.writableFinished = true;
  if (callbacks) for (const callback of callbacks.splice(0)) callback(error || null);
  if (error) return;
  message._connection?.onSent(message);
  message.emit('finish');
}

/** Checks a piece of the body, and returns whether the message takes one. */
function admitBody(message: OutgoingMessage, length: number, isLast: boolean): boolean {
  if (!message._hasBody) {
    if (length > 0 && message._rejectsBody) throw faults().fault('ERR_HTTP_BODY_NOT_ALLOWED');
    return false;
  }
  if (!message.strictContentLength || message.chunkedEncoding) return true;
  const promised = Number(/^content-length: *(\d+)/im.exec(message._header as string)?.[1]);
  const total = message._bytesSent + length;
  if (total > promised || (isLast && total < promised)) throw faults().fault('ERR_HTTP_CONTENT_LENGTH_MISMATCH', total, promised);
  message._bytesSent = total;
  return true;
}

function refuseWrite(message: OutgoingMessage, callback: Done | undefined): void {
  const error = faults().fault(message.finished ? 'ERR_STREAM_WRITE_AFTER_END' : 'ERR_STREAM_DESTROYED');
  const emits = !message.destroyed;
  nextTick(() => {
    if (typeof callback === 'function') callback(error);
    if (emits && !message.destroyed) message.emit('error', error);
  });
}

function uncork(message: OutgoingMessage): void {
  if (message._corked > 0) message.uncork();
}

export function closeMessage(message: OutgoingMessage): void {
  if (message._closed) return;
  message.destroyed = message._closed = true;
  message.emit('close');
}

class OutgoingMembers extends Stream {
  declare socket: HttpSocket | null;
  declare agent?: object;
  declare statusCode?: number;
  declare writable: boolean;
  declare destroyed: boolean;
  /** `end` has been called. */
  declare finished: boolean;
  declare sendDate: boolean;
  declare chunkedEncoding: boolean;
  declare useChunkedEncodingByDefault: boolean;
  declare shouldKeepAlive: boolean;
  declare maxRequestsOnConnectionReached: boolean;
  declare strictContentLength: boolean;
  declare outputSize: number;
  declare errored: Failure;
  declare _header: string | null;
  declare _headerSent: boolean;
  declare _hasBody: boolean;
  declare _contentLength: number | null;
  declare _trailer: string;
  /** The connection ends after this message. */
  declare _last: boolean;
  declare _closed: boolean;
  declare _removedConnection: boolean;
  declare _removedContLen: boolean;
  declare _removedTE: boolean;
  declare _fields: HeaderStore | null;
  declare _queue: Piece[] | null;
  declare _keepAliveLines: string;
  declare _needsDrain: boolean;
  declare writableFinished: boolean;
  declare _endCallbacks: Done[] | null;
  declare _gathered: Piece[] | null;
  declare _gatheredLength: number;
  declare _corked: number;
  declare _bytesSent: number;
  declare _rejectsBody: boolean;
  /** What carries the message. It hears of the last byte's going just before `finish`. */
  declare _connection: { noteQueued?(change: number): void; onSent(message: OutgoingMessage): void } | null;

  setHeader(name: string, value: unknown): this {
    if (this._header) throw faults().fault('ERR_HTTP_HEADERS_SENT', 'set');
    http.setField((this._fields ??= create(null)), name, value);
    return this;
  }

  setHeaders(headers: Map<string, unknown>): this {
    if (this._header) throw faults().fault('ERR_HTTP_HEADERS_SENT', 'set');
    if (typeof headers?.keys !== 'function' || typeof headers.get !== 'function') throw faults().invalidArgType('headers', ['Headers', 'Map'], headers);
    const cookies = [];
    for (const [name, value] of headers) {
      if (name === 'set-cookie') cookies.push(value);
      else this.setHeader(name, value);
    }
    return cookies.length > 0 ? this.setHeader('set-cookie', cookies.flat()) : this;
  }

  appendHeader(name: string, value: unknown): this {
    if (this._header) throw faults().fault('ERR_HTTP_HEADERS_SENT', 'append');
    http.checkName(name);
    http.checkValue(name, value);
    const field = this._fields?.[name.toLowerCase()];
    if (!field) return this.setHeader(name, value);
    field[1] = [field[1], value].flat();
    return this;
  }

  getHeader(name: string): unknown {
    const key = keyOf(name);
    return this._fields?.[key]?.[1];
  }

  hasHeader(name: string): boolean {
    const key = keyOf(name);
    return this._fields?.[key] !== undefined;
  }

  getHeaderNames(): string[] {
    return Object.keys(this._fields ?? {});
  }

  getRawHeaderNames(): string[] {
    return Object.values(this._fields ?? {}).map(([name]) => name);
  }

  getHeaders(): Record<string, unknown> {
    const headers = create(null);
    for (const key in this._fields) headers[key] = this._fields[key][1];
    return headers;
  }

  removeHeader(name: string): void {
    const key = keyOf(name);
    if (this._header) throw faults().fault('ERR_HTTP_HEADERS_SENT', 'remove');
    if (key === 'connection') this._removedConnection = true;
    else if (key === 'content-length') this._removedContLen = true;
    else if (key === 'transfer-encoding') this._removedTE = true;
    else if (key === 'date') this.sendDate = false;
    if (this._fields) delete this._fields[key];
  }

  addTrailers(fields: Fields): void {
    this._trailer = http.formatFields(Array.isArray(fields) ? flatFields(fields) : fields, true);
  }

  _implicitHeader(): void {
    throw faults().fault('ERR_METHOD_NOT_IMPLEMENTED', '_implicitHeader()');
  }

  flushHeaders(): void {
    if (!this._header) this._implicitHeader();
    send(this, '');
  }

  write(chunk: Chunk, encoding?: string | Done, callback?: Done): boolean {
    if (typeof encoding === 'function') {
      callback = encoding;
      encoding = undefined;
    }
    const length = byteLength(chunk, encoding);
    if (this.finished || this.destroyed) {
      refuseWrite(this, callback);
      return false;
    }
    if (!this._header) this._implicitHeader();
    if (!admitBody(this, length, false)) {
      if (typeof callback === 'function') nextTick(callback);
      return true;
    }
    // The writes of one tick go out together.
    if (this.socket && !this.socket.writableCorked) {
      this.cork();
      nextTick(uncork, this);
    }
    if (this.chunkedEncoding) gather(this, chunk, encoding, length, callback);
    const isHeld = this.chunkedEncoding && this._corked > 0;
    const hasRoom = isHeld
      ? this.writableLength < this.writableHighWaterMark
      : this.chunkedEncoding
        ? sendGathered(this, '')
        : send(this, chunk, encoding, callback);
    if (!hasRoom) this._needsDrain = true;
    return hasRoom;
  }

  end(chunk?: Chunk, encoding?: string | Done, callback?: Done): this {
    if (typeof chunk === 'function') {
      callback = chunk;
      chunk = encoding = undefined;
    } else if (typeof encoding === 'function') {
      callback = encoding;
      encoding = undefined;
    }
    if (this.finished) {
      if (chunk) refuseWrite(this, callback);
      else if (typeof callback === 'function' && this.writableFinished) callback(faults().fault('ERR_STREAM_ALREADY_FINISHED'));
      else if (typeof callback === 'function') (this._endCallbacks ??= []).push(callback);
      return this;
    }
    let length = chunk ? byteLength(chunk, encoding) : 0;
    if (!this._header) {
      this._contentLength = length;
      this._implicitHeader();
    }
    if (this.destroyed || ((!this._hasBody || this.strictContentLength) && !admitBody(this, length, true))) length = 0;
    if (typeof callback === 'function') this._endCallbacks = [callback];

    const sent: Done = (error) => finish(this, error);
    if (this.chunkedEncoding && this._hasBody) {
      const after = '0\r\n' + this._trailer + '\r\n';
      if (this._gathered && length > 0) gather(this, chunk, encoding, length);
      if (this._gathered) sendGathered(this, after, sent);
      else sendChunk(this, [{ head: undefined, data: chunk, encoding, callback: undefined }], length, after, sent);
    } else {
      send(this, length > 0 ? chunk : '', encoding, sent, true);
    }
    this.finished = true;
    const { socket } = this;
    if (this._corked) this._corked = 0;
    if (!socket) return this;
    for (let corks = socket._writableState?.corked; corks > 0; corks--) socket.uncork();
    if (this._events.prefinish && !this._queue && socket._httpMessage === this) this.emit('prefinish');
    return this;
  }

  /** The message has been given its socket. */
  _flush(): void {
    const { socket } = this;
    for (let corks = this._corked; corks > 0; corks--) socket?.cork();
    if (!socket || !(socket._handle ? !socket._writableState.ending : socket.writable)) return;
    const hasRoom = flushQueue(this, socket);
    if (this.finished) this.emit('prefinish');
    else if (hasRoom) this._drained();
  }

  _drained(): void {
    if (!this._needsDrain || this.finished) return;
    this._needsDrain = false;
    this.emit('drain');
  }

  cork(): void {
    this._corked++;
    this.socket?.cork();
  }

  uncork(): void {
    if (this._corked > 0) this._corked--;
    if (this._corked === 0 && this._gathered) sendGathered(this, '');
    this.socket?.uncork();
    if (this._needsDrain && this.writableLength === 0) this._drained();
  }

  setTimeout(milliseconds: number, callback?: Listener): this {
    if (callback) this.on('timeout', callback);
    if (this.socket) this.socket.setTimeout(milliseconds);
    else this.once('socket', (socket: HttpSocket) => socket.setTimeout(milliseconds));
    return this;
  }

  destroy(error?: Failure): this {
    if (this.destroyed) return this;
    this.destroyed = true;
    this.errored = error;
    if (this._gathered) sendGathered(this, '');
    if (this.socket) this.socket.destroy(error);
    else nextTick(closeMessage, this);
    // The responses behind one that waits for its turn could never be sent.
    if (!this.socket) this.once('socket', (socket: HttpSocket) => socket.destroy(error));
    return this;
  }

  override pipe(): never {
    return this.emit('error', faults().fault('ERR_STREAM_CANNOT_PIPE')) as never;
  }

  [Symbol.for('nodejs.rejection')](error: Error): void {
    this.destroy(error);
  }

  get connection(): HttpSocket | null {
    return this.socket;
  }

  set connection(socket: HttpSocket | null) {
    this.socket = socket;
  }

  get headersSent(): boolean {
    return !!this._header;
  }

  get closed(): boolean {
    return this._closed;
  }

  get writableEnded(): boolean {
    return this.finished;
  }

  get writableNeedDrain(): boolean {
    return this._needsDrain && !this.destroyed && !this.finished;
  }

  get writableLength(): number {
    return this.outputSize + this._gatheredLength + (this.socket?.writableLength ?? 0);
  }

  get writableHighWaterMark(): number {
    return this.socket?.writableHighWaterMark ?? getDefaultHighWaterMark();
  }

  get writableCorked(): number {
    return this._corked;
  }

  get writableObjectMode(): boolean {
    return false;
  }
}

// As with streams, each field starts on the prototype, so that a new message costs little.
Object.assign(OutgoingMembers.prototype, {
  socket: null,
  writable: true,
  destroyed: false,
  finished: false,
  sendDate: false,
  chunkedEncoding: false,
  useChunkedEncodingByDefault: true,
  shouldKeepAlive: true,
  maxRequestsOnConnectionReached: false,
  strictContentLength: false,
  outputSize: 0,
  errored: null,
  _header: null,
  _headerSent: false,
  _hasBody: true,
  _contentLength: null,
  _trailer: '',
  _last: false,
  _closed: false,
  _removedConnection: false,
  _removedContLen: false,
  _removedTE: false,
  _fields: null,
  _queue: null,
  _keepAliveLines: 'Connection: keep-alive\r\n',
  _needsDrain: false,
  writableFinished: false,
  _endCallbacks: null,
  _gathered: null,
  _gatheredLength: 0,
  _corked: 0,
  _bytesSent: 0,
  _rejectsBody: false,
  _connection: null,
});

export type OutgoingMessage = OutgoingMembers;
export const OutgoingMessage = callable(function OutgoingMessage(this: OutgoingMessage) {
  this._events = create(null);
}, OutgoingMembers);
