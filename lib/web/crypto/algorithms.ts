/** Web Crypto's algorithms for secret keys. */
import { codedError, unsupported } from '../../base/errors';
import { bytesOf, isAnyArrayBuffer } from '../../base/text/encodings';
import { domException } from '../webidl';
import type { KeyAlgorithm, KeyFacts } from './crypto-key';
import { digest, hkdf } from './digests';

export type Parameters = { name: string } & Record<string, unknown>;
type Bytes = Uint8Array<ArrayBuffer>;

export interface Algorithm {
  name: string;
  usages: string[];
  /** Checks a key's length in bits, and gives its `algorithm`. */
  describeKey(parameters: Parameters, bits: number): KeyAlgorithm;
  /** In bits. An algorithm that has none only derives, and its keys are never made or exported. */
  newKeyLength?(parameters: Parameters): number;
  jwkName?(key: KeyAlgorithm): string;
  sign?(key: KeyFacts, data: Uint8Array): Bytes;
  cipher?(parameters: Parameters, key: Uint8Array, data: Uint8Array, encrypts: boolean): Bytes;
  derive?(parameters: Parameters, key: Uint8Array, length: number, done: (bits?: Uint8Array) => void): void;
}

/** Each with its block, in bits. */
const HASHES: Record<string, number | undefined> = {
  'SHA-1': 512,
  'SHA-256': 512,
  'SHA-384': 1024,
  'SHA-512': 1024,
  'SHA3-256': 1088,
  'SHA3-384': 832,
  'SHA3-512': 576,
};

const LACKING = /^(?:RSA|ECD|ED\d|X\d|ML-|ARGON2|KMAC|CSHAKE|TURBOSHAKE|KT\d|AES-OCB|CHACHA20)/;

export const unrecognized = () => domException('Unrecognized algorithm name', 'NotSupportedError');
export const operationError = (reason = 'The operation failed for an operation-specific reason') =>
  domException(reason, 'OperationError');
export const dataError = (reason: string) => domException(reason, 'DataError');

function required(parameters: Record<string, unknown>, name: string): unknown {
  const value = parameters[name];
  if (value !== undefined) return value;
  throw codedError(TypeError, 'ERR_MISSING_OPTION', `Failed to normalize algorithm: '${name}' is required`);
}

export function toCount(value: unknown, name: string): number {
  const count = Math.trunc(+(value as number));
  if (count >= 0 && count < 2 ** 32) return count;
  const code = Number.isFinite(count) ? 'ERR_OUT_OF_RANGE' : 'ERR_INVALID_ARG_TYPE';
  throw codedError(TypeError, code, `${name} is outside the expected range of 0 to 4294967295`);
}

export function toBytes(value: unknown, name: string): Uint8Array {
  if (ArrayBuffer.isView(value) || isAnyArrayBuffer(value)) return bytesOf(value);
  throw codedError(TypeError, 'ERR_INVALID_ARG_TYPE', `${name} is not an ArrayBuffer or a view of one`);
}

const countIn = (parameters: Parameters, name: string) => toCount(required(parameters, name), name);
const bytesIn = (parameters: Parameters, name: string) => toBytes(required(parameters, name), name);

/** With the name in capitals. */
export function normalize(given: unknown): Parameters {
  const source = (Object(given) === given ? given : { name: `${given}` }) as Parameters;
  const name = `${required(source, 'name')}`.toUpperCase();
  if (LACKING.test(name)) throw unsupported(`${source.name} in crypto.subtle`);
  return Object.create(source, { name: { value: name } });
}

export function hashName(given: unknown): string {
  const { name } = normalize(given);
  if (!HASHES[name]) throw unrecognized();
  return name;
}

const hashIn = (parameters: Parameters) => hashName(required(parameters, 'hash'));

function join(first: Uint8Array, second: Uint8Array): Bytes {
  const both = new Uint8Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}

function openAes(mode: string, key: Uint8Array, iv: Uint8Array, encrypts: boolean): CipherState {
  const state = binding('cipher').create(`aes-${key.length * 8}-${mode}`, encrypts);
  if (!state?.start(key, iv)) throw operationError();
  return state;
}

function runCipher(state: CipherState, data: Uint8Array): Bytes {
  const most = state.update(data);
  const rest = most && state.finish();
  if (!most || !rest) throw operationError();
  return join(most, rest);
}

function gcm(parameters: Parameters, key: Uint8Array, data: Uint8Array, encrypts: boolean): Bytes {
  const { additionalData, tagLength = 128 } = parameters;
  const size = toCount(tagLength, 'tagLength') / 8;
  if (![4, 8, 12, 13, 14, 15, 16].includes(size))
    throw operationError(`${tagLength} is not a valid AES-GCM tag length`);
  const iv = bytesIn(parameters, 'iv');
  const state = openAes('gcm', key, iv, encrypts);
  if (additionalData !== undefined) state.authenticate(toBytes(additionalData, 'additionalData'));
  if (!encrypts) {
    if (data.length < size) throw operationError('The provided data is too small');
    state.expectTag(data.subarray(-size));
    return runCipher(state, data.subarray(0, -size));
  }
  const encrypted = runCipher(state, data);
  const tag = new Uint8Array(size);
  state.readTag(tag);
  return join(encrypted, tag);
}

/** Only the counter's last `length` bits count, and OpenSSL would carry into the others. */
function ctr(parameters: Parameters, key: Uint8Array, data: Uint8Array): Bytes {
  const [counter, length] = [bytesIn(parameters, 'counter'), countIn(parameters, 'length')];
  if (counter.length !== 16) throw operationError('algorithm.counter must contain exactly 16 bytes');
  if (length < 1 || length > 128) throw operationError('AES-CTR algorithm.length must be between 1 and 128');
  if (data.length > 16 * 2 ** length) throw operationError();
  const span = 2n ** BigInt(length);
  const start = BigInt(`0x${binding('text').decode(counter, 'hex')}`);
  const split = Number(span - (start % span)) * 16;
  const wrapped = binding('text').encode((start - (start % span)).toString(16).padStart(32, '0'), 'hex');
  const run = (iv: Uint8Array, part: Uint8Array) => runCipher(openAes('ctr', key, iv, true), part);
  return join(run(counter, data.subarray(0, split)), run(wrapped, data.subarray(split)));
}

function aes(mode: string, cipher: Algorithm['cipher']): Algorithm {
  const name = `AES-${mode}`;
  const isLength = (bits: number) => bits === 128 || bits === 192 || bits === 256;
  return {
    name,
    usages: [...(mode === 'KW' ? [] : ['encrypt', 'decrypt']), 'wrapKey', 'unwrapKey'],
    describeKey(_, length) {
      if (!isLength(length)) throw dataError('Invalid key length');
      return { name, length };
    },
    newKeyLength(parameters) {
      const length = countIn(parameters, 'length');
      if (!isLength(length)) throw operationError('AES key length must be 128, 192, or 256 bits');
      return length;
    },
    jwkName: ({ length }) => `A${length}${mode}`,
    cipher,
  };
}

const HMAC: Algorithm = {
  name: 'HMAC',
  usages: ['sign', 'verify'],
  describeKey(parameters, bits) {
    const hash = { name: hashIn(parameters) };
    const length = toCount(parameters.length ?? bits, 'length');
    if (length === 0) throw dataError('Zero-length key is not supported');
    if (length % 8) throw unsupported('An HMAC key that is not whole bytes');
    if (length !== bits) throw dataError('Invalid key length');
    return { name: 'HMAC', length, hash };
  },
  newKeyLength(parameters) {
    const length = toCount(parameters.length ?? HASHES[hashIn(parameters)], 'length');
    if (length === 0) throw operationError('Zero-length key is not supported');
    return length;
  },
  jwkName: ({ hash }) => (hash?.name.startsWith('SHA-') ? `HS${hash.name.slice(4)}` : ''),
  sign: ({ algorithm, bytes }, data) => digest(algorithm.hash?.name as string, bytes, data),
};

const deriving = (name: string, derive: Algorithm['derive']): Algorithm => ({
  name,
  usages: ['deriveKey', 'deriveBits'],
  describeKey: () => ({ name }),
  derive,
});

const ALGORITHMS = [
  HMAC,
  aes('GCM', gcm),
  aes('CTR', ctr),
  aes('CBC', (parameters, key, data, encrypts) =>
    runCipher(openAes('cbc', key, bytesIn(parameters, 'iv'), encrypts), data),
  ),
  aes('KW', (_, key, data, encrypts) => runCipher(openAes('wrap', key, new Uint8Array(8).fill(0xa6), encrypts), data)),
  deriving('PBKDF2', (parameters, key, length, done) => {
    const [hash, salt, rounds] = [hashIn(parameters), bytesIn(parameters, 'salt'), countIn(parameters, 'iterations')];
    if (rounds === 0 || rounds >= 2 ** 31) throw operationError('iterations is out of range');
    binding('derive').pbkdf2((_, bits) => done(bits), key, salt, length, rounds, hash);
  }),
  deriving('HKDF', (parameters, key, length, done) => {
    const bits = hkdf(hashIn(parameters), key, bytesIn(parameters, 'salt'), bytesIn(parameters, 'info'), length);
    binding('pool').visit('crypto', () => done(bits));
  }),
];

/** The algorithm of this name, which must have `member`. */
export function algorithmFor<Member extends keyof Algorithm>({ name }: { name: string }, member: Member) {
  const algorithm = ALGORITHMS.find((each) => each.name === name);
  if (!algorithm?.[member]) throw unrecognized();
  return algorithm as Algorithm & Required<Pick<Algorithm, Member>>;
}
