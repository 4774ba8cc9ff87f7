import { defineLate, exportLate } from '../../base/late';
import { maxHeaderSize as usualHeaderSize } from '../../base/node-options';
import { validateInteger, validateObject } from '../../base/validate';
import type { Agent } from './agent';
import type { HttpServer, HttpServerOptions } from './http-server';
import type { ClientRequest } from './request';
import type { Listener } from '../stream/types';

// A server loads no client, a client no server, and a package that only names this module loads neither.
const agents = (): typeof import('./agent') => require('./agent');
const servers = (): typeof import('./http-server') => require('./http-server');
const requests = (): typeof import('./request') => require('./request');

let Request: typeof ClientRequest | undefined;

export declare const globalAgent: Agent;
export const maxHeaderSize = usualHeaderSize();

export function createServer(options?: HttpServerOptions | Listener, listener?: Listener): HttpServer {
  return new (servers().HttpServer)(options, listener);
}

export function request(url: unknown, options?: unknown, callback?: Listener): ClientRequest {
  return new (Request ??= requests().ClientRequest)(url, options, callback);
}

export function get(url: unknown, options?: unknown, callback?: Listener): ClientRequest {
  return new (Request ??= requests().ClientRequest)(url, options, callback).end();
}

export function validateHeaderName(name: unknown, label?: string): void {
  binding('http').checkName(name, label);
}

export function validateHeaderValue(name: string, value: unknown): void {
  binding('http').checkValue(name, value);
}

/** Parsers are not pooled, so there are never idle ones to limit. */
export function setMaxIdleHTTPParsers(most: number): void {
  validateInteger(most, 'max', 1);
}

export function setGlobalProxyFromEnv(
  env: object = require<typeof import('../process')>('../process').env,
): () => void {
  validateObject(env, 'proxyEnv');
  for (const protocol of ['http:', 'https:']) agents().refuseProxy(env, protocol, 'http.setGlobalProxyFromEnv');
  // With no proxy named, there is nothing to restore.
  return () => {};
}

exportLate(exports, agents, ['Agent']);
exportLate(exports, requests, ['ClientRequest']);
exportLate(exports, (): typeof import('./incoming') => require('./incoming'), ['IncomingMessage']);
exportLate(exports, (): typeof import('./outgoing') => require('./outgoing'), ['OutgoingMessage']);
exportLate(exports, (): typeof import('./response') => require('./response'), ['ServerResponse']);
exportLate(exports, (): typeof import('./statuses') => require('./statuses'), ['STATUS_CODES']);
exportLate(exports, (): typeof import('../../web/websocket') => require('../../web/websocket'), ['WebSocket']);
exportLate(exports, (): typeof import('../../web/events') => require('../../web/events'), [
  'CloseEvent',
  'MessageEvent',
]);
defineLate(exports, ['Server'], () => servers().HttpServer);
defineLate(exports, ['_connectionListener'], () => servers().serveConnection);
defineLate(exports, ['METHODS'], () => binding('http').methods.toSorted());
defineLate(exports, ['globalAgent'], () => agents().newGlobalAgent(agents().Agent));
