import { defineLate } from '../../base/late';
import type { Agent } from '../http/agent';
import type { ClientRequest } from '../http/request';
import type { TlsServer, TlsServerOptions } from '../tls/tls-server';
import type { Listener } from '../stream/types';

const agents = (): typeof import('./agent') => require('./agent');
const servers = (): typeof import('./server') => require('./server');

export function createServer(options?: TlsServerOptions | Listener, listener?: Listener): TlsServer {
  return new (servers().HttpsServer)(options, listener);
}

export function request(url: unknown, given?: unknown, callback?: Listener): ClientRequest {
  const { ClientRequest, readOptions }: typeof import('../http/request') = require('../http/request');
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
  return require<typeof import('../http/agent')>('../http/agent').newGlobalAgent(agents().HttpsAgent);
});
