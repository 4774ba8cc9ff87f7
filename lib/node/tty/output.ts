import { hasRoom } from '../../base/output';
import type { Socket } from '../net/socket';
import { Writable } from '../stream/writable';

type Done = (error?: Error | null) => void;

const { write } = binding('loop');

const writeError = (fd: number, errno: number) =>
  require<typeof import('./failed-write')>('./failed-write').writeError(fd, errno);

/**
 * A stream whose writes to a descriptor are synchronous, so that none is lost at exit or overtakes the console's. But once
 * a simulated child may have filled its pipe, it goes on as Node does, with a socket whose queue is lost at exit.
 */
export class SyncOutput extends Writable {
  declare fd: number;
  #socket: Socket | undefined;

  constructor(fd: number) {
    super({ decodeStrings: false });
    this.fd = fd;
  }

  /** Plain text that needs no callback skips the stream's bookkeeping, which costs more than the write. */
  override write(chunk: unknown, encoding?: string | null | Done, callback?: Done): boolean {
    const { fd, _writableState: state } = this;
    const isPlain =
      typeof chunk === 'string' &&
      !(encoding || callback || state.length || state.corked || state.ending || state.destroyed || state.errored) &&
      state.defaultEncoding === 'utf8' &&
      this._write === writeChunk &&
      (fd === 1 || fd === 2) &&
      !this.#needsSocket(chunk);
    if (!isPlain) return super.write(chunk, encoding, callback);
    const errno = write(fd, chunk);
    if (errno < 0) this.destroy(writeError(fd, errno));
    return errno === 0;
  }

  override _write(chunk: string | Uint8Array, encoding: string, done: Done): void {
    const needsEncoding = typeof chunk === 'string' && encoding !== 'utf8';
    const buffer = (): typeof import('../buffer') => require('../buffer');
    const data = needsEncoding ? buffer().Buffer.from(chunk, encoding) : chunk;
    if (this.#needsSocket(data)) this.#queue(data, done);
    else done(this.#send(data));
  }

  /** Node's socket writes all that has waited at once, and so does this. */
  #writeAll(chunks: { chunk: string | Uint8Array; encoding: string }[], done: Done): void {
    const { Buffer }: typeof import('../buffer') = require('../buffer');
    const parts = chunks.map(({ chunk, encoding }) =>
      typeof chunk === 'string' ? Buffer.from(chunk, encoding) : chunk,
    );
    this.#queue(Buffer.concat(parts), done);
  }

  #needsSocket(data: string | Uint8Array): boolean {
    return this.#socket !== undefined || ((this.fd === 1 || this.fd === 2) && !hasRoom(this.fd, data));
  }

  #queue(data: string | Uint8Array, done: Done): void {
    if (!this.#socket || this.#socket.destroyed) {
      const net: typeof import('../net/socket') = require('../net/socket');
      const fd = binding('system').reopen(this.fd);
      // The write's callback hears of an error too.
      this.#socket = new net.Socket({ fd, readable: false, writable: true }).on('error', () => {});
      this._writev = this.#writeAll;
      binding('console').attach(this.fd as 1 | 2, this, null);
    }
    let isDone = false;
    const finish: Done = (error) => {
      if (!isDone) done(error);
      isDone = true;
    };
    this.#socket.write(data, finish);
    // The next write must not wait for a tick if this one has gone out.
    if (!this.#socket.writableLength && !this.#socket.errored) finish();
  }

  static isQueued(stream: SyncOutput): boolean {
    return stream.#socket !== undefined;
  }

  #send(data: string | Uint8Array): Error | undefined {
    const { fd } = this;
    if (fd !== 1 && fd !== 2) {
      try {
        return void require<typeof import('../fs')>('../fs').writeFileSync(fd, data);
      } catch (error) {
        return error as Error;
      }
    }
    const errno = write(fd, data);
    return errno < 0 ? writeError(fd, errno) : undefined;
  }

  destroySoon(): void {
    this.destroy();
  }

  /** Only a write that is under way holds the loop, and it does so whatever these say. */
  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }
}

const writeChunk = SyncOutput.prototype._write;
