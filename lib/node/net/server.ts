/** `net.Server`. */
import EventEmitter = require('../events');
import { validateNumber } from '../../base/validate';
import { watchers } from '../../base/watchers';
import type { Found } from '../dns/lookup';
import { callable, getDefaultHighWaterMark } from '../stream/base';
import type { Done, Listener, Signal } from '../stream/types';
import {
  type Address,
  type AddressFilter,
  checkedBlockList,
  checkedPort,
  checkedProbeDelay,
  faults,
  normalizeArguments,
} from './common';
import { Socket } from './socket';

const sockets = binding('sockets');
const { nextTick, queueTask } = binding('loop');

export const REJECTION = Symbol.for('nodejs.rejection');

const IPV6_ONLY = 1;
const REUSE_PORT = 2;
const BIND_ONLY = 4;
const EADDRINUSE = -98;
const DEFAULT_BACKLOG = 511;

export interface ServerOptions {
  allowHalfOpen?: boolean;
  pauseOnConnect?: boolean;
  noDelay?: boolean;
  keepAlive?: boolean;
  keepAliveInitialDelay?: number;
  highWaterMark?: number;
  blockList?: AddressFilter;
}

interface ListenOptions {
  port?: unknown;
  host?: string;
  path?: string;
  fd?: number;
  backlog?: number;
  ipv6Only?: boolean;
  reusePort?: boolean;
  exclusive?: boolean;
  readableAll?: boolean;
  writableAll?: boolean;
  handle?: ListenOptions;
  _handle?: ListenOptions;
  signal?: Signal;
}

/** Where to listen. With a `port` of -1, `host` is a path. */
export interface ListenQuery {
  host?: string;
  port: number;
  fd?: number;
  backlog: number;
  flags: number;
}

type Accepted = (this: never, client: StreamHandle | number) => void;

/** A cluster's worker sets this, to get its listeners from the primary. */
export const sharing: {
  listen?(server: Server, query: ListenQuery, done: (handle: NativeStreamHandle | number) => void): void;
} = {};

function listenError(errno: number, address: string | null, port: number): Error {
  const [code, text] = require<typeof import('../../base/errors')>('../../base/errors').describeErrno(errno);
  const error = new Error(`listen ${code}: ${text}${address ? ` ${address}` : ''}${port > 0 ? `:${port}` : ''}`);
  return Object.assign(error, { code, errno, syscall: 'listen', address }, port ? { port } : {});
}

/** Another process that has been sent some of a server's connections. */
export interface Holder {
  count(done: (count: number) => void): void;
  whenClosed(done: () => void): void;
}

function onAccepted(this: Server, handle: StreamHandle | number): void {
  if (typeof handle === 'number') return void this.emit('error', faults().errnoError(handle, 'accept'));
  const remote = this.blockList && handle.address(true);
  if (remote && this.blockList?.check(remote.address, remote.family.toLowerCase())) return void handle.close();
  if (this._connections >= (this.maxConnections ?? Number.POSITIVE_INFINITY)) {
    const [local, peer] = [handle.address(false), handle.address(true)];
    const ends = local && { localAddress: local.address, localPort: local.port, localFamily: local.family };
    this.emit(
      'drop',
      ends && { ...ends, remoteAddress: peer?.address, remotePort: peer?.port, remoteFamily: peer?.family },
    );
    return void handle.close();
  }
  const { allowHalfOpen, noDelay, keepAlive, highWaterMark } = this;
  const keepAliveInitialDelay = this.keepAliveInitialDelay * 1000;
  const socket = new Socket({
    handle,
    allowHalfOpen,
    noDelay,
    keepAlive,
    keepAliveInitialDelay,
    highWaterMark,
    pauseOnCreate: this.pauseOnConnect,
  });
  this._connections++;
  socket.server = socket._server = this;
  this.emit('connection', socket);
  watchers.publish?.('net.server.socket', { socket });
}

function takeHandle(server: Server, handle: StreamHandle | number, address: string | null, port: number): void {
  if (typeof handle === 'number') {
    const error = listenError(handle, address, port);
    watchers.publish?.('tracing:net.server.listen:error', { server, error });
    return void nextTick(() => server.emit('error', error));
  }
  server._handle = handle;
  server._address = port < 0 ? address : handle.address(false);
  server._connectionKey = `${(address && sockets.ipVersion(address)) || -1}:${address}:${port}`;
  handle.adopt(server, () => {});
  if (server._unref) handle.unref();
  watchers.publish?.('tracing:net.server.listen:asyncEnd', { server });
  nextTick(() => server._handle && server.emit('listening'));
}

function listenOn(handle: NativeStreamHandle | number, backlog: number, accepted: Accepted): StreamHandle | number {
  if (typeof handle === 'number') return handle;
  const errno = handle.listen(backlog, accepted);
  if (errno < 0) handle.close();
  return errno < 0 ? errno : handle;
}

/** With no `host` it takes both families, or IPv4 alone where there is no IPv6. Without `accepted` it only binds. */
export function openListener({ host, port, fd, backlog, flags }: ListenQuery, accepted?: Accepted) {
  if (fd !== undefined) return accepted ? listenOn(sockets.open(fd), backlog, accepted) : sockets.open(fd);
  const open = (address: string) =>
    sockets.listen(address, port, backlog, flags | (accepted ? 0 : BIND_ONLY), accepted ?? onAccepted);
  const handle = open(host ?? '::');
  return host === undefined && typeof handle === 'number' && handle !== EADDRINUSE ? open('0.0.0.0') : handle;
}

function bind(server: Server, host: string | undefined, port: number, options: ListenOptions, backlog: number): void {
  const flags = (options.ipv6Only === true ? IPV6_ONLY : 0) | (options.reusePort === true ? REUSE_PORT : 0);
  const fd = typeof options.fd === 'number' && options.fd >= 0 ? options.fd : undefined;
  const query = { host, port, fd, backlog, flags };
  if (!sharing.listen || options.exclusive || options.reusePort) {
    const handle = openListener(query, onAccepted);
    const bound = typeof handle === 'number' ? '::' : handle.address(false)?.address;
    takeHandle(server, handle, fd === undefined ? (host ?? bound ?? null) : null, port);
    return;
  }
  const id = server._listeningId;
  sharing.listen(server, query, (handle) => {
    if (id !== server._listeningId) return void (typeof handle !== 'number' && handle.close());
    if (typeof handle !== 'number')
      return takeHandle(server, listenOn(handle, backlog, onAccepted), host ?? null, port);
    const place = `${host ?? null}${port > 0 ? `:${port}` : ''}`;
    const error = faults().errnoError(handle, 'bind', port ? { port } : {});
    server.emit('error', Object.assign(error, { address: host ?? null, message: `bind ${error.code} ${place}` }));
  });
}

function bindPath(server: Server, path: string, options: ListenOptions, backlog: number): void {
  const rights = (options.readableAll === true ? 0o444 : 0) | (options.writableAll === true ? 0o222 : 0);
  if (rights && path[0] === '\0') {
    // Node's spelling.
    const reason = 'can not set readableAll or writableAllt to true when path is abstract unix socket';
    throw faults().invalidArgValue('options', options, reason);
  }
  bind(server, path, -1, options, backlog);
  if (!rights) return;
  const fs: typeof import('../fs') = require('../fs');
  const widen = () => fs.chmodSync(path, (fs.statSync(path) as { mode: number }).mode | rights);
  if (server._handle) widen();
  else if (sharing.listen) server.prependOnceListener('listening', widen);
}

const isNotLinkLocal = ({ address }: Found) => !/^fe[89ab].:/i.test(address);

function closeOnAbort(server: Server, signal: Signal): void {
  const { onAbort, signalOf }: typeof import('../stream/abort') = require('../stream/abort');
  signalOf({ signal });
  if (signal.aborted) nextTick(() => server.close());
  else
    server.once(
      'close',
      onAbort(signal, () => server.close()),
    );
}

class ServerMembers extends EventEmitter {
  declare _handle: StreamHandle | null;
  declare _connections: number;
  declare _unref: boolean;
  declare _address: Address | string | null | undefined;
  declare _connectionKey: string;
  declare _workers: Holder[] | undefined;
  /** Tells a lookup that its `listen` has been overtaken. */
  declare _listeningId: number;
  declare allowHalfOpen: boolean;
  declare pauseOnConnect: boolean;
  declare noDelay: boolean;
  declare keepAlive: boolean;
  declare keepAliveInitialDelay: number;
  declare highWaterMark: number;
  declare maxConnections: number | undefined;
  declare dropMaxConnection: boolean | undefined;
  declare blockList: AddressFilter | undefined;

  constructor(_options?: ServerOptions | Listener, _listener?: Listener) {
    super();
  }

  listen(...args: unknown[]): this {
    const [given, callback] = normalizeArguments<ListenOptions>(args);
    const options = given._handle ?? given.handle ?? given;
    if (this._handle) throw faults().fault('ERR_SERVER_ALREADY_LISTEN');
    watchers.publish?.('tracing:net.server.listen:asyncStart', { server: this, options: given });
    if (callback) this.once('listening', callback);
    if (options.signal !== undefined) closeOnAbort(this, options.signal);
    const backlog = options.backlog || (args.slice(1, 3).find((arg) => typeof arg === 'number') ?? DEFAULT_BACKLOG);
    const wantsAnyPort =
      args.length === 0 || typeof args[0] === 'function' || ('port' in options && (options.port ?? null) === null);
    const id = ++this._listeningId;

    if ('adopt' in options) {
      takeHandle(this, listenOn(options as NativeStreamHandle, backlog, onAccepted), null, 0);
    } else if (typeof options.fd === 'number' && options.fd >= 0) {
      bind(this, undefined, 0, options, backlog);
    } else if (wantsAnyPort || typeof options.port === 'number' || typeof options.port === 'string') {
      const port = wantsAnyPort ? 0 : checkedPort(options.port, 'options.port');
      const found = (error: unknown, answer?: unknown) => {
        const all = answer as Found[] | undefined;
        if (id !== this._listeningId) return;
        if (error) this.emit('error', error);
        else bind(this, all && (all.find(isNotLinkLocal) ?? all[0]).address, port, options, backlog);
      };
      if (!options.host) found(null);
      else if (sockets.ipVersion(options.host)) nextTick(found, null, [{ address: options.host, family: 0 }]);
      else require<typeof import('../dns')>('../dns').lookup(options.host, { all: true }, found);
    } else if (options.path && typeof options.path === 'string') {
      bindPath(this, options.path, options, backlog);
    } else {
      const isIncomplete = !('port' in options || 'path' in options);
      throw faults().invalidArgValue(
        'options',
        options,
        isIncomplete ? 'must have the property "port" or "path"' : undefined,
      );
    }
    return this;
  }

  get listening(): boolean {
    return !!this._handle;
  }

  address(): Address | string | null {
    const found = this._address;
    if (typeof found === 'string') return found;
    return found && this._handle ? { address: found.address, family: found.family, port: found.port } : null;
  }

  getConnections(callback: (error: null, count: number) => void): this {
    let total = this._connections;
    let left = this._workers?.length ?? 0;
    if (left === 0) nextTick(callback, null, total);
    for (const holder of this._workers ?? []) {
      holder.count((count) => {
        total += count;
        if (--left === 0) nextTick(callback, null, total);
      });
    }
    return this;
  }

  close(callback?: Done): this {
    const handle = this._handle;
    this._listeningId++;
    if (typeof callback === 'function') {
      this.once('close', handle ? callback : () => callback(faults().fault('ERR_SERVER_NOT_RUNNING')));
    }
    this._handle = null;
    handle?.close();
    // A handle that is closing keeps the loop alive for one more turn.
    if (handle) queueTask('closing', 'close', () => {});
    for (const holder of handle ? (this._workers ?? []) : []) {
      this._connections++;
      holder.whenClosed(() => this._connectionClosed());
    }
    this._emitCloseIfDrained();
    return this;
  }

  _connectionClosed(): void {
    this._connections--;
    this._emitCloseIfDrained();
  }

  _emitCloseIfDrained(): void {
    if (!this._handle && this._connections === 0) nextTick(() => this.emit('close'));
  }

  ref(): this {
    this._unref = false;
    this._handle?.ref();
    return this;
  }

  unref(): this {
    this._unref = true;
    this._handle?.unref();
    return this;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this._handle) await new Promise((resolve) => this.close(resolve));
  }

  [REJECTION](error: Error, type: string, socket: Socket): void {
    if (type === 'connection') socket.destroy(error);
    else this.emit('error', error);
  }
}

export type Server = ServerMembers;
export const Server = callable(function Server(
  this: Server,
  given?: ServerOptions | Listener,
  listener?: Listener,
): unknown {
  if (!(this instanceof Server)) return Reflect.construct(Server, [given, listener]);
  EventEmitter.call(this);
  const options = typeof given === 'function' ? {} : (given ?? {});
  if (typeof options !== 'object') throw faults().invalidArgType('options', 'object', options);
  const onConnection = typeof given === 'function' ? given : listener;
  if (typeof onConnection === 'function') this.on('connection', onConnection);
  this._handle = null;
  this._connections = this._listeningId = 0;
  this._unref = false;
  this.allowHalfOpen = !!options.allowHalfOpen;
  this.pauseOnConnect = !!options.pauseOnConnect;
  this.noDelay = !!options.noDelay;
  this.keepAlive = !!options.keepAlive;
  this.keepAliveInitialDelay = checkedProbeDelay(options.keepAliveInitialDelay);
  const { highWaterMark = -1 } = options;
  validateNumber(highWaterMark, 'options.highWaterMark');
  this.highWaterMark = highWaterMark < 0 ? getDefaultHighWaterMark() : highWaterMark;
  if (options.blockList) this.blockList = checkedBlockList(options.blockList);
}, ServerMembers);
