/** Messages between a parent and the child that it forked. */
import type EventEmitter = require('../events');
import { Socket } from '../net/socket';
import process = require('../process');
import { codedError, invalidArgType, missingArgs, unsupported } from '../../base/errors';
import { validateObject } from '../../base/validate';
import { type Framing, framingOf } from './framing';

type Sent = (error: Error | null) => void;

const { nextTick } = binding('loop');

const MOST_UNSENT = 128 * 1024;

/** `process.channel`. Listeners count as references, until the program decides for itself. */
class Control {
  readonly #socket: Socket;
  #count = 0;
  #isDecided = false;

  constructor(socket: Socket) {
    this.#socket = socket;
  }

  get fd(): number | undefined {
    return this.#socket._handle?.fd;
  }

  refCounted(): void {
    if (++this.#count === 1 && !this.#isDecided) this.#socket.ref();
  }

  unrefCounted(): void {
    if (--this.#count === 0 && !this.#isDecided) this.#socket.unref();
  }

  ref(): void {
    this.#isDecided = true;
    this.#socket.ref();
  }

  unref(): void {
    this.#isDecided = true;
    this.#socket.unref();
  }
}

interface Peer extends EventEmitter {
  connected?: boolean;
  channel?: Control | null;
  send?(message: unknown, ...rest: unknown[]): boolean;
  disconnect?(): void;
}

function checkMessage(message: unknown, handle: unknown): void {
  if (message === undefined) throw missingArgs('message');
  if (!['string', 'object', 'number', 'boolean'].includes(typeof message)) {
    throw invalidArgType('message', ['string', 'object', 'number', 'boolean'], message);
  }
  if (!handle) return;
  if (typeof handle === 'object') throw unsupported('sending a handle to another process');
  throw codedError(TypeError, 'ERR_INVALID_HANDLE_TYPE', 'This handle type cannot be sent');
}

/** Node keeps these commands for itself. */
function isInternal(message: unknown): boolean {
  const command = (message as { cmd?: unknown } | null)?.cmd;
  return typeof command === 'string' && /^NODE_./s.test(command);
}

function receive(peer: Peer, socket: Socket, framing: Framing): void {
  // Messages that come before the first listener wait for it.
  const unheard: unknown[] = [];
  const deliver = (message: unknown) => {
    if (isInternal(message)) peer.emit('internalMessage', message, undefined);
    else if (peer.listenerCount('message') === 0) unheard.push(message);
    else peer.emit('message', message, undefined);
  };
  peer.on('newListener', (name) => {
    if (name === 'message' && unheard.length > 0) nextTick(() => unheard.splice(0).forEach(deliver));
  });
  framing.read(socket, (message) => nextTick(deliver, message));
}

/** Gives `peer` its `send`, `disconnect` and events. `ended` is called when the other side has closed its end. */
export function openChannel(peer: Peer, fd: number, serialization: string | undefined, ended?: () => void): Socket {
  const framing = framingOf(serialization);
  const socket = new Socket({ fd, readable: true, writable: true });
  const fail = (error: Error, sent?: Sent) => (sent ? sent(error) : peer.emit('error', error));
  const markDisconnected = () => {
    peer.connected = false;
    peer.channel = null;
    nextTick(() => peer.emit('disconnect'));
  };

  peer.connected = true;
  peer.channel = new Control(socket);
  peer.send = (message, ...rest) => {
    const at = rest.findIndex((each) => typeof each === 'function');
    const sent = (at < 0 ? undefined : rest.splice(at)[0]) as Sent | undefined;
    const [handle, options = {}] = rest as [unknown, { swallowErrors?: boolean }?];
    validateObject(options, 'options');
    if (peer.connected) {
      checkMessage(message, handle);
      socket.write(framing.write(message), (error?: Error | null) =>
        error ? options.swallowErrors || fail(error, sent) : sent?.(null),
      );
      return socket.writableLength < MOST_UNSENT;
    }
    nextTick(fail, codedError(Error, 'ERR_IPC_CHANNEL_CLOSED', 'Channel closed'), sent);
    return false;
  };
  peer.disconnect = () => {
    if (!peer.connected)
      return void fail(codedError(Error, 'ERR_IPC_DISCONNECTED', 'IPC channel is already disconnected'));
    markDisconnected();
    socket.destroySoon();
  };

  receive(peer, socket, framing);
  const lose = () => peer.connected && markDisconnected();
  // A failed write is reported by its own callback, and a failed read means that the other side has gone.
  socket.on('error', lose);
  socket.on('end', lose);
  if (ended) socket.on('close', ended);
  return socket;
}

/** In the child, the channel keeps the loop alive only while somebody listens to it. */
export function connectToParent(): void {
  const system = binding('system');
  const fd = Number(system.variable('NODE_CHANNEL_FD'));
  if (system.descriptorKind(fd) !== 'stream') return;
  const socket = openChannel(process, system.reopen(fd), system.variable('NODE_CHANNEL_SERIALIZATION_MODE'));
  socket.unref();

  const control = (process as Peer).channel as Control;
  const events: unknown[] = ['message', 'disconnect'];
  process.on('newListener', (name) => events.includes(name) && control.refCounted());
  process.on('removeListener', (name) => events.includes(name) && control.unrefCounted());
}
