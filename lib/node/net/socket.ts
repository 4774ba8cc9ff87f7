/** `net.Socket`: a duplex stream over a handle. connect.ts makes the connection. */
import { watchers } from '../../base/watchers';
import EventEmitter = require('../events');
import { callable, rules } from '../stream/base';
import { Duplex } from '../stream/duplex';
import type { Data, Done, Failure, Listener, StreamOptions } from '../stream/types';
import {
  type Address,
  type AddressFilter,
  checkedBlockList,
  checkedProbeDelay,
  faults,
  normalizeArguments,
} from './common';
import type { OnRead, OwnBuffer } from './own-buffer';
import { validateInt32 } from '../../base/validate';
import type { ConnectOptions } from './connect';

const { nextTick, queueTask } = binding('loop');
const { startTimer, clearTimeout } = binding('timers');

const listen = EventEmitter.prototype.on;

export const END_OF_STREAM = -4095;
const ECANCELED = -125;
const EINVAL = -22;
const LONGEST_DELAY = 2 ** 31 - 1;

type Writes = { chunk: Data; encoding: string }[];

export interface SocketOptions extends StreamOptions {
  fd?: number;
  handle?: StreamHandle;
  noDelay?: boolean;
  keepAlive?: boolean;
  keepAliveInitialDelay?: number;
  pauseOnCreate?: boolean;
  manualStart?: boolean;
  blockList?: AddressFilter;
  onread?: OnRead;
  typeOfService?: number;
}

interface Probes {
  enable?: unknown;
  initialDelay?: number;
  interval?: number;
  count?: number;
}

/** Takes a socket's input in place of its `data` event, which spares HTTP a Buffer and a pass through the stream. */
export interface Diversion {
  readonly parser: HttpParser;
  /** The parser has been fed. */
  pump(): void;
}

/** What is no part of Node's surface, kept out of the way of packages that walk a socket's keys. */
interface Inner {
  isReading?: boolean;
  isUnreferenced?: boolean;
  /** It has had a handle, or is about to, and so its `close` waits for the loop's close phase. */
  isOpened?: boolean;
  resets?: boolean;
  noDelay?: boolean;
  /** If there are to be probes: the seconds before the first and between them, and how many may go unanswered. */
  probes?: [delay: number, interval?: number, count?: number];
  typeOfService?: number;
  diversion?: Diversion | null;
  /** It has more to parse, once the ticks and microtasks have run. */
  interrupted?: Diversion | null;
  /** How much of a write was left at the last time-out. */
  unsent?: number;
  afterDrain?: Done | null;
  timer?: Timeout | null;
  timerDelay?: number;
  /** It keeps its counts of bytes. */
  closedHandle?: StreamHandle;
  /** The writes that wait for the connection. */
  early?: Writes;
  local?: Address;
  remote?: Address;
  onread?: OwnBuffer;
  /** Stops whatever connect.ts has under way. */
  attempts?: { end(): void };
  /** Its first handle, if an interceptor has taken it over. */
  standIn?: import('./intercepted').StandIn;
}

export const kInner = Symbol('inner');
export const kOwner = Symbol('owner');
/** What `connect` does, out of the reach of programs that replace it. */
export const kConnect = Symbol('connect');

function startReading(socket: Socket): void {
  const inner = socket[kInner];
  if (inner.isReading || !socket._handle || socket.connecting || socket._readableState.ended) return;
  inner.isReading = true;
  if (inner.onread?.rest) return void nextTick(fillOwnBuffer, socket, inner.onread);
  const status = socket._handle.startReading(onRead);
  if (status < 0) socket.destroy(faults().errnoError(status, 'read'));
}

export function stopReading(socket: Socket): void {
  socket[kInner].isReading = false;
  socket._handle?.stopReading();
  if (socket[kInner].interrupted) nextTick(() => onRead.call(socket, undefined));
}

function fillOwnBuffer(socket: Socket, own: OwnBuffer): void {
  const inner = socket[kInner];
  while (own.rest && inner.isReading) if (!own.fill(socket)) stopReading(socket);
  if (inner.isReading) socket._handle?.startReading(onRead);
}

function onRead(this: Socket, result: ReadResult): void {
  const inner = this[kInner];
  if (this.timeout) inner.timer?.refresh();
  if (result === undefined) {
    const diversion = inner.interrupted ?? inner.diversion;
    if (inner.interrupted) inner.interrupted = null;
    diversion?.pump();
  } else if (typeof result !== 'number' && inner.onread) {
    inner.onread.rest = result;
    fillOwnBuffer(this, inner.onread);
  } else if (typeof result !== 'number') {
    if (!this.push(result)) stopReading(this);
  } else {
    inner.isReading = false;
    if (result !== END_OF_STREAM) return void this.destroy(faults().errnoError(result, 'read'));
    this.push(null);
    this.read(0);
  }
}

function afterWrite(socket: Socket, status: number, done: Done): void {
  if (status >= 0) done();
  else if (!rules.socketsFailWrites) socket.destroy(faults().errnoError(status, 'write'), done);
  else done(faults().errnoError(status, 'write'));
}

function writeAfterEnd(this: Socket, chunk: Data, encoding?: string | null | Done, callback?: Done): boolean {
  if (!this._writableState.ending) return write.call(this, chunk, encoding, callback);
  const error = faults().plain('EPIPE', 'This socket has been ended by the other party');
  const done = typeof encoding === 'function' ? encoding : callback;
  if (!rules.errorsWait) this.emit('error', error);
  if (typeof done === 'function') nextTick(done, error);
  if (rules.errorsWait) this.destroy(error);
  return false;
}

function onEnd(this: Socket): void {
  if (!this.allowHalfOpen) this.write = writeAfterEnd;
  if (rules.autoDestroy) return;
  // Node 10 closes a socket as soon as both sides have ended, without waiting for `finish`.
  if (!this.allowHalfOpen && this.writable) this.end();
  if (!this.writable && !this.connecting && !this.writableLength) this.destroy();
}

function onDrained(this: Socket, status: number): void {
  const inner = this[kInner];
  const done = inner.afterDrain;
  inner.afterDrain = null;
  if (this.timeout) inner.timer?.refresh();
  if (done) afterWrite(this, !rules.socketsFailWrites && this.destroyed ? 0 : status, done);
}

function afterSend(socket: Socket, status: number, done: Done): void {
  if (socket.timeout) socket[kInner].timer?.refresh();
  if (status > 0) socket[kInner].afterDrain = done;
  else afterWrite(socket, status, done);
}

/** Puts `action` off until the socket has connected. */
function whenConnected(socket: Socket, action: () => void, done: Done): void {
  const closed = () => done(faults().fault('ERR_SOCKET_CLOSED_BEFORE_CONNECTION'));
  socket.once('connect', () => {
    socket.off('close', closed);
    action();
  });
  if (rules.socketsFailWrites) socket.once('close', closed);
}

function addressOf(socket: Socket, side: 'local' | 'remote'): Address | undefined {
  if (side === 'remote' && socket.connecting) return undefined;
  return (socket[kInner][side] ??= socket._handle?.address(side === 'remote'));
}

function startIdleTimer(socket: Socket, delay: number): Timeout {
  return startTimer(() => {
    if (socket.timeout) socket._onTimeout();
  }, delay).unref();
}

/** Gives the socket its handle, with the settings that it has had so far. */
export function attach(socket: Socket, handle: StreamHandle): void {
  const inner = socket[kInner];
  watchers.attach?.(socket, handle);
  socket._handle = handle;
  (handle as { [kOwner]?: Socket })[kOwner] = socket;
  inner.isOpened = true;
  if (inner.local || inner.remote) inner.local = inner.remote = undefined;
  handle.adopt(socket, onDrained);
  if (inner.noDelay) handle.setNoDelay(true);
  if (inner.probes) handle.setKeepAlive(true, ...inner.probes);
  if (inner.typeOfService !== undefined) handle.setTypeOfService(inner.typeOfService);
  if (inner.isUnreferenced) handle.unref();
  if (inner.diversion) handle.consume(inner.diversion.parser);
}

/** The connection is up. */
export function beginFlow(socket: Socket): void {
  if (socket._readableState.reading && !(socket[kInner].diversion && socket.isPaused())) startReading(socket);
  else if (socket.readable && !socket.isPaused()) socket.read(0);
}

/** Does nothing to a stream of another kind, or to one whose bytes something else is listening to. */
export function divert(socket: Socket, diversion: Diversion): void {
  const inner = socket[kInner];
  if (!inner || inner.onread || socket.readableLength > 0 || socket.push !== Duplex.prototype.push) return;
  if (Array.isArray(socket._events.data) || socket._events.readable) return;
  inner.diversion = diversion;
  socket._handle?.consume(diversion.parser);
}

/** Has the diversion pumped again after the ticks and microtasks, and returns whether that can be done. */
export function interruptDiversion(socket: Socket): boolean {
  const inner = socket[kInner];
  if (!inner?.diversion || !inner.isReading || !socket._handle?.readAgain()) return false;
  inner.interrupted = inner.diversion;
  return true;
}

export function endDiversion(socket: Socket): void {
  const inner = socket[kInner];
  if (!inner?.diversion) return;
  inner.diversion = null;
  socket._handle?.consume(null);
  if (socket._readableState.reading) startReading(socket);
}

/**
 * Has the effect of writing `head` and then `data`, at less cost, if nothing could tell the difference: no write is
 * ahead of it, and the program has not replaced the socket's methods. Otherwise returns false.
 */
export function writeDirectly(
  socket: Socket,
  head: string | undefined,
  data: Data,
  encoding: string | undefined,
  done: Done,
): boolean {
  const handle = socket._handle;
  if (!handle || socket.write !== write || socket.connecting) return false;
  const state = socket._writableState;
  if (state.pendingcb || state.corked || state.ending) return false;
  const status = handle.write(data, encoding, head);
  if (socket.timeout) socket[kInner].timer?.refresh();
  if (status === 0) nextTick(done);
  else if (status > 0) socket.write('', done);
  else nextTick(() => socket.destroy(faults().errnoError(status, 'write')));
  return true;
}

function writeGeneric(this: Socket, isList: boolean, data: unknown, encoding: string, done: Done): void {
  prototype._writev.call(this, (isList ? data : [{ chunk: data, encoding }]) as Writes, done);
}

class SocketMembers extends Duplex {
  declare [kInner]: Inner;
  declare _handle: StreamHandle | null;
  declare connecting: boolean;
  declare timeout: number | undefined;
  declare server: unknown;
  declare _server: { _connectionClosed(): void } | null;
  declare _host: string | null;
  declare _hadError: boolean;
  declare blockList: AddressFilter | undefined;
  declare autoSelectFamilyAttemptedAddresses?: string[];

  constructor(options?: SocketOptions) {
    super(options);
  }

  connect(...args: unknown[]): this {
    const { 0: options, 1: callback } = Array.isArray(args[0]) ? args[0] : normalizeArguments<ConnectOptions>(args);
    if (callback) this.once('connect', callback);
    if (this.write === writeAfterEnd) this.write = write;
    this[kConnect](options);
    return this;
  }

  [kConnect](options: ConnectOptions): void {
    require<typeof import('./connect')>('./connect').connect(this, options);
  }

  get _writeGeneric(): typeof writeGeneric {
    return writeGeneric;
  }

  set _writeGeneric(replacement: typeof writeGeneric) {
    require<typeof import('./intercepted')>('./intercepted').intercept(this, replacement);
  }

  override _read(): void {
    startReading(this);
  }

  override _write(chunk: Data, encoding: string, done: Done): void {
    if (this._handle && !this.connecting) afterSend(this, this._handle.write(chunk, encoding), done);
    else this._writev([{ chunk, encoding }], done);
  }

  override _writev(writes: Writes, done: Done): void {
    if (this.connecting || this[kInner].early) this[kInner].early = this.connecting ? writes : undefined;
    if (this.connecting) return void whenConnected(this, () => prototype._writev.call(this, writes, done), done);
    if (!this._handle) return void done(faults().fault('ERR_SOCKET_CLOSED'));
    const pairs = [];
    for (let i = 0; i < writes.length; i++) pairs.push(writes[i].chunk, writes[i].encoding);
    afterSend(this, this._handle.writev(pairs), done);
  }

  /** libuv shuts a socket down in its pending phase, and Node pays no heed to how that went. */
  override _final(done: Done): void {
    const handle = this._handle;
    if (this.connecting) return void this.once('connect', () => this._final(done));
    if (!handle) return void (!rules.socketsFailWrites || done());
    const shut = () => {
      done();
      if (!rules.autoDestroy && (!this.readable || this._readableState.ended)) this.destroy();
    };
    queueTask('pending', 'shutdown', () => {
      if (handle.shutdown() > 0) this[kInner].afterDrain = shut;
      else shut();
    });
  }

  override _destroy(error: Failure, done: Done): void {
    const inner = this[kInner];
    const handle = this._handle;
    this.connecting = inner.isReading = false;
    this._handle = null;
    if (inner.timer) {
      clearTimeout(inner.timer);
      inner.timer = null;
    }
    inner.attempts?.end();
    if (handle) {
      inner.closedHandle = handle;
      handle.close(inner.resets);
    }
    if (inner.isOpened) {
      inner.isOpened = false;
      queueTask('closing', 'close', () => {
        if (inner.afterDrain) onDrained.call(this, ECANCELED);
        this.emit('close', !!error);
      });
      done(error);
    } else {
      done(error);
      nextTick(() => this.emit('close'));
    }
    this._server?._connectionClosed();
    this._server = null;
  }

  destroySoon(): void {
    if (this.writable) this.end();
    if (this.writableFinished) this.destroy();
    else this.once('finish', this.destroy);
  }

  resetAndDestroy(): this {
    if (this.connecting) return this.once('connect', () => this.resetAndDestroy());
    if (this._handle && !this.address().family) throw faults().fault('ERR_INVALID_HANDLE_TYPE');
    this[kInner].resets = true;
    return this.destroy(this._handle ? undefined : faults().fault('ERR_SOCKET_CLOSED'));
  }

  override pause(): this {
    if (this[kInner].diversion || this[kInner].onread) stopReading(this);
    return super.pause();
  }

  override resume(): this {
    if (this[kInner].diversion || this[kInner].onread) startReading(this);
    return super.resume();
  }

  override on(type: string | symbol, listener: Listener): this {
    if (type !== 'data' && type !== 'readable') return listen.call(this, type, listener) as this;
    endDiversion(this);
    return super.on(type, listener);
  }

  override prependListener(type: string | symbol, listener: Listener): this {
    if (type === 'data') endDiversion(this);
    return super.prependListener(type, listener);
  }

  /** HTTP turns the time-out on and off with each request, so the timer is kept, and ignored while it is off. */
  setTimeout(milliseconds: number, callback?: () => void): this {
    const inner = this[kInner];
    if (callback !== undefined && typeof callback !== 'function')
      throw faults().invalidArgType('callback', 'function', callback);
    if (milliseconds === 0) {
      this.timeout = 0;
      return callback ? this.off('timeout', callback) : this;
    }
    if (inner.timer && inner.timerDelay === milliseconds) {
      inner.timer.refresh();
    } else {
      if (this.destroyed) return this;
      const delay = checkedDuration(milliseconds);
      clearTimeout(inner.timer);
      inner.timerDelay = milliseconds;
      inner.timer = startIdleTimer(this, delay);
    }
    this.timeout = milliseconds;
    return callback === undefined ? this : this.once('timeout', callback);
  }

  /** A long write that is getting somewhere is not idleness. */
  _onTimeout(): void {
    const inner = this[kInner];
    const unsent = inner.afterDrain && this._handle ? this._handle.write('') : 0;
    if (unsent > 0 && unsent !== inner.unsent) inner.timer?.refresh();
    else this.emit('timeout');
    inner.unsent = unsent;
  }

  _unrefTimer(): void {
    if (this.timeout) this[kInner].timer?.refresh();
  }

  setNoDelay(enable: unknown = true): this {
    if (this[kInner].noDelay !== !!enable) this._handle?.setNoDelay(!!enable);
    this[kInner].noDelay = !!enable;
    return this;
  }

  setKeepAlive(enable?: unknown, initialDelay?: number, interval?: number, count?: number): this {
    if (typeof enable === 'object' && enable) ({ enable, initialDelay, interval, count } = enable as Probes);
    const inner = this[kInner];
    const before = inner.probes;
    const delay = initialDelay && initialDelay > 0 ? (initialDelay / 1000) | 0 : 0;
    if (interval !== undefined) interval = (interval / 1000) | 0;
    if (enable ? before?.[0] === delay && before[1] === interval && before[2] === count : !before) return this;
    inner.probes = enable ? [delay, interval, count] : undefined;
    this._handle?.setKeepAlive(!!enable, delay, interval, count);
    return this;
  }

  setTypeOfService(tos: number): this {
    if (Number.isNaN(tos)) throw faults().invalidArgType('tos', 'number', tos);
    validateInt32(tos, 'tos', 0, 255);
    const status = this._handle?.setTypeOfService(tos) ?? 0;
    if (status < 0) throw faults().errnoError(status, 'setTypeOfService');
    this[kInner].typeOfService = tos;
    return this;
  }

  /** Linux keeps the two lowest bits of a TCP socket's for itself. */
  getTypeOfService(): number {
    return (this[kInner].typeOfService ?? 0) & (this.address().family ? ~3 : ~0);
  }

  ref(): this {
    this[kInner].isUnreferenced = false;
    this._handle?.ref();
    return this;
  }

  unref(): this {
    this[kInner].isUnreferenced = true;
    this._handle?.unref();
    return this;
  }

  address(): Partial<Address> {
    return addressOf(this, 'local') ?? {};
  }

  get localAddress() {
    return addressOf(this, 'local')?.address;
  }

  get localPort() {
    return addressOf(this, 'local')?.port;
  }

  get localFamily() {
    return addressOf(this, 'local')?.family;
  }

  get remoteAddress() {
    return addressOf(this, 'remote')?.address;
  }

  get remotePort() {
    return addressOf(this, 'remote')?.port;
  }

  get remoteFamily() {
    return addressOf(this, 'remote')?.family;
  }

  get bytesRead(): number {
    return (this._handle ?? this[kInner].closedHandle)?.bytesRead ?? 0;
  }

  /** It counts what waits in the stream as well. */
  get bytesWritten(): number | undefined {
    if (!this[kInner]) return undefined;
    const { Buffer }: typeof import('../buffer') = require('../buffer');
    let total = (this._handle ?? this[kInner].closedHandle)?.bytesWritten ?? 0;
    for (const { chunk, encoding } of [...(this[kInner].early ?? []), ...this.writableBuffer])
      total += Buffer.byteLength(chunk as Data, encoding);
    return total;
  }

  get bufferSize(): number | undefined {
    return this._handle || this.connecting ? this.writableLength : undefined;
  }

  get _connecting(): boolean {
    return this.connecting;
  }

  get pending(): boolean {
    return !this._handle || this.connecting;
  }

  get readyState(): string {
    if (this.connecting) return 'opening';
    return this.readable ? (this.writable ? 'open' : 'readOnly') : this.writable ? 'writeOnly' : 'closed';
  }
}

export function checkedDuration(milliseconds: unknown, name = 'msecs'): number {
  if (typeof milliseconds !== 'number') throw faults().invalidArgType(name, 'number', milliseconds);
  if (milliseconds >= 0 && milliseconds <= LONGEST_DELAY) return milliseconds;
  if (milliseconds < 0 || !Number.isFinite(milliseconds))
    throw faults().outOfRange(name, 'a non-negative finite number', milliseconds);
  require<typeof import('../../base/warnings')>('../../base/warnings').warn(
    `${milliseconds} does not fit into a 32-bit signed integer.\nTimer duration was truncated to ${LONGEST_DELAY}.`,
    'TimeoutOverflowWarning',
  );
  return LONGEST_DELAY;
}

function refuseObjects(options: StreamOptions): never {
  const name = options.objectMode
    ? 'objectMode'
    : options.readableObjectMode
      ? 'readableObjectMode'
      : 'writableObjectMode';
  throw faults().invalidArgValue(`options.${name}`, options[name], 'is not supported');
}

const { prototype } = SocketMembers;
const { write } = prototype;
Object.assign(prototype, { addListener: prototype.on, server: null, _server: null, _host: null, _hadError: false });

function openDescriptor(fd: number): StreamHandle {
  validateInt32(fd, 'fd', 0);
  const handle = binding('sockets').open(fd);
  if (typeof handle !== 'number') return handle;
  throw handle === EINVAL ? faults().fault('ERR_INVALID_FD_TYPE') : faults().errnoError(handle, 'open');
}

export type Socket = SocketMembers;
export const Socket = callable(function Socket(this: Socket, given?: SocketOptions | number): unknown {
  if (!(this instanceof Socket)) return Reflect.construct(Socket, [given]);
  const options = typeof given === 'number' ? { fd: given } : (given ?? {});
  if (options.objectMode || options.readableObjectMode || options.writableObjectMode) refuseObjects(options);
  const inner: Inner = (this[kInner] = { isReading: false, noDelay: !!options.noDelay });
  this.connecting = false;
  this._handle = null;
  this.timeout = undefined;
  const { highWaterMark, readableHighWaterMark, writableHighWaterMark, readable, writable, encoding, signal } = options;
  const allowHalfOpen = !!options.allowHalfOpen;
  Duplex.call(this, {
    highWaterMark,
    readableHighWaterMark,
    writableHighWaterMark,
    readable,
    writable,
    encoding,
    signal,
    allowHalfOpen,
    emitClose: false,
    autoDestroy: rules.autoDestroy,
    decodeStrings: false,
  });
  listen.call(this, 'end', onEnd);
  if (options.blockList) this.blockList = checkedBlockList(options.blockList);
  if (options.onread?.buffer && typeof options.onread.callback === 'function')
    inner.onread = new (require<typeof import('./own-buffer')>('./own-buffer').OwnBuffer)(options.onread);
  const probeDelay = checkedProbeDelay(options.keepAliveInitialDelay);
  if (options.keepAlive) inner.probes = [probeDelay];
  if (options.typeOfService !== undefined)
    validateInt32((inner.typeOfService = options.typeOfService), 'options.typeOfService', 0, 255);

  const handle = options.handle ?? (options.fd === undefined ? undefined : openDescriptor(options.fd));
  if (!handle) return;
  if (this.destroyed) return handle.close();
  attach(this, handle);
  if (options.pauseOnCreate) this.readableFlowing = false;
  else if (options.readable !== false && !options.manualStart) this.read(0);
}, SocketMembers);
