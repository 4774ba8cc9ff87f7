/**
 * Shows the preload's part for sockets what they read and write. It cannot replace their methods here as on Node: HTTP
 * would leave its fast paths, on which operations have other parents, and so other names than the token's.
 */
import { watchers } from '../base/watchers';
import { END_OF_STREAM } from '../node/net/socket';

type OnRead = (this: object, result: ReadResult) => void;

/** Stands for `net.Socket.prototype`. */
export const traffic = { push(_chunk: Uint8Array | null) {}, write(_data: unknown) {} };

/** Those under TLS, whose bytes Node never shows. */
const encrypted = new WeakSet<object>();

watchers.attach = (socket, given) => {
  const handle = given as StreamHandle & { raw?: object };
  if (handle.raw) encrypted.add(handle.raw);
  const { startReading, write, writev } = handle;
  let parser: HttpParser | null = null;
  handle.consume = (next) => {
    parser = next;
  };
  handle.startReading = (onRead) =>
    startReading.call(handle, function (this: object, result: ReadResult) {
      const bytes = typeof result === 'object' ? result : undefined;
      if (!encrypted.has(socket) && (bytes || result === END_OF_STREAM)) traffic.push.call(socket, bytes ?? null);
      if (bytes) parser?.feed(bytes);
      (onRead as OnRead).call(this, bytes && parser ? undefined : result);
    });
  handle.write = (data, encoding, head) => {
    traffic.write.call(socket, head ?? data);
    return write.call(handle, data, encoding, head);
  };
  handle.writev = (pairs) => {
    for (let at = 0; at < pairs.length; at += 2) traffic.write.call(socket, pairs[at]);
    return writev.call(handle, pairs);
  };
};
