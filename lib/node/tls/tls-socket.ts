/** `tls.TLSSocket` and `tls.connect`. */
import { callable } from '../stream/base';
import { codedError } from '../../base/errors';
import { refusal } from '../../base/refusal';
import { validateFunction, validateNumber } from '../../base/validate';
import { type Certificate, checkServerIdentity, describeCertificate, describeChain } from './certificates';
import { type ContextOptions, contextFor, type SecureContext } from './context';
import { faults, normalizeArguments } from '../net/common';
import type { ConnectOptions } from '../net/connect';
import { attach, beginFlow, kConnect, Socket, type SocketOptions } from '../net/socket';
import { TlsHandle } from './tls-handle';

const { nextTick } = binding('loop');

export interface TlsOptions extends ContextOptions, ConnectOptions, SocketOptions {
  socket?: Socket;
  isServer?: boolean;
  servername?: string;
  requestCert?: boolean;
  minDHSize?: number;
  rejectUnauthorized?: boolean;
  ALPNProtocols?: string[] | ArrayBufferView;
  checkServerIdentity?(host: string, certificate: Certificate): Error | undefined;
}

const SMALLEST_DH_KEY = 1024;

const kSecurity = Symbol('security');
const kConnectOptions = Symbol('connect-options');

interface Security {
  options: TlsOptions;
  context: () => SecureContext;
  handle: TlsHandle;
  facts?: ReturnType<TlsSession['describe']>;
}

function protocolList(protocols: TlsOptions['ALPNProtocols'] = []): ArrayBufferView {
  if (!Array.isArray(protocols)) return protocols;
  return binding('text').encode(protocols.map((name) => String.fromCharCode(name.length) + name).join(''), 'latin1');
}

function rejectsUnauthorized({ rejectUnauthorized, isServer }: TlsOptions): boolean {
  if (rejectUnauthorized !== undefined || isServer) return rejectUnauthorized !== false;
  const { env }: typeof import('../process') = require('../process');
  return env.NODE_TLS_REJECT_UNAUTHORIZED !== '0';
}

/** Why the other end is not who it should be. */
function judge(socket: TLSSocket, { options, handle, facts }: Security): Error | undefined {
  if (facts?.distrust) return faults().plain(...facts.distrust);
  if (!facts || options.isServer) return undefined;
  const host = options.servername || options.host || handle.raw._host || 'localhost';
  return (options.checkServerIdentity ?? checkServerIdentity)(
    host,
    socket.getPeerCertificate(options.checkServerIdentity !== undefined) as Certificate,
  );
}

function established(socket: TLSSocket, session: TlsSession | undefined): void {
  const security = socket[kSecurity];
  const { options } = security;
  const facts = (security.facts = session?.describe());
  socket.alpnProtocol = facts?.alpn || false;
  socket.servername = facts?.servername ?? false;
  socket.secureConnecting = false;
  const { minDHSize = SMALLEST_DH_KEY } = options;
  if (!options.isServer && facts?.dhBits && facts.dhBits < minDHSize) {
    const message = `DH parameter size ${facts.dhBits} is less than ${minDHSize}`;
    return void socket.destroy(codedError(Error, 'ERR_TLS_DH_PARAM_SIZE', message));
  }
  if (!options.isServer || options.requestCert) {
    const error = judge(socket, security) as (Error & { code?: string }) | undefined;
    socket.authorized = !error;
    socket.authorizationError = error ? (error.code ?? error.message) : null;
    if (error && rejectsUnauthorized(options)) return void socket.destroy(error);
  }
  security.handle.open();
  if (!options.isServer) socket.emit('secureConnect');
  socket.emit('secure');
  beginFlow(socket);
}

function shakeHands(socket: TLSSocket): void {
  const { options, context, handle } = socket[kSecurity];
  if (socket.destroyed) return;
  let session: TlsSession | undefined;
  if (!handle.raw._handle?.isRecorded) {
    const { isServer = false, servername, requestCert = false } = options;
    const secure = context();
    if (!isServer || requestCert) secure.prepareToVerify();
    session = secure.context.createSession(
      isServer,
      servername || '',
      protocolList(options.ALPNProtocols),
      requestCert,
    );
  }
  handle.begin(session, () => established(socket, session));
}

function awaitConnection(socket: TLSSocket, raw: Socket): void {
  socket.connecting = true;
  raw.on('lookup', (...details) => socket.emit('lookup', ...details));
  raw.once('connect', () => {
    socket.connecting = false;
    socket.emit('connect');
    socket.emit('ready');
    socket._start();
  });
}

class TlsMembers extends Socket {
  declare [kSecurity]: Security;
  declare [kConnectOptions]: TlsOptions;
  declare encrypted: boolean;
  declare authorized: boolean;
  declare authorizationError: string | null;
  declare secureConnecting: boolean;
  declare alpnProtocol: string | false | null;
  declare servername: string | false | null;

  constructor(_raw?: Socket, _options?: TlsOptions) {
    super();
  }

  override [kConnect](options: ConnectOptions): void {
    const security = this[kSecurity];
    security.options = { host: options.host, ...security.options };
    security.handle.raw[kConnect](options);
    awaitConnection(this, security.handle.raw);
  }

  // nock and MSW replace these two, and look for a symbol by its description.
  _wrapHandle(raw: Socket | undefined): TlsHandle {
    return new TlsHandle(raw ?? new Socket({ blockList: this[kConnectOptions].blockList }));
  }

  _start(): void {
    shakeHands(this);
  }

  getPeerCertificate(isDetailed = false): Partial<Certificate> | null {
    const chain = this[kSecurity].facts?.chain;
    if (this.destroyed) return null;
    return !chain?.length ? {} : isDetailed ? describeChain(chain) : describeCertificate(chain[0]);
  }

  /** It is always disabled. */
  disableRenegotiation(): void {}

  setServername(name: string): void {
    this[kSecurity].options = { ...this[kSecurity].options, servername: name };
  }

  getProtocol(): string | null {
    return this[kSecurity].facts?.protocol ?? null;
  }

  getCipher(): object | undefined {
    const { facts } = this[kSecurity];
    return facts && { name: facts.cipher, standardName: facts.standardName, version: facts.protocol };
  }

  isSessionReused(): boolean {
    return false;
  }
}

const ABSENT =
  'getSession setSession getTLSTicket renegotiate exportKeyingMaterial setMaxSendFragment setKeyCert enableTrace getCertificate getX509Certificate getPeerX509Certificate getSharedSigalgs getEphemeralKeyInfo getFinished getPeerFinished';
for (const name of ABSENT.split(' '))
  Object.defineProperty(TlsMembers.prototype, name, {
    value: refusal(`TLSSocket.${name}`),
    writable: true,
    configurable: true,
  });

export type TLSSocket = TlsMembers;
export const TLSSocket = callable(function TLSSocket(this: TLSSocket, given?: Socket, options: TlsOptions = {}) {
  const context = contextFor(options);
  const {
    allowHalfOpen = given?.allowHalfOpen,
    highWaterMark,
    signal,
    noDelay,
    keepAlive,
    keepAliveInitialDelay,
    onread,
  } = options;
  Socket.call(this, { allowHalfOpen, highWaterMark, signal, noDelay, keepAlive, keepAliveInitialDelay, onread });
  this[kConnectOptions] = { ...options };
  const handle = this._wrapHandle(given);
  this[kSecurity] = { options, context, handle };
  this.encrypted = this.secureConnecting = true;
  this.authorized = false;
  this.authorizationError = this.alpnProtocol = this.servername = null;
  attach(this, handle);
  if (!given) return;
  // Whoever has been reading it in the clear must not see, or take, what follows.
  given.removeAllListeners('data').removeAllListeners('readable').pause();
  if (given.connecting) awaitConnection(this, given);
  else nextTick(() => this._start());
}, TlsMembers);

export function connect(...args: unknown[]): TLSSocket {
  const [first, callback] = normalizeArguments<TlsOptions>(args);
  const options: TlsOptions = {
    ...first,
    ...(args.slice(1, 3).find((arg) => typeof arg === 'object') as object),
    isServer: false,
  };
  if (options.checkServerIdentity !== undefined)
    validateFunction(options.checkServerIdentity, 'options.checkServerIdentity');
  if (options.minDHSize !== undefined) validateNumber(options.minDHSize, 'options.minDHSize');
  const socket = new TLSSocket(options.socket, options);
  if (callback) socket.once('secureConnect', callback);
  if (options.timeout) socket.setTimeout(options.timeout);
  return options.socket ? socket : socket.connect(options);
}
