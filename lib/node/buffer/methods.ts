/** The methods of a Buffer that are not wholly in C. */
import { normalizeEncoding } from '../../base/text/encodings';
import type { Buffer, Needle } from './types';

const native = binding('buffer');
const text = binding('text');
const errors = (): typeof import('../../base/errors') => require('../../base/errors');
const faults = (): typeof import('./faults') => require('./faults');
const validate = (): typeof import('../../base/validate') => require('../../base/validate');

export const settings = { inspectMaxBytes: 50 };
export const MAX_LENGTH = 2 ** 31 - 1;

const { classOf } = binding('introspect');
const BYTES_CLASS = classOf(new Uint8Array(0));

/** Of any realm. */
const isBytes = (value: unknown): value is Uint8Array => classOf(value) === BYTES_CLASS;

export function checkBytes(value: unknown, name: string): asserts value is Uint8Array {
  if (!isBytes(value)) throw errors().invalidArgType(name, ['Buffer', 'Uint8Array'], value);
}

export function checkOffset(value: unknown, name: string, max = Number.MAX_SAFE_INTEGER): asserts value is number {
  if (typeof value === 'number' && value >= 0 && value <= max && value % 1 === 0) return;
  const check: (value: unknown, name: string, min: number, max: number) => void = validate().validateInteger;
  check(value, name, 0, max);
}

function search(
  whole: Buffer,
  needle: Needle,
  from: unknown,
  end: unknown,
  encoding: string | undefined,
  forward: boolean,
): number {
  if (!ArrayBuffer.isView(whole)) throw errors().invalidArgType('buffer', ['Buffer', 'TypedArray', 'DataView'], whole);
  if (typeof from === 'string') return search(whole, needle, undefined, end, from, forward);
  if (typeof end === 'string') return search(whole, needle, from, undefined, end, forward);
  let start = +(from as number);
  if (Number.isNaN(start)) start = forward ? 0 : whole.length;
  const bytes = end === undefined ? whole : whole.subarray(0, Math.max(Number(end), 0));
  // A negative start counts from the end of the whole.
  if (start < 0) start = start + whole.length >= 0 ? start + whole.length : -Infinity;
  if (typeof needle === 'number') return native.indexOf(bytes, needle & 255, start, undefined, forward);
  if (typeof needle === 'string') return native.indexOf(bytes, needle, start, encoding, forward);
  if (!isBytes(needle)) throw errors().invalidArgType('value', ['number', 'string', 'Buffer', 'Uint8Array'], needle);
  const name = normalizeEncoding(encoding);
  return name === 'utf16le' && needle.length === 1 ? -1 : native.indexOf(bytes, needle, start, name, forward);
}

function indexOf(this: Buffer, needle: Needle, from?: unknown, end?: unknown, encoding?: string): number {
  return search(this, needle, from, end, encoding, true);
}

function lastIndexOf(this: Buffer, needle: Needle, from?: unknown, end?: unknown, encoding?: string): number {
  return search(this, needle, from, end, encoding, false);
}

function swap(bytes: Buffer, size: number): Buffer {
  if (bytes.length % size !== 0) {
    const message = `Buffer size must be a multiple of ${size * 8}-bits`;
    throw errors().codedError(RangeError, 'ERR_INVALID_BUFFER_SIZE', message);
  }
  native.swap(bytes, size);
  return bytes;
}

type Show = (value: unknown, options: object) => string;

function inspect(this: Buffer, _depth?: number, options?: { showHidden?: boolean }, show?: Show): string {
  const most = settings.inspectMaxBytes;
  const parts = [text.decode(this.subarray(0, most), 'hex').replace(/..(?=.)/g, '$& ')];
  const more = this.length - most;
  if (more > 0) parts[0] += ` ... ${more} more byte${more > 1 ? 's' : ''}`;
  const { namedKeys }: typeof import('../../base/inspect/kinds') = require('../../base/inspect/kinds');
  const keys = show ? namedKeys(this, !options?.showHidden) : [];
  if (show && keys.length > 0) {
    const extras = Object.fromEntries(keys.map((key) => [key, Reflect.get(this, key)]));
    parts.push(show(extras, { ...options, breakLength: Number.POSITIVE_INFINITY, compact: true }).slice(2, -2));
  }
  return `<${this.constructor.name} ${parts.filter(Boolean).join(', ')}>`;
}

export const methods: Record<string | symbol, unknown> & ThisType<Buffer> = {
  copy(target: Uint8Array, at?: number, start?: number, end?: number) {
    if (!ArrayBuffer.isView(target)) checkBytes(target, 'target');
    if ((at as number) < 0) throw errors().outOfRange('targetStart', '>= 0', at);
    if ((start as number) < 0 || (start as number) >= this.length + 1) {
      throw errors().outOfRange('sourceStart', `>= 0 && <= ${this.length}`, start);
    }
    if ((end as number) < 0) throw errors().outOfRange('sourceEnd', '>= 0', end);
    return native.copy(this, target, at, start, end);
  },

  equals(other: Uint8Array) {
    checkBytes(other, 'otherBuffer');
    return this.length === other.length && native.compare(this, other) === 0;
  },

  compare(this: Buffer, other: Uint8Array, otherStart = 0, otherEnd = other?.length, start = 0, end = this.length) {
    checkBytes(other, 'target');
    if (arguments.length === 1) return native.compare(this, other);
    checkOffset(otherStart, 'targetStart');
    checkOffset(otherEnd, 'targetEnd', other.length);
    checkOffset(start, 'sourceStart');
    checkOffset(end, 'sourceEnd', this.length);
    return native.compare(this.subarray(start, end), other.subarray(otherStart, otherEnd));
  },

  indexOf,
  lastIndexOf,

  includes(needle: Needle, from?: unknown, end?: unknown, encoding?: string) {
    return search(this, needle, from, end, encoding, true) !== -1;
  },

  fill(value: Needle, start?: number | string, end?: number | string, encoding?: string) {
    if (typeof value === 'string') {
      if (typeof start === 'string') [start, end, encoding] = [undefined, undefined, start];
      else if (typeof end === 'string') [end, encoding] = [undefined, end];
      if (!normalizeEncoding(encoding)) {
        if (typeof encoding !== 'string') throw errors().invalidArgType('encoding', 'string', encoding);
        throw errors().unknownEncoding(encoding);
      }
    }
    const first = start === undefined ? 0 : start;
    const last = start === undefined || end === undefined ? this.length : end;
    checkOffset(first, 'offset');
    checkOffset(last, 'end', this.length);
    if (first >= last) return this;
    if (last > this.byteLength) throw faults().outOfBounds();
    if (!ArrayBuffer.isView(value) && (typeof value !== 'string' || value === '')) {
      return Uint8Array.prototype.fill.call(this, value as number, first, last);
    }
    const pattern = typeof value === 'string' ? text.encode(value, encoding || undefined) : value;
    if (pattern.byteLength === 0) throw errors().invalidArgValue('value', value);
    native.fill(this, pattern, first, last);
    return this;
  },

  write(string: string, offset?: number | string, length?: number | string, encoding?: string) {
    const room = this.length;
    if (typeof string !== 'string') {
      throw errors().codedError(TypeError, 'ERR_INVALID_ARG_TYPE', 'argument must be a string');
    }
    if (offset === undefined) return text.write(this, string, 0, room);
    if (typeof offset === 'string' && length === undefined)
      return text.write(this, string, 0, room, offset || undefined);
    checkOffset(offset, 'offset', room);
    if (typeof length === 'string') return text.write(this, string, offset, room, length || undefined);
    if (length === undefined) length = room;
    else checkOffset(length, 'length', room);
    return text.write(this, string, offset, length, encoding || undefined);
  },

  toJSON() {
    return { type: 'Buffer', data: Array.from(this) };
  },

  swap16() {
    return swap(this, 2);
  },

  swap32() {
    return swap(this, 4);
  },

  swap64() {
    return swap(this, 8);
  },

  inspect,
  [Symbol.for('nodejs.util.inspect.custom')]: inspect,
};

// Undocumented, but parsers such as busboy call them.
for (const encoding of ['ascii', 'base64', 'base64url', 'latin1', 'hex', 'ucs2', 'utf8']) {
  methods[`${encoding}Slice`] = function (this: Buffer, start?: number, end?: number) {
    return text.decode(this.subarray(start, end), encoding);
  };
  methods[`${encoding}Write`] = function (this: Buffer, string: string, offset: unknown = 0, length?: unknown) {
    const start = Number(offset);
    const room = this.byteLength - start;
    const size = length === undefined ? room : Number(length);
    if (start < 0 || room < 0) throw faults().outOfBounds('offset');
    if (size < 0 || (size > room && ['ascii', 'latin1', 'utf8'].includes(encoding)))
      throw faults().outOfBounds('length');
    return text.write(this, string, start, size, encoding);
  };
}
