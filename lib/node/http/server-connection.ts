/** One client of an HTTP server: its requests in order, their responses in the same order, and its time limits. */
import { isClassic } from '../stream/base';
import type { Failure } from '../stream/types';
import { faults } from '../net/common';
import type { HttpServer } from './http-server';
import {
  announceAbort,
  Head,
  type HttpSocket,
  type IncomingMessage,
  MAX_HEADER_SIZE,
  MessageReader,
  MOST_HEADERS,
} from './incoming';
import { closeMessage, type OutgoingMessage } from './outgoing';
import type { ServerResponse } from './response';
import { STATUS_CODES } from './statuses';

const { nextTick, now } = binding('loop');
const { KEEP_ALIVE, UPGRADE, HAS_HOST, HAS_EXPECT, IS_HTTP_1_1 } = Head;

const REFUSALS: Record<string, number> = {
  HPE_HEADER_OVERFLOW: 431,
  HPE_CHUNK_EXTENSIONS_OVERFLOW: 413,
  ERR_HTTP_REQUEST_TIMEOUT: 408,
};

export class ServerConnection extends MessageReader {
  /** Those that have not been sent yet. The first has the socket. */
  readonly #responses: ServerResponse[] = [];
  /** Bytes in the responses that wait for their turn. */
  #queued = 0;
  #requestCount = 0;
  #isKeptAlive = false;
  #hasFailed = false;
  /** Since when a request has been incomplete; at first, since when there has been none. */
  #waitingSince: number | undefined = now();
  /** That request, once its head has come. */
  #awaited: IncomingMessage | null = null;

  constructor(
    readonly server: HttpServer,
    socket: HttpSocket,
  ) {
    super(socket, false, server.maxHeaderSize || MAX_HEADER_SIZE, Math.max(server.maxHeadersCount ?? MOST_HEADERS, 0));
    socket.server = server;
    socket._httpMessage = null;
    socket._paused = false;
    if (server.timeout) socket.setTimeout?.(server.timeout);
    server._clients.add(this);
  }

  get isIdle(): boolean {
    return !this.parser.isBusy() && (this.socket._httpMessage?.finished ?? true);
  }

  /** Drops a client that is slow to send its request. */
  checkDeadlines(time: number): void {
    const { headersTimeout, requestTimeout } = this.server;
    if (this.#awaited?.complete) this.#waitingSince = undefined;
    const waited = time - (this.#waitingSince ?? time);
    if (
      (!this.message && headersTimeout > 0 && waited > headersTimeout) ||
      (requestTimeout > 0 && waited > requestTimeout)
    ) {
      this.#waitingSince = undefined;
      this.onError(faults().fault('ERR_HTTP_REQUEST_TIMEOUT'));
    }
  }

  protected onHead(flags: number): boolean {
    const { server, socket } = this;
    const request = new server._messages.IncomingMessage(socket);
    this.begin(request, server);
    if (this.#waitingSince !== undefined) this.#awaited ??= request;
    if (this.#isKeptAlive) {
      this.#isKeptAlive = false;
      socket.setTimeout(server.timeout || 0);
    }
    if (flags & UPGRADE && (request.method === 'CONNECT' || server.shouldUpgradeCallback(request))) {
      server._clients.delete(this);
      const rest = this.handOver();
      if (!server.emit(request.method === 'CONNECT' ? 'connect' : 'upgrade', request, socket, rest)) socket.destroy();
      return false;
    }

    const response = new server._messages.ServerResponse(request);
    response._connection = this;
    response._keepAliveLine = server._keepAliveLine();
    if ((flags & (KEEP_ALIVE | IS_HTTP_1_1)) !== (KEEP_ALIVE | IS_HTTP_1_1))
      response.shouldKeepAlive = (flags & KEEP_ALIVE) !== 0;
    if (server.rejectNonStandardBodyWrites) response._rejectsBody = true;
    if (this.#responses.push(response) === 1) {
      socket._httpMessage = response;
      response.socket = socket;
    } else if (this.#isFlooded()) {
      socket._paused = true;
      socket.pause();
    }
    const isPlain = (flags & (HAS_HOST | HAS_EXPECT)) === HAS_HOST && !server.maxRequestsPerSocket;
    if (isPlain || !(flags & IS_HTTP_1_1) || this.#screen(request, response, flags))
      server.emit('request', request, response);
    return true;
  }

  /** A client that sends requests and reads no answers is not read from either. */
  #isFlooded(): boolean {
    return this.socket.writableNeedDrain || this.#queued >= this.socket.writableHighWaterMark;
  }

  /** Answers what the server answers by itself. Returns true if the request is for the program. */
  #screen(request: IncomingMessage, response: ServerResponse, flags: number): boolean {
    const { server } = this;
    const most = server.maxRequestsPerSocket;
    if (most > 0) response.maxRequestsOnConnectionReached = ++this.#requestCount >= most;
    if (!(flags & HAS_HOST) && server.requireHostHeader) {
      response.writeHead(400, ['Connection', 'close']).end();
    } else if (most > 0 && this.#requestCount > most) {
      server.emit('dropRequest', request, this.socket);
      response.writeHead(503).end();
    } else if (!(flags & HAS_EXPECT)) {
      return true;
    } else if (/\b100-continue\b/i.test(request.headers.expect as string)) {
      response._expect_continue = true;
      if (server.emit('checkContinue', request, response)) return false;
      response.writeContinue();
      return true;
    } else if (!server.emit('checkExpectation', request, response)) {
      response.writeHead(417).end();
    }
    return false;
  }

  protected onWaiting(): void {
    if (this.#awaited?.complete) this.#waitingSince = undefined;
    this.#awaited = this.message;
    this.#waitingSince ??= now();
  }

  noteQueued(change: number): void {
    this.#queued += change;
    this.#resumeIfClear();
  }

  #resumeIfClear(): void {
    if (!this.socket._paused || this.#isFlooded()) return;
    this.socket._paused = false;
    this.socket.resume();
  }

  onSent(message: OutgoingMessage): void {
    const { server, socket } = this;
    const responses = this.#responses;
    const response = message as ServerResponse;
    if (responses[0] !== response) return;
    if (responses.length === 1) responses.length = 0;
    else responses.shift();
    const request = response.req;
    if (!request._isWanted()) request._dump();
    socket._httpMessage = response.socket = null;
    if (!isClassic) nextTick(closeMessage, response);
    if (response._last) {
      if (socket.destroySoon) socket.destroySoon();
      else socket.end();
    } else if (responses.length > 0) {
      responses[0].assignSocket(socket);
    } else if (server.keepAliveTimeout > 0 && socket.setTimeout && !this.isReleased) {
      this.#isKeptAlive = true;
      socket.setTimeout(server.keepAliveTimeout + server.keepAliveTimeoutBuffer);
    }
  }

  protected onDrain(): void {
    this.#resumeIfClear();
    this.socket._httpMessage?._drained();
  }

  protected onTimeout(): void {
    const { socket } = this;
    const heard = [this.message, socket._httpMessage, this.server].filter((party) => party?.emit('timeout', socket));
    if (heard.length === 0) socket.destroy();
  }

  protected onEnd(): void {
    this.parser.end();
    this.pump();
    if (this.#hasFailed) return;
    if (isClassic && !this.server.httpAllowHalfOpen) this.#abortRequests();
    const last = this.#responses.at(-1);
    if (last && this.server.httpAllowHalfOpen) last._last = true;
    else this.socket.end();
  }

  #abortRequests(): void {
    for (const { req: request } of [...this.#responses]) {
      if (!isClassic) {
        request.destroy(faults().reset('aborted'));
      } else if (!request.aborted) {
        announceAbort(request);
        request.emit('close');
      }
    }
  }

  protected onParseError(): void {
    this.onError(faults().parseError(this.parser));
  }

  protected onError(error: NonNullable<Failure>): void {
    const { socket } = this;
    if (this.#hasFailed) return;
    this.#hasFailed = true;
    if (this.server.emit('clientError', error, socket)) return;
    if (socket.writable && !socket._httpMessage?._headerSent) {
      const status = REFUSALS[error.code as string] ?? 400;
      socket.write(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`);
    }
    socket.destroy(error);
  }

  protected onClose(): void {
    this.isReleased = true;
    this.server._clients.delete(this);
    const [current] = this.#responses;
    this.#abortRequests();
    if (current) closeMessage(current);
  }
}
