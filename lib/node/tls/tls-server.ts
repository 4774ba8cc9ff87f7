import { codedError, unsupported } from '../../base/errors';
import { callable } from '../stream/base';
import type { Listener } from '../stream/types';
import { SecureContext } from './context';
import type { HttpServerOptions } from '../http/http-server';
import { Server as NetServer } from '../net/server';
import type { Socket } from '../net/socket';
import { TLSSocket, type TlsOptions } from './tls-socket';

const { startTimer, clearTimeout } = binding('timers');

const HANDSHAKE_TIMEOUT = 120_000;

export type TlsServerOptions = TlsOptions & HttpServerOptions & { pauseOnConnect?: boolean; handshakeTimeout?: number };

const kOptions = Symbol('options');

const serverContext = (options: TlsOptions) =>
  new SecureContext({ ...options, honorCipherOrder: options.honorCipherOrder ?? true });

function secureConnection(this: TlsServer, raw: Socket): void {
  const options = this[kOptions];
  const socket = new TLSSocket(raw, { ...options, allowHalfOpen: this.allowHalfOpen, isServer: true });
  socket.server = this;
  if (this.listenerCount('keylog')) socket.on('keylog', (line) => this.emit('keylog', line, socket));
  const giveUp = () => socket.destroy(codedError(Error, 'ERR_TLS_HANDSHAKE_TIMEOUT', 'TLS handshake timeout'));
  const timer = startTimer(giveUp, options.handshakeTimeout || HANDSHAKE_TIMEOUT).unref();
  const failed = (error: Error) => this.emit('tlsClientError', error, socket);
  socket.on('error', failed).once('close', () => clearTimeout(timer));
  socket.once('secure', () => {
    clearTimeout(timer);
    socket.off('error', failed);
    this.emit('secureConnection', socket);
  });
}

class TlsServerMembers extends NetServer {
  declare [kOptions]: TlsServerOptions;

  constructor(options?: TlsServerOptions | Listener, listener?: Listener) {
    super(options, listener);
  }

  setSecureContext(options: TlsOptions): void {
    this[kOptions] = { ...this[kOptions], secureContext: serverContext(options) };
  }

  addContext(): never {
    throw unsupported('tls.Server.addContext');
  }

  getTicketKeys(): never {
    throw unsupported('tls.Server.getTicketKeys');
  }

  setTicketKeys(): never {
    throw unsupported('tls.Server.setTicketKeys');
  }
}

export type TlsServer = TlsServerMembers;
export const TlsServer = callable(function Server(
  this: TlsServer,
  given?: TlsServerOptions | Listener,
  listener?: Listener,
): unknown {
  if (!(this instanceof Server)) return Reflect.construct(Server, [given, listener]);
  const options = typeof given === 'function' ? {} : (given ?? {});
  const onSecure = typeof given === 'function' ? given : listener;
  NetServer.call(this, options, secureConnection);
  this[kOptions] = { ...options, secureContext: options.secureContext ?? serverContext(options) };
  if (onSecure) this.on('secureConnection', onSecure);
}, TlsServerMembers);
