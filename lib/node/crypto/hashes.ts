/** @inert */
import { isAnyArrayBuffer, normalizeEncoding } from '../../base/text/encodings';
import { LazyStream } from './lazy-stream';

type Data = string | ArrayBufferView;
type Options = { outputLength?: number; encoding?: string };

const native = binding('digest');
const errors = (): typeof import('../../base/errors') => require('../../base/errors');

function checkData(data: unknown, name = 'data'): void {
  if (typeof data === 'string' || ArrayBuffer.isView(data)) return;
  throw errors().invalidArgType(name, ['string', 'Buffer', 'TypedArray', 'DataView'], data);
}

/** Undefined, which means bytes, for a name that is no encoding. */
const knownEncoding = (name: unknown) => (name ? normalizeEncoding(`${name}`) : undefined);

export function invalidDigest(name: string): Error {
  return errors().codedError(TypeError, 'ERR_CRYPTO_INVALID_DIGEST', `Invalid digest: ${name}`);
}

function openHash(algorithm: string): Digester {
  if (typeof algorithm !== 'string') throw errors().invalidArgType('algorithm', 'string', algorithm);
  const digester = native.create(algorithm);
  if (!digester) throw new Error('Digest method not supported');
  return digester;
}

/** SHAKE has no length of its own. */
function outputLengthOf({ size }: Digester, algorithm: string, wanted: number | undefined): number {
  if (wanted === undefined) return size ?? (algorithm.endsWith('128') ? 16 : 32);
  const check: (value: unknown, name: string) => void =
    require<typeof import('../../base/validate')>('../../base/validate').validateUint32;
  check(wanted, 'options.outputLength');
  if (size === undefined || size === wanted) return wanted;
  throw errors().codedError(
    Error,
    'ERR_OSSL_EVP_NOT_XOF_OR_INVALID_LENGTH',
    `Output length ${wanted} is invalid for ${algorithm}`,
  );
}

abstract class Digest extends LazyStream {
  readonly #digester: Digester;
  readonly #length: number;
  /** Kept once a stream has ended, since `digest` may still ask for it. */
  #streamed: Uint8Array | undefined;
  declare push: (chunk: Uint8Array) => void;

  constructor(digester: Digester, length: number, options?: Options) {
    super(options);
    this.#digester = digester;
    this.#length = length;
  }

  update(data: Data, encoding?: string): this {
    if (typeof data !== 'string') checkData(data);
    const name = encoding ? knownEncoding(encoding) : undefined;
    if (name === 'hex' && typeof data === 'string' && data.length % 2)
      throw errors().invalidArgValue('encoding', encoding, `is invalid for data of length ${data.length}`);
    this.#digester.update(data, name);
    return this;
  }

  digest(encoding?: string) {
    const name = knownEncoding(encoding);
    if (!this.#streamed) return this.#digester.finish(name, this.#length);
    return name ? binding('text').decode(this.#streamed, name) : binding('buffer').from(this.#streamed);
  }

  _transform(chunk: Data, encoding: string, done: () => void): void {
    this.update(chunk, encoding);
    done();
  }

  _flush(done: () => void): void {
    this.#streamed = this.#digester.finish(undefined, this.#length);
    this.push(this.#streamed);
    done();
  }
}

export class Hash extends Digest {
  readonly #algorithm: string;
  readonly #digester: Digester;

  constructor(source: string | Hash, options?: Options) {
    const isCopy = typeof source === 'object' && source instanceof Hash;
    const algorithm = isCopy ? source.#algorithm : source;
    const digester = isCopy ? source.#digester.copy() : openHash(algorithm);
    super(digester, outputLengthOf(digester, algorithm, options?.outputLength), options);
    this.#algorithm = algorithm;
    this.#digester = digester;
  }

  copy(options?: Options): Hash {
    return new Hash(this, options);
  }
}

export class Hmac extends Digest {
  #isSpent = false;

  constructor(algorithm: string, key: unknown, options?: Options) {
    if (typeof algorithm !== 'string') throw errors().invalidArgType('hmac', 'string', algorithm);
    const { keyBytes }: typeof import('./keys') = require('./keys');
    const digester = native.create(algorithm, keyBytes(key, 'key', options?.encoding));
    if (!digester) throw invalidDigest(algorithm);
    super(digester, 0, options);
  }

  /** Unlike a hash, it answers a second call, with nothing. */
  override digest(encoding?: string) {
    if (this.#isSpent) return knownEncoding(encoding) ? '' : binding('buffer').create(0);
    this.#isSpent = true;
    return super.digest(encoding);
  }
}

// Functions, since programs call them with `new` too.
export function createHash(algorithm: string, options?: Options) {
  return new Hash(algorithm, options);
}

export function createHmac(algorithm: string, key: unknown, options?: Options) {
  return new Hmac(algorithm, key, options);
}

export function hash(
  algorithm: string,
  data: Data,
  output?: string | { outputEncoding?: string; outputLength?: number },
) {
  const digester = openHash(algorithm);
  checkData(data, 'input');
  const { outputEncoding = 'hex', outputLength } =
    typeof output === 'string' ? { outputEncoding: output } : (output ?? {});
  const encoding = knownEncoding(outputEncoding);
  if (!encoding && outputEncoding !== 'buffer') throw errors().invalidArgValue('outputEncoding', outputEncoding);
  const length = outputLengthOf(digester, algorithm, outputLength);
  digester.update(data);
  return digester.finish(encoding, length);
}

export const getHashes = () =>
  native
    .names()
    .split(' ')
    .filter((name) => name && native.create(name));

export function timingSafeEqual(left: ArrayBufferView, right: ArrayBufferView): boolean {
  for (const [at, bytes] of [left, right].entries()) {
    if (ArrayBuffer.isView(bytes) || isAnyArrayBuffer(bytes)) continue;
    throw errors().invalidArgType(`buf${at + 1}`, ['ArrayBuffer', 'Buffer', 'TypedArray', 'DataView'], bytes);
  }
  if (left.byteLength === right.byteLength) return native.areEqual(left, right);
  throw errors().codedError(
    RangeError,
    'ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH',
    'Input buffers must have the same byte length',
  );
}
