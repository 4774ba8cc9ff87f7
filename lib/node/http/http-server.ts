/** `http.Server`. */
import { callable } from '../stream/base';
import type { Done, Listener } from '../stream/types';
import { validateBoolean, validateFunction, validateInteger, validateObject } from '../../base/validate';
import { type HttpSocket, IncomingMessage } from './incoming';
import { STATUS_CODES } from './statuses';
import { checkValidation, uniqueNames, type Validation } from './validation';
import { faults } from '../net/common';
import { ServerResponse } from './response';
import type { Socket } from '../net/socket';
import { REJECTION, Server as NetServer, type ServerOptions } from '../net/server';
import { ServerConnection } from './server-connection';

const { now } = binding('loop');
const timers = binding('timers');

const DEFAULTS = {
  requestTimeout: 300_000,
  headersTimeout: 60_000,
  keepAliveTimeout: 5000,
  keepAliveTimeoutBuffer: 1000,
  connectionsCheckingInterval: 30_000,
  maxHeaderSize: undefined as number | undefined,
};

const SWITCHES = [
  'requireHostHeader',
  'joinDuplicateHeaders',
  'rejectNonStandardBodyWrites',
  'optimizeEmptyRequests',
] as const;

export const kDeadlineTimer = Symbol('http.server.connectionsCheckingInterval');

interface Messages {
  IncomingMessage: new (socket: HttpSocket) => IncomingMessage;
  ServerResponse: new (request: IncomingMessage) => ServerResponse;
}

export interface HttpServerOptions extends ServerOptions, Validation, Partial<typeof DEFAULTS>, Partial<Messages> {
  optimizeEmptyRequests?: boolean;
  requireHostHeader?: boolean;
  joinDuplicateHeaders?: boolean;
  rejectNonStandardBodyWrites?: boolean;
  shouldUpgradeCallback?(request: IncomingMessage): boolean;
}

export function serveConnection(this: HttpServer, socket: HttpSocket): void {
  new ServerConnection(this, socket);
}

function watchDeadlines(this: HttpServer): void {
  timers.clearTimeout(this[kDeadlineTimer]);
  const check = () => {
    const time = now();
    this[kDeadlineTimer]?.refresh();
    for (const client of this._clients) client.checkDeadlines(time);
  };
  this[kDeadlineTimer] = timers.startTimer(check, this.connectionsCheckingInterval).unref();
}

class HttpServerMembers extends NetServer {
  declare requestTimeout: number;
  declare headersTimeout: number;
  declare keepAliveTimeout: number;
  declare keepAliveTimeoutBuffer: number;
  declare connectionsCheckingInterval: number;
  declare maxHeaderSize: number | undefined;
  declare timeout: number;
  declare maxHeadersCount: number | null;
  declare maxRequestsPerSocket: number;
  declare httpAllowHalfOpen: boolean;
  declare requireHostHeader: boolean;
  declare joinDuplicateHeaders: boolean | undefined;
  declare rejectNonStandardBodyWrites: boolean;
  declare shouldUpgradeCallback: (request: IncomingMessage) => boolean;
  declare _messages: Messages;
  declare _clients: Set<ServerConnection>;
  declare insecureHTTPParser: Validation['insecureHTTPParser'];
  declare httpValidation: Validation['httpValidation'];
  declare _uniqueHeaders: Set<string> | null;
  declare _optimizesEmptyRequests: boolean;
  declare [kDeadlineTimer]: Timeout | undefined;
  declare _advertised: { timeout: number; most: number; line: string } | undefined;

  constructor(options?: HttpServerOptions | Listener, listener?: Listener) {
    super(options, listener);
  }

  /** What a response says of a connection that stays open. */
  _keepAliveLine(): string {
    const { keepAliveTimeout: timeout, maxRequestsPerSocket: most, _advertised: last } = this;
    if (last && last.timeout === timeout && last.most === most) return last.line;
    const hint = `Keep-Alive: timeout=${Math.floor(timeout / 1000)}${most > 0 ? `, max=${most | 0}` : ''}\r\n`;
    this._advertised = { timeout, most, line: timeout ? hint : '' };
    return this._advertised.line;
  }

  setTimeout(milliseconds: number, callback?: Listener): this {
    this.timeout = milliseconds;
    return callback ? this.on('timeout', callback) : this;
  }

  override close(callback?: Done): this {
    this.closeIdleConnections();
    timers.clearTimeout(this[kDeadlineTimer]);
    return super.close(callback);
  }

  closeAllConnections(): void {
    for (const client of this._clients) client.socket.destroy();
  }

  closeIdleConnections(): void {
    for (const client of this._clients) if (client.isIdle) client.socket.destroy();
  }

  /** Under `captureRejections`, a handler that fails is answered for. */
  override [REJECTION](error: Error, type: string, subject: Socket, response?: ServerResponse): void {
    if (type !== 'request' || !response) return void NetServer.prototype[REJECTION].call(this, error, type, subject);
    if (response.headersSent || response.writableEnded) return void response.destroy();
    for (const name of response.getHeaderNames()) response.removeHeader(name);
    response.statusCode = 500;
    response.end(STATUS_CODES[500]);
  }
}

/** What `https.Server` adds to a TLS server. */
export const httpServerMethods = Object.getOwnPropertyDescriptors(HttpServerMembers.prototype);

/** Makes a server speak HTTP on the sockets that it announces with `event`. */
export function setUpHttp(server: HttpServer, options: HttpServerOptions, event: string, listener?: Listener): void {
  for (const name of Object.keys(DEFAULTS) as (keyof typeof DEFAULTS)[]) {
    if (options[name] !== undefined) validateInteger(options[name], name, 0);
    server[name] = (options[name] ?? DEFAULTS[name]) as number;
  }
  for (const name of SWITCHES) if (options[name] !== undefined) validateBoolean(options[name], `options.${name}`);
  if (options.shouldUpgradeCallback !== undefined)
    validateFunction(options.shouldUpgradeCallback, 'options.shouldUpgradeCallback');
  checkValidation(options);
  if (options.headersTimeout === undefined)
    server.headersTimeout = Math.min(server.headersTimeout, server.requestTimeout);
  if (server.requestTimeout > 0 && server.headersTimeout > server.requestTimeout) {
    throw faults().outOfRange('headersTimeout', '<= requestTimeout', server.headersTimeout);
  }
  server.timeout = server.maxRequestsPerSocket = 0;
  server.maxHeadersCount = null;
  server.httpAllowHalfOpen = false;
  server.requireHostHeader = options.requireHostHeader ?? true;
  server.joinDuplicateHeaders = options.joinDuplicateHeaders;
  server.rejectNonStandardBodyWrites = !!options.rejectNonStandardBodyWrites;
  server.shouldUpgradeCallback = options.shouldUpgradeCallback ?? (() => server.listenerCount('upgrade') > 0);
  server.insecureHTTPParser = options.insecureHTTPParser;
  server.httpValidation = options.httpValidation;
  server._uniqueHeaders = uniqueNames(options);
  server._optimizesEmptyRequests = !!options.optimizeEmptyRequests;
  server._messages = {
    IncomingMessage: options.IncomingMessage ?? IncomingMessage,
    ServerResponse: options.ServerResponse ?? ServerResponse,
  };
  server._clients = new Set();
  if (listener) server.on('request', listener);
  server.on(event, serveConnection).on('listening', watchDeadlines);
}

export type HttpServer = HttpServerMembers;
export const HttpServer = callable(function Server(
  this: HttpServer,
  given?: HttpServerOptions | Listener,
  listener?: Listener,
): unknown {
  if (!(this instanceof Server)) return Reflect.construct(Server, [given, listener]);
  const options = typeof given === 'function' ? {} : (given ?? {});
  validateObject(options, 'options');
  const { noDelay, keepAlive, keepAliveInitialDelay, highWaterMark } = options as HttpServerOptions;
  NetServer.call(this, {
    allowHalfOpen: true,
    noDelay: noDelay ?? true,
    keepAlive,
    keepAliveInitialDelay,
    highWaterMark,
  });
  setUpHttp(this, options, 'connection', typeof given === 'function' ? given : listener);
}, HttpServerMembers);
