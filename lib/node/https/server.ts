/** `https.Server`: a TLS server with HTTP on top. */
import { type HttpServer, httpServerMethods, setUpHttp } from '../http/http-server';
import { validateObject } from '../../base/validate';
import { callable } from '../stream/base';
import type { Listener } from '../stream/types';
import { TlsServer, type TlsServerOptions } from '../tls/tls-server';

class HttpsServerMembers extends TlsServer {}
Object.defineProperties(HttpsServerMembers.prototype, httpServerMethods);

export const HttpsServer = callable(function Server(
  this: TlsServer & HttpServer,
  given?: TlsServerOptions | Listener,
  listener?: Listener,
): unknown {
  if (!(this instanceof Server)) return Reflect.construct(Server, [given, listener]);
  const options = typeof given === 'function' ? {} : (given ?? {});
  validateObject(options, 'options');
  TlsServer.call(this, { noDelay: true, ALPNProtocols: ['http/1.1'], ...options });
  setUpHttp(this, options, 'secureConnection', typeof given === 'function' ? given : listener);
  this.on('tlsClientError', (error, socket) => this.emit('clientError', error, socket));
}, HttpsServerMembers);
