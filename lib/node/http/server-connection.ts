/** One client of an HTTP server: its requests in order, their responses in the same order, and its time limits. */
import { rules } from '../stream/base';
import type { Failure } from '../stream/types';
import { watchers } from '../../base/watchers';
import type { UpgradeStream } from './upgrade-stream';
import { leniencyOf } from './validation';
import { faults } from '../net/common';
import type { HttpServer } from './http-server';
import {
  announceAbort,
  Head,
  type HttpSocket,
  type IncomingMessage,
  kReader,
  type ReadSocket,
  MAX_HEADER_SIZE,
  MessageReader,
  MOST_HEADERS,
} from './incoming';
import { closeMessage, type OutgoingMessage } from './outgoing';
import type { ServerResponse } from './response';
import { STATUS_CODES } from './statuses';

const { nextTick, now } = binding('loop');
const { KEEP_ALIVE, UPGRADE, HAS_HOST, HAS_EXPECT, IS_HTTP_1_1, HAS_FRAMING } = Head;

const REFUSALS: Record<string, number> = {
  HPE_HEADER_OVERFLOW: 431,
  HPE_CHUNK_EXTENSIONS_OVERFLOW: 413,
  ERR_HTTP_REQUEST_TIMEOUT: 408,
};

function refuseEncoding(): never {
  throw faults().fault('ERR_HTTP_SOCKET_ENCODING');
}

function onTimeout(this: ReadSocket): void {
  const { message, server } = this[kReader] as ServerConnection;
  const heard = [message, this._httpMessage, server].filter((party) => party?.emit('timeout', this));
  if (heard.length === 0) this.destroy();
}

export class ServerConnection extends MessageReader {
  /** Those that have not been sent yet. The first has the socket. */
  readonly #responses: ServerResponse[] = [];
  /** Bytes in the responses that wait for their turn. */
  #queued = 0;
  #requestCount = 0;
  #isKeptAlive = false;
  #hasFailed = false;
  #hasParseError = false;
  /** An upgrade that has been accepted, and waits for the end of its request's body. */
  #upgrade: { request: IncomingMessage; stream?: UpgradeStream } | undefined;
  /** Since when a request has been incomplete; at first, since when there has been none. */
  #waitingSince: number | undefined = now();
  /** That request, once its head has come. */
  #awaited: IncomingMessage | null = null;

  constructor(
    readonly server: HttpServer,
    socket: HttpSocket,
  ) {
    super(
      socket,
      false,
      server.maxHeaderSize || MAX_HEADER_SIZE,
      leniencyOf(server),
      Math.max(server.maxHeadersCount ?? MOST_HEADERS, 0),
    );
    socket.server = server;
    socket._httpMessage = null;
    socket._paused = false;
    if (rules.guardsSocketEncoding) socket.setEncoding = refuseEncoding;
    socket.on('timeout', onTimeout);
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
      this.#refuse(faults().fault('ERR_HTTP_REQUEST_TIMEOUT'));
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
      request.upgrade = true;
      if (flags & HAS_FRAMING && request.method !== 'CONNECT' && rules.upgradesAfterBody) this.#upgrade = { request };
      else this.#switchProtocols(request);
      return !this.isReleased;
    }

    const response = new server._messages.ServerResponse(request);
    response._connection = this;
    response._keepAliveLine = server._keepAliveLine();
    if ((flags & (KEEP_ALIVE | IS_HTTP_1_1)) !== (KEEP_ALIVE | IS_HTTP_1_1))
      response.shouldKeepAlive = (flags & KEEP_ALIVE) !== 0;
    if (server.rejectNonStandardBodyWrites) response._rejectsBody = true;
    if (this.leniency) response._leniency = this.leniency;
    if (server._uniqueHeaders) response._uniqueHeaders = server._uniqueHeaders;
    watchers.publish?.('http.server.request.start', { request, response, socket, server });
    if (server._optimizesEmptyRequests && !(flags & HAS_FRAMING)) request._dumpAndCloseReadable();
    if (this.#responses.push(response) === 1) {
      socket._httpMessage = response;
      response.socket = socket;
    } else {
      response._highWaterMark = socket.writableHighWaterMark;
      if (this.#isFlooded()) {
        socket._paused = true;
        socket.pause();
      }
    }
    const isPlain = (flags & (HAS_HOST | HAS_EXPECT)) === HAS_HOST && !server.maxRequestsPerSocket;
    if (isPlain || !(flags & IS_HTTP_1_1) || this.#screen(request, response, flags))
      server.emit('request', request, response);
    return true;
  }

  #announceUpgrade(request: IncomingMessage, stream: object, rest: NodeBuffer): void {
    if (!this.server.emit(request.method === 'CONNECT' ? 'connect' : 'upgrade', request, stream, rest))
      this.socket.destroy();
  }

  #switchProtocols(request: IncomingMessage, stream?: UpgradeStream): void {
    this.#upgrade = undefined;
    this.server._clients.delete(this);
    this.socket.removeListener('timeout', onTimeout);
    const rest = this.handOver();
    if (stream) stream._takeOver(rest);
    else this.#announceUpgrade(request, this.socket, rest);
  }

  protected override complete(trailerLines: string): void {
    super.complete(trailerLines);
    if (this.#upgrade) this.#switchProtocols(this.#upgrade.request, this.#upgrade.stream);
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
    const upgrade = this.#upgrade;
    if (!upgrade || upgrade.stream) return;
    upgrade.stream = new (require<typeof import('./upgrade-stream')>('./upgrade-stream').UpgradeStream)(
      this.socket,
      upgrade.request,
    );
    this.#announceUpgrade(upgrade.request, upgrade.stream, this.parser.takeRest());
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
    watchers.publish?.('http.server.response.finish', { request, response, socket, server });
    if (!request._isWanted()) request._dump();
    socket._httpMessage = response.socket = null;
    if (rules.messagesClose) nextTick(closeMessage, response);
    if (response._last) {
      if (socket.destroySoon) socket.destroySoon();
      else socket.end();
    } else if (responses.length > 0) {
      responses[0].assignSocket(socket);
    } else if (
      server.keepAliveTimeout > 0 &&
      Number.isFinite(server.keepAliveTimeout) &&
      socket.setTimeout &&
      !this.isReleased
    ) {
      this.#isKeptAlive = true;
      const buffer = server.keepAliveTimeoutBuffer;
      socket.setTimeout(server.keepAliveTimeout + (buffer >= 0 && Number.isFinite(buffer) ? buffer : 1000));
    }
  }

  protected onDrain(): void {
    this.#resumeIfClear();
    this.socket._httpMessage?._drained();
  }

  protected onEnd(): void {
    if (!this.#hasParseError) {
      this.parser.end();
      this.pump();
      if (this.#hasParseError || this.isReleased) return;
    }
    if (!rules.abortsDestroy && !this.server.httpAllowHalfOpen) this.#abortRequests();
    const last = this.#responses.at(-1);
    if (last && this.server.httpAllowHalfOpen) last._last = true;
    else this.socket.end();
  }

  #abortRequests(): void {
    for (const { req: request } of [...this.#responses]) {
      if (rules.abortsDestroy) {
        request.destroy(faults().reset('aborted'));
      } else if (!request.aborted) {
        announceAbort(request);
        request.emit('close');
      }
    }
  }

  protected onParseError(): void {
    this.#hasParseError = true;
    this.#refuse(faults().parseError(this.parser));
  }

  protected onError(error: NonNullable<Failure>): void {
    if (!this.#hasFailed) this.#refuse(error);
  }

  #refuse(error: NonNullable<Failure>): void {
    const { socket } = this;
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
    this.socket.parser = null;
    const [current, ...waiting] = this.#responses;
    this.#abortRequests();
    if (rules.messagesClose) for (const response of waiting) response.destroy(faults().reset('aborted'));
    if (current) closeMessage(current);
  }
}
