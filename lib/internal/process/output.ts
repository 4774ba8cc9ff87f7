import { Writable } from '../stream/writable';

type Done = (error?: Error | null) => void;

const { write } = binding('loop');

/** A stream whose writes to a descriptor are synchronous, so that none is lost at exit or overtakes the console's. */
export class SyncOutput extends Writable {
  declare fd: number;

  constructor(fd: number) {
    super({ decodeStrings: false });
    this.fd = fd;
  }

  /** Plain text that needs no callback skips the stream's bookkeeping, which costs more than the write. */
  override write(chunk: unknown, ...rest: unknown[]): boolean {
    if (typeof chunk !== 'string' || rest.length > 0 || !this.#isPlain()) return super.write(chunk, ...(rest as []));
    const error = this.#send(chunk);
    if (error) this.destroy(error);
    return !error;
  }

  #isPlain(): boolean {
    const state = this._writableState;
    return (
      state.length === 0 &&
      state.defaultEncoding === 'utf8' &&
      this._write === writeChunk &&
      !(state.corked || state.ending || state.destroyed || state.errored)
    );
  }

  override _write(chunk: string | Uint8Array, encoding: string, done: Done): void {
    const needsEncoding = typeof chunk === 'string' && encoding !== 'utf8';
    const buffer = (): typeof import('../../node/buffer') => require('../../node/buffer');
    done(this.#send(needsEncoding ? buffer().Buffer.from(chunk, encoding) : chunk));
  }

  #send(data: string | Uint8Array): Error | undefined {
    const { fd } = this;
    if (fd !== 1 && fd !== 2) {
      try {
        return void require<typeof import('../../node/fs')>('../../node/fs').writeFileSync(fd, data);
      } catch (error) {
        return error as Error;
      }
    }
    const errno = write(fd, data);
    return errno < 0 ? require<typeof import('./failed-write')>('./failed-write').writeError(fd, errno) : undefined;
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
