/** `Readable.from`: a stream of the values of an iterable. */
import { Buffer } from '../../node/buffer';
import { errors } from './base';
import type { Readable } from './readable';
import type { Chunk, Failure, StreamLike, StreamOptions } from './types';

const { nextTick } = binding('loop');
const { then } = Promise.prototype;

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
  source: StreamLike,
  options?: StreamOptions,
): Kind {
  if (typeof source === 'string' || source instanceof Buffer) {
    const read = () => {
      whole.push(source);
      whole.push(null);
    };
    const whole: Kind = new Type({ objectMode: true, ...options, read });
    return whole;
  }
  const isAsync = !!source?.[Symbol.asyncIterator];
  if (!isAsync && !source?.[Symbol.iterator]) throw errors().invalidArgType('iterable', ['Iterable'], source);
  const iterator: AnyIterator = source[isAsync ? Symbol.asyncIterator : Symbol.iterator]();
  const stream = new Type({ objectMode: true, highWaterMark: 1, ...options });
  let isPulling = false;

  /** Runs at once, up to the first value that must be awaited. */
  const pull = async () => {
    isPulling = true;
    try {
      for (let wantsMore = true; wantsMore; ) {
        const result = isAsync ? await iterator.next() : (iterator.next() as IteratorResult<Chunk>);
        if (result.done) return void stream.push(null);
        let { value } = result;
        if (!isAsync && typeof value?.then === 'function') value = await value;
        if (value === null) throw errors().nullValue();
        wantsMore = stream.push(value);
      }
      isPulling = false;
    } catch (error) {
      stream.destroy(error as Failure);
    }
  };
  stream._read = () => void (isPulling || pull());

  const destroyOwn = stream._destroy;
  stream._destroy = (reason, done) => {
    destroyOwn.call(stream, reason, (ownError) => {
      const error = ownError || reason;
      const failed = (closeError: Failure) => nextTick(done, errors().combine(error, closeError));
      then.call(closeIterator(iterator, error), () => nextTick(done, error), failed);
    });
  };
  return stream;
}
