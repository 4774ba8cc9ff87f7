/** @inert */
export type EncodingName = 'utf8' | 'utf16le' | 'latin1' | 'ascii' | 'base64' | 'base64url' | 'hex';

const NAMES = {
  __proto__: null,
  utf8: 'utf8',
  'utf-8': 'utf8',
  ucs2: 'utf16le',
  'ucs-2': 'utf16le',
  utf16le: 'utf16le',
  'utf-16le': 'utf16le',
  latin1: 'latin1',
  binary: 'latin1',
  ascii: 'ascii',
  base64: 'base64',
  base64url: 'base64url',
  hex: 'hex',
} as unknown as Record<string, EncodingName | undefined>;

/** The usual spelling of one of Node's encodings, or undefined if it is none. No name at all means UTF-8. */
export function normalizeEncoding(name: unknown): EncodingName | undefined {
  if (name === undefined || name === null || name === '') return 'utf8';
  return typeof name === 'string' ? (NAMES[name] ?? NAMES[name.toLowerCase()]) : undefined;
}

/** How many bytes at the end start a UTF-8 character and do not finish it. */
export function unfinishedUtf8(bytes: Uint8Array): number {
  for (let count = 1; count <= 3 && count <= bytes.length; count++) {
    const byte = bytes[bytes.length - count];
    if (byte < 0x80 || byte >= 0xf8) return 0;
    if (byte >= 0xc0) return count < (byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : 2) ? count : 0;
  }
  return 0;
}

/** The same for UTF-16LE: an odd byte, and a high surrogate before it. */
export function unfinishedUtf16(bytes: Uint8Array): number {
  const odd = bytes.length % 2;
  return (bytes[bytes.length - odd - 1] & 0xfc) === 0xd8 ? odd + 2 : odd;
}

/** The bytes of any view or buffer, not copied. */
export function bytesOf(source: ArrayBufferView | ArrayBufferLike): Uint8Array {
  if (source instanceof Uint8Array) return source;
  if (source.byteLength === 0) return new Uint8Array(0);
  return ArrayBuffer.isView(source)
    ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
    : new Uint8Array(source);
}

export function joinBytes(first: Uint8Array, second: Uint8Array): Uint8Array {
  const both = new Uint8Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}

const { classOf } = binding('introspect');
const BUFFER_CLASSES = [classOf(new ArrayBuffer(0)), classOf(new SharedArrayBuffer(0))];

/** Of any realm. */
export function isAnyArrayBuffer(value: unknown): value is ArrayBufferLike {
  return BUFFER_CLASSES.includes(classOf(value));
}
