import { defineLate } from '../internal/late';
import type { Agent } from '../internal/network/agent';
import type { ClientRequest } from '../internal/network/request';
import type { TlsServer, TlsServerOptions } from '../internal/network/tls-server';
import type { Listener } from '../internal/stream/types';

const agents = (): typeof import('../internal/network/https-agent') => require('../internal/network/https-agent');
const servers = (): typeof import('../internal/network/tls-server') => require('../internal/network/tls-server');

export function createServer(options?: TlsServerOptions | Listener, listener?: Listener): TlsServer {
  return new (servers().HttpsServer)(options, listener);
}

export function request(url: unknown, given?: unknown, callback?: Listener): ClientRequest {
  const {
    ClientRequest,
    readOptions,
  }: typeof import('../internal/network/request') = require('../internal/network/request');
  const options = readOptions(url, given);
  options._defaultAgent = exports.globalAgent as Agent;
  return new ClientRequest(options, typeof given === 'function' ? given : callback);
}

export function get(url: unknown, options?: unknown, callback?: Listener): ClientRequest {
  return request(url, options, callback).end();
}

defineLate(exports, ['Agent'], () => agents().HttpsAgent);
defineLate(exports, ['Server'], () => servers().HttpsServer);
defineLate(exports, ['globalAgent'], () => {
  const { GLOBAL_AGENT_OPTIONS }: typeof import('../internal/network/agent') = require('../internal/network/agent');
  return new (agents().HttpsAgent)(GLOBAL_AGENT_OPTIONS);
});
