/** `http.OutgoingMessage`: the headers and the writable surface that requests and responses share. */
import { Buffer } from '../buffer';
import { callable, getDefaultHighWaterMark, Stream, rules } from '../stream/base';
import type { Data, Done, Failure, Listener } from '../stream/types';
import { faults } from '../net/common';
import { hasInvalidCharacter } from './validation';
import type { HttpSocket } from './incoming';
import { finish, flushQueue, gather, type Piece, send, sendChunk, sendGathered } from '../net/output';

const http = binding('http');
const { nextTick } = binding('loop');
const { utf8Length } = binding('text');
const { create } = Object;

export type Fields = Record<string, unknown> | unknown[];

export interface OutgoingOptions {
  highWaterMark?: number;
  rejectNonStandardBodyWrites?: boolean;
}

function byteLength(chunk: Data, encoding: string | undefined): number {
  if (typeof chunk === 'string') return !encoding ? utf8Length(chunk) : Buffer.byteLength(chunk, encoding);
  if (chunk instanceof Uint8Array) return chunk.length;
  throw chunk === null
    ? faults().fault('ERR_STREAM_NULL_VALUES')
    : faults().invalidArgType('chunk', ['string', 'Buffer', 'Uint8Array'], chunk);
}

function keyOf(name: unknown): string {
  if (typeof name !== 'string') throw faults().invalidArgType('name', 'string', name);
  return name.toLowerCase();
}

/** Names and values in turn, from those or from pairs. */
export function flatFields(fields: Fields): Fields {
  if (!Array.isArray(fields)) return fields;
  const flat = Array.isArray(fields[0]) ? fields.flatMap((pair) => (pair as unknown[]).slice(0, 2)) : fields;
  if (flat.length % 2 !== 0) throw faults().invalidArgValue('headers', fields);
  return flat;
}

export function pairsOf(fields: Fields): [name: string, value: unknown][] {
  const flat = flatFields(fields);
  if (!Array.isArray(flat)) return Object.entries(flat);
  return Array.from({ length: flat.length / 2 }, (_, index) => [flat[2 * index] as string, flat[2 * index + 1]]);
}

/** The values of a field that is among `uniqueHeaders` go on one line. */
function withUniqueJoined(message: OutgoingMessage, pairs: [string, unknown][]): [string, unknown][] {
  const isUnique = (name: string) => message._uniqueHeaders?.has(`${name}`.toLowerCase());
  return pairs.map(([name, value]) => [name, Array.isArray(value) && isUnique(name) ? value.join('; ') : value]);
}

/** Fixes the head, from `fields` or else from the headers that have been set. It is sent with the first output. */
export function storeHead(message: OutgoingMessage, firstLine: string, fields?: Fields): void {
  if (message._uniqueHeaders)
    fields = withUniqueJoined(message, fields ? pairsOf(fields) : Object.values(message._fields ?? {}));
  if (http.storeHead(message, firstLine, fields && flatFields(fields), message._leniency)) send(message, '');
}

/** Checks a piece of the body, and returns whether the message takes one. */
function admitBody(message: OutgoingMessage, length: number, isLast: boolean): boolean {
  if (!message._hasBody) {
    if ((length > 0 || !isLast) && message._rejectsBody) throw faults().fault('ERR_HTTP_BODY_NOT_ALLOWED');
    return false;
  }
  if (!message.strictContentLength || message.chunkedEncoding) return true;
  const promised = Number(/^content-length: *(\d+)/im.exec(message._header as string)?.[1]);
  const total = message._bytesSent + length;
  if (total > promised || (isLast && total < promised))
    throw faults().fault('ERR_HTTP_CONTENT_LENGTH_MISMATCH', total, promised);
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
  declare _keepAliveLine: string;
  declare _needsDrain: boolean;
  declare writableFinished: boolean;
  declare _endCallbacks: Done[] | null;
  declare _gathered: Piece[] | null;
  declare _gatheredLength: number;
  declare _corked: number;
  declare _bytesSent: number;
  declare _rejectsBody: boolean;
  declare _leniency: number;
  declare _uniqueHeaders: Set<string> | null;
  declare _highWaterMark: number | undefined;
  /** Why the last byte could not be sent. */
  declare _flushError: Failure;
  /** What carries the message. It hears of the last byte's going just before `finish`. */
  declare _connection: { noteQueued?(change: number): void; onSent(message: OutgoingMessage): void } | null;

  setHeader(name: string, value: unknown): this {
    if (this._header) throw faults().fault('ERR_HTTP_HEADERS_SENT', 'set');
    http.setField((this._fields ??= create(null)), name, value, this._leniency);
    return this;
  }

  setHeaders(headers: Map<string, unknown>): this {
    if (this._header) throw faults().fault('ERR_HTTP_HEADERS_SENT', 'set');
    if (typeof headers?.keys !== 'function' || typeof headers.get !== 'function')
      throw faults().invalidArgType('headers', ['Headers', 'Map'], headers);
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
    http.checkValue(name, value, this._leniency);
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
    this._trailer = '';
    for (const [name, values] of withUniqueJoined(this, pairsOf(fields))) {
      http.checkName(name, 'Trailer name');
      for (const value of Array.isArray(values) ? values : [values]) {
        const text = `${value}`;
        if (hasInvalidCharacter(text, this._leniency))
          throw faults().fault('ERR_INVALID_CHAR', `trailer content ["${name}"]`);
        this._trailer += `${name}: ${text}\r\n`;
      }
    }
  }

  _implicitHeader(): void {
    throw faults().fault('ERR_METHOD_NOT_IMPLEMENTED', '_implicitHeader()');
  }

  /** Sends data as it is, after the head. */
  _send(data: Data, encoding?: string, callback?: Done): boolean {
    return send(this, data, encoding, callback);
  }

  /** All of the message has been given to the socket. */
  _finish(): void {
    if (this._events.prefinish) this.emit('prefinish');
  }

  flushHeaders(): void {
    if (!this._header) this._implicitHeader();
    send(this, '');
  }

  write(chunk: Data, encoding?: string | Done, callback?: Done): boolean {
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
    if (this.chunkedEncoding && encoding && typeof chunk === 'string' && !Buffer.isEncoding(encoding))
      throw faults().unknownEncoding(encoding);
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

  end(chunk?: Data | Done | null, encoding?: string | Done, callback?: Done): this {
    if (typeof chunk === 'function') {
      callback = chunk;
      chunk = encoding = undefined;
    } else if (typeof encoding === 'function') {
      callback = encoding;
      encoding = undefined;
    }
    if (this.finished) {
      if (!rules.messagesAnswerEnd) return this;
      if (chunk) refuseWrite(this, callback);
      else if (typeof callback === 'function' && this.writableFinished)
        callback(faults().fault('ERR_STREAM_ALREADY_FINISHED'));
      else if (typeof callback === 'function' && this._flushError) nextTick(callback, this._flushError);
      else if (typeof callback === 'function') (this._endCallbacks ??= []).push(callback);
      return this;
    }
    const data = chunk ?? '';
    let length = chunk ? byteLength(chunk, encoding) : 0;
    if (!this._header) {
      this._contentLength = length;
      this._implicitHeader();
    }
    if (this.destroyed || ((!this._hasBody || this.strictContentLength) && !admitBody(this, length, true))) length = 0;
    if (typeof callback === 'function' && !rules.messagesAnswerEnd) this.once('finish', callback);
    else if (typeof callback === 'function') this._endCallbacks = [callback];

    const sent: Done = (error) => finish(this, error);
    if (this.chunkedEncoding && this._hasBody) {
      const after = '0\r\n' + this._trailer + '\r\n';
      if (this._gathered && length > 0) gather(this, data, encoding, length);
      if (this._gathered) sendGathered(this, after, sent);
      else sendChunk(this, [{ head: undefined, data, encoding, callback: undefined }], length, after, sent);
    } else if (length === 0 && this._headerSent && this.socket?.destroyed) {
      nextTick(sent);
    } else {
      send(this, length > 0 ? data : '', encoding, sent, true);
    }
    this.finished = true;
    const { socket } = this;
    if (this._corked) this._corked = 0;
    if (!socket) return this;
    for (let corks = socket._writableState?.corked; corks > 0; corks--) socket.uncork();
    if (!this._queue && socket._httpMessage === this) this._finish();
    return this;
  }

  /** The message has been given its socket. */
  _flush(): void {
    const { socket } = this;
    for (let corks = this._corked; corks > 0; corks--) socket?.cork();
    if (!socket || !(socket._handle ? !socket._writableState.ending : socket.writable)) return;
    const hasRoom = flushQueue(this, socket);
    if (this.finished) this._finish();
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
    const length = this._gatheredLength;
    const head = this._gathered && !this._headerSent ? (this._header?.length ?? 0) : 0;
    const chunk = length && length.toString(16).length + length + 4;
    return this.outputSize + head + chunk + (this.socket?.writableLength ?? 0);
  }

  get writableHighWaterMark(): number {
    return this.socket?.writableHighWaterMark ?? this._highWaterMark ?? getDefaultHighWaterMark();
  }

  get outputData(): Piece[] {
    return this._queue ?? [];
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
  _keepAliveLine: '',
  _needsDrain: false,
  writableFinished: false,
  _endCallbacks: null,
  _gathered: null,
  _gatheredLength: 0,
  _corked: 0,
  _bytesSent: 0,
  _rejectsBody: false,
  _leniency: 0,
  _uniqueHeaders: null,
  _connection: null,
});

export type OutgoingMessage = OutgoingMembers;

export function applyOptions(message: OutgoingMessage, options: OutgoingOptions): void {
  message._highWaterMark = options.highWaterMark;
  message._rejectsBody = !!options.rejectNonStandardBodyWrites;
}

export const OutgoingMessage = callable(function OutgoingMessage(this: OutgoingMessage, options?: OutgoingOptions) {
  this._events = create(null);
  if (options) applyOptions(this, options);
}, OutgoingMembers);
