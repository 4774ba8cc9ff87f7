/** Secret keys. There are no public or private ones. @inert */
import { invalidArgType, invalidArgValue } from '../../base/errors';
import { validateFunction, validateInteger, validateObject, validateOneOf, validateString } from '../../base/validate';
import { keepSecret, keyBytes } from '../../web/crypto/key-bytes';

export { keyBytes };

export class KeyObject {
  constructor(type: string, bytes: Uint8Array) {
    validateOneOf(type, 'type', ['secret']);
    if (!(bytes instanceof Uint8Array)) throw invalidArgType('handle', 'object', bytes);
    keepSecret(this, new Uint8Array(bytes));
  }

  static from(key: unknown): KeyObject {
    const facts = require<typeof import('../../web/crypto/crypto-key')>('../../web/crypto/crypto-key').factsOf(key);
    if (!facts) throw invalidArgType('key', 'CryptoKey', key);
    return new KeyObject('secret', facts.bytes);
  }

  toCryptoKey(algorithm: unknown, extractable: unknown, usages: unknown): object {
    const { normalize }: typeof import('../../web/crypto/algorithms') = require('../../web/crypto/algorithms');
    const formats: typeof import('../../web/crypto/key-formats') = require('../../web/crypto/key-formats');
    const bytes = keyBytes(this, 'this');
    return formats.importKey('raw', bytes, normalize(algorithm), Boolean(extractable), formats.toUsages(usages));
  }

  get type(): string {
    return 'secret';
  }

  get symmetricKeySize(): number {
    return keyBytes(this, 'this').length;
  }

  export({ format = 'buffer' } = {}) {
    validateOneOf(format, 'options.format', ['buffer', 'jwk']);
    const bytes = binding('buffer').from(keyBytes(this, 'this'));
    return format === 'jwk' ? { kty: 'oct', k: bytes.toString('base64url') } : bytes;
  }

  equals(other: KeyObject): boolean {
    if (!(other instanceof KeyObject)) throw invalidArgType('otherKeyObject', 'KeyObject', other);
    return binding('digest').areEqual(keyBytes(this, 'this'), keyBytes(other, 'otherKeyObject'));
  }

  get [Symbol.toStringTag](): string {
    return 'KeyObject';
  }
}

export function createSecretKey(key: unknown, encoding?: string) {
  return new KeyObject('secret', keyBytes(key, 'key', encoding));
}

export function generateKeySync(type: string, options: { length: number }): KeyObject {
  validateString(type, 'type');
  validateObject(options, 'options');
  if (type === 'hmac') validateInteger(options.length, 'options.length', 8, 2 ** 31 - 1);
  else if (type === 'aes') validateOneOf(options.length, 'options.length', [128, 192, 256]);
  else throw invalidArgValue('type', type, 'must be a supported key type');
  const bytes = new Uint8Array(options.length >> 3);
  binding('loop').fillRandom(bytes);
  return new KeyObject('secret', bytes);
}

export function generateKey(type: string, options: { length: number }, done: (error: null, key: KeyObject) => void) {
  validateFunction(done, 'callback');
  const key = generateKeySync(type, options);
  binding('pool').visit('crypto', () => done(null, key));
}
