/** A client's side of an HTTP connection. It stays with its socket from one request to the next. */
import { rules } from '../stream/base';
import { watchers } from '../../base/watchers';
import { faults } from '../net/common';
import {
  announceAbort,
  Head,
  type HttpSocket,
  IncomingMessage,
  kReader,
  MAX_HEADER_SIZE,
  MessageReader,
  type ReadSocket,
} from './incoming';
import { closeMessage } from './outgoing';
import type { ClientRequest } from './request';

const loop = binding('loop');
const { nextTick } = loop;
const { KEEP_ALIVE, UPGRADE, HAS_KEEP_ALIVE_FIELD } = Head;

export function emitError(request: ClientRequest, error: Error): void {
  watchers.publish?.('http.client.request.error', { request, error });
  request.emit('error', error);
}

/** A request hears of its socket's time-out once, and only if it or its agent has set one. */
export function onRequestTimeout(this: HttpSocket): void {
  const request = this._httpMessage as ClientRequest | null;
  this.removeListener('timeout', onRequestTimeout);
  if (request) loop.context = request._context;
  request?.emit('timeout');
}

function onResponseTimeout(this: HttpSocket): void {
  (this._httpMessage as ClientRequest | null)?.res?.emit('timeout');
}

function freeSocket(request: ClientRequest, socket: HttpSocket): void {
  if (rules.messagesClose) closeMessage(request);
  socket.emit('free');
}

/** On Node 10 a response closes with its socket, and ends even if it is incomplete. */
function closeWithSocket(request: ClientRequest, response: IncomingMessage): void {
  if (!response.complete) announceAbort(response);
  closeMessage(request);
  if (response.readable) response.on('end', () => response.emit('close')).push(null);
  else response.emit('close');
}

function onResponseEnd(this: IncomingMessage): void {
  const request = this.req as ClientRequest;
  (request._connection as ClientConnection).afterResponse(request);
}

export class ClientConnection extends MessageReader {
  /** Null while the socket is in a pool. */
  #request: ClientRequest | null = null;

  static of(socket: HttpSocket, request: ClientRequest): ClientConnection {
    const limit = request.maxHeaderSize || MAX_HEADER_SIZE;
    const present = (socket as ReadSocket)[kReader] as ClientConnection | undefined;
    if (present && present.headLimit === limit && present.leniency === request._leniency && !present.isReleased)
      return present;
    present?.release();
    return new ClientConnection(socket, true, limit, request._leniency);
  }

  start(request: ClientRequest): void {
    const { socket } = this;
    this.#request = socket._httpMessage = request;
    request.socket = socket;
    request._connection = this;
    if (request.timeout !== undefined || request.agent?.options?.timeout) request.timeoutCb = onRequestTimeout;
    if (request.timeoutCb) socket.on('timeout', onRequestTimeout);
    request.emit('socket', socket);
    request._flush();
  }

  /** Events of a reused socket belong to the request at hand, not to the one that opened it. */
  #enter(): ClientRequest | null {
    const request = this.#request;
    if (request) loop.context = request._context;
    return request;
  }

  override pump(): void {
    // If nothing was asked, this must not pass for the next answer.
    if (!this.#request) return void this.socket.destroy();
    loop.context = this.#request._context;
    super.pump();
  }

  protected onHead(flags: number): boolean {
    const { socket } = this;
    const request = this.#request;
    if (!request || request.res) {
      socket.destroy();
      return false;
    }
    const response = new IncomingMessage(socket);
    this.begin(response, request);
    const status = response.statusCode;
    if (flags & UPGRADE || request.method === 'CONNECT') return this.#upgrade(request, response);
    if (status < 200 && status >= 100 && status !== 101) return this.#inform(request, response);

    // Whatever follows an unannounced switch of protocols is not HTTP.
    if (status === 101) this.parser.takeRest();
    if (request.method === 'HEAD') this.parser.skipBody();
    if (!(flags & KEEP_ALIVE) || status === 101) request.shouldKeepAlive = false;
    else if (flags & HAS_KEEP_ALIVE_FIELD) request._serverKeepsAlive = this.parser.keepAliveTimeout();
    request._measurement?.({
      res: { statusCode: status, statusMessage: response.statusMessage, headers: response.headers },
    });
    watchers.publish?.('http.client.response.finish', { request, response });
    socket.on('timeout', onResponseTimeout);
    request.res = response;
    response.req = request;
    response._events.end = onResponseEnd;
    response._eventsCount = 1;
    if (request.aborted || !request.emit('response', response)) response._dump();
    return true;
  }

  #inform(request: ClientRequest, response: IncomingMessage): true {
    const { statusCode, statusMessage, httpVersion, httpVersionMajor, httpVersionMinor, headers, rawHeaders } =
      response;
    if (statusCode === 100) request.emit('continue');
    request.emit('information', {
      statusCode,
      statusMessage,
      httpVersion,
      httpVersionMajor,
      httpVersionMinor,
      headers,
      rawHeaders,
    });
    return true;
  }

  #upgrade(request: ClientRequest, response: IncomingMessage): false {
    const { socket } = this;
    const type = request.method === 'CONNECT' ? 'connect' : 'upgrade';
    request.res = response;
    if (request.listenerCount(type) === 0) {
      response.complete = this.isReleased = true;
      socket.destroy();
      return false;
    }
    response.upgrade = request.upgradeOrConnect = true;
    socket.removeListener('timeout', onRequestTimeout);
    const rest = this.handOver();
    socket.emit('agentRemove');
    socket._httpMessage = null;
    request.emit(type, response, socket, rest);
    closeMessage(request);
    return false;
  }

  afterResponse(request: ClientRequest): void {
    const { socket } = this;
    socket.removeListener('timeout', onResponseTimeout);
    if (request.timeoutCb) socket.removeListener('timeout', onRequestTimeout);
    if (request.shouldKeepAlive) {
      if (request.writableFinished && !request.res?.aborted) this.#finishWith(request);
    } else if (socket.writable) {
      if (socket.destroySoon) socket.destroySoon();
      else socket.end();
    }
  }

  /** A server may answer before it has had all of the request. */
  onSent(): void {
    const request = this.#request;
    if (request?.res?.readableEnded && request.shouldKeepAlive && !request.destroyed) this.#finishWith(request);
  }

  #finishWith(request: ClientRequest): void {
    if (this.#request !== request) return;
    this.#request = null;
    request.destroyed = true;
    // The agent's time-out runs on: a restart would give its timer another name than stored tokens have for it.
    if (request.timeout !== undefined || request._hasSetTimeout) this.socket.setTimeout?.(0);
    (request.res as IncomingMessage).socket = null;
    if (this.parser.isBusy()) this.socket.destroy();
    nextTick(freeSocket, request, this.socket);
  }

  protected onWaiting(): void {}

  protected onDrain(): void {
    this.#enter()?._drained();
  }

  #fail(request: ClientRequest, error: Error): void {
    this.socket._hadError = true;
    emitError(request, error);
  }

  protected onParseError(): void {
    const request = this.#request;
    this.stopListening();
    this.socket.destroy();
    if (request) this.#fail(request, faults().parseError(this.parser));
  }

  /** A body with no length ends with the connection. Any other that is cut short is reported on `close`. */
  #endInput(): void {
    this.parser.end();
    if (!this.isReleased && typeof this.parser.next() === 'string') this.complete('');
    this.isReleased = true;
  }

  protected onError(error: Error): void {
    const request = this.#enter();
    if (request) this.#fail(request, error);
    this.#endInput();
    this.socket.destroy();
    if (!request) this.socket.emit('agentRemove');
  }

  protected onEnd(): void {
    const request = this.#enter();
    if (request && !request.res && !this.socket._hadError) this.#fail(request, faults().reset('socket hang up'));
    this.#endInput();
    this.socket.destroy();
  }

  protected onClose(): void {
    const request = this.#enter();
    this.#request = null;
    this.isReleased = true;
    if (!request) return;
    const response = request.res;
    request.destroyed = true;
    request._queue = null;
    if (response && !rules.messagesClose) return void closeWithSocket(request, response);
    if (response?.readable && !response.complete) response.destroy(faults().reset('aborted'));
    else if (!response && !this.socket._hadError) this.#fail(request, faults().reset('socket hang up'));
    closeMessage(request);
  }
}
