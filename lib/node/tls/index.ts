import { defineLate, exportLate } from '../../base/late';
import { refusal } from '../../base/refusal';
import type { ContextOptions, SecureContext } from './context';
import { defaults } from './defaults';
import type { TlsServer, TlsServerOptions } from './tls-server';
import type { Listener } from '../stream/types';

const contexts = (): typeof import('./context') => require('./context');
const servers = (): typeof import('./tls-server') => require('./tls-server');

for (const name of Object.keys(defaults) as (keyof typeof defaults)[]) {
  const set = (value: string) => (defaults[name] = value);
  Object.defineProperty(exports, name, { get: () => defaults[name], set, enumerable: true, configurable: true });
}

export function createSecureContext(options?: ContextOptions | null): SecureContext {
  return new (contexts().SecureContext)(options ?? {});
}

export function createServer(options?: TlsServerOptions | Listener, listener?: Listener): TlsServer {
  return new (servers().TlsServer)(options, listener);
}

for (const name of ['getCiphers', 'getCACertificates', 'setDefaultCACertificates'])
  exports[name] = refusal(`tls.${name}`);
exportLate(exports, contexts, ['SecureContext']);
exportLate(exports, (): typeof import('./certificates') => require('./certificates'), ['checkServerIdentity']);
exportLate(exports, (): typeof import('./tls-socket') => require('./tls-socket'), ['TLSSocket', 'connect']);
defineLate(exports, ['Server'], () => servers().TlsServer);
