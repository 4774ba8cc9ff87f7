/** `http.ServerResponse`. */
import { callable } from '../stream/base';
import type { Done } from '../stream/types';
import { faults } from '../net/common';
import type { HttpSocket, IncomingMessage } from './incoming';
import { validateInteger, validateObject } from '../../base/validate';
import { type Measurement, watchers } from '../../base/watchers';
import { hasInvalidCharacter } from './validation';
import {
  applyOptions,
  closeMessage,
  type Fields,
  flatFields,
  OutgoingMessage,
  type OutgoingOptions,
  pairsOf,
  storeHead,
} from './outgoing';
import { sendRaw } from '../net/output';
import { STATUS_CODES } from './statuses';

const http = binding('http');
const { create } = Object;

function onSocketClose(this: HttpSocket): void {
  if (this._httpMessage) closeMessage(this._httpMessage);
}

function statusLine(status: number, reason: string): string {
  if (status === 200 && reason === 'OK') return 'HTTP/1.1 200 OK\r\n';
  if (reason !== STATUS_CODES[status] && hasInvalidCharacter(reason))
    throw faults().fault('ERR_INVALID_CHAR', 'statusMessage');
  return 'HTTP/1.1 ' + status + ' ' + reason + '\r\n';
}

/** Those that are passed to `writeHead` replace those that were set, though a list may repeat a name. */
function mergeFields(response: ServerResponse, fields: Fields): void {
  if (!Array.isArray(fields)) {
    for (const name of Object.keys(fields)) if (name) response.setHeader(name, fields[name]);
    return;
  }
  const flat = flatFields(fields) as string[];
  for (let i = 0; i < flat.length; i += 2) response.removeHeader(flat[i]);
  for (let i = 0; i < flat.length; i += 2) if (flat[i]) response.appendHeader(flat[i], flat[i + 1]);
}

function checkedLink(link: unknown): string {
  if (typeof link === 'string' && /^<[^>\r\n]*>(\s*;\s*[^;"=\s]+(=("[^;"]*"|[^;"\s]*))?)*$/.test(link)) return link;
  const reason = 'must be an array or string of format "</styles.css>; rel=preload; as=style"';
  throw faults().invalidArgValue('hints', link, reason);
}

class ResponseMembers extends OutgoingMessage {
  declare req: IncomingMessage;
  declare statusCode: number;
  declare statusMessage: string | undefined;
  declare _measurement: Measurement | undefined;
  declare _sent100: boolean;
  declare _expect_continue: boolean;

  constructor(_request: IncomingMessage) {
    super();
  }

  /** For a response that no server made. */
  assignSocket(socket: HttpSocket): void {
    if (socket._httpMessage) throw faults().fault('ERR_HTTP_SOCKET_ASSIGNED');
    socket._httpMessage = this;
    this.socket = socket;
    if (!this._connection) socket.on('close', onSocketClose);
    this.emit('socket', socket);
    this._flush();
  }

  detachSocket(socket: HttpSocket): void {
    socket.removeListener('close', onSocketClose);
    socket._httpMessage = this.socket = null;
  }

  writeInformation(status: number, fields?: Fields | null, callback?: Done): boolean {
    if (this._header) throw faults().fault('ERR_HTTP_HEADERS_SENT', 'write');
    validateInteger(status, 'statusCode', 100, 199);
    if (status === 101) throw faults().fault('ERR_HTTP_INVALID_STATUS_CODE', status);
    if (fields != null && !Array.isArray(fields)) validateObject(fields, 'headers');
    let lines = '';
    for (const [name, value] of pairsOf(fields ?? [])) {
      const text = value === undefined ? value : `${value}`;
      http.checkName(name);
      http.checkValue(name, text, this._leniency);
      lines += `${name}: ${text}\r\n`;
    }
    return sendRaw(
      this,
      undefined,
      `${statusLine(status, STATUS_CODES[status] ?? 'unknown')}${lines}\r\n`,
      'latin1',
      callback,
    );
  }

  writeContinue(callback?: Done): void {
    this.writeInformation(100, null, callback);
    this._sent100 = true;
  }

  writeProcessing(callback?: Done): void {
    this.writeInformation(102, null, callback);
  }

  writeEarlyHints(hints: Record<string, string | string[]>, callback?: Done): void {
    validateObject(hints, 'hints');
    const { link, ...others } = hints;
    const links = [link ?? []].flat().map(checkedLink);
    if (links.length > 0) this.writeInformation(103, { Link: links.join(', '), ...others }, callback);
  }

  override _finish(): void {
    this._measurement?.({
      res: { statusCode: this.statusCode, statusMessage: this.statusMessage, headers: this.getHeaders() },
    });
    if (this._events.prefinish) this.emit('prefinish');
  }

  override _implicitHeader(): void {
    this.writeHead(this.statusCode);
  }

  writeHead(given: number, reason?: string | Fields, fields?: Fields): this {
    if (this._header) throw faults().fault('ERR_HTTP_HEADERS_SENT', 'write');
    const status = given | 0;
    if (status < 100 || status > 999) throw faults().fault('ERR_HTTP_INVALID_STATUS_CODE', given);
    if (typeof reason === 'string') {
      this.statusMessage = reason;
    } else {
      this.statusMessage ||= STATUS_CODES[status] ?? 'unknown';
      fields ??= reason;
    }
    if (this.statusCode !== status) this.statusCode = status;
    if (fields && this._fields) mergeFields(this, fields);
    if (status < 200 || status === 204 || status === 304) this._hasBody = false;
    // The client may yet send the body that was not asked for.
    if (this._expect_continue && !this._sent100) this.shouldKeepAlive = false;
    storeHead(this, statusLine(status, this.statusMessage), this._fields ? undefined : fields);
    return this;
  }
}

Object.assign(ResponseMembers.prototype, {
  statusCode: 200,
  statusMessage: undefined,
  sendDate: true,
  _sent100: false,
  _expect_continue: false,
});

export type ServerResponse = ResponseMembers;
export const ServerResponse = callable(function ServerResponse(
  this: ServerResponse,
  request: IncomingMessage,
  options?: OutgoingOptions,
) {
  this._events = create(null);
  if (options) applyOptions(this, options);
  this.req = request;
  if (request.method === 'HEAD') this._hasBody = false;
  if (request.httpVersion !== '1.1' && (request.httpVersionMajor < 1 || request.httpVersionMinor < 1)) {
    this.useChunkedEncodingByDefault = /\bchunked\b/i.test(request.headers?.te as string);
    this.shouldKeepAlive = false;
  }
  if (watchers.measure)
    this._measurement = watchers.measure('http', 'HttpRequest', {
      req: { method: request.method, url: request.url, headers: request.headers },
    });
  watchers.publish?.('http.server.response.created', { request, response: this });
}, ResponseMembers);
