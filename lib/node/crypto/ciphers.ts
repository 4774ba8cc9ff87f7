import { Buffer } from '../buffer';
import { StringDecoder } from '../string_decoder';
import { codedError, unsupported } from '../../base/errors';
import { validateString } from '../../base/validate';
import { keyBytes } from './keys';
import { LazyStream } from './lazy-stream';

type Options = { authTagLength?: number; encoding?: string };
type Arguments = [algorithm: string, key: unknown, iv: unknown, options?: Options];

const badState = (method: string) =>
  codedError(Error, 'ERR_CRYPTO_INVALID_STATE', `Invalid state for operation ${method}`);
const badTag = (length: number) =>
  codedError(TypeError, 'ERR_CRYPTO_INVALID_AUTH_TAG', `Invalid authentication tag length: ${length}`);
const unauthentic = () => new Error('Unsupported state or unable to authenticate data');

function open(encrypts: boolean, ...[algorithm, key, iv, options]: Arguments): CipherState {
  validateString(algorithm, 'cipher');
  const secret = keyBytes(key, 'key', options?.encoding);
  const vector = iv === null ? Buffer.alloc(0) : keyBytes(iv, 'iv');
  const state = binding('cipher').create(algorithm, encrypts);
  if (state === null) throw unsupported(`The cipher ${algorithm}`);
  if (!state) throw codedError(Error, 'ERR_CRYPTO_UNKNOWN_CIPHER', 'Unknown cipher');
  if (secret.length !== state.keyLength)
    throw codedError(RangeError, 'ERR_CRYPTO_INVALID_KEYLEN', 'Invalid key length');
  if (!state.start(secret, vector))
    throw codedError(TypeError, 'ERR_CRYPTO_INVALID_IV', 'Invalid initialization vector');
  return state;
}

abstract class Cipher extends LazyStream {
  readonly #state: CipherState;
  readonly #encrypts: boolean;
  readonly #tagLength: number;
  #tag: Uint8Array | undefined;
  #isFinished = false;
  #leftOver = 0;
  #decoder: StringDecoder | undefined;
  declare push: (chunk: Uint8Array) => void;

  constructor(encrypts: boolean, ...args: Arguments) {
    super(args[3]);
    this.#state = open(encrypts, ...args);
    this.#encrypts = encrypts;
    this.#tagLength = args[3]?.authTagLength ?? 16;
    if (this.#state.authenticates && ![4, 8, 12, 13, 14, 15, 16].includes(this.#tagLength))
      throw badTag(this.#tagLength);
  }

  #present(output: Buffer, encoding: string | undefined): Buffer | string {
    if (!encoding || encoding === 'buffer') return output;
    this.#decoder ??= new StringDecoder(encoding);
    return this.#isFinished ? this.#decoder.end(output) : this.#decoder.write(output);
  }

  update(data: unknown, inputEncoding?: string, outputEncoding?: string): Buffer | string {
    const input = keyBytes(data, 'data', inputEncoding || undefined);
    const output = this.#isFinished ? null : this.#state.update(input);
    if (!output) throw new Error('Trying to add data in unsupported state');
    this.#leftOver = (this.#leftOver + input.length) % 16;
    return this.#present(output, outputEncoding);
  }

  final(outputEncoding?: string): Buffer | string {
    if (this.#isFinished) throw codedError(Error, 'ERR_CRYPTO_INVALID_STATE', 'Invalid state');
    this.#isFinished = true;
    const { authenticates } = this.#state;
    const output = authenticates && !this.#encrypts && !this.#tag ? null : this.#state.finish();
    if (output) return this.#present(output, outputEncoding);
    if (authenticates) throw unauthentic();
    const [code, reason] =
      this.#leftOver > 0 ? ['WRONG_FINAL_BLOCK_LENGTH', 'wrong final block length'] : ['BAD_DECRYPT', 'bad decrypt'];
    throw Object.assign(new Error(reason), { reason, code: `ERR_OSSL_${code}` });
  }

  setAutoPadding(pads = true): this {
    if (this.#isFinished || !this.#state.setPadding(pads)) throw badState('setAutoPadding');
    return this;
  }

  setAAD(data: unknown, options?: Options): this {
    const bytes = keyBytes(data, 'aadbuf', options?.encoding);
    if (this.#isFinished || !this.#state.authenticates || !this.#state.authenticate(bytes)) throw badState('setAAD');
    return this;
  }

  getAuthTag(): Buffer {
    const tag = Buffer.alloc(this.#tagLength);
    if (!this.#encrypts || !this.#isFinished || !this.#state.authenticates || !this.#state.readTag(tag))
      throw badState('getAuthTag');
    return tag;
  }

  setAuthTag(tag: unknown, encoding?: string): this {
    const bytes = keyBytes(tag, 'buffer', encoding);
    if (this.#encrypts || this.#isFinished || this.#tag || !this.#state.authenticates) throw badState('setAuthTag');
    // A tag shorter than was asked for would be easier to forge.
    if (bytes.length !== this.#tagLength || !this.#state.expectTag(bytes)) throw badTag(bytes.length);
    this.#tag = bytes;
    return this;
  }

  _transform(chunk: unknown, encoding: string, done: () => void): void {
    this.push(this.update(chunk, encoding) as Buffer);
    done();
  }

  _flush(done: (error?: unknown) => void): void {
    try {
      this.push(this.final() as Buffer);
    } catch (error) {
      done(error);
      return;
    }
    done();
  }
}

export class Cipheriv extends Cipher {
  constructor(...args: Arguments) {
    super(true, ...args);
  }
}

export class Decipheriv extends Cipher {
  constructor(...args: Arguments) {
    super(false, ...args);
  }
}

export function createCipheriv(...args: Arguments) {
  return new Cipheriv(...args);
}

export function createDecipheriv(...args: Arguments) {
  return new Decipheriv(...args);
}

/** The usual ones. Any other that OpenSSL has in these modes works too. */
export function getCiphers(): string[] {
  const modes = ['cbc', 'cfb', 'ctr', 'ecb', 'gcm', 'ofb'];
  return [
    ...[128, 192, 256].flatMap((bits) => modes.map((mode) => `aes-${bits}-${mode}`)),
    'chacha20',
    'chacha20-poly1305',
  ];
}
