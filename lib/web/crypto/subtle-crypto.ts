/** https://w3c.github.io/webcrypto/#subtlecrypto-interface, for secret keys. */
import { codedError, unsupported } from '../../base/errors';
import { refusal } from '../../base/refusal';
import { defineInterface, domException, illegalConstructor } from '../webidl';
import {
  algorithmFor,
  dataError,
  hashName,
  normalize,
  operationError,
  toBytes,
  toCount,
  unrecognized,
} from './algorithms';
import { type CryptoKey, factsOf, type KeyFacts } from './crypto-key';
import { digest } from './digests';
import { exportKey, importKey, toFormat, toUsages } from './key-formats';

/** Works at once, so that the caller may reuse its bytes, and settles after a trip through the thread pool. */
function viaPool<Result>(work: () => Result): Promise<Result> {
  return new Promise((resolve) => {
    const result = work();
    binding('pool').visit('crypto', () => resolve(result));
  });
}

function checkedKey(key: unknown): KeyFacts {
  const facts = factsOf(key);
  if (!facts) throw codedError(TypeError, 'ERR_INVALID_ARG_TYPE', 'The key is not of type CryptoKey');
  return facts;
}

function prepare<Member extends 'sign' | 'cipher' | 'derive'>(
  given: unknown,
  member: Member,
  key: unknown,
  usage: string,
) {
  const facts = checkedKey(key);
  const parameters = normalize(given);
  const algorithm = algorithmFor(parameters, member);
  if (!algorithm.usages.includes(usage)) throw unrecognized();
  if (algorithm.name !== facts.algorithm.name) throw domException('Key algorithm mismatch', 'InvalidAccessError');
  if (!facts.usages.includes(usage)) throw domException(`Unable to use this key to ${usage}`, 'InvalidAccessError');
  return { algorithm, parameters, facts };
}

function sign(given: unknown, key: unknown, data: unknown, usage: string): ArrayBuffer {
  const { algorithm, facts } = prepare(given, 'sign', key, usage);
  return algorithm.sign(facts, toBytes(data, 'data')).buffer;
}

function cipher(given: unknown, key: unknown, data: unknown, usage: string): ArrayBuffer {
  const { algorithm, parameters, facts } = prepare(given, 'cipher', key, usage);
  const encrypts = usage === 'encrypt' || usage === 'wrapKey';
  return algorithm.cipher(parameters, facts.bytes, toBytes(data, 'data'), encrypts).buffer;
}

function derive(given: unknown, key: unknown, usage: string, lengthOf: () => number | null): Promise<ArrayBuffer> {
  return new Promise((resolve, reject) => {
    const { algorithm, parameters, facts } = prepare(given, 'derive', key, usage);
    const length = lengthOf();
    if (length === null || length % 8) throw operationError('length must be a multiple of 8');
    algorithm.derive(parameters, facts.bytes, length / 8, (bits) =>
      bits ? resolve(new Uint8Array(bits).buffer) : reject(operationError()),
    );
  });
}

function parseJwk(bytes: ArrayBuffer): unknown {
  try {
    return JSON.parse(binding('text').decode(bytes));
  } catch {
    throw dataError('Invalid wrapped JWK key');
  }
}

/** @global node window worker */
export class SubtleCrypto {
  constructor() {
    throw illegalConstructor();
  }

  static supports = refusal('SubtleCrypto.supports');

  digest(algorithm: unknown, data: unknown): Promise<ArrayBuffer> {
    return viaPool(() => digest(hashName(algorithm), undefined, toBytes(data, 'data')).buffer);
  }

  sign(algorithm: unknown, key: CryptoKey, data: unknown): Promise<ArrayBuffer> {
    return viaPool(() => sign(algorithm, key, data, 'sign'));
  }

  verify(algorithm: unknown, key: CryptoKey, signature: unknown, data: unknown): Promise<boolean> {
    const { areEqual } = binding('digest');
    return viaPool(() => areEqual(sign(algorithm, key, data, 'verify'), toBytes(signature, 'signature')));
  }

  encrypt(algorithm: unknown, key: CryptoKey, data: unknown): Promise<ArrayBuffer> {
    return viaPool(() => cipher(algorithm, key, data, 'encrypt'));
  }

  decrypt(algorithm: unknown, key: CryptoKey, data: unknown): Promise<ArrayBuffer> {
    return viaPool(() => cipher(algorithm, key, data, 'decrypt'));
  }

  generateKey(algorithm: unknown, extractable: unknown, usages: unknown): Promise<CryptoKey> {
    return viaPool(() => {
      const parameters = normalize(algorithm);
      const bytes = new Uint8Array(algorithmFor(parameters, 'newKeyLength').newKeyLength(parameters) / 8);
      binding('loop').fillRandom(bytes);
      return importKey('raw', bytes, parameters, Boolean(extractable), toUsages(usages));
    });
  }

  deriveBits(algorithm: unknown, key: CryptoKey, length: unknown = null): Promise<ArrayBuffer> {
    return derive(algorithm, key, 'deriveBits', () => (length === null ? null : toCount(length, 'length')));
  }

  async deriveKey(algorithm: unknown, key: CryptoKey, type: unknown, extractable: unknown, usages: unknown) {
    const [parameters, wanted] = [normalize(type), toUsages(usages)];
    const { newKeyLength } = algorithmFor(parameters, 'describeKey');
    const bits = await derive(algorithm, key, 'deriveKey', () => newKeyLength?.(parameters) ?? null);
    return importKey('raw', bits, parameters, Boolean(extractable), wanted);
  }

  async importKey(format: unknown, data: unknown, algorithm: unknown, extractable: unknown, usages: unknown) {
    return importKey(toFormat(format), data, normalize(algorithm), Boolean(extractable), toUsages(usages));
  }

  async exportKey(format: unknown, key: CryptoKey): Promise<object> {
    return exportKey(toFormat(format), checkedKey(key));
  }

  wrapKey(format: unknown, key: CryptoKey, wrapper: CryptoKey, algorithm: unknown): Promise<ArrayBuffer> {
    return viaPool(() => {
      const exported = exportKey(toFormat(format), checkedKey(key));
      if (exported instanceof ArrayBuffer) return cipher(algorithm, wrapper, exported, 'wrapKey');
      const json = JSON.stringify(exported);
      const padded = normalize(algorithm).name === 'AES-KW' ? json.padEnd(Math.ceil(json.length / 8) * 8) : json;
      return cipher(algorithm, wrapper, binding('text').encode(padded), 'wrapKey');
    });
  }

  unwrapKey(
    format: unknown,
    wrapped: unknown,
    wrapper: CryptoKey,
    algorithm: unknown,
    type: unknown,
    extractable: unknown,
    usages: unknown,
  ): Promise<CryptoKey> {
    return viaPool(() => {
      const bytes = cipher(algorithm, wrapper, wrapped, 'unwrapKey');
      const data = format === 'jwk' ? parseJwk(bytes) : bytes;
      return importKey(toFormat(format), data, normalize(type), Boolean(extractable), toUsages(usages));
    });
  }
}

for (const name of ['getPublicKey', 'encapsulateBits', 'encapsulateKey', 'decapsulateBits', 'decapsulateKey']) {
  Reflect.set(SubtleCrypto.prototype, name, () => Promise.reject(unsupported(`crypto.subtle.${name}`)));
}

defineInterface(SubtleCrypto);

export const subtle: SubtleCrypto = Object.create(SubtleCrypto.prototype);
