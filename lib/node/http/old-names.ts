/** The built-ins whose names begin with `_http_`. */
import http = require('../http');
import { kDeadlineTimer } from './http-server';
import { HTTPParser } from './parser';
import { hasInvalidCharacter } from './validation';

const { methods, isToken } = binding('http');
const {
  Agent,
  ClientRequest,
  IncomingMessage,
  OutgoingMessage,
  Server,
  ServerResponse,
  STATUS_CODES,
  _connectionListener,
} = http as unknown as Record<string, unknown>;

export const modules: Record<string, object> = {
  _http_agent: {
    Agent,
    get globalAgent() {
      return http.globalAgent;
    },
    set globalAgent(agent) {
      Reflect.set(http, 'globalAgent', agent);
    },
  },
  _http_client: { ClientRequest },
  _http_common: {
    _checkInvalidHeaderChar: hasInvalidCharacter,
    _checkIsHttpToken: isToken,
    chunkExpression: /\bchunked\b/i,
    continueExpression: /\b100-continue\b/i,
    CRLF: '\r\n',
    HTTPParser,
    methods,
  },
  _http_incoming: { IncomingMessage },
  _http_outgoing: {
    OutgoingMessage,
    validateHeaderName: http.validateHeaderName,
    validateHeaderValue: http.validateHeaderValue,
  },
  _http_server: {
    _connectionListener,
    kConnectionsCheckingInterval: kDeadlineTimer,
    Server,
    ServerResponse,
    STATUS_CODES,
  },
};
