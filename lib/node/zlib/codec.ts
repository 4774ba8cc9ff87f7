/** Options, errors and whole-buffer work, none of which needs a stream. */
import { Buffer, kMaxLength } from '../buffer';
import { bytesOf, isAnyArrayBuffer } from '../../base/text/encodings';
import { codedError, invalidArgType, outOfRange } from '../../base/errors';
import { codes, constants, MODES } from '../../base/zlib-constants';

export type Options = Partial<
  Record<
    'chunkSize' | 'flush' | 'finishFlush' | 'windowBits' | 'level' | 'memLevel' | 'strategy' | 'maxOutputLength',
    number
  >
> & { dictionary?: ArrayBufferView | ArrayBufferLike; info?: boolean };

export function inRange(value: unknown, name: string, min: number, max: number, fallback: number): number {
  if (value === undefined || Number.isNaN(value)) return fallback;
  if (typeof value !== 'number') throw invalidArgType(name, 'number', value);
  if (!Number.isFinite(value)) throw outOfRange(name, 'a finite number', value);
  if (value < min || value > max)
    throw outOfRange(name, max === Infinity ? `>= ${min}` : `>= ${min} and <= ${max}`, value);
  return value;
}

function toBytes(value: unknown, name: string, alsoTakes: string[] = []): Uint8Array {
  if (ArrayBuffer.isView(value) || isAnyArrayBuffer(value)) return bytesOf(value);
  throw invalidArgType(name, [...alsoTakes, 'Buffer', 'TypedArray', 'DataView', 'ArrayBuffer'], value);
}

export const inputBytes = (input: unknown) =>
  typeof input === 'string' ? Buffer.from(input) : toBytes(input, 'buffer', ['string']);

function windowBitsOf(mode: number, { windowBits }: Options): number {
  // 0 means that the header tells.
  if (!windowBits && (mode === MODES.Inflate || mode === MODES.Gunzip || mode === MODES.Unzip)) return 0;
  const bits = inRange(windowBits, 'options.windowBits', mode === MODES.Gzip ? 9 : 8, 15, 15);
  return mode === MODES.DeflateRaw ? Math.max(bits, 9) : bits;
}

export function openCodec(mode: number, given: Options | null | undefined) {
  const options = given ?? {};
  const read = (name: keyof Options, min: number, max: number, fallback: number) =>
    inRange(options[name], `options.${name}`, min, max, fallback);
  const { dictionary } = options;
  return {
    chunkSize: Math.min(
      Math.floor(read('chunkSize', constants.Z_MIN_CHUNK, Infinity, constants.Z_DEFAULT_CHUNK)),
      kMaxLength,
    ),
    flush: read('flush', 0, constants.Z_BLOCK, constants.Z_NO_FLUSH),
    finishFlush: read('finishFlush', 0, constants.Z_BLOCK, constants.Z_FINISH),
    maxOutputLength: Math.min(read('maxOutputLength', 1, Number.MAX_SAFE_INTEGER, kMaxLength), kMaxLength),
    codec: binding('zlib').create(
      mode,
      windowBitsOf(mode, options),
      read('level', -1, 9, -1),
      read('memLevel', 1, 9, constants.Z_DEFAULT_MEMLEVEL),
      read('strategy', 0, constants.Z_FIXED, 0),
      dictionary === undefined ? undefined : toBytes(dictionary, 'options.dictionary'),
    ),
  };
}

export function faultOf({ fault, status }: ZlibStep): Error | undefined {
  return fault === undefined ? undefined : Object.assign(new Error(fault), { errno: status, code: codes[status] });
}

export const tooLarge = (most: number) =>
  codedError(RangeError, 'ERR_BUFFER_TOO_LARGE', `Cannot create a Buffer larger than ${most} bytes`);

/** All that the input gives, at once. It stops as soon as that is more than `most`. */
export function convertAll(codec: ZlibCodec, input: Uint8Array, flush: number, most: number): ZlibStep {
  const step = codec.step(input, flush, most + 1);
  const error = step.output.length > most ? tooLarge(most) : faultOf(step);
  if (error) throw error;
  return step;
}

export function convertSync(mode: number, input: unknown, options?: Options) {
  const bytes = inputBytes(input);
  const { codec, finishFlush, maxOutputLength } = openCodec(mode, options);
  try {
    const { output, unread } = convertAll(codec, bytes, finishFlush, maxOutputLength);
    return options?.info ? { buffer: output, engine: { bytesWritten: bytes.length - unread } } : output;
  } finally {
    codec.close();
  }
}
