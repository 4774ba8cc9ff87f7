/** Random values, which come from the world: fit for keys in the real one, and seeded in a simulation. */
import { bytesOf, isAnyArrayBuffer } from '../../base/text/encodings';
import { validateBoolean, validateFunction, validateNumber, validateObject } from '../../base/validate';
import { random48, randomUUID as newUUID } from '../../web/crypto/random';

type Fillable = ArrayBufferView | ArrayBufferLike;

const { fillRandom, nextTick } = binding('loop');
const errors = (): typeof import('../../base/errors') => require('../../base/errors');
const MOST_BYTES = 2 ** 31 - 1;

/** Node's cache of entropy cannot be told from none. */
export function randomUUID(options?: { disableEntropyCache?: boolean }): string {
  if (options !== undefined) {
    validateObject(options, 'options');
    validateBoolean(options.disableEntropyCache ?? false, 'options.disableEntropyCache');
  }
  return newUUID();
}

export function randomFillSync<Target extends Fillable>(target: Target, offset?: number, size?: number): Target {
  if (!ArrayBuffer.isView(target) && !isAnyArrayBuffer(target)) {
    throw errors().invalidArgType('buf', ['ArrayBuffer', 'ArrayBufferView'], target);
  }
  const bytes = bytesOf(target);
  if (offset === undefined && size === undefined) {
    fillRandom(bytes);
    return target;
  }
  const unit = (target as Uint8Array).BYTES_PER_ELEMENT ?? 1;
  validateNumber(offset ?? 0, 'offset', 0, bytes.length / unit);
  const start = (offset ?? 0) * unit;
  if (size !== undefined) validateNumber(size, 'size', 0, MOST_BYTES);
  const end = size === undefined ? bytes.length : start + size * unit;
  if (end > bytes.length) throw errors().outOfRange('size + offset', `<= ${bytes.length}`, end);
  fillRandom(bytes.subarray(start, end));
  return target;
}

/** Takes an optional offset and size before the callback. */
export function randomFill(target: Fillable, ...rest: unknown[]): void {
  const at = rest.findIndex((argument) => typeof argument === 'function');
  const callback = rest[at] as (error: null, target: Fillable) => void;
  validateFunction(callback, 'callback');
  randomFillSync(target, ...(rest.slice(0, at) as number[]));
  if (target.byteLength === 0) callback(null, target);
  else binding('pool').visit('crypto', () => callback(null, target));
}

export function randomBytes(size: number, callback?: unknown) {
  validateNumber(size, 'size', 0, MOST_BYTES);
  const bytes = binding('buffer').create(size);
  if (callback !== undefined) {
    validateFunction(callback, 'callback');
    return randomFill(bytes, callback);
  }
  fillRandom(bytes);
  return bytes;
}

const RANGE = 2 ** 48;

export function randomInt(...args: unknown[]): number | undefined {
  const hasMin = args[1] !== undefined && typeof args[1] !== 'function';
  const [min, max, callback] = (hasMin ? args : [0, ...args]) as [
    number,
    number,
    (error: undefined, value: number) => void,
  ];
  if (callback !== undefined) validateFunction(callback, 'callback');
  if (!Number.isSafeInteger(min)) throw errors().invalidArgType('min', 'a safe integer', min);
  if (!Number.isSafeInteger(max)) throw errors().invalidArgType('max', 'a safe integer', max);
  if (max <= min) throw errors().outOfRange('max', `greater than the value of "min" (${min})`, max);
  const span = max - min;
  if (span >= RANGE) throw errors().outOfRange(hasMin ? 'max - min' : 'max', `<= ${RANGE - 1}`, span);
  // A draw past the last whole multiple of the span would favour small results.
  let value: number;
  do {
    value = random48();
  } while (value >= RANGE - (RANGE % span));
  if (callback === undefined) return min + (value % span);
  nextTick(callback, undefined, min + (value % span));
  return undefined;
}
