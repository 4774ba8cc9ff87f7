/** Secret keys. There are no public or private ones. */
import { invalidArgType } from '../../base/errors';
import { validateOneOf } from '../../base/validate';
import { keepSecret, keyBytes } from '../../web/crypto/key-bytes';

export { keyBytes };

export class KeyObject {
  constructor(type: string, bytes: Uint8Array) {
    validateOneOf(type, 'type', ['secret']);
    if (!(bytes instanceof Uint8Array)) throw invalidArgType('handle', 'object', bytes);
    keepSecret(this, new Uint8Array(bytes));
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
