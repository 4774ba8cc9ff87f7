/** The bytes behind a `CryptoKey` or a `KeyObject`. @inert */
import { invalidArgType } from '../../base/errors';
import { bytesOf, isAnyArrayBuffer } from '../../base/text/encodings';

const secrets = new WeakMap<object, Uint8Array>();

/** Lets a key object stand for these bytes. */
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
