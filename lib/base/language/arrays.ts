import { AsyncLoop } from '../async-loop';

type Source = Partial<AsyncIterable<unknown> & Iterable<unknown> & ArrayLike<unknown>>;

function isConstructor(value: unknown): value is new (length?: number) => unknown[] {
  try {
    Reflect.construct(Object, [], value as AnyFunction);
    return true;
  } catch {
    return false;
  }
}

/** https://tc39.es/proposal-array-from-async/, with the same awaits. */
export async function fromAsync(
  self: unknown,
  source: Source,
  map?: (value: unknown, index: number) => unknown,
  receiver?: unknown,
): Promise<unknown[]> {
  if (map !== undefined && typeof map !== 'function') throw new TypeError(`${String(map)} is not a function`);
  const Result = isConstructor(self) ? self : Array;
  let result: unknown[];
  let count = 0;
  const add = (value: unknown) =>
    Object.defineProperty(result, count++, { value, writable: true, enumerable: true, configurable: true });
  if (source[Symbol.asyncIterator] ?? source[Symbol.iterator]) {
    result = new Result();
    const input = new AsyncLoop(source as AsyncIterable<unknown>);
    for await (const value of input.values) {
      input.enter();
      add(map ? await map.call(receiver, value, count) : value);
    }
  } else {
    const length = Math.max(Math.trunc(Number(source.length)) || 0, 0);
    result = new Result(length);
    while (count < length) {
      const value = await source[count];
      add(map ? await map.call(receiver, value, count) : value);
    }
  }
  result.length = count;
  return result;
}
