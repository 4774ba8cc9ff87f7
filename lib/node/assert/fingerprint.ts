/** Numbers that equal values share, so that the members of two collections can be paired without trying every pair. */
import { isBox, kindOf, unbox } from '../../base/inspect/kinds';
import { bytesOf } from '../../base/text/encodings';

export function mix(first: number, second: number): number {
  const both = Math.imul(first ^ (first >>> 15), 0x85ebca6b) + second;
  return Math.imul(both ^ (both >>> 13), 0xc2b2ae35);
}

export class Fingerprints {
  readonly #isLoose: boolean;
  readonly #numbers = new Map<unknown, number>();
  /** By depth. It keeps the work linear when objects are shared, or form cycles. */
  readonly #known: Map<object, number>[] = [];

  constructor(isLoose: boolean) {
    this.#isLoose = isLoose;
  }

  #numberOf(value: unknown): number {
    if (!this.#numbers.has(value)) this.#numbers.set(value, this.#numbers.size + 1);
    return this.#numbers.get(value) as number;
  }

  /** It looks at `depth` levels of objects. */
  of(value: unknown, depth: number): number {
    if (value === null || value === undefined) return 0;
    if (typeof value !== 'object') {
      if (!this.#isLoose || typeof value === 'symbol') return this.#numberOf(value);
      const text = typeof value === 'function' ? `${value}` : value;
      return this.#numberOf(Number.isNaN(Number(text)) ? `${text}` : Number(text));
    }
    if (depth === 0) return -1;
    const known = (this.#known[depth] ??= new Map());
    if (!known.has(value)) known.set(value, this.#ofObject(value, depth - 1));
    return known.get(value) as number;
  }

  #ofObject(value: object, depth: number): number {
    const kind = kindOf(value);
    if (kind === 'TypedArray' || kind === 'DataView' || kind === 'ArrayBuffer') {
      // Loosely, two floats with other bits can be equal.
      return this.#isLoose ? 1 : this.#numberOf(binding('text').decode(bytesOf(value as ArrayBuffer), 'latin1'));
    }
    let sum = 0;
    const add = (key: number, item: unknown) => {
      // Loosely, a hole equals null.
      if (item !== null && item !== undefined) sum = (sum + mix(key, this.of(item, depth))) | 0;
    };
    for (const key of Object.keys(value)) {
      if (key !== 'message') add(this.#numberOf(key), Reflect.get(value, key));
    }
    // An error's counts whether or not it is enumerable.
    if (value instanceof Error || Object.prototype.propertyIsEnumerable.call(value, 'message'))
      add(-1, (value as Error).message);
    if (kind === 'Map') for (const [key, item] of value as Map<unknown, unknown>) add(this.of(key, depth), item);
    else if (kind === 'Set') for (const item of value as Set<unknown>) add(0, item);
    else if (kind === 'Date') add(0, Date.prototype.getTime.call(value));
    else if (kind === 'RegExp') add(0, (value as RegExp).source);
    else if (isBox(kind)) add(0, unbox(value, kind));
    else if (Reflect.get(value, Symbol.toStringTag) === 'URL') add(0, Reflect.get(value, 'href'));
    return sum;
  }
}
