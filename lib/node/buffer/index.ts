import { bytesOf, isAnyArrayBuffer, normalizeEncoding } from '../../base/text/encodings';
import { checkBytes, checkOffset, MAX_LENGTH, methods, settings } from './methods';
import type { BufferConstructor, Buffer as Bytes, Needle } from './types';
import { exportLate } from '../../base/late';

const native = binding('buffer');
const text = binding('text');
const { create } = native;
const { valueOf: plainValueOf } = Object.prototype;
const errors = (): typeof import('../../base/errors') => require('../../base/errors');
const validate = (): typeof import('../../base/validate') => require('../../base/validate');
const faults = (): typeof import('./faults') => require('./faults');

export const kMaxLength = MAX_LENGTH;
export const kStringMaxLength = 0x1fffffe8;
export const constants = { MAX_LENGTH, MAX_STRING_LENGTH: kStringMaxLength };

export type Buffer = Bytes;

/** Looking at the stack is slow, so it is given up on a package that makes many. */
let checksLeft = 100;

// Not a class: old packages call it without `new`.
function construct(this: unknown, value: unknown, encodingOrOffset?: string | number, length?: number): Buffer {
  if (checksLeft > 0) checksLeft = faults().warnOfConstructor(construct) ? 0 : checksLeft - 1;
  if (typeof value !== 'number') return from(value, encodingOrOffset, length);
  if (typeof encodingOrOffset === 'string') throw errors().invalidArgType('string', 'string', value);
  return allocUnsafe(value);
}

/** @global node */
export const Buffer = Object.defineProperty(construct, 'name', { value: 'Buffer' }) as unknown as BufferConstructor;

/** Every Buffer has storage of its own, and starts zeroed. */
function allocUnsafe(size: number): Buffer {
  if (typeof size !== 'number') throw errors().invalidArgType('size', 'number', size);
  if (!(size >= 0 && size <= MAX_LENGTH)) throw errors().outOfRange('size', `>= 0 && <= ${MAX_LENGTH}`, size);
  return create(size);
}

function view(storage: ArrayBufferLike, offset: unknown, length: unknown): Buffer {
  const start = Number(offset ?? 0) || 0;
  const room = storage.byteLength - start;
  if (room < 0) throw faults().outOfBounds('offset');
  if (length === undefined) return create(storage, start);
  const size = Math.max(Number(length) || 0, 0);
  if (size > room) throw faults().outOfBounds('length');
  return create(storage, start, size);
}

function fromList(list: ArrayLike<number>): Buffer {
  const { length } = list;
  if (typeof length !== 'number' || !(length > 0)) return create(0);
  const copy = create(length);
  copy.set(list);
  return copy;
}

function from(value: unknown, encodingOrOffset?: string | number, length?: number): Buffer {
  if (typeof value === 'string') {
    return native.from(value, (typeof encodingOrOffset === 'string' && encodingOrOffset) || undefined);
  }
  if (typeof value === 'object' && value !== null) {
    if (value instanceof Uint8Array && value.valueOf === plainValueOf) return fromList(value);
    if (isAnyArrayBuffer(value)) return view(value, encodingOrOffset, length);
    const object = value as Record<string | symbol, unknown>;
    const inner: unknown = object.valueOf?.();
    if (inner !== value && (typeof inner === 'string' || (typeof inner === 'object' && inner !== null))) {
      return from(inner, encodingOrOffset, length);
    }
    if (object.length !== undefined || isAnyArrayBuffer(object.buffer)) return fromList(value as number[]);
    if (object.type === 'Buffer' && Array.isArray(object.data)) return fromList(object.data);
    const convert = object[Symbol.toPrimitive];
    const primitive = typeof convert === 'function' ? convert.call(value, 'string') : undefined;
    if (typeof primitive === 'string') return from(primitive, encodingOrOffset);
  }
  const kinds = ['string', 'Buffer', 'ArrayBuffer', 'Array', 'Array-like Object'];
  throw errors().invalidArgType('first argument', kinds, value);
}

function byteLength(value: unknown, encoding?: string): number {
  if (typeof value !== 'string') {
    if (ArrayBuffer.isView(value) || isAnyArrayBuffer(value)) return value.byteLength;
    throw errors().invalidArgType('string', ['string', 'Buffer', 'ArrayBuffer'], value);
  }
  if (encoding === undefined || encoding === 'utf8') return text.utf8Length(value);
  switch (normalizeEncoding(encoding)) {
    case 'latin1':
    case 'ascii':
      return value.length;
    case 'utf16le':
      return value.length * 2;
    case 'hex':
      return value.length >>> 1;
    case 'base64':
    case 'base64url':
      return ((value.length - (value.endsWith('==') ? 2 : value.endsWith('=') ? 1 : 0)) * 3) >>> 2;
    default:
      return text.utf8Length(value);
  }
}

function concat(list: readonly Uint8Array[], length?: number): Buffer {
  if (!Array.isArray(list)) throw errors().invalidArgType('list', 'Array', list);
  const count = list.length;
  if (count === 0) return create(0);
  if (length !== undefined) checkOffset(length, 'length', MAX_LENGTH);
  return native.concat(list, count, length);
}

// Members come ahead of inheritance: what a frozen prototype has cannot be assigned over.
Object.setPrototypeOf(Buffer.prototype, null);
Object.assign(Buffer.prototype, methods);
Object.setPrototypeOf(Buffer.prototype, Uint8Array.prototype);
native.adoptClass(Buffer, Uint8Array, Buffer.prototype);
for (const [name, modern] of [
  ['parent', 'buffer'],
  ['offset', 'byteOffset'],
] as const) {
  Object.defineProperty(Buffer.prototype, name, {
    enumerable: true,
    get() {
      return this instanceof Buffer ? this[modern] : undefined;
    },
  });
}

Object.assign(Buffer, {
  poolSize: 65536,
  from,
  copyBytesFrom(source: Uint8Array, offset = 0, length = source?.length) {
    if (!ArrayBuffer.isView(source) || source instanceof DataView) {
      throw errors().invalidArgType('view', 'TypedArray', source);
    }
    checkOffset(offset, 'offset');
    checkOffset(length, 'length');
    return native.from(bytesOf(source.subarray(offset, offset + length)));
  },
  of: (...bytes: number[]) => create(bytes),
  alloc(size: number, fill?: Needle, encoding?: string) {
    const bytes = allocUnsafe(size);
    return fill === undefined || fill === 0 || size === 0 ? bytes : bytes.fill(fill, 0, bytes.length, encoding);
  },
  allocUnsafe,
  allocUnsafeSlow: allocUnsafe,
  isBuffer: (value: unknown) => value instanceof Buffer,
  compare(left: Uint8Array, right: Uint8Array) {
    checkBytes(left, 'buf1');
    checkBytes(right, 'buf2');
    return native.compare(left, right);
  },
  isEncoding: (name: unknown) => typeof name === 'string' && name !== '' && normalizeEncoding(name) !== undefined,
  concat,
  byteLength,
});
Object.setPrototypeOf(Buffer, Uint8Array);

/** What `map` and `filter` construct with, which is no use of the deprecated constructor. */
function Species(value: unknown, offset?: number, length?: number): Buffer {
  return typeof value === 'number' ? create(value) : from(value, offset, length);
}
Species.prototype = Buffer.prototype;
Object.defineProperty(Buffer, Symbol.species, { get: () => Species, configurable: true });

function checkInput(input: unknown): ArrayBufferView | ArrayBufferLike {
  if ((ArrayBuffer.isView(input) && !(input instanceof DataView)) || isAnyArrayBuffer(input))
    return input.byteLength === 0 ? create(0) : input;
  throw errors().invalidArgType('input', ['ArrayBuffer', 'Buffer', 'TypedArray'], input);
}

export const isUtf8 = (input: unknown) => text.isUtf8(checkInput(input));
export const isAscii = (input: unknown) => text.isAscii(checkInput(input));

export function transcode(source: Uint8Array, fromName: string, toName: string): Buffer {
  checkBytes(source, 'source');
  const [origin, target] = [fromName, toName].map((name) => {
    const encoding = normalizeEncoding(name);
    if (encoding && ['utf8', 'utf16le', 'latin1', 'ascii'].includes(encoding)) return encoding;
    const code = 'U_ILLEGAL_ARGUMENT_ERROR';
    throw Object.assign(new Error(`Unable to transcode Buffer [${code}]`), { code, errno: 1 });
  });
  const decoded = text.decode(source, origin);
  if (target === 'ascii') return native.from(decoded.replace(/[^\0-\x7f]/gu, '?'), target);
  return native.from(target === 'latin1' ? decoded.replace(/[^\0-\xff]/gu, '?') : decoded, target);
}

Object.defineProperty(exports, 'INSPECT_MAX_BYTES', {
  enumerable: true,
  get: () => settings.inspectMaxBytes,
  set(count: number) {
    const check: (value: unknown, name: string, min: number) => void = validate().validateNumber;
    check(count, 'INSPECT_MAX_BYTES', 0);
    settings.inspectMaxBytes = count;
  },
});

exportLate(exports, (): typeof import('../../web/base64') => require('../../web/base64'), ['btoa', 'atob']);
exportLate(exports, (): typeof import('../../web/blob') => require('../../web/blob'), ['Blob', 'File']);
exportLate(exports, (): typeof import('../../web/url/object-urls') => require('../../web/url/object-urls'), [
  'resolveObjectURL',
]);
