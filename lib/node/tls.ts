import { defineLate, exportLate } from '../internal/late';
import type { ContextOptions, SecureContext } from '../internal/network/certificates';
import type { TlsServer, TlsServerOptions } from '../internal/network/tls-server';
import type { Listener } from '../internal/stream/types';

const certificates = (): typeof import('../internal/network/certificates') =>
  require('../internal/network/certificates');
const servers = (): typeof import('../internal/network/tls-server') => require('../internal/network/tls-server');

export const DEFAULT_MIN_VERSION = 'TLSv1.2';
export const DEFAULT_MAX_VERSION = 'TLSv1.3';

export function createSecureContext(options: ContextOptions = {}): SecureContext {
  return certificates().contextFor(options) ?? new (certificates().SecureContext)();
}

export function createServer(options?: TlsServerOptions | Listener, listener?: Listener): TlsServer {
  return new (servers().TlsServer)(options, listener);
}

exportLate(exports, certificates, ['SecureContext', 'checkServerIdentity']);
exportLate(exports, (): typeof import('../internal/network/tls-socket') => require('../internal/network/tls-socket'), [
  'TLSSocket',
  'connect',
]);
defineLate(exports, ['Server'], () => servers().TlsServer);
