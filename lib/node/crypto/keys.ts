/** Secret keys. There are no public or private ones. */
import { bytesOf, isAnyArrayBuffer } from '../../base/text/encodings';
import { invalidArgType } from '../../base/errors';
import { validateOneOf } from '../../base/validate';

const secrets = new WeakMap<object, Uint8Array>();

export class KeyObject {
  constructor(type: string, bytes: Uint8Array) {
    validateOneOf(type, 'type', ['secret']);
    if (!(bytes instanceof Uint8Array)) throw invalidArgType('handle', 'object', bytes);
    secrets.set(this, new Uint8Array(bytes));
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

/** Lets another kind of key object stand for these bytes. */
export function keepSecret(key: object, bytes: Uint8Array): void {
  secrets.set(key, bytes);
}

/** Of a string, any bytes or a key object. */
export function keyBytes(value: unknown, name: string, encoding?: string): Uint8Array {
  if (typeof value === 'string') return binding('text').encode(value, encoding === 'buffer' ? undefined : encoding);
  const bytes = ArrayBuffer.isView(value) || isAnyArrayBuffer(value) ? bytesOf(value) : secrets.get(value as object);
  if (bytes) return bytes;
  throw invalidArgType(name, ['string', 'ArrayBuffer', 'Buffer', 'TypedArray', 'DataView'], value);
}

export const createSecretKey = (key: unknown, encoding?: string) =>
  new KeyObject('secret', keyBytes(key, 'key', encoding));
