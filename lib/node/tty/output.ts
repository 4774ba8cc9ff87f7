import { Writable } from '../stream/writable';

type Done = (error?: Error | null) => void;

const { write } = binding('loop');

const writeError = (fd: number, errno: number) =>
  require<typeof import('./failed-write')>('./failed-write').writeError(fd, errno);

/** A stream whose writes to a descriptor are synchronous, so that none is lost at exit or overtakes the console's. */
export class SyncOutput extends Writable {
  declare fd: number;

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
      (fd === 1 || fd === 2);
    if (!isPlain) return super.write(chunk, encoding, callback);
    const errno = write(fd, chunk);
    if (errno < 0) this.destroy(writeError(fd, errno));
    return errno === 0;
  }

  override _write(chunk: string | Uint8Array, encoding: string, done: Done): void {
    const needsEncoding = typeof chunk === 'string' && encoding !== 'utf8';
    const buffer = (): typeof import('../buffer') => require('../buffer');
    done(this.#send(needsEncoding ? buffer().Buffer.from(chunk, encoding) : chunk));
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

  /** No write is ever pending, so there is nothing for these to hold or release. */
  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }
}

const writeChunk = SyncOutput.prototype._write;
