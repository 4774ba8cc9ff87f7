/** `Readable.from`: a stream of the values of an iterable. */
import { Buffer } from '../buffer';
import { errors } from './base';
import type { Readable } from './readable';
import type { Chunk, Failure, StreamOptions } from './types';

const { nextTick } = binding('loop');
const { then } = Promise.prototype;
const resolve = Promise.resolve.bind(Promise);

type AnyIterator = Iterator<Chunk> | AsyncIterator<Chunk>;

/** Throws the stream's error into the iterator, and if that does not end it, returns from it. */
async function closeIterator(iterator: AnyIterator, error: Failure): Promise<void> {
  if (error !== undefined && error !== null && typeof iterator.throw === 'function') {
    const result = await iterator.throw(error);
    await result.value;
    if (result.done) return;
  }
  if (typeof iterator.return === 'function') await (await iterator.return()).value;
}

export function from<Kind extends Readable>(
  Type: new (options: StreamOptions) => Kind,
  given: unknown,
  options?: StreamOptions,
): Kind {
  if (typeof given === 'string' || given instanceof Buffer) {
    const read = () => {
      whole.push(given);
      whole.push(null);
    };
    const whole: Kind = new Type({ objectMode: true, ...options, read });
    return whole;
  }
  const source = given as Record<symbol, () => AnyIterator> | undefined;
  const isAsync = !!source?.[Symbol.asyncIterator];
  if (!isAsync && !source?.[Symbol.iterator]) throw errors().invalidArgType('iterable', ['Iterable'], source);
  const iterator: AnyIterator = source[isAsync ? Symbol.asyncIterator : Symbol.iterator]();
  const stream = new Type({ objectMode: true, highWaterMark: 1, ...options });
  let isPulling = false;

  const failed = (error: unknown) => void stream.destroy(error as Failure);
  /** Pushes a value that has been waited for, if there is one, and goes on until the stream is full or it must wait. */
  const pull = (result?: IteratorResult<Chunk>): void => {
    isPulling = true;
    try {
      for (; ; result = undefined) {
        if (result === undefined) {
          const next = iterator.next() as IteratorResult<Chunk>;
          if (isAsync) {
            then.call(resolve(next), received, failed);
            return;
          }
          if (typeof (next.value as PromiseLike<Chunk> | undefined)?.then === 'function' && !next.done) {
            then.call(resolve(next.value), (value) => pull({ value }), failed);
            return;
          }
          result = next;
        }
        if (result.value === null && !result.done) throw errors().nullValue();
        if (!stream.push(result.done ? null : result.value)) break;
      }
      isPulling = false;
    } catch (error) {
      failed(error);
    }
  };
  const received = (result?: IteratorResult<Chunk>) =>
    result ? pull(result) : failed(new TypeError(`Iterator result ${result} is not an object`));
  stream._read = () => void (isPulling || pull());

  const destroyOwn = stream._destroy;
  stream._destroy = (reason, done) => {
    destroyOwn.call(stream, reason, (ownError) => {
      const error = ownError || reason;
      const failedToClose = (closeError: Failure) => nextTick(done, errors().combine(error, closeError));
      then.call(closeIterator(iterator, error), () => nextTick(done, error), failedToClose);
    });
  };
  return stream;
}
