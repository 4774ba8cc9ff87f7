import { codedError, show } from '../../base/errors';
import { kindOf, typedArrayName, unbox } from '../../base/inspect/kinds';
import { bytesOf } from '../../base/text/encodings';
import { Buffer } from '../buffer';
import { BUFFER_NUMBER, ERROR_TAGS, ERROR_TYPES, REGEXP_FLAGS, TAGS, VERSION, VIEWS } from './format';

const text = binding('text');

const isInt32 = (value: unknown) => typeof value === 'number' && Object.is(value, value | 0);
const isIndex = (key: string) => /^(?:0|[1-9]\d*)$/.test(key) && Number(key) < 2 ** 32 - 1;
const viewNumber = (view: object) => VIEWS.findIndex(([, { name }]) => name === (typedArrayName(view) ?? 'DataView'));

export class Serializer {
  #bytes = Buffer.alloc(0);
  /** The length of `#bytes`, whose getter is too slow to call for each byte. */
  #room = 0;
  #length = 0;
  readonly #ids = new Map<object, number>();
  readonly #transfers = new Map<object, number>();
  #viewsAreHostObjects = false;
  declare _getDataCloneError: (message: string) => Error;
  declare _writeHostObject?: (object: ArrayBufferView) => void;

  writeHeader(): void {
    this.#tagged(TAGS.version, VERSION);
  }

  writeValue(value: unknown): boolean {
    this.#value(value);
    return true;
  }

  releaseBuffer(): Buffer {
    const written = Buffer.from(this.#bytes.subarray(0, this.#length));
    this.#length = 0;
    return written;
  }

  transferArrayBuffer(id: number, buffer: ArrayBuffer): void {
    if (kindOf(buffer) !== 'ArrayBuffer')
      throw codedError(TypeError, 'ERR_INVALID_ARG_TYPE', 'arrayBuffer must be an ArrayBuffer');
    this.#transfers.set(buffer, id >>> 0);
  }

  writeUint32(value: number): void {
    this.#count(value >>> 0);
  }

  writeUint64(high: number, low: number): void {
    let left = (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
    for (; left > 127n; left >>= 7n) this.#byte(Number(left & 127n) | 128);
    this.#byte(Number(left));
  }

  writeDouble(value: number): void {
    this.#double(+value);
  }

  writeRawBytes(source: ArrayBufferView): void {
    if (!ArrayBuffer.isView(source))
      throw codedError(TypeError, 'ERR_INVALID_ARG_TYPE', 'source must be a TypedArray or a DataView');
    this.#raw(bytesOf(source));
  }

  _setTreatArrayBufferViewsAsHostObjects(flag: unknown): void {
    this.#viewsAreHostObjects = Boolean(flag);
  }

  /** Returns where the new bytes start. */
  #extend(size: number): number {
    const at = this.#length;
    this.#length += size;
    if (this.#length > this.#room) this.#bytes = Buffer.concat([this.#bytes], (this.#room = this.#length + at + 64));
    return at;
  }

  #byte(byte: number): void {
    const at = this.#length < this.#room ? this.#length++ : this.#extend(1);
    this.#bytes[at] = byte;
  }

  #raw(bytes: Uint8Array): void {
    const at = this.#extend(bytes.length);
    this.#bytes.set(bytes, at);
  }

  #double(value: number): void {
    const at = this.#extend(8);
    this.#bytes.writeDoubleLE(value, at);
  }

  #count(count: number): void {
    let left = count;
    for (; left > 127; left >>>= 7) this.#byte((left & 127) | 128);
    this.#byte(left);
  }

  #tagged(tag: string, ...counts: number[]): void {
    this.#byte(tag.charCodeAt(0));
    for (let i = 0; i < counts.length; i++) this.#count(counts[i]);
  }

  #taggedDouble(tag: string, value: number): void {
    this.#tagged(tag);
    this.#double(value);
  }

  #string(value: string): void {
    const isLatin1 = text.isLatin1(value);
    const size = isLatin1 ? value.length : value.length * 2;
    // The characters must start at an even place.
    if (!isLatin1 && (this.#length + 1 + Math.ceil((32 - Math.clz32(size)) / 7)) % 2) this.#tagged(TAGS.padding);
    this.#tagged(isLatin1 ? TAGS.latin1 : TAGS.utf16, size);
    const at = this.#extend(size);
    text.write(this.#bytes, value, at, size, isLatin1 ? 'latin1' : 'utf16le');
  }

  #bigint(tag: string, value: bigint): void {
    const hex = value ? (value < 0n ? -value : value).toString(16) : '';
    const bytes = text.encode(hex.padStart(Math.ceil(hex.length / 16) * 16, '0'), 'hex').reverse();
    this.#tagged(tag, bytes.length * 2 + Number(value < 0n));
    this.#raw(bytes);
  }

  #refuse(value: unknown): never {
    const name = typeof value === 'object' ? `#<${Object.prototype.toString.call(value).slice(8, -1)}>` : String(value);
    throw this._getDataCloneError(`${name} could not be cloned.`);
  }

  #value(value: unknown): void {
    if (typeof value === 'string') this.#string(value);
    else if (isInt32(value)) this.#tagged(TAGS.int32, (((value as number) << 1) ^ ((value as number) >> 31)) >>> 0);
    else if (typeof value === 'number') this.#taggedDouble(TAGS.double, value);
    else if (typeof value === 'bigint') this.#bigint(TAGS.bigint, value);
    else if (typeof value === 'symbol' || typeof value === 'function') this.#refuse(value);
    else if (typeof value !== 'object' || value === null) this.#tagged(TAGS[`${value}` as 'null']);
    else if (this.#ids.has(value)) this.#tagged(TAGS.reference, this.#ids.get(value) as number);
    else {
      if (ArrayBuffer.isView(value) && !this.#viewsAreHostObjects) this.#value(value.buffer);
      this.#ids.set(value, this.#ids.size);
      this.#object(value);
    }
  }

  /** Returns how many it wrote, since a getter may delete some. */
  #properties(object: object, keys: string[]): number {
    let count = 0;
    for (const key of keys) {
      if (!Object.hasOwn(object, key)) continue;
      const value = Reflect.get(object, key);
      this.#value(key[0] <= '9' && isIndex(key) ? Number(key) : key);
      this.#value(value);
      count++;
    }
    return count;
  }

  #array(array: unknown[]): void {
    const { length } = array;
    const keys = Object.keys(array);
    const isDense = length === 0 || keys[length - 1] === `${length - 1}`;
    this.#tagged(isDense ? TAGS.dense : TAGS.sparse, length);
    // V8 keeps such an array as doubles throughout.
    const hasDoubles = isDense && array.every((item) => typeof item === 'number') && !array.every(isInt32);
    for (let at = 0; isDense && at < length; at++) {
      if (hasDoubles) this.#taggedDouble(TAGS.double, array[at] as number);
      else if (at in array) this.#value(array[at]);
      else this.#tagged(TAGS.hole);
    }
    const count = this.#properties(array, isDense ? keys.slice(length) : keys);
    this.#tagged(isDense ? TAGS.denseEnd : TAGS.sparseEnd, count, length);
  }

  #list(start: string, items: unknown[], end: string): void {
    this.#tagged(start);
    for (const item of items) this.#value(item);
    this.#tagged(end, items.length);
  }

  #buffer(buffer: ArrayBuffer): void {
    const id = this.#transfers.get(buffer);
    if (id !== undefined) this.#tagged(TAGS.transferredBuffer, id);
    else if (buffer.detached) throw this._getDataCloneError('An ArrayBuffer is detached and could not be cloned.');
    else {
      if (buffer.resizable) this.#tagged(TAGS.resizableBuffer, buffer.byteLength, buffer.maxByteLength);
      else this.#tagged(TAGS.buffer, buffer.byteLength);
      this.#raw(new Uint8Array(buffer));
    }
  }

  #view(view: ArrayBufferView): void {
    if (this.#viewsAreHostObjects) {
      this.#tagged(TAGS.host);
      if (typeof this._writeHostObject !== 'function') this.#refuse(view);
      this._writeHostObject(view);
    } else {
      this.#tagged(TAGS.view);
      const flags = (view.buffer as ArrayBuffer).resizable ? 2 : 0;
      this.#tagged(VIEWS[viewNumber(view)][0], view.byteOffset, view.byteLength, flags);
    }
  }

  #error(error: Error): void {
    const name = `${error.name}`;
    const own = (key: string) => Object.getOwnPropertyDescriptor(error, key) ?? {};
    this.#tagged(TAGS.error);
    for (const [tag, Type] of Object.entries(ERROR_TYPES)) if (Type.name === name) this.#tagged(tag);
    const { stack } = error;
    const fields: [tag: string, isPresent: boolean, value: unknown][] = [
      [ERROR_TAGS.message, 'value' in own('message'), `${own('message').value}`],
      [ERROR_TAGS.stack, typeof stack === 'string', stack],
      [ERROR_TAGS.cause, 'value' in own('cause'), own('cause').value],
    ];
    for (const [tag, isPresent, value] of fields) {
      if (!isPresent) continue;
      this.#tagged(tag);
      this.#value(value);
    }
    this.#tagged(ERROR_TAGS.end);
  }

  #object(object: object): unknown {
    const kind = kindOf(object);
    switch (kind) {
      case 'Array':
        return this.#array(object as unknown[]);
      case 'Date':
        return this.#taggedDouble(TAGS.date, Date.prototype.getTime.call(object));
      case 'Boolean':
        return this.#tagged(unbox(object, kind) ? TAGS.trueBox : TAGS.falseBox);
      case 'Number':
        return this.#taggedDouble(TAGS.numberBox, unbox(object, kind) as number);
      case 'BigInt':
        return this.#bigint(TAGS.bigintBox, unbox(object, kind) as bigint);
      case 'String':
        this.#tagged(TAGS.stringBox);
        return this.#string(unbox(object, kind) as string);
      case 'RegExp': {
        const { source, flags } = object as RegExp;
        this.#tagged(TAGS.regExp);
        this.#string(source);
        return this.#count([...flags].reduce((bits, flag) => bits | (1 << REGEXP_FLAGS.indexOf(flag)), 0));
      }
      case 'Map':
        return this.#list(TAGS.map, [...Map.prototype.entries.call(object)].flat(), TAGS.mapEnd);
      case 'Set':
        return this.#list(TAGS.set, [...Set.prototype.values.call(object)], TAGS.setEnd);
      case 'ArrayBuffer':
        return this.#buffer(object as ArrayBuffer);
      case 'TypedArray':
      case 'DataView':
        return this.#view(object as ArrayBufferView);
      case 'Error':
        return this.#error(object as Error);
    }
    const isEnv = kind === 'Proxy' && object === binding('loop').node.process().env;
    if (kind !== 'Object' && !isEnv && (kind !== 'Other' || object instanceof WeakRef)) this.#refuse(object);
    this.#tagged(TAGS.object);
    return this.#tagged(TAGS.objectEnd, this.#properties(object, Object.keys(object)));
  }
}

Serializer.prototype._getDataCloneError = Error;

export class DefaultSerializer extends Serializer {
  constructor() {
    super();
    this._setTreatArrayBufferViewsAsHostObjects(true);
  }
}

DefaultSerializer.prototype._writeHostObject = function (this: Serializer, view: ArrayBufferView): void {
  if (!ArrayBuffer.isView(view)) throw this._getDataCloneError(`Unserializable host object: ${show(view)}`);
  this.writeUint32(view.constructor === Buffer ? BUFFER_NUMBER : viewNumber(view));
  this.writeUint32(view.byteLength);
  this.writeRawBytes(view);
};

export function serialize(value: unknown): Buffer {
  const serializer = new DefaultSerializer();
  serializer.writeHeader();
  serializer.writeValue(value);
  return serializer.releaseBuffer();
}
