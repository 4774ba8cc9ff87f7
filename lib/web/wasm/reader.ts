/** The values of the binary format. https://webassembly.github.io/spec/core/binary/values.html */
import { CompileError, lacking } from './errors';

/** One letter, so that a list of types is a string: i32, i64, f32, f64, v128, funcref, externref. */
export type ValueType = 'i' | 'I' | 'f' | 'F' | 'v' | 'r' | 'e';

export const TYPE_NAMES = { i: 'i32', I: 'i64', f: 'f32', F: 'f64', v: 'v128', r: 'funcref', e: 'externref' };

const TYPE_CODES: Record<number, ValueType | undefined> = {
  127: 'i',
  126: 'I',
  125: 'f',
  124: 'F',
  123: 'v',
  112: 'r',
  111: 'e',
};
const [FIRST_HEAP_TYPE, LAST_HEAP_TYPE] = [0x63, 0x74];

export const isReference = (type: string) => type === 'r' || type === 'e';

export class Reader {
  constructor(
    readonly bytes: Uint8Array,
    public at = 0,
    readonly end = bytes.length,
  ) {}

  fail(reason: string): never {
    throw new CompileError(`WebAssembly.Module(): ${reason} @+${this.at}`);
  }

  byte(): number {
    return this.at < this.end ? this.bytes[this.at++] : this.fail('unexpected end');
  }

  unsigned(): number {
    let byte = this.byte();
    let value = byte & 0x7f;
    for (let shift = 7; byte > 0x7f; shift += 7) {
      byte = this.byte();
      if (shift === 28 && byte > 0x0f) this.fail('integer too large');
      value |= (byte & 0x7f) << shift;
    }
    return value >>> 0;
  }

  signed(): number {
    for (let value = 0, shift = 0; ; shift += 7) {
      const byte = this.byte();
      value |= (byte & 0x7f) << shift;
      if (shift === 28) return byte < 0x08 || (byte >= 0x78 && byte <= 0x7f) ? value : this.fail('integer too large');
      if (byte <= 0x7f) return (value << (25 - shift)) >> (25 - shift);
    }
  }

  signed64(): bigint {
    for (let value = 0n, shift = 0; ; shift += 7) {
      const byte = this.byte();
      if (shift === 63 && byte !== 0 && byte !== 0x7f) this.fail('integer too large');
      value |= BigInt(byte & 0x7f) << BigInt(shift);
      if (byte <= 0x7f) return BigInt.asIntN(Math.min(shift + 7, 64), value);
    }
  }

  float(size: 4 | 8): number {
    const { buffer, byteOffset } = this.take(size).rest();
    const view = new DataView(buffer, byteOffset);
    return size === 4 ? view.getFloat32(0, true) : view.getFloat64(0, true);
  }

  /** A reader of the next bytes, which this one passes over. */
  take(size = this.unsigned()): Reader {
    if (size > this.end - this.at) this.fail('length out of bounds');
    this.at += size;
    return new Reader(this.bytes, this.at - size, this.at);
  }

  rest(): Uint8Array {
    const start = this.at;
    this.at = this.end;
    return this.bytes.subarray(start, this.end);
  }

  name(): string {
    const bytes = this.take().rest();
    return binding('text').isUtf8(bytes) ? binding('text').decode(bytes) : this.fail('a name is not valid UTF-8');
  }

  list<Item>(read: () => Item): Item[] {
    const items = [];
    for (let count = this.unsigned(); count > 0; count--) items.push(read());
    return items;
  }

  /** Reads an index into one of the module's lists. */
  index(list: { length: number }, what: string, index = this.unsigned()): number {
    return index < list.length ? index : this.fail(`invalid ${what} index: ${index}`);
  }

  type(): ValueType {
    const code = this.byte();
    const type = TYPE_CODES[code];
    if (type) return type;
    if (code >= FIRST_HEAP_TYPE && code <= LAST_HEAP_TYPE) throw lacking('typed references');
    return this.fail(`invalid value type 0x${code.toString(16)}`);
  }

  referenceType(): ValueType {
    const type = this.type();
    return isReference(type) ? type : this.fail('invalid reference type');
  }
}
