/** Options, errors and whole-buffer work, none of which needs a stream. */
import { codedError, invalidArgType, outOfRange, unsupported } from '../errors';
import { bytesOf, isAnyArrayBuffer } from '../text/encodings';
import { validateBoolean } from '../validate';
import { codes, constants, limits, MODES } from './constants';

export type Options = Partial<
  Record<
    'chunkSize' | 'flush' | 'finishFlush' | 'windowBits' | 'level' | 'memLevel' | 'strategy' | 'maxOutputLength',
    number
  >
> & {
  dictionary?: ArrayBufferView | ArrayBufferLike;
  info?: boolean;
  params?: Record<string, unknown>;
  pledgedSrcSize?: number;
  rejectGarbageAfterEnd?: boolean;
};

/** What Deflate, Brotli and Zstandard each do in their own way. No flush is 0 in all three. */
interface Family {
  /** The default of `flush()`, the one that ends the data, and the highest. */
  flushes: { full: number; finish: number; last: number };
  /** Keys and values by turns. */
  parameters(mode: number, options: Options): number[];
  codeOf(status: number, mode: number): unknown;
}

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
  typeof input === 'string' ? binding('text').encode(input) : toBytes(input, 'buffer', ['string']);

function windowBitsOf(mode: number, { windowBits }: Options): number {
  // 0 means that the header tells.
  if ((windowBits ?? 0) === 0 && (mode === MODES.Inflate || mode === MODES.Gunzip || mode === MODES.Unzip)) return 0;
  const bits = inRange(windowBits, 'options.windowBits', mode === MODES.Gzip ? 9 : 8, 15, 15);
  return mode === MODES.DeflateRaw ? Math.max(bits, 9) : bits;
}

/** Reads `options.params`, in which -1 leaves a parameter as it is. */
function listedParameters({ params }: Options, lastKey: number, format: string): Map<number, number> {
  const listed = new Map<number, number>();
  for (const [name, value] of Object.entries(params || {})) {
    const key = Number(name);
    if (!Number.isInteger(key) || key < 0 || key > lastKey || listed.has(key)) {
      const code = `ERR_${format.toUpperCase()}_INVALID_PARAM`;
      throw codedError(RangeError, code, `${name} is not a valid ${format} parameter`);
    }
    if (typeof value !== 'number' && typeof value !== 'boolean')
      throw invalidArgType('options.params[key]', 'number', value);
    if ((Number(value) | 0) !== -1) listed.set(key, Number(value) | 0);
  }
  return listed;
}

function pledgedSize(size: unknown): number {
  if (typeof size !== 'number') throw codedError(TypeError, 'ERR_INVALID_ARG_TYPE', 'pledgedSrcSize must be a number');
  if (Number.isSafeInteger(size) && size >= 0) return size;
  const wanted = Number.isSafeInteger(size) ? 'non-negative' : 'a safe integer';
  throw codedError(RangeError, 'ERR_OUT_OF_RANGE', `pledgedSrcSize must be ${wanted}`);
}

const constantNamed = (prefix: string, value: number) =>
  Object.keys(constants).find((name) => name.startsWith(prefix) && constants[name] === value);

const DEFLATE: Family = {
  flushes: { full: constants.Z_FULL_FLUSH, finish: constants.Z_FINISH, last: constants.Z_BLOCK },
  parameters: (mode, options) =>
    [
      windowBitsOf(mode, options),
      inRange(options.level, 'options.level', -1, 9, -1),
      inRange(options.memLevel, 'options.memLevel', 1, 9, constants.Z_DEFAULT_MEMLEVEL),
      inRange(options.strategy, 'options.strategy', 0, constants.Z_FIXED, 0),
    ].flatMap((value, key) => [key, value]),
  codeOf: (status) => codes[status],
};

const BROTLI: Family = {
  flushes: { full: 1, finish: 2, last: 3 },
  parameters: (_, options) => [...listedParameters(options, constants.BROTLI_PARAM_NDIRECT, 'Brotli')].flat(),
  codeOf: (status, mode) =>
    mode === MODES.BrotliCompress
      ? 'ERR_BROTLI_COMPRESSION_FAILED'
      : constantNamed('BROTLI_DECODER_ERROR', status)?.replace('BROTLI_DECODER', 'ERR_'),
};

const ZSTD: Family = {
  flushes: { full: 1, finish: 2, last: 2 },
  parameters(mode, options) {
    const compresses = mode === MODES.ZstdCompress;
    const lastKey = compresses ? constants.ZSTD_c_overlapLog : constants.ZSTD_d_windowLogMax;
    const listed = listedParameters(options, lastKey, 'zstd');
    // The library's own threads would be outside the world.
    if (listed.get(constants.ZSTD_c_nbWorkers)) throw unsupported('ZSTD_c_nbWorkers');
    const pledged = options.pledgedSrcSize === undefined ? undefined : pledgedSize(options.pledgedSrcSize);
    if (compresses && pledged !== undefined) listed.set(-1, pledged);
    return [...listed].flat();
  },
  codeOf: (status) => constantNamed('ZSTD_error_', status),
};

/** A native stream, with the options that it was opened with. */
export class Codec {
  readonly handle: ZlibCodec;
  readonly family: Family;
  readonly parameters: number[];
  readonly chunkSize: number;
  readonly flush: number;
  readonly finishFlush: number;
  readonly #maxOutputLength: number;
  readonly #rejectsGarbage: boolean;

  constructor(
    readonly mode: number,
    given?: Options | null,
  ) {
    const options = given ?? {};
    const read = (name: keyof Options, min: number, max: number, fallback: number) =>
      inRange(options[name], `options.${name}`, min, max, fallback);
    const { dictionary, rejectGarbageAfterEnd = false } = options;
    this.family = mode >= MODES.ZstdCompress ? ZSTD : mode >= MODES.BrotliDecompress ? BROTLI : DEFLATE;
    this.parameters = this.family.parameters(mode, options);
    const words = dictionary === undefined ? undefined : toBytes(dictionary, 'options.dictionary');
    const { finish, last } = this.family.flushes;
    const chunkSize = read('chunkSize', constants.Z_MIN_CHUNK, Infinity, constants.Z_DEFAULT_CHUNK);
    this.chunkSize = Math.min(Math.floor(chunkSize), 2 ** 31 - 1);
    this.flush = read('flush', 0, last, 0);
    this.finishFlush = read('finishFlush', 0, last, finish);
    this.#maxOutputLength = Math.min(read('maxOutputLength', 1, Number.MAX_SAFE_INTEGER, limits.output), limits.output);
    validateBoolean(rejectGarbageAfterEnd, 'options.rejectGarbageAfterEnd');
    this.#rejectsGarbage = rejectGarbageAfterEnd;
    this.handle = binding('zlib').create(mode, new Float64Array(this.parameters), words, rejectGarbageAfterEnd);
  }

  faultOf({ fault, status, isUnfinished }: ZlibStep): Error | undefined {
    if (fault !== undefined)
      return Object.assign(new Error(fault), { errno: status, code: this.family.codeOf(status, this.mode) });
    if (!isUnfinished) return undefined;
    return Object.assign(new Error('unexpected end of file'), { errno: constants.Z_BUF_ERROR, code: 'Z_BUF_ERROR' });
  }

  /** For a step that had room to spare. */
  garbageAfter({ unread }: ZlibStep): Error | undefined {
    if (unread === 0 || !this.#rejectsGarbage) return undefined;
    const message = 'Trailing junk found after the end of the compressed stream';
    return codedError(TypeError, 'ERR_TRAILING_JUNK_AFTER_STREAM_END', message);
  }

  excessOf(length: number): Error | undefined {
    const most = this.#maxOutputLength;
    if (length <= most) return undefined;
    return codedError(RangeError, 'ERR_BUFFER_TOO_LARGE', `Cannot create a Buffer larger than ${most} bytes`);
  }

  /** All that the input gives, at once. It stops as soon as that is too much. */
  convertAll(input: Uint8Array, flush: number): ZlibStep {
    const step = this.handle.step(input, flush, this.#maxOutputLength + 1);
    const error = this.excessOf(step.output.length) ?? this.faultOf(step) ?? this.garbageAfter(step);
    if (error) throw error;
    return step;
  }
}

export function convertSync(mode: number, input: unknown, options?: Options) {
  const codec = new Codec(mode, options);
  try {
    return codec.convertAll(inputBytes(input), codec.finishFlush).output;
  } finally {
    codec.handle.close();
  }
}
