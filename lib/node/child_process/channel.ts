/** Messages between a parent and the child that it forked: a line of JSON each, so either side may be Node. */
import type EventEmitter = require('../events');
import { Socket } from '../net/socket';
import process = require('../process');
import { codedError, invalidArgType, missingArgs, unsupported } from '../../base/errors';

type Sent = (error: Error | null) => void;

const { nextTick } = binding('loop');

interface Peer extends EventEmitter {
  connected?: boolean;
  channel?: { ref(): void; unref(): void } | null;
  send?(message: unknown, ...rest: unknown[]): boolean;
  disconnect?(): void;
}

function serialize(message: unknown): string {
  if (message === undefined) throw missingArgs('message');
  if (!['string', 'object', 'number', 'boolean'].includes(typeof message)) {
    throw invalidArgType('message', ['string', 'object', 'number', 'boolean'], message);
  }
  return `${JSON.stringify(message)}\n`;
}

function receive(peer: Peer, socket: Socket): void {
  // Messages that come before the first listener wait for it.
  const unheard: unknown[] = [];
  const deliver = (message: unknown) => {
    if (peer.listenerCount('message') === 0) unheard.push(message);
    else peer.emit('message', message, undefined);
  };
  peer.on('newListener', (name) => {
    if (name === 'message' && unheard.length > 0) nextTick(() => unheard.splice(0).forEach(deliver));
  });

  let partial = '';
  socket.setEncoding('utf8');
  socket.on('data', (text: string) => {
    const lines = text.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() as string;
    for (const line of lines) nextTick(deliver, JSON.parse(line));
  });
}

/** Gives `peer` its `send`, `disconnect` and events. `ended` is called when the other side has closed its end. */
export function openChannel(peer: Peer, fd: number, ended?: () => void): Socket {
  const socket = new Socket({ fd, readable: true, writable: true });
  const fail = (error: Error, sent?: Sent) => (sent ? sent(error) : peer.emit('error', error));
  const markDisconnected = () => {
    peer.connected = false;
    peer.channel = null;
    nextTick(() => peer.emit('disconnect'));
  };

  peer.connected = true;
  peer.channel = { ref: () => void socket.ref(), unref: () => void socket.unref() };
  peer.send = (message, ...rest) => {
    const sent = rest.find((each) => typeof each === 'function') as Sent | undefined;
    if (rest[0] && rest[0] !== sent) throw unsupported('sending a handle to another process');
    const line = serialize(message);
    if (peer.connected) return socket.write(line, (error?: Error | null) => (error ? fail(error, sent) : sent?.(null)));
    nextTick(fail, codedError(Error, 'ERR_IPC_CHANNEL_CLOSED', 'Channel closed'), sent);
    return false;
  };
  peer.disconnect = () => {
    if (!peer.connected)
      return void fail(codedError(Error, 'ERR_IPC_DISCONNECTED', 'IPC channel is already disconnected'));
    markDisconnected();
    socket.destroySoon();
  };

  receive(peer, socket);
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
  const socket = openChannel(process, system.reopen(fd));
  socket.unref();

  const events: unknown[] = ['message', 'disconnect'];
  process.on('newListener', (name) => events.includes(name) && socket.ref());
  process.on('removeListener', (name) => {
    if (events.includes(name) && process.listenerCount('message') + process.listenerCount('disconnect') === 0) {
      socket.unref();
    }
  });
}
