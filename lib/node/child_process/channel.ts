/** Messages between a parent and the child that it forked. */
import type EventEmitter = require('../events');
import { Socket } from '../net/socket';
import process = require('../process');
import { codedError, errnoError, invalidArgType, missingArgs } from '../../base/errors';
import { validateObject } from '../../base/validate';
import { warn } from '../../base/warnings';
import { Buffer } from '../buffer';
import { type Framing, framingOf } from './framing';
import type { Command, Handles } from './handles';

type Sent = (error: Error | null) => void;

const { nextTick } = binding('loop');

const { EAGAIN, EPIPE } = binding('posix').errno;
const QUIET = { swallowErrors: true };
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

interface Outgoing {
  message: unknown;
  handle?: unknown;
  options: { keepOpen?: boolean; swallowErrors?: boolean };
  sent?: Sent;
}

const handles = (): typeof import('./handles') => require('./handles');

function checkMessage(message: unknown): void {
  if (message === undefined) throw missingArgs('message');
  if (!['string', 'object', 'number', 'boolean'].includes(typeof message)) {
    throw invalidArgType('message', ['string', 'object', 'number', 'boolean'], message);
  }
}

/** Node keeps these commands for itself. */
function isCommand(message: unknown): message is Command {
  const command = (message as { cmd?: unknown } | null)?.cmd;
  return typeof command === 'string' && /^NODE_./s.test(command);
}

class Channel {
  readonly #peer: Peer;
  readonly #socket: Socket;
  readonly #framing: Framing;
  /** Messages that come before the first listener wait for it. */
  readonly #unheard: [message: unknown, handle?: object][] = [];
  /** From sending a handle until the other side has taken it, messages wait here. */
  #backlog: Outgoing[] | undefined;
  #loadedHandles: Handles | undefined;

  constructor(peer: Peer, socket: Socket, framing: Framing) {
    this.#peer = peer;
    this.#socket = socket;
    this.#framing = framing;
    peer.on('newListener', (name) => {
      if (name !== 'message' || this.#unheard.length === 0) return;
      nextTick(() => {
        for (const [message, handle] of this.#unheard.splice(0)) this.#deliver(message, handle);
      });
    });
    this.#native?.expectHandles();
    framing.read(socket, (message) => this.#receive(message));
  }

  get #native(): NativeStreamHandle | null {
    return this.#socket._handle as NativeStreamHandle | null;
  }

  get #handles(): Handles {
    const send = (message: Command) => this.#peer.connected && this.send({ message, options: QUIET });
    return (this.#loadedHandles ??= new (handles().Handles)(this.#peer, send));
  }

  #deliver(message: unknown, handle?: object): void {
    const peer = this.#peer;
    if (isCommand(message)) peer.emit('internalMessage', message, handle);
    else if (peer.listenerCount('message') === 0) this.#unheard.push([message, handle]);
    else peer.emit('message', message, handle);
  }

  #receive(message: unknown): void {
    const deliver = (body: unknown, handle?: object) => nextTick(() => this.#deliver(body, handle));
    if (!isCommand(message)) {
      deliver(message);
    } else if (message.cmd === 'NODE_HANDLE') {
      const taken = this.#native?.takeHandle();
      const hasCome = typeof taken === 'object';
      this.#write({ message: { cmd: hasCome ? 'NODE_HANDLE_ACK' : 'NODE_HANDLE_NACK' }, options: QUIET });
      if (hasCome) this.#handles.unpack(message, taken, (handle) => deliver(message.msg, handle));
    } else if (message.cmd === 'NODE_HANDLE_ACK' || message.cmd === 'NODE_HANDLE_NACK') {
      if (message.cmd === 'NODE_HANDLE_NACK')
        warn('Handle did not reach the receiving process correctly', 'SentHandleNotReceivedWarning');
      this.#sendBacklog();
    } else {
      if (message.cmd.startsWith('NODE_SOCKET_')) nextTick(() => this.#handles.answer(message));
      deliver(message);
    }
  }

  fail(error: Error, sent?: Sent): void {
    if (sent) sent(error);
    else this.#peer.emit('error', error);
  }

  #write({ message, options, sent }: Outgoing, bytes = this.#framing.write(message)): void {
    this.#socket.write(bytes, (error?: Error | null) => {
      if (!error) sent?.(null);
      else if (!options.swallowErrors) this.fail(error, sent);
    });
  }

  #sendBacklog(): void {
    const waiting = this.#backlog ?? [];
    this.#backlog = undefined;
    for (const outgoing of waiting) this.send(outgoing);
    if (!this.#peer.connected) this.close();
  }

  #sendHandle(outgoing: Outgoing, type: string): void {
    const command: Command = { cmd: 'NODE_HANDLE', type, msg: outgoing.message };
    const [handle, isOurs] = this.#handles.pack(outgoing.handle as Socket, command, !!outgoing.options.keepOpen);
    if (!handle) return void this.#write(outgoing);
    const bytes = Buffer.from(this.#framing.write(command));
    const socket = this.#socket;
    this.#backlog = [];
    // The descriptor goes with the first byte, so all before that must have gone.
    const attempt = () => {
      const isBusy = socket._handle && socket.writableLength > 0;
      const errno = isBusy ? -EAGAIN : (this.#native?.sendHandle(handle, bytes[0]) ?? -EPIPE);
      if (errno === -EAGAIN) return void binding('timers').startTimer(attempt, 1);
      if (isOurs) handle.close();
      if (errno === 0) return this.#write(outgoing, bytes.subarray(1));
      nextTick(() => this.fail(errnoError(errno, 'write'), outgoing.sent));
      this.#sendBacklog();
    };
    attempt();
  }

  /** False if the sender should wait. */
  send(outgoing: Outgoing): boolean {
    const type = outgoing.handle ? handles().typeOf(outgoing.handle) : undefined;
    if (this.#backlog) return this.#backlog.push(outgoing) === 1;
    if (type) this.#sendHandle(outgoing, type);
    else this.#write(outgoing);
    return this.#socket.writableLength < MOST_UNSENT;
  }

  /** Once all that waits has been sent. */
  close(): void {
    if (this.#backlog || !this.#peer.channel) return;
    this.drop();
    this.#socket.destroySoon();
  }

  drop(): void {
    const peer = this.#peer;
    if (!peer.channel) return;
    peer.connected = false;
    peer.channel = null;
    this.#loadedHandles?.forget();
    nextTick(() => peer.emit('disconnect'));
  }
}

/** Gives `peer` its `send`, `disconnect` and events. `ended` is called when the other side has closed its end. */
export function openChannel(peer: Peer, fd: number, serialization: string | undefined, ended?: () => void): Socket {
  const socket = new Socket({ fd, readable: true, writable: true });
  const channel = new Channel(peer, socket, framingOf(serialization));
  peer.connected = true;
  peer.channel = new Control(socket);
  peer.send = (message, ...rest) => {
    const at = rest.findIndex((each) => typeof each === 'function');
    const sent = (at < 0 ? undefined : rest.splice(at)[0]) as Sent | undefined;
    const [handle, options = {}] = rest;
    validateObject(options, 'options');
    if (!peer.connected) {
      nextTick(() => channel.fail(codedError(Error, 'ERR_IPC_CHANNEL_CLOSED', 'Channel closed'), sent));
      return false;
    }
    checkMessage(message);
    return channel.send({ message, handle, options, sent });
  };
  peer.disconnect = () => {
    if (!peer.connected)
      return channel.fail(codedError(Error, 'ERR_IPC_DISCONNECTED', 'IPC channel is already disconnected'));
    peer.connected = false;
    channel.close();
  };

  // A failed write is reported by its own callback, and a failed read means that the other side has gone.
  socket.on('error', () => channel.drop());
  socket.on('end', () => channel.drop());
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
