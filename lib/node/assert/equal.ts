/** Deep equality, in the senses of `assert`. @inert */
import { isNonCallableObject } from '../../base/values';
import { bytesOf } from '../../base/text/encodings';
import { enumerableKeys, isBox, type Kind, kindOf, namedKeys, typedArrayName, unbox } from '../../base/inspect/kinds';

/** `partial` asks only that all of the expected value is found in the actual one. `structural` ignores prototypes. */
export type Mode = 'loose' | 'strict' | 'structural' | 'partial';

type Indexable = Record<PropertyKey, unknown>;
const { getPrototypeOf, hasOwn, is } = Object;
const { propertyIsEnumerable: isEnumerable, toString: tagOf } = Object.prototype;

/** So many members of a collection are paired by trying each. */
const FEW = 8;
const DEEPEST_PRINT = 32;

/** A proxy is compared by what it shows. */
function visibleKind(value: object): Kind {
  const kind = kindOf(value);
  if (kind === 'Proxy') return Array.isArray(value) ? 'Array' : 'Object';
  return kind !== 'Error' && value instanceof Error ? 'Error' : kind;
}

/** Whether each of `wanted` is matched, in order, by one of `items`. */
function holdsInOrder<Item>(items: ArrayLike<Item>, wanted: Iterable<Item>, matches: (a: Item, b: Item) => boolean) {
  let at = 0;
  for (const next of wanted) {
    while (at < items.length && !matches(items[at], next)) at++;
    if (at++ >= items.length) return false;
  }
  return true;
}

class Comparison {
  readonly #mode: Mode;
  /** The objects that are being compared. Cycles are equal if they close on both sides at once. */
  readonly #open = [new Set<object>(), new Set<object>()];

  constructor(mode: Mode) {
    this.#mode = mode;
  }

  equal(actual: unknown, expected: unknown): boolean {
    if (!isNonCallableObject(actual) || !isNonCallableObject(expected)) {
      if (this.#mode !== 'loose' || isNonCallableObject(actual) || isNonCallableObject(expected))
        return is(actual, expected);
      // biome-ignore lint/suspicious/noDoubleEquals: this is what loose means
      return actual == expected || is(actual, expected);
    }
    if (actual === expected) return true;
    if (this.#mode === 'strict' && getPrototypeOf(actual) !== getPrototypeOf(expected)) return false;
    const kind = visibleKind(actual);
    if (tagOf.call(actual) !== tagOf.call(expected) || !this.#areAlike(kind, visibleKind(expected))) return false;

    const [ours, theirs] = this.#open;
    if (ours.has(actual) || theirs.has(expected)) return ours.has(actual) && theirs.has(expected);
    ours.add(actual);
    theirs.add(expected);
    const result = this.#sameContents(actual, expected, kind) && this.#sameProperties(actual, expected, kind);
    ours.delete(actual);
    theirs.delete(expected);
    return result;
  }

  #areAlike(left: Kind, right: Kind): boolean {
    return left === right || [left, right].every((kind) => kind === 'Object' || kind === 'Other');
  }

  #fits(actual: number, expected: number): boolean {
    return this.#mode === 'partial' ? actual >= expected : actual === expected;
  }

  #sameProperties(actual: object, expected: object, kind: Kind): boolean {
    let keysOf = kind === 'Array' || kind === 'TypedArray' ? (list: object) => namedKeys(list, true) : enumerableKeys;
    if (this.#mode === 'loose') {
      const all = keysOf;
      keysOf = (object) => all(object).filter((key) => typeof key === 'string');
    }
    const keys = keysOf(expected);
    if (!this.#fits(keysOf(actual).length, keys.length)) return false;
    for (let i = 0; i < keys.length; i++) {
      const key = keys[i];
      if (!isEnumerable.call(actual, key)) return false;
      if (!this.equal((actual as Indexable)[key], (expected as Indexable)[key])) return false;
    }
    return true;
  }

  #sameContents(actual: object, expected: object, kind: Kind): boolean {
    switch (kind) {
      case 'Array':
        return this.#sameItems(actual as unknown[], expected as unknown[]);
      case 'Date':
        return is(Date.prototype.getTime.call(actual), Date.prototype.getTime.call(expected));
      case 'RegExp':
        return this.#sameFields(actual, expected, ['source', 'flags', 'lastIndex']);
      case 'Error':
        return this.#sameError(actual as Error, expected as Error);
      case 'TypedArray':
      case 'DataView':
      case 'ArrayBuffer':
      case 'SharedArrayBuffer':
        return this.#sameBytes(actual as Uint8Array, expected as Uint8Array, kind);
      case 'Map':
      case 'Set':
        return this.#sameEntries(actual as Map<unknown, unknown>, expected as Map<unknown, unknown>, kind === 'Map');
      case 'WeakMap':
      case 'WeakSet':
      case 'Promise':
        return false;
      default:
        return isBox(kind) ? is(unbox(actual, kind), unbox(expected, kind)) : this.#sameHidden(actual, expected);
    }
  }

  #sameFields(actual: object, expected: object, names: string[]): boolean {
    return names.every((name) => this.equal((actual as Indexable)[name], (expected as Indexable)[name]));
  }

  /** The library's own classes, whose state is private. */
  #sameHidden(actual: object, expected: object): boolean {
    const tag = (expected as Indexable)[Symbol.toStringTag];
    if (tag === 'URL') return this.#sameFields(actual, expected, ['href']);
    if (tag === 'CryptoKey') {
      const { keyBytes }: typeof import('../../web/crypto/key-bytes') = require('../../web/crypto/key-bytes');
      const isAlike = this.#sameFields(actual, expected, ['type', 'extractable', 'algorithm', 'usages']);
      return isAlike && binding('buffer').compare(keyBytes(actual, 'actual'), keyBytes(expected, 'expected')) === 0;
    }
    return tag !== 'KeyObject' || (actual as { equals(other: object): boolean }).equals(expected);
  }

  #sameError(actual: Error, expected: Error): boolean {
    const isGiven = (name: string) => {
      const value = (expected as unknown as Indexable)[name];
      return value !== undefined && (name !== 'message' || value !== '');
    };
    const names = ['message', 'name', 'cause', 'errors'];
    if (!this.#sameFields(actual, expected, this.#mode === 'partial' ? names.filter(isGiven) : names)) return false;
    return this.#fits(Number(hasOwn(actual, 'cause')), Number(hasOwn(expected, 'cause')));
  }

  #sameItems(actual: unknown[], expected: unknown[]): boolean {
    const { length } = expected;
    if (!this.#fits(actual.length, length)) return false;
    const present = (list: unknown[]) => list.filter(() => true);
    if (this.#mode === 'partial') return holdsInOrder(present(actual), present(expected), (a, b) => this.equal(a, b));
    for (let at = 0; at < length; at++) {
      const item = expected[at];
      const own = actual[at];
      const isHole = (item === undefined && !hasOwn(expected, at)) || (own === undefined && !hasOwn(actual, at));
      if (isHole) return this.#sameSparseItems(actual, expected);
      if (!this.equal(own, item)) return false;
    }
    return true;
  }

  /** By their keys, since a hole may be billions long. */
  #sameSparseItems(actual: unknown[], expected: unknown[]): boolean {
    if (this.#mode !== 'loose') return this.#sameProperties(actual, expected, 'Object');
    const keys = [...Object.keys(actual), ...Object.keys(expected)];
    const facesHole = (key: string) => hasOwn(actual, key) !== hasOwn(expected, key);
    return (
      this.#sameFields(actual, expected, keys) &&
      !keys.some((key) => facesHole(key) && Reflect.get(actual, key) === Reflect.get(expected, key))
    );
  }

  #sameBytes(actual: Uint8Array, expected: Uint8Array, kind: Kind): boolean {
    if (typedArrayName(actual) !== typedArrayName(expected) || !this.#fits(actual.byteLength, expected.byteLength))
      return false;
    if (actual.byteLength > expected.byteLength) {
      return kind === 'TypedArray'
        ? holdsInOrder(actual, expected, is)
        : holdsInOrder(bytesOf(actual), bytesOf(expected), is);
    }
    if (this.#mode === 'loose' && tagOf.call(actual).includes('Float'))
      return actual.every((item, at) => item === expected[at]);
    return actual.byteLength === 0 || binding('buffer').compare(actual, expected) === 0;
  }

  /** A Set counts as a Map whose values do not matter. */
  #sameEntries(actual: Map<unknown, unknown>, expected: Map<unknown, unknown>, hasValues: boolean): boolean {
    if (!this.#fits(actual.size, expected.size)) return false;
    const sameValue = (ours: unknown, theirs: unknown) =>
      !hasValues || this.equal(actual.get(ours), expected.get(theirs));
    const unmatched = new Set(actual.keys());
    const sought = [];
    for (const key of expected.keys()) {
      if (unmatched.has(key) && sameValue(key, key)) unmatched.delete(key);
      else if (isNonCallableObject(key) || this.#mode === 'loose') sought.push(key);
      else return false;
    }
    const pairs = (candidates: Set<unknown>, keys: unknown[]) =>
      keys.every((key) => {
        for (const candidate of candidates) {
          if (this.equal(candidate, key) && sameValue(candidate, key)) return candidates.delete(candidate);
        }
        return false;
      });
    if (sought.length <= FEW || this.#mode === 'partial') return pairs(unmatched, sought);

    const { Fingerprints, mix }: typeof import('./fingerprint') = require('./fingerprint');
    const prints = new Fingerprints(this.#mode === 'loose');
    const group = (keys: unknown[], source: Map<unknown, unknown>, depth: number) =>
      Map.groupBy(keys, (key) => mix(prints.of(key, depth), hasValues ? prints.of(source.get(key), depth) : 0));
    // Only a group that is still large is told apart by looking deeper.
    const pairsByPrint = (candidates: unknown[], keys: unknown[], depth: number): boolean => {
      if (keys.length <= FEW || depth > DEEPEST_PRINT) return pairs(new Set(candidates), keys);
      const groups = group(candidates, actual, depth);
      return [...group(keys, expected, depth)].every(([print, alike]) => {
        const ours = groups.get(print);
        return ours?.length === alike.length && pairsByPrint(ours, alike, depth * 2);
      });
    };
    return pairsByPrint([...unmatched], sought, 1);
  }
}

export function isDeepEqual(actual: unknown, expected: unknown, mode: Mode): boolean {
  return new Comparison(mode).equal(actual, expected);
}

export function isDeepStrictEqual(actual: unknown, expected: unknown, skipPrototype?: boolean): boolean {
  return isDeepEqual(actual, expected, skipPrototype ? 'structural' : 'strict');
}
