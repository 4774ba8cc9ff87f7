import { defineLate, exportLate } from '../../base/late';
import type { ContextOptions, SecureContext } from './certificates';
import type { TlsServer, TlsServerOptions } from './tls-server';
import type { Listener } from '../stream/types';

const certificates = (): typeof import('./certificates') => require('./certificates');
const servers = (): typeof import('./tls-server') => require('./tls-server');

export const DEFAULT_MIN_VERSION = 'TLSv1.2';
export const DEFAULT_MAX_VERSION = 'TLSv1.3';

export function createSecureContext(options: ContextOptions = {}): SecureContext {
  return certificates().contextFor(options) ?? new (certificates().SecureContext)();
}

export function createServer(options?: TlsServerOptions | Listener, listener?: Listener): TlsServer {
  return new (servers().TlsServer)(options, listener);
}

exportLate(exports, certificates, ['SecureContext', 'checkServerIdentity']);
exportLate(exports, (): typeof import('./tls-socket') => require('./tls-socket'), ['TLSSocket', 'connect']);
defineLate(exports, ['Server'], () => servers().TlsServer);
