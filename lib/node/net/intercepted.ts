/**
 * nock and MSW take over a socket by replacing its `_writeGeneric`, and then drive it through the private methods of
 * Node's handles. Such a socket gets a stand-in that has those methods, and leaves the fast paths.
 */
import type { Data, Done } from '../stream/types';
import { type Address, faults } from './common';
import { type ConnectOptions, connect } from './connect';
import { attach, kConnect, kInner, kOwner, Socket } from './socket';

type Writes = { chunk: Data; encoding: string }[];
type Secured = Socket & { encrypted?: boolean; authorized?: boolean; authorizationError?: unknown };

const EBADF = -9;
const ENOTCONN = -107;

/** Connected to nothing, or a relay to the socket whose handle the program has put in its place. */
export class StandIn implements StreamHandle {
  readonly isRecorded = false;
  readonly fd = -1;
  #onDrained!: (status: number) => void;
  #isReferenced = true;

  constructor(
    readonly socket: Secured,
    readonly real?: Secured,
  ) {}

  adopt<Owner>(owner: Owner, onDrained: (this: Owner, status: number) => void): void {
    this.#onDrained = onDrained.bind(owner);
  }

  /** The interceptor replaces this, and later calls `oncomplete`. */
  connect(_request: { oncomplete(status: number): void }, _address: string, _port: number): void {
    throw faults().unsupported("Connecting a socket whose '_writeGeneric' has been replaced");
  }

  writev(pairs: (Data | undefined)[]): number {
    if (!this.real) return EBADF;
    const done: Done = (error) => this.#onDrained(error ? EBADF : 0);
    for (let i = 0; i < pairs.length; i += 2)
      this.real.write(pairs[i] as Data, pairs[i + 1] as string, i + 2 < pairs.length ? undefined : done);
    return 1;
  }

  write(data: Data, encoding?: string): number {
    return this.writev([data, encoding]);
  }

  shutdown(): number {
    this.real?.end();
    return 0;
  }

  close(): void {
    this.real?.destroy();
  }

  // The interceptor pushes the input itself.
  startReading = () => 0;
  stopReading(): void {}
  readAgain = () => false;
  consume(): void {}

  ref(): void {
    this.#isReferenced = true;
    this.real?.ref();
  }

  unref(): void {
    this.#isReferenced = false;
    this.real?.unref();
  }

  hasRef(): boolean {
    return this.#isReferenced;
  }

  setNoDelay(enable: boolean): number {
    this.real?.setNoDelay(enable);
    return 0;
  }

  setKeepAlive(enable: boolean, delay: number, interval?: number, count?: number): number {
    this.real?.setKeepAlive(enable, delay * 1000, interval && interval * 1000, count);
    return 0;
  }

  setTypeOfService(tos: number): number {
    this.real?.setTypeOfService(tos);
    return 0;
  }

  getsockname = (_address: object) => ENOTCONN;
  getpeername = (_address: object) => ENOTCONN;

  address(remote: boolean): Address | undefined {
    if (this.real) return this.real._handle?.address(remote);
    const address = {} as Address;
    return (remote ? this.getpeername(address) : this.getsockname(address)) === 0 ? address : undefined;
  }

  get bytesRead(): number {
    return this.real?.bytesRead ?? 0;
  }

  get bytesWritten(): number {
    return this.real?.bytesWritten ?? 0;
  }

  getALPNNegotiatedProtocol(): unknown {
    return Reflect.get(this.real ?? {}, 'alpnProtocol') ?? false;
  }

  onhandshakedone(): void {
    Object.assign(this.socket, { alpnProtocol: this.getALPNNegotiatedProtocol() }).emit('secure');
  }

  onnewsession(_id: unknown, session: Uint8Array): void {
    this.socket.emit('session', session);
  }
}

function finishHandshake(this: Secured): void {
  const { real } = this._handle as StandIn;
  const { authorized = true, authorizationError = null } = real ?? {};
  Object.assign(this, { secureConnecting: false, authorized, authorizationError });
  for (const name of ['getPeerCertificate', 'getProtocol', 'getCipher']) {
    const source = real ?? (this._handle as StandIn);
    const method = Reflect.get(source, name);
    if (method) Reflect.set(this, name, method.bind(source));
  }
  this.emit('secureConnect');
}

export function intercept(socket: Secured, writeGeneric: unknown): void {
  const { emit } = socket;
  const { push, write } = Socket.prototype;
  let handle: StreamHandle | null = null;
  let hasClosed = false;
  const members = {
    _writeGeneric: writeGeneric,
    _write: (chunk: Data, encoding: string, done: Done) => socket._writeGeneric(false, chunk, encoding, done),
    _writev: (writes: Writes, done: Done) => socket._writeGeneric(true, writes, '', done),
    [kConnect]: (options: ConnectOptions) => connect(socket, options),
    // The fast paths are for sockets whose methods are the originals.
    write: write.bind(socket),
    push: push.bind(socket),
    // On Node a handle that two sockets share reports its closing to one, so the interceptor tells the other.
    emit(type: string, ...args: unknown[]): boolean {
      if (type === 'close' && hasClosed) return false;
      hasClosed ||= type === 'close';
      return emit.call(socket, type, ...args);
    },
  };
  for (const key of Reflect.ownKeys(members))
    Object.defineProperty(socket, key, { value: Reflect.get(members, key), writable: true, configurable: true });
  Object.defineProperty(socket, '_handle', {
    get: () => handle,
    set(given: (StreamHandle & { [kOwner]?: Socket }) | null) {
      if (!given || given instanceof StandIn) handle = given;
      else attach(socket, new StandIn(socket, given[kOwner]));
    },
  });
  if (socket.encrypted) socket.on('secure', finishHandshake);
  socket[kInner].standIn = new StandIn(socket);
  attach(socket, socket[kInner].standIn);
}
