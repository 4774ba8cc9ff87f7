/** A TCP connection of a page's: to its `--server`, or for a WebSocket. */
import type { Bytes } from '../../../web/fetch/types';
import type { URL } from '../../../web/url';
import { serverAddressOf } from '../../../web/url/site';

const sockets = binding('sockets');

const END_OF_STREAM = -4095;

export interface LineReader {
  data(bytes: Bytes): void;
  /** The line has been closed, by the other end or by an error. */
  ended(error?: Error): void;
}

function failure(errno: number): Error {
  return new Error(require<typeof import('../../../base/errors')>('../../../base/errors').describeErrno(errno)[1]);
}

export class Line {
  #handle: StreamHandle | undefined;
  #isClosed = false;
  #lingers = false;
  #onWritten: (() => void)[] = [];

  constructor(readonly reader: LineReader) {}

  /** `connected` may be called at once, and the reader never is. */
  open(url: URL, connected: () => void): void {
    const known = serverAddressOf(url.href);
    if (known) return void this.#connect([known.host], known.port, connected);
    const port = Number(url.port) || (url.protocol === 'https:' ? 443 : 80);
    const host = url.hostname.replace(/^\[|\]$/g, '');
    if (sockets.ipVersion(host)) return void this.#connect([host], port, connected);
    sockets.lookup(host, 0, 0, (found) => {
      if (typeof found === 'string') this.fail(new Error(found));
      else this.#connect(found, port, connected);
    });
  }

  #connect([host, ...others]: string[], port: number, connected: () => void): void {
    if (this.#isClosed) return;
    const settle = (status: number) => {
      if (this.#isClosed) return;
      if (status === 0) {
        this.resume();
        connected();
      } else if (others.length > 0) {
        this.#handle?.close();
        this.#connect(others, port, connected);
      } else {
        this.#end(failure(status));
      }
    };
    const handle = sockets.connect(host, port, settle, undefined, 0);
    if (typeof handle === 'number') return void binding('loop').queueTask('network', 'connect', () => settle(handle));
    this.#handle = handle;
    handle.adopt(undefined, (status) => (status < 0 ? this.#end(failure(status)) : this.#written()));
    if (!handle.isWaiting) settle(0);
  }

  resume(): void {
    this.#handle?.startReading((result) => {
      if (typeof result === 'number') this.#end(result === END_OF_STREAM ? undefined : failure(result));
      else if (!this.#isClosed) this.reader.data(result as Bytes);
    });
  }

  pause(): void {
    this.#handle?.stopReading();
  }

  write(bytes: Uint8Array, written?: () => void): void {
    const status = this.#handle?.write(bytes) ?? 0;
    if (status < 0) return void this.fail(failure(status));
    if (written) this.#onWritten.push(written);
    if (written && status === 0) binding('loop').queueMicrotask(() => this.#written());
  }

  #written(): void {
    for (const written of this.#onWritten.splice(0)) written();
  }

  /** From now on the other end speaks when it likes: the page stays alive for that, but is not waiting for it. */
  linger(): void {
    if (this.#lingers || this.#isClosed) return;
    this.#lingers = true;
    this.#handle?.unref();
    binding('browser').countStreams(1);
  }

  /** Closes it now, and tells the reader in a task. */
  fail(error?: Error): void {
    if (this.#isClosed) return;
    this.close();
    binding('loop').queueTask('network', 'close', () => this.reader.ended(error));
  }

  #end(error?: Error): void {
    if (this.#isClosed) return;
    this.close();
    this.reader.ended(error);
  }

  /** The reader hears no more. The result is still open, and is the caller's to close. */
  detach(): StreamHandle | undefined {
    const handle = this.#handle;
    if (this.#lingers) binding('browser').countStreams(-1);
    this.pause();
    this.#lingers = false;
    this.#isClosed = true;
    this.#handle = undefined;
    return handle;
  }

  close(): void {
    this.detach()?.close();
  }
}
