/** `http.ClientRequest`: from options to a head, and from there to a socket. client-connection.ts reads the answer. */
import { callable, rules } from '../stream/base';
import type { Failure, Listener, Signal } from '../stream/types';
import type { Agent } from './agent';
import { validateBoolean, validateInteger } from '../../base/validate';
import { type Measurement, watchers } from '../../base/watchers';
import { checkValidation, leniencyOf, uniqueNames, type Validation } from './validation';
import { ClientConnection, emitError, onRequestTimeout } from './client-connection';
import { faults } from '../net/common';
import type { ConnectOptions } from '../net/connect';
import { type HttpSocket, type IncomingMessage, kReader } from './incoming';
import { closeMessage, type Fields, OutgoingMessage, storeHead } from './outgoing';
import { checkedDuration } from '../net/socket';

const http = binding('http');
const sockets = binding('sockets');
const loop = binding('loop');
const { nextTick } = loop;
const { create } = Object;
const httpModule: typeof import('../http') = require('../http');

export interface RequestOptions extends ConnectOptions, Validation {
  highWaterMark?: number;
  protocol?: string;
  hostname?: string;
  defaultPort?: number;
  socketPath?: string;
  servername?: string;
  method?: string;
  headers?: Fields;
  auth?: string;
  setHost?: boolean;
  setDefaultHeaders?: boolean;
  agent?: Agent | false | null;
  _defaultAgent?: Agent;
  signal?: Signal;
  maxHeaderSize?: number;
  joinDuplicateHeaders?: boolean;
  createConnection?(
    options: RequestOptions,
    created: (error: Failure, socket?: HttpSocket) => void,
  ): HttpSocket | undefined;
}

/** These are sent with no body unless the program gives a length or a coding. */
const BODILESS: Record<string, boolean | undefined> = {
  GET: true,
  HEAD: true,
  DELETE: true,
  OPTIONS: true,
  TRACE: true,
  CONNECT: true,
};

function optionsOfUrl(input: string | object): RequestOptions {
  const { URL }: typeof import('../../web/url') = require('../../web/url');
  const { protocol, hostname, port, pathname, search, username, password } =
    typeof input === 'string' ? new URL(input) : (input as InstanceType<typeof URL>);
  const options: RequestOptions = Object.assign(create(null), typeof input === 'object' && input, {
    protocol,
    hostname: hostname[0] === '[' ? hostname.slice(1, -1) : hostname,
    path: pathname + search,
  });
  if (port) options.port = Number(port);
  if (username || password) options.auth = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return options;
}

/** A copy of the options, from a URL, an object or both. */
export function readOptions(input: unknown, more: unknown): RequestOptions {
  const url = input as { href?: string; protocol?: string; path?: string; auth?: string } | undefined;
  const isUrl =
    typeof input === 'string' || (url?.href && url.protocol && url.path === undefined && url.auth === undefined);
  const options = isUrl ? optionsOfUrl(input as string) : Object.assign(create(null), url);
  return typeof more === 'object' ? Object.assign(options, more) : options;
}

function chooseAgent({ agent, createConnection }: RequestOptions, usual: Agent): Agent | undefined {
  if (agent === false) return new (usual.constructor as new () => Agent)();
  if (agent === undefined || agent === null) return typeof createConnection === 'function' ? undefined : usual;
  if (typeof agent.addRequest === 'function') return agent;
  throw faults().invalidArgType('options.agent', ['Agent-like Object', 'undefined', 'false'], agent);
}

function checkedMethod(method: unknown): string {
  if (typeof method !== 'string') throw faults().invalidArgType('options.method', 'string', method);
  if (method && !http.isToken(method)) throw faults().fault('ERR_INVALID_HTTP_TOKEN', 'Method', method);
  return method.toUpperCase() || 'GET';
}

function checkedHost(host: unknown, name: string): string | null | undefined {
  if (host == null || typeof host === 'string') return host;
  throw faults().invalidArgType(name, ['string', 'undefined', 'null'], host);
}

/** Those that few requests have. */
function readRareOptions(request: ClientRequest, options: RequestOptions): void {
  const { maxHeaderSize, joinDuplicateHeaders, insecureHTTPParser, httpValidation } = options;
  if (maxHeaderSize !== undefined) validateInteger((request.maxHeaderSize = maxHeaderSize), 'maxHeaderSize', 0);
  if (joinDuplicateHeaders !== undefined)
    validateBoolean((request.joinDuplicateHeaders = joinDuplicateHeaders), 'options.joinDuplicateHeaders');
  if (insecureHTTPParser !== undefined || httpValidation !== undefined) {
    checkValidation(options);
    Object.assign(request, { insecureHTTPParser, httpValidation, _leniency: leniencyOf(options) });
  }
  if (options.uniqueHeaders) request._uniqueHeaders = uniqueNames(options);
  if (options.highWaterMark != null) request._highWaterMark = options.highWaterMark;
  if (options.socketPath) request.socketPath = options.socketPath;
  if (options.timeout !== undefined) request.timeout = checkedDuration(options.timeout, 'timeout');
}

/** Checked again when the head is made, since the program may change `method` until then. */
function requestLine({ method, path }: ClientRequest): string {
  if (method !== 'GET') http.checkName(method, 'Method');
  return method + ' ' + path + ' HTTP/1.1\r\n';
}

function setHeaders(request: ClientRequest, options: RequestOptions, defaultPort: number | undefined): void {
  const { headers, auth, port, setDefaultHeaders } = options;
  if (setDefaultHeaders === false) request._removedConnection = request._removedContLen = request._removedTE = true;
  if (headers && Array.isArray(headers)) return void storeHead(request, requestLine(request), headers);
  const fields: HeaderStore = (request._fields = create(null));
  if (headers) for (const name of Object.keys(headers)) http.setField(fields, name, headers[name], request._leniency);
  if ((options.setHost === undefined ? setDefaultHeaders !== false : options.setHost) && !fields.host) {
    const { host } = request;
    const name = host.includes(':') && sockets.ipVersion(host) === 6 ? `[${host}]` : host;
    const authority = +(port as number) === defaultPort ? name : name + ':' + port;
    http.setField(fields, 'Host', request.method === 'CONNECT' && options.path ? request.path : authority);
  }
  if (auth && !fields.authorization) {
    const text = binding('text');
    request.setHeader('Authorization', `Basic ${text.decode(text.encode(auth), 'base64')}`);
  }
  if (fields.expect) request._implicitHeader();
}

function connectWithoutAgent(request: ClientRequest, options: RequestOptions): void {
  let isCreated = false;
  const created = (error: Failure, socket?: HttpSocket) => {
    if (!isCreated) request.onSocket(socket, error);
    isCreated = true;
  };
  try {
    const socket = options.createConnection?.({ ...options, path: options.socketPath }, created);
    if (socket) created(null, socket);
  } catch (error) {
    created(error as Failure);
  }
}

/** The request ends without having had a socket. One that was found for it goes back. */
function abandon(request: ClientRequest, socket: HttpSocket | undefined, failure: Failure): void {
  const error =
    failure ?? request.errored ?? socket?.errored ?? (request.aborted ? null : faults().reset('socket hang up'));
  request.destroyed = true;
  if (socket && !failure && request.agent && !socket.destroyed) {
    // In the pool, its errors are the pool's.
    ClientConnection.of(socket, request);
    socket._httpMessage = request;
    socket.emit('free');
  } else {
    socket?.on('error', () => {}).destroy();
  }
  if (error) emitError(request, error);
  if (rules.messagesClose) closeMessage(request);
}

function useSocket(request: ClientRequest, socket: HttpSocket | undefined, error: Failure): void {
  // A socket may be freed by one request and so start another, which has an async context of its own.
  loop.context = request._context;
  if (!socket || error || request.destroyed) return void abandon(request, socket, error);
  ClientConnection.of(socket, request).start(request);
}

function whenConnected(request: ClientRequest, action: (socket: HttpSocket) => void): void {
  const act = (socket: HttpSocket) =>
    socket.connecting ? socket.once('connect', () => action(socket)) : action(socket);
  if (request.socket) act(request.socket);
  else request.once('socket', act);
}

class RequestMembers extends OutgoingMessage {
  declare agent: Agent | undefined;
  declare method: string;
  declare _path: string;
  declare timeoutCb: AnyFunction | null;
  declare _hasSetTimeout?: boolean;
  declare upgradeOrConnect: boolean;
  declare _measurement: Measurement | undefined;
  declare host: string;
  declare protocol: string;
  declare socketPath: string | undefined;
  declare timeout: number | undefined;
  declare maxHeaderSize: number | undefined;
  declare maxHeadersCount: number | null;
  declare joinDuplicateHeaders: boolean | undefined;
  declare res: IncomingMessage | null;
  declare aborted: boolean;
  declare reusedSocket: boolean;
  declare _context: unknown;
  /** Milliseconds, as the response's Keep-Alive header has it. */
  declare _serverKeepsAlive: number | undefined;

  constructor(_input: unknown, _options?: unknown, _callback?: unknown) {
    super();
  }

  get path(): string {
    return this._path;
  }

  set path(given: unknown) {
    const path = `${given}`;
    if (!http.isTarget(path)) throw faults().fault('ERR_UNESCAPED_CHARACTERS');
    this._path = path;
  }

  override _finish(): void {
    super._finish();
    if (watchers.measure) {
      const url = `${this.protocol}//${this.getHeader('host') ?? this.host}${this.path}`;
      this._measurement = watchers.measure('http', 'HttpClient', {
        req: { method: this.method, url, headers: this.getHeaders() },
      });
    }
    watchers.publish?.('http.client.request.start', { request: this });
  }

  override _implicitHeader(): void {
    if (this._header) throw faults().fault('ERR_HTTP_HEADERS_SENT', 'render');
    storeHead(this, requestLine(this));
  }

  onSocket(socket?: HttpSocket, error?: Failure): void {
    if (!socket || error || kReader in socket) return void nextTick(useSocket, this, socket, error);
    // A new socket can fail before it is used.
    const keep = (early: Error) => (error ??= early);
    socket.on('error', keep);
    nextTick(() => useSocket(this, socket.removeListener('error', keep), error));
  }

  abort(): void {
    if (!this.aborted) nextTick(() => this.emit('abort'));
    this.aborted = true;
    this.destroy();
  }

  override destroy(error?: Failure): this {
    if (this.destroyed) return this;
    this.destroyed = true;
    this.errored = error;
    this.res?._dump();
    // The socket may be on its way to the pool.
    if (this.writableFinished && this.res?.complete && rules.messagesClose) return this;
    this.socket?.destroy(error);
    return this;
  }

  override setTimeout(milliseconds: number, callback?: Listener): this {
    if (this.res?.readableEnded) return this;
    milliseconds = checkedDuration(milliseconds);
    if (!this.timeoutCb) this.socket?.on('timeout', onRequestTimeout);
    this.timeoutCb = onRequestTimeout;
    this._hasSetTimeout = true;
    if (callback) this.once('timeout', callback);
    whenConnected(this, (socket) => socket.setTimeout(milliseconds));
    return this;
  }

  clearTimeout(callback?: Listener): void {
    this.setTimeout(0, callback);
  }

  setNoDelay(enable?: boolean): void {
    whenConnected(this, (socket) => socket.setNoDelay(enable));
  }

  setSocketKeepAlive(enable?: boolean, initialDelay?: number): void {
    whenConnected(this, (socket) => socket.setKeepAlive(enable, initialDelay));
  }
}

Object.assign(RequestMembers.prototype, {
  useChunkedEncodingByDefault: false,
  res: null,
  aborted: false,
  reusedSocket: false,
  timeoutCb: null,
  upgradeOrConnect: false,
  maxHeadersCount: null,
});

export type ClientRequest = RequestMembers;
export const ClientRequest = callable(function ClientRequest(
  this: ClientRequest,
  input: unknown,
  second: unknown,
  third: unknown,
) {
  const options = readOptions(input, second);
  const callback = typeof second === 'function' ? second : third;
  const usual = options._defaultAgent ?? httpModule.globalAgent;
  this._events = create(null);
  const agent = (this.agent = chooseAgent(options, usual));
  const protocol = (this.protocol = options.protocol || usual.protocol);
  const expected = agent?.protocol || usual.protocol;
  this.path = options.path || '/';
  if (protocol !== expected) throw faults().fault('ERR_INVALID_PROTOCOL', protocol, expected);
  const defaultPort = options.defaultPort || agent?.defaultPort;
  options.port ||= defaultPort || 80;
  this.host = options.host =
    checkedHost(options.hostname, 'options.hostname') || checkedHost(options.host, 'options.host') || 'localhost';
  this.method = options.method != null ? checkedMethod(options.method) : 'GET';
  if (!BODILESS[this.method]) this.useChunkedEncodingByDefault = true;
  if (!agent || !(agent.keepAlive || Number.isFinite(agent.maxSockets))) this.shouldKeepAlive = false;
  const { context } = loop;
  if (context !== undefined) this._context = context;
  readRareOptions(this, options);
  if (callback) this.on('response', callback as Listener);
  setHeaders(this, options, defaultPort);
  if (options.signal) {
    require<typeof import('../stream/abort')>('../stream/abort').addAbortSignal(options.signal, this);
    // The socket outlives the request.
    options.signal = undefined;
  }
  if (agent) agent.addRequest(this, options);
  else connectWithoutAgent(this, options);
  watchers.publish?.('http.client.request.created', { request: this });
}, RequestMembers);
