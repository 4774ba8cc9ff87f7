/** https://encoding.spec.whatwg.org/#api */
import { bytesOf, isAnyArrayBuffer, joinBytes, unfinishedUtf8, unfinishedUtf16 } from '../base/text/encodings';
import type { LegacyEncoding } from '../base/text/labels';
import type { LegacyDecoder } from '../base/text/legacy-decoders';
import { defineInterface, inspectFields } from './webidl';

const text = binding('text');
const errors = (): typeof import('../base/errors') => require('../base/errors');
const EMPTY = new Uint8Array(0);

/** @global node window worker */
export class TextEncoder {
  get encoding(): string {
    return 'utf-8';
  }

  encode(input = ''): Uint8Array<ArrayBuffer> {
    return text.encode(`${input}`);
  }

  encodeInto(source: string, destination: Uint8Array): { read: number; written: number } {
    if (!(destination instanceof Uint8Array)) throw errors().invalidArgType('dest', 'Uint8Array', destination);
    // No unit takes less than a byte, so the rest cannot fit.
    const start = `${source}`.slice(0, destination.length + 1);
    const written = text.write(destination, start, 0, destination.length);
    return { read: text.decode(destination.subarray(0, written)).length, written };
  }
}

function findEncoding(label: string): { name: string } | LegacyEncoding | undefined {
  if (label === 'utf-8' || label === 'utf8') return { name: 'utf-8' };
  const key = label
    .replace(/^[\t\n\f\r ]+|(?<![\t\n\f\r ])[\t\n\f\r ]+$/g, '')
    .replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  if (/^(?:utf-?8|unicode-1-1-utf-8|unicode11utf8|(?:x-)?unicode20utf8)$/.test(key)) return { name: 'utf-8' };
  if (/^(?:utf-16(?:le)?|ucs-2|(?:cs)?unicode|unicodefeff|iso-10646-ucs-2)$/.test(key)) return { name: 'utf-16le' };
  if (key === 'utf-16be' || key === 'unicodefffe') return { name: 'utf-16be' };
  const { findLegacyEncoding }: typeof import('../base/text/labels') = require('../base/text/labels');
  return findLegacyEncoding(key);
}

function checkOptions(options: unknown = null): void {
  if (options !== null && Object(options) !== options) throw errors().invalidArgType('options', 'object', options);
}

/** The text so far and how many bytes wait for more, or null if it is ill-formed and that is fatal. */
type Decoded = [text: string, left: number] | null;

function decodeUtf8(bytes: Uint8Array, isFatal: boolean, isLast: boolean): Decoded {
  let left = isLast ? 0 : unfinishedUtf8(bytes);
  // Only a start that could still turn out well may wait. Such a start decodes to one replacement character.
  const lead = bytes[bytes.length - left];
  if (left > 0 && (lead < 0xc2 || lead > 0xf4 || text.decode(bytes.subarray(-left)).length > 1)) left = 0;
  const whole = left > 0 ? bytes.subarray(0, -left) : bytes;
  return isFatal && !text.isUtf8(whole) ? null : [text.decode(whole), left];
}

function decodeUtf16(bytes: Uint8Array, isFatal: boolean, isBigEndian: boolean): Decoded {
  const little = isBigEndian ? new Uint8Array(bytes) : bytes;
  if (isBigEndian) binding('buffer').swap(little, 2);
  const left = unfinishedUtf16(little);
  const units = text.decode(little.subarray(0, little.length - left), 'utf16le');
  return isFatal && !units.isWellFormed() ? null : [units.toWellFormed(), left];
}

/** @global node window worker */
export class TextDecoder {
  readonly #encoding: { name: string } | LegacyEncoding;
  readonly #fatal: boolean;
  readonly #ignoreBOM: boolean;
  readonly #isLenientUtf8: boolean;
  #legacy: LegacyDecoder | undefined;
  #held: Uint8Array = EMPTY;
  #hasStarted = false;

  constructor(label = 'utf-8', options?: { fatal?: boolean; ignoreBOM?: boolean } | null) {
    const encoding = findEncoding(`${label}`);
    checkOptions(options);
    if (!encoding) {
      throw errors().codedError(RangeError, 'ERR_ENCODING_NOT_SUPPORTED', `The "${label}" encoding is not supported`);
    }
    this.#encoding = encoding;
    this.#fatal = Boolean(options?.fatal);
    this.#ignoreBOM = Boolean(options?.ignoreBOM);
    this.#isLenientUtf8 = encoding.name === 'utf-8' && !this.#fatal;
  }

  get encoding(): string {
    return this.#encoding.name;
  }

  get fatal(): boolean {
    return this.#fatal;
  }

  get ignoreBOM(): boolean {
    return this.#ignoreBOM;
  }

  decode(input: ArrayBufferView | ArrayBufferLike = EMPTY, options?: { stream?: boolean } | null): string {
    if (!ArrayBuffer.isView(input) && !isAnyArrayBuffer(input)) {
      throw errors().invalidArgType('input', ['SharedArrayBuffer', 'ArrayBuffer', 'ArrayBufferView'], input);
    }
    if (options !== undefined) checkOptions(options);
    const isLast = !options?.stream;
    if (isLast && this.#isLenientUtf8 && this.#held === EMPTY && !this.#hasStarted && input.byteLength > 0) {
      const whole = text.decode(input);
      return whole[0] === '\ufeff' && !this.#ignoreBOM ? whole.slice(1) : whole;
    }
    const bytes = this.#held === EMPTY ? bytesOf(input) : joinBytes(this.#held, bytesOf(input));
    const isStart = !this.#hasStarted;
    const decoded = bytes.length === 0 && !this.#legacy ? (['', 0] as const) : this.#convert(bytes, isLast);
    this.#held = EMPTY;
    this.#hasStarted = false;
    if (!decoded || (isLast && decoded[1] > 0 && this.#fatal)) {
      const message = `The encoded data was not valid for encoding ${this.encoding}`;
      throw errors().codedError(TypeError, 'ERR_ENCODING_INVALID_ENCODED_DATA', message);
    }
    let { 0: result, 1: left } = decoded;
    if (!isLast) {
      this.#hasStarted = !isStart || result !== '';
      if (left > 0) this.#held = new Uint8Array(bytes.subarray(-left));
    } else if (left > 0) {
      result += '\ufffd';
    }
    const dropsMark = isStart && result[0] === '\ufeff' && !this.#ignoreBOM && !('charset' in this.#encoding);
    return dropsMark ? result.slice(1) : result;
  }

  #convert(bytes: Uint8Array, isLast: boolean): Decoded {
    const encoding = this.#encoding;
    if (encoding.name === 'utf-8') return decodeUtf8(bytes, this.#fatal, isLast);
    if (!('charset' in encoding)) return decodeUtf16(bytes, this.#fatal, encoding.name === 'utf-16be');
    const decoders: typeof import('../base/text/legacy-decoders') = require('../base/text/legacy-decoders');
    this.#legacy ??= decoders.openLegacyDecoder(encoding, this.#fatal);
    const decoded = this.#legacy(bytes, isLast);
    return decoded === undefined ? null : [decoded, 0];
  }
}

defineInterface(TextEncoder);
defineInterface(TextDecoder);
inspectFields(TextDecoder, ['encoding', 'fatal', 'ignoreBOM']);
