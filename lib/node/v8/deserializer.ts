import { codedError, unsupported } from '../../base/errors';
import { bytesOf, isAnyArrayBuffer } from '../../base/text/encodings';
import { Buffer } from '../buffer';
import { BUFFER_NUMBER, ERROR_TAGS, ERROR_TYPES, REGEXP_FLAGS, TAGS, VERSION, VIEWS } from './format';

const text = binding('text');

/** That of Node 8. */
const OLDEST_VERSION = 13;

function fail(message = 'Unable to deserialize cloned data.'): never {
  throw new Error(message);
}

function define(object: object, key: PropertyKey, value: unknown, enumerable = true): void {
  if (!Reflect.defineProperty(object, key, { value, enumerable, writable: true, configurable: true })) fail();
}

export class Deserializer {
  readonly #bytes: Uint8Array;
  #at = 0;
  #version = 0;
  readonly #objects: unknown[] = [];
  readonly #transfers = new Map<number, ArrayBufferLike>();
  declare _readHostObject?: () => unknown;

  constructor(readonly buffer: ArrayBufferView) {
    if (!ArrayBuffer.isView(buffer))
      throw codedError(TypeError, 'ERR_INVALID_ARG_TYPE', 'buffer must be a TypedArray or a DataView');
    this.#bytes = bytesOf(buffer);
  }

  readHeader(): boolean {
    if (this.#bytes[this.#at] === TAGS.version.charCodeAt(0)) {
      this.#at++;
      this.#version = this.#count();
    }
    if (this.#version < OLDEST_VERSION || this.#version > VERSION)
      fail('Unable to deserialize cloned data due to invalid or unsupported version.');
    return true;
  }

  getWireFormatVersion(): number {
    return this.#version;
  }

  readValue(): unknown {
    return this.#value();
  }

  transferArrayBuffer(id: number, buffer: ArrayBufferLike): void {
    if (!isAnyArrayBuffer(buffer))
      throw codedError(TypeError, 'ERR_INVALID_ARG_TYPE', 'arrayBuffer must be an ArrayBuffer or SharedArrayBuffer');
    this.#transfers.set(id >>> 0, buffer);
  }

  readUint32(): number {
    return this.#count('ReadUint32() failed');
  }

  readUint64(): [high: number, low: number] {
    let value = 0n;
    for (let shift = 0n, byte = 128; byte > 127; shift += 7n) {
      [byte] = this.#take(1, 'ReadUint64() failed');
      if (shift < 64n) value |= BigInt(byte & 127) << shift;
    }
    return [Number(value >> 32n) >>> 0, Number(value & 0xffffffffn)];
  }

  readDouble(): number {
    return this.#double('ReadDouble() failed');
  }

  readRawBytes(length: number): Buffer {
    const { buffer, byteOffset } = this.#take(length, 'ReadRawBytes() failed');
    return Buffer.from(buffer, byteOffset, length);
  }

  #take(size: number, fault?: string): Uint8Array {
    if (!(size >= 0 && size <= this.#bytes.length - this.#at)) fail(fault);
    this.#at += size;
    return this.#bytes.subarray(this.#at - size, this.#at);
  }

  #count(fault?: string): number {
    for (let count = 0, shift = 0; ; shift += 7) {
      const byte = this.#bytes[this.#at++] ?? fail(fault);
      if (shift < 32) count |= (byte & 127) << shift;
      if (byte < 128) return count >>> 0;
    }
  }

  #double(fault?: string): number {
    const { buffer, byteOffset } = this.#take(8, fault);
    return new DataView(buffer, byteOffset).getFloat64(0, true);
  }

  #bigint(): bigint {
    const bits = this.#count();
    const size = BigInt(`0x0${text.decode(this.#take(bits >>> 1).toReversed(), 'hex')}`);
    return bits & 1 ? -size : size;
  }

  #tag(): string {
    while (this.#bytes[this.#at] === 0) this.#at++;
    return String.fromCharCode(this.#bytes[this.#at++] ?? fail());
  }

  /** Takes the tag if it comes next. */
  #accept(tag: string): boolean {
    let at = this.#at;
    while (this.#bytes[at] === 0) at++;
    if (this.#bytes[at] !== tag.charCodeAt(0)) return false;
    this.#at = at + 1;
    return true;
  }

  #expect(count: number): void {
    if (this.#count() !== count) fail();
  }

  #string(): string {
    const value = this.#value();
    return typeof value === 'string' ? value : fail();
  }

  #keep<Made>(object: Made): Made {
    this.#objects.push(object);
    return object;
  }

  #properties<Target extends object>(target: Target, end: string): Target {
    let count = 0;
    for (; !this.#accept(end); count++) {
      const key = this.#value();
      if (typeof key !== 'string' && typeof key !== 'number') fail();
      define(target, key, this.#value());
    }
    this.#expect(count);
    return target;
  }

  #array(isDense: boolean): unknown[] {
    const length = this.#count();
    const array = this.#keep<unknown[]>([]);
    for (let at = 0; isDense && at < length; at++) if (!this.#accept(TAGS.hole)) array[at] = this.#value();
    array.length = length;
    this.#properties(array, isDense ? TAGS.denseEnd : TAGS.sparseEnd);
    this.#expect(length);
    return array;
  }

  #collection(isMap: boolean): object {
    const collection = this.#keep(isMap ? new Map() : new Set());
    let count = 0;
    for (; !this.#accept(isMap ? TAGS.mapEnd : TAGS.setEnd); count += isMap ? 2 : 1) {
      if (collection instanceof Map) collection.set(this.#value(), this.#value());
      else collection.add(this.#value());
    }
    this.#expect(count);
    return collection;
  }

  #buffer(isResizable: boolean): ArrayBuffer {
    const length = this.#count();
    const options = isResizable ? { maxByteLength: this.#count() } : undefined;
    const bytes = this.#take(length);
    const buffer = new ArrayBuffer(length, options);
    if (isResizable && !buffer.resizable) throw unsupported('A resizable ArrayBuffer');
    new Uint8Array(buffer).set(bytes);
    return this.#keep(buffer);
  }

  /** A view follows its buffer. */
  #viewOf(value: unknown): unknown {
    if (!isAnyArrayBuffer(value) || !this.#accept(TAGS.view)) return value;
    const tag = this.#tag();
    const [, Type] = VIEWS.find(([known]) => known === tag) ?? fail();
    const [offset, size, unit] = [this.#count(), this.#count(), Type.BYTES_PER_ELEMENT ?? 1];
    if (this.#version > OLDEST_VERSION) this.#count();
    if (offset + size > value.byteLength || offset % unit || size % unit) fail();
    return this.#keep(new Type(value, offset, size / unit));
  }

  #error(): Error {
    const [, Type = Error] = Object.entries(ERROR_TYPES).find(([tag]) => this.#accept(tag)) ?? [];
    const error = this.#keep(new Type());
    error.stack = undefined;
    for (let tag = this.#tag(); tag !== ERROR_TAGS.end; tag = this.#tag()) {
      if (tag === ERROR_TAGS.message) define(error, 'message', this.#string(), false);
      else if (tag === ERROR_TAGS.stack) error.stack = this.#string();
      else if (tag === ERROR_TAGS.cause) define(error, 'cause', this.#value(), false);
      else fail();
    }
    return error;
  }

  #hostObject(): unknown {
    const id = this.#objects.push(undefined) - 1;
    const object = typeof this._readHostObject === 'function' ? this._readHostObject() : fail();
    if (Object(object) !== object) throw new TypeError('readHostObject must return an object');
    return (this.#objects[id] = object);
  }

  #value(): unknown {
    const tag = this.#tag();
    switch (tag) {
      case TAGS.latin1:
        return text.decode(this.#take(this.#count()), 'latin1');
      case TAGS.int32: {
        const bits = this.#count();
        return (bits >>> 1) ^ -(bits & 1);
      }
      case TAGS.object:
        return this.#properties(this.#keep({}), TAGS.objectEnd);
      case TAGS.dense:
      case TAGS.sparse:
        return this.#array(tag === TAGS.dense);
      case TAGS.undefined:
        return undefined;
      case TAGS.null:
        return null;
      case TAGS.true:
      case TAGS.false:
        return tag === TAGS.true;
      case TAGS.double:
        return this.#double();
      case TAGS.uint32:
        return this.#count();
      case TAGS.bigint:
        return this.#bigint();
      case TAGS.utf16:
      case TAGS.utf8:
        return text.decode(this.#take(this.#count()), tag === TAGS.utf8 ? 'utf8' : 'utf16le');
      case TAGS.reference:
        return this.#viewOf(this.#objects[this.#count()] ?? fail());
      case TAGS.date:
        return this.#keep(new Date(this.#double()));
      case TAGS.trueBox:
      case TAGS.falseBox:
        return this.#keep(Object(tag === TAGS.trueBox));
      case TAGS.numberBox:
        return this.#keep(Object(this.#double()));
      case TAGS.bigintBox:
        return this.#keep(Object(this.#bigint()));
      case TAGS.stringBox:
        return this.#keep(Object(this.#string()));
      case TAGS.regExp: {
        const [source, bits] = [this.#string(), this.#count()];
        return this.#keep(new RegExp(source, [...REGEXP_FLAGS].filter((_, at) => bits & (1 << at)).join('')));
      }
      case TAGS.map:
      case TAGS.set:
        return this.#collection(tag === TAGS.map);
      case TAGS.buffer:
      case TAGS.resizableBuffer:
        return this.#viewOf(this.#buffer(tag === TAGS.resizableBuffer));
      case TAGS.transferredBuffer:
        return this.#viewOf(this.#keep(this.#transfers.get(this.#count()) ?? fail()));
      case TAGS.error:
        return this.#error();
      case TAGS.host:
        return this.#hostObject();
    }
    return fail();
  }
}

export class DefaultDeserializer extends Deserializer {}

DefaultDeserializer.prototype._readHostObject = function (this: Deserializer): ArrayBufferView {
  const number = this.readUint32();
  const [, Type] = VIEWS[number] ?? fail();
  const bytes = this.readRawBytes(this.readUint32());
  if (number === BUFFER_NUMBER) return bytes;
  const unit = Type.BYTES_PER_ELEMENT ?? 1;
  const { buffer, byteOffset } = bytes.byteOffset % unit ? new Uint8Array(bytes) : bytes;
  return new Type(buffer, byteOffset, bytes.length / unit);
};

export function deserialize(buffer: ArrayBufferView): unknown {
  const deserializer = new DefaultDeserializer(buffer);
  deserializer.readHeader();
  return deserializer.readValue();
}
