/** `for await` over a readable stream. A chunk that is buffered costs one promise. @inert */
import { validateObject } from '../../base/validate';
import { errors, rules } from './base';
import { finished } from './finished';
import { Readable } from './readable';
import { destroyStream, isThenable } from './status';
import type { Chunk, Failure, StreamLike } from './types';

const { then } = Promise.prototype;
const resolved = Promise.resolve();
const asyncIteratorPrototype = Object.getPrototypeOf(Object.getPrototypeOf(async function* () {}.prototype));

type Result = IteratorResult<Chunk>;
type Resolve = (result: Result) => void;
type Reject = (error: unknown) => void;

class ChunkIterator {
  readonly stream: Readable;
  readonly #destroysOnReturn: boolean;
  #stopWatching: (() => void) | undefined;
  /** `undefined` while the stream lasts; then its error, or `null`. */
  #outcome: Failure;
  #isClosed = false;
  /** A `next` waits for a chunk, and later calls wait in `#requests`. */
  #isBusy = false;
  #requests: (() => void)[] = [];
  #sleeper: (() => void) | undefined;

  constructor(stream: Readable, destroysOnReturn: boolean) {
    this.stream = stream;
    this.#destroysOnReturn = destroysOnReturn;
  }

  readonly #wake = (): void => {
    if (this.#sleeper) then.call(resolved, this.#sleeper);
    this.#sleeper = undefined;
  };

  #read(): Chunk {
    const { stream } = this;
    if (!this.#stopWatching) {
      stream.on('readable', this.#wake);
      this.#stopWatching = finished(stream, { writable: false }, (error) => {
        this.#outcome = error ? errors().combine(this.#outcome, error) : null;
        this.#wake();
      });
    }
    return stream.destroyed ? null : stream.read();
  }

  #close(): void {
    const { stream } = this;
    const isOpen = !this.#isClosed;
    this.#isClosed = true;
    if (!isOpen || !this.#stopWatching) return;
    const mayDestroy = this.#outcome === undefined || stream._readableState.autoDestroy;
    if (mayDestroy && (this.#outcome || this.#destroysOnReturn)) {
      destroyStream(stream, null);
      return;
    }
    stream.off('readable', this.#wake);
    this.#stopWatching();
  }

  #fail(error: unknown, reject: Reject): void {
    if (!this.#isClosed) error = this.#outcome = errors().combine(this.#outcome, error as Failure);
    this.#close();
    reject(error);
  }

  /** Settles a `next` with what was read, or has it try again when the stream has news. */
  #answer(chunk: Chunk, resolve: Resolve, reject: Reject): void {
    this.#isBusy = true;
    if (chunk === null && this.#outcome === undefined) {
      this.#sleeper = () => this.#answer(this.#read(), resolve, reject);
    } else if (isThenable(chunk)) {
      chunk.then(
        (value) => this.#settle(() => resolve({ done: false, value })),
        (error) => this.#settle(() => this.#fail(error, reject)),
      );
    } else if (chunk === null && this.#outcome) {
      this.#settle(() => this.#fail(this.#outcome, reject));
    } else {
      if (chunk === null) this.#close();
      resolve({ done: chunk === null, value: chunk ?? undefined } as Result);
      this.#settle();
    }
  }

  #settle(action?: () => void): void {
    action?.();
    this.#isBusy = false;
    while (!this.#isBusy && this.#requests.length > 0) this.#requests.shift()?.();
  }

  #inTurn(request: (resolve: Resolve, reject: Reject) => void): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.#isBusy) this.#requests.push(() => request(resolve, reject));
      else request(resolve, reject);
    });
  }

  next(): Promise<Result> {
    if (this.#isBusy || this.#isClosed) {
      return this.#inTurn((resolve, reject) => {
        if (this.#isClosed) resolve({ done: true, value: undefined });
        else this.#answer(this.#read(), resolve, reject);
      });
    }
    const chunk = this.#read();
    if (chunk !== null && typeof (chunk as PromiseLike<Chunk> | undefined)?.then !== 'function')
      return Promise.resolve({ done: false, value: chunk });
    return new Promise((resolve, reject) => this.#answer(chunk, resolve, reject));
  }

  return(value?: unknown): Promise<Result> {
    return this.#inTurn((resolve) => {
      this.#close();
      resolve({ done: true, value });
    });
  }

  throw(error?: unknown): Promise<Result> {
    return this.#inTurn((_, reject) => this.#fail(error, reject));
  }
}
Object.setPrototypeOf(ChunkIterator.prototype, asyncIteratorPrototype);

export function iterate(stream: StreamLike, options?: { destroyOnReturn?: boolean }): AsyncIterableIterator<Chunk> {
  if (options !== undefined) validateObject(options, 'options');
  const source = typeof stream.read === 'function' ? (stream as Readable) : Readable.wrap(stream, { objectMode: true });
  if (rules.iterate && !options) return rules.iterate(source);
  return new ChunkIterator(source, options?.destroyOnReturn !== false) as unknown as AsyncIterableIterator<Chunk>;
}
