/** `for await` over a readable stream on Node 10, which reads a tick after `readable`, and takes a close for the end. */
import { finished } from './finished';
import type { Chunk, Failure, StreamLike } from './types';

const { nextTick } = binding('loop');

type Result = IteratorResult<Chunk>;

const theEnd = (): Result => ({ value: undefined, done: true });

export class ClassicIterator {
  readonly #waiters: PromiseWithResolvers<Result>[] = [];
  /** `undefined` while the stream lasts; then its error, or `null`. */
  #outcome: Failure;

  constructor(readonly stream: StreamLike) {
    if (stream._readableState.endEmitted) this.#outcome = null;
    finished(stream, (error) => {
      this.#outcome = error && error.code !== 'ERR_STREAM_PREMATURE_CLOSE' ? error : null;
      this.#conclude();
    });
    stream.on('readable', () => nextTick(() => this.#serve()));
  }

  #serve(): void {
    while (this.#waiters.length > 0) {
      const value = this.stream.read();
      if (value === null) return;
      this.#waiters.shift()?.resolve({ value, done: false });
    }
  }

  #conclude(): void {
    for (const { resolve, reject } of this.#waiters.splice(0)) {
      if (this.#outcome) reject(this.#outcome);
      else resolve(theEnd());
    }
  }

  next(): Promise<Result> {
    const waiter = Promise.withResolvers<Result>();
    const isFirst = this.#waiters.push(waiter) === 1;
    if (this.#outcome !== undefined) {
      this.#conclude();
    } else if (this.stream.destroyed) {
      nextTick(() => this.#conclude());
    } else if (isFirst) {
      // It tries twice before it waits.
      this.#serve();
      this.#serve();
    }
    return waiter.promise;
  }

  return(): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.stream.destroy(null, (error: Failure) => (error ? reject(error) : resolve(theEnd())));
    });
  }

  [Symbol.asyncIterator](): this {
    return this;
  }
}
