import { defineLate, exportLate } from '../internal/late';
import type { Agent } from '../internal/network/agent';
import type { HttpServer, HttpServerOptions } from '../internal/network/http-server';
import type { ClientRequest } from '../internal/network/request';
import type { Listener } from '../internal/stream/types';

// A server loads no client, a client no server, and a package that only names this module loads neither.
const agents = (): typeof import('../internal/network/agent') => require('../internal/network/agent');
const servers = (): typeof import('../internal/network/http-server') => require('../internal/network/http-server');
const requests = (): typeof import('../internal/network/request') => require('../internal/network/request');

let Request: typeof ClientRequest | undefined;

export declare const globalAgent: Agent;
export const maxHeaderSize = 16 * 1024;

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
  const check: (value: unknown, name: string, min: number) => void =
    require<typeof import('../internal/validate')>('../internal/validate').validateInteger;
  check(most, 'max', 1);
}

exportLate(exports, agents, ['Agent']);
exportLate(exports, requests, ['ClientRequest']);
exportLate(exports, (): typeof import('../internal/network/incoming') => require('../internal/network/incoming'), [
  'IncomingMessage',
]);
exportLate(exports, (): typeof import('../internal/network/outgoing') => require('../internal/network/outgoing'), [
  'OutgoingMessage',
]);
exportLate(exports, (): typeof import('../internal/network/response') => require('../internal/network/response'), [
  'ServerResponse',
]);
exportLate(exports, (): typeof import('../internal/network/statuses') => require('../internal/network/statuses'), [
  'STATUS_CODES',
]);
defineLate(exports, ['Server'], () => servers().HttpServer);
defineLate(exports, ['_connectionListener'], () => servers().serveConnection);
defineLate(exports, ['METHODS'], () => binding('http').methods.toSorted());
defineLate(exports, ['globalAgent'], () => new (agents().Agent)(agents().GLOBAL_AGENT_OPTIONS));
