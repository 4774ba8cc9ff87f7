/**
 * The iterators that wrap others. The engine's own throw when they are closed over a source that has no `return`,
 * leak what they map, and overrun the stack in a long chain.
 * https://tc39.es/ecma262/#sec-iterator-helper-objects
 */
import { isObject } from '../values';

type Source = Iterator<unknown>;
type Callback = (item: unknown, index: number) => unknown;
type Flattenable = Source & Partial<Iterable<unknown>>;

const iteratorPrototype: object = Object.getPrototypeOf(Object.getPrototypeOf([].values()));

/** For a `for…of`, which then closes the source when it must. */
function itemsOf(source: Source): Iterable<unknown> {
  const { next } = source;
  const iterator = {
    next: () => next.call(source),
    get return() {
      return source.return?.bind(source);
    },
  };
  return { [Symbol.iterator]: () => iterator };
}

class IteratorHelper {
  readonly #steps: Generator<unknown, void>;
  /** Until the steps have begun, they cannot close it. */
  #untouched: Source | undefined;

  constructor(steps: Generator<unknown, void>, source?: Source) {
    this.#steps = steps;
    this.#untouched = source;
  }

  next() {
    this.#untouched = undefined;
    return this.#steps.next();
  }

  return() {
    const source = this.#untouched;
    this.#untouched = undefined;
    const result = this.#steps.return();
    source?.return?.();
    return result;
  }
}

class WrappedIterator {
  readonly #source: Source;
  readonly #next: Source['next'];

  constructor(source: Source) {
    this.#source = source;
    this.#next = source.next;
  }

  next() {
    return this.#next.call(this.#source);
  }

  return() {
    const close = this.#source.return;
    return close == null ? { value: undefined, done: true } : close.call(this.#source);
  }
}

for (const { prototype } of [IteratorHelper, WrappedIterator]) {
  Reflect.deleteProperty(prototype, 'constructor');
  Object.setPrototypeOf(prototype, iteratorPrototype);
}
Object.defineProperty(IteratorHelper.prototype, Symbol.toStringTag, { value: 'Iterator Helper', configurable: true });

const help = (source: Source, steps: (items: Iterable<unknown>) => Generator<unknown, void>) =>
  new IteratorHelper(steps(itemsOf(source)), source);

function checkIterator(source: Source): Source {
  if (!isObject(source)) throw new TypeError(`${String(source)} is not an iterator`);
  return source;
}

function iteratorOf(value: Flattenable): Source {
  const open = value[Symbol.iterator];
  return checkIterator(open == null ? value : open.call(value));
}

/** A bad argument closes the source. */
function check<Value>(source: Source, convert: () => Value): Value {
  checkIterator(source);
  try {
    return convert();
  } catch (error) {
    try {
      source.return?.();
    } catch {}
    throw error;
  }
}

function checkCallback(source: Source, callback: unknown): void {
  check(source, () => {
    if (typeof callback !== 'function') throw new TypeError(`${String(callback)} is not a function`);
  });
}

const toCount = (source: Source, limit: number) =>
  check(source, () => {
    const count = Math.trunc(limit);
    if (count >= 0) return count;
    throw new RangeError(`${count} must be positive`);
  });

export function from(_: unknown, value: Flattenable) {
  const source = iteratorOf(value);
  return Object.prototype.isPrototypeOf.call(iteratorPrototype, source) ? source : new WrappedIterator(source);
}

export function concat(_: unknown, ...iterables: Iterable<unknown>[]) {
  const openers = iterables.map((iterable) => {
    const open = isObject(iterable) && iterable[Symbol.iterator];
    if (typeof open !== 'function') throw new TypeError('Iterator.concat takes only iterable objects');
    return open.bind(iterable);
  });
  function* steps() {
    for (const open of openers) for (const item of itemsOf(checkIterator(open()))) yield item;
  }
  return new IteratorHelper(steps());
}

export function map(source: Source, mapper: Callback) {
  checkCallback(source, mapper);
  return help(source, function* (items) {
    let index = 0;
    for (const item of items) yield mapper(item, index++);
  });
}

export function filter(source: Source, predicate: Callback) {
  checkCallback(source, predicate);
  return help(source, function* (items) {
    let index = 0;
    for (const item of items) if (predicate(item, index++)) yield item;
  });
}

export function flatMap(source: Source, mapper: Callback) {
  checkCallback(source, mapper);
  return help(source, function* (items) {
    let index = 0;
    for (const item of items) {
      const inner = mapper(item, index++) as Flattenable;
      if (!isObject(inner)) throw new TypeError('Iterator.prototype.flatMap called on non-object');
      for (const part of itemsOf(iteratorOf(inner))) yield part;
    }
  });
}

export function take(source: Source, limit: number) {
  let left = toCount(source, limit);
  return help(source, function* (items) {
    if (left === 0) return void source.return?.();
    for (const item of items) {
      yield item;
      if (--left === 0) return;
    }
  });
}

export function drop(source: Source, limit: number) {
  let left = toCount(source, limit);
  return help(source, function* (items) {
    for (const item of items) if (left-- <= 0) yield item;
  });
}
