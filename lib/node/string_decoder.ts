import {
  bytesOf,
  type EncodingName,
  joinBytes,
  normalizeEncoding,
  unfinishedUtf8,
  unfinishedUtf16,
} from '../base/text/encodings';

const { decode } = binding('text');
const errors = (): typeof import('../base/errors') => require('../base/errors');

export interface StringDecoder {
  encoding: EncodingName;
  write(chunk: string | ArrayBufferView): string;
  end(chunk?: string | ArrayBufferView): string;
}

/** The start of a character whose end has not come yet. */
const kHeld = Symbol('held');
type Decoder = StringDecoder & { [kHeld]: Uint8Array | undefined };

const unfinishedGroup = (bytes: Uint8Array) => bytes.length % 3;
const UNFINISHED: Partial<Record<EncodingName, (bytes: Uint8Array) => number>> = {
  utf8: unfinishedUtf8,
  utf16le: unfinishedUtf16,
  base64: unfinishedGroup,
  base64url: unfinishedGroup,
};

// Not a class: iconv-lite calls it on an object of its own.
export const StringDecoder = function StringDecoder(this: Decoder, encoding?: string) {
  const name = normalizeEncoding(encoding);
  if (!name) throw errors().unknownEncoding(encoding);
  this.encoding = name;
  this[kHeld] = undefined;
} as unknown as { new (encoding?: string | null): StringDecoder; prototype: StringDecoder };

Object.assign(StringDecoder.prototype, {
  write(this: Decoder, chunk: string | ArrayBufferView): string {
    if (typeof chunk === 'string') return chunk;
    if (!ArrayBuffer.isView(chunk)) throw errors().invalidArgType('buf', ['Buffer', 'TypedArray', 'DataView'], chunk);
    const { encoding, [kHeld]: held } = this;
    if (!(kHeld in (this as object))) throw errors().invalidThis('StringDecoder');
    const bytes = held ? joinBytes(held, bytesOf(chunk)) : bytesOf(chunk);
    let left = UNFINISHED[encoding]?.(bytes) ?? 0;
    // Node looks for a high surrogate only at the very end of a chunk.
    if (left === 3 && encoding === 'utf16le' && chunk.byteLength >= 3) left = 1;
    this[kHeld] = left > 0 ? new Uint8Array(bytes.subarray(-left)) : undefined;
    return decode(left > 0 ? bytes.subarray(0, -left) : bytes, encoding);
  },

  text(this: Decoder, chunk: Uint8Array, offset?: number): string {
    this[kHeld] = undefined;
    return this.write(chunk.subarray(offset));
  },

  end(this: Decoder, chunk?: string | ArrayBufferView): string {
    const start = chunk === undefined ? '' : this.write(chunk);
    const held = this[kHeld];
    this[kHeld] = undefined;
    return held ? start + decode(held, this.encoding) : start;
  },
});

function totalOf({ encoding, [kHeld]: held }: Decoder): number {
  if (!held) return 0;
  if (encoding === 'utf8') return Math.clz32(~held[0] << 24);
  return encoding === 'utf16le' ? (held.length > 1 ? 4 : 2) : 3;
}

// Undocumented, but readable-stream and readline's users read them.
Object.defineProperties(StringDecoder.prototype, {
  lastChar: {
    get(this: Decoder) {
      const bytes = binding('buffer').create(4);
      bytes.set(this[kHeld] ?? []);
      return bytes;
    },
  },
  lastNeed: {
    get(this: Decoder) {
      return totalOf(this) - (this[kHeld]?.length ?? 0);
    },
  },
  lastTotal: {
    get(this: Decoder) {
      return totalOf(this);
    },
  },
});
