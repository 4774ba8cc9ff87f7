/** How an outgoing message's bytes get to its socket: framed, in order, and queued while it has none. */
import type { Data, Done, Failure } from '../stream/types';
import { faults } from './common';
import type { HttpSocket } from '../http/incoming';
import type { OutgoingMessage } from '../http/outgoing';
import { writeDirectly } from './socket';

const { nextTick } = binding('loop');

/** Output that waits for a socket. */
export interface Piece {
  head: string | undefined;
  data: Data;
  encoding: string | undefined;
  callback: Done | undefined;
}

const isUtf8 = (encoding: string | undefined) => !encoding || encoding === 'utf8' || encoding === 'utf-8';

function writeToSocket(socket: HttpSocket, { head, data, encoding, callback }: Piece): boolean {
  if (head === undefined) return socket.write(data, encoding, callback);
  if (data.length === 0) return socket.write(head, 'latin1', callback);
  if (typeof data === 'string' && (encoding === 'latin1' || (isUtf8(encoding) && !/[\x80-\xff]/.test(head))))
    return socket.write(head + data, encoding, callback);
  socket.cork();
  socket.write(head, 'latin1');
  socket.write(data, encoding, callback);
  socket.uncork();
  return !socket.writableNeedDrain;
}

function noteQueued(message: OutgoingMessage, change: number): void {
  message.outputSize += change;
  message._connection?.noteQueued?.(change);
}

/** Sends the data after the head, if that is yet to go. `isLast` marks the end of the message. */
export function send(
  message: OutgoingMessage,
  data: Data,
  encoding?: string,
  callback?: Done,
  isLast?: boolean,
): boolean {
  const head = message._headerSent ? undefined : (message._header ?? undefined);
  if (head !== undefined) message._headerSent = true;
  const { socket } = message;
  if (
    isLast &&
    socket?._httpMessage === message &&
    !message._queue &&
    writeDirectly(socket, head, data, encoding, callback as Done)
  )
    return true;
  return sendRaw(message, head, data, encoding, callback);
}

export function sendRaw(
  message: OutgoingMessage,
  head: string | undefined,
  data: Data,
  encoding?: string,
  callback?: Done,
): boolean {
  const { socket } = message;
  if (socket?.destroyed) return false;
  if (socket && socket._httpMessage === message && socket.writable) {
    if (message._queue) flushQueue(message, socket);
    return writeToSocket(socket, { head, data, encoding, callback });
  }
  if (message._queue) message._queue.push({ head, data, encoding, callback });
  else message._queue = [{ head, data, encoding, callback }];
  noteQueued(message, data.length + (head?.length ?? 0));
  return message.outputSize < message.writableHighWaterMark;
}

export function flushQueue(message: OutgoingMessage, socket: HttpSocket): boolean {
  const queue = message._queue;
  if (!queue) return true;
  message._queue = null;
  noteQueued(message, -message.outputSize);
  const { head, data, encoding, callback } = queue[0];
  if (queue.length === 1 && callback && message.finished && writeDirectly(socket, head, data, encoding, callback))
    return true;
  let hasRoom = true;
  socket.cork();
  for (const piece of queue) hasRoom = writeToSocket(socket, piece);
  socket.uncork();
  return hasRoom;
}

/** Sends pieces of a chunked body as one chunk, and then `after`. */
export function sendChunk(
  message: OutgoingMessage,
  pieces: Piece[],
  length: number,
  after: string,
  callback?: Done,
): boolean {
  const isLast = after !== '';
  if (length === 0) return send(message, after, 'latin1', callback, isLast);
  const size = length.toString(16) + '\r\n';
  let text: string | undefined = message._trailer ? undefined : size;
  for (let i = 0; i < pieces.length && text; i++) {
    const { data, encoding } = pieces[i];
    // Halves of a surrogate pair would shrink if they were joined.
    text = typeof data === 'string' && isUtf8(encoding) && (i === 0 || data.isWellFormed()) ? text + data : undefined;
  }
  if (text) return send(message, text + '\r\n' + after, undefined, callback, isLast);
  const { socket } = message;
  socket?.cork();
  send(message, size, 'latin1');
  for (const { data, encoding } of pieces) send(message, data, encoding);
  const hasRoom = send(message, '\r\n' + after, 'latin1', callback);
  socket?.uncork();
  return hasRoom;
}

/** What a corked message is given goes out as one chunk. */
export function gather(
  message: OutgoingMessage,
  data: Data,
  encoding: string | undefined,
  length: number,
  callback?: Done,
): void {
  (message._gathered ??= []).push({ head: undefined, data, encoding, callback });
  message._gatheredLength += length;
}

export function sendGathered(message: OutgoingMessage, after: string, finish?: Done): boolean {
  const pieces = message._gathered ?? [];
  const length = message._gatheredLength;
  message._gathered = null;
  message._gatheredLength = 0;
  const callbacks = pieces.map(({ callback }) => callback).filter((callback) => typeof callback === 'function');
  const callAll: Done = (error) => {
    for (const callback of callbacks) callback(error);
    finish?.(error);
  };
  if (!message.destroyed && !message.socket?.destroyed)
    return sendChunk(message, pieces, length, after, callbacks.length > 0 ? callAll : finish);
  nextTick(callAll, message.errored ?? faults().fault('ERR_STREAM_DESTROYED'));
  return false;
}

export function finish(message: OutgoingMessage, failure: Failure): void {
  const { socket, _endCallbacks: callbacks } = message;
  const error =
    failure ||
    (socket?._handle
      ? null
      : message.errored || socket?.errored || (socket?._hadError && faults().fault('ERR_STREAM_DESTROYED', 'end')));
  if (error) message._flushError = error;
  else message.writableFinished = true;
  if (callbacks) for (const callback of callbacks.splice(0)) callback(error || null);
  if (error) return;
  message._connection?.onSent(message);
  message.emit('finish');
}
