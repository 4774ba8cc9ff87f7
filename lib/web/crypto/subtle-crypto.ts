/** https://w3c.github.io/webcrypto/#subtlecrypto-interface, as far as digests and HMAC. */
import { isAnyArrayBuffer } from '../../base/text/encodings';
import { keepSecret, keyBytes } from './key-bytes';
import { invalidArgType, unsupported } from '../../base/errors';
import { DOMException } from '../dom-exception';
import { defineInterface, illegalConstructor } from '../webidl';

type Algorithm = string | { name: string; hash?: Algorithm };
type Bytes = ArrayBufferView | ArrayBufferLike;

const native = binding('digest');
const nameOf = (algorithm?: Algorithm) =>
  `${typeof algorithm === 'object' ? algorithm?.name : algorithm}`.toUpperCase();

function digestName(algorithm?: Algorithm): string {
  const name = nameOf(algorithm);
  if (/^SHA-(?:1|256|384|512)$|^SHA3-(?:256|384|512)$/.test(name)) return name;
  throw new DOMException('Unrecognized algorithm name', 'NotSupportedError');
}

function checked(data: unknown, name: string): Bytes {
  if (ArrayBuffer.isView(data) || isAnyArrayBuffer(data)) return data;
  throw invalidArgType(name, ['ArrayBuffer', 'Buffer', 'TypedArray', 'DataView'], data);
}

function compute(hash: string, data: Bytes, key?: Uint8Array): ArrayBuffer {
  const digester = native.create(hash, key) as Digester;
  digester.update(checked(data, 'data'));
  return binding('text').encode(digester.finish('latin1') as string, 'latin1').buffer;
}

/** Works at once, so that the caller may reuse its bytes, and settles after a trip through the thread pool. */
function viaPool<Result>(work: () => Result): Promise<Result> {
  return new Promise((resolve) => {
    const result = work();
    binding('pool').visit('crypto', () => resolve(result));
  });
}

const permit = Symbol();

/** @global node window worker */
export class CryptoKey {
  readonly type = 'secret';

  constructor(
    token: symbol,
    readonly extractable: boolean,
    readonly algorithm: { name: string; hash: { name: string }; length: number },
    readonly usages: string[],
  ) {
    if (token !== permit) throw illegalConstructor();
  }
}

function sign(algorithm: Algorithm, key: CryptoKey, data: Bytes, usage: string): ArrayBuffer {
  if (!(key instanceof CryptoKey)) throw invalidArgType('key', 'CryptoKey', key);
  if (nameOf(algorithm) !== key.algorithm.name || !key.usages.includes(usage)) {
    throw new DOMException(`Unable to use this key to ${usage}`, 'InvalidAccessError');
  }
  return compute(key.algorithm.hash.name, data, keyBytes(key, 'key'));
}

/** @global node window worker */
export class SubtleCrypto {
  constructor() {
    throw illegalConstructor();
  }

  digest(algorithm: Algorithm, data: Bytes): Promise<ArrayBuffer> {
    return viaPool(() => compute(digestName(algorithm), data));
  }

  async importKey(
    format: string,
    data: Bytes,
    algorithm: Algorithm,
    extractable: boolean,
    usages: string[],
  ): Promise<CryptoKey> {
    if (format !== 'raw' || nameOf(algorithm) !== 'HMAC')
      throw unsupported(`crypto.subtle.importKey for ${format} ${nameOf(algorithm)} keys`);
    const hash = { name: digestName((algorithm as Exclude<Algorithm, string>).hash) };
    const bytes = new Uint8Array(keyBytes(checked(data, 'keyData'), 'keyData'));
    if (usages.length === 0 || usages.some((usage) => usage !== 'sign' && usage !== 'verify')) {
      throw new DOMException('Unsupported key usage for an HMAC key', 'SyntaxError');
    }
    if (bytes.length === 0) throw new DOMException('Zero-length key is not supported', 'DataError');
    const key = new CryptoKey(permit, Boolean(extractable), { name: 'HMAC', hash, length: bytes.length * 8 }, [
      ...usages,
    ]);
    keepSecret(key, bytes);
    return key;
  }

  sign(algorithm: Algorithm, key: CryptoKey, data: Bytes): Promise<ArrayBuffer> {
    return viaPool(() => sign(algorithm, key, data, 'sign'));
  }

  verify(algorithm: Algorithm, key: CryptoKey, signature: Bytes, data: Bytes): Promise<boolean> {
    return viaPool(() => native.areEqual(sign(algorithm, key, data, 'verify'), checked(signature, 'signature')));
  }
}

for (const name of [
  'encrypt',
  'decrypt',
  'generateKey',
  'deriveKey',
  'deriveBits',
  'exportKey',
  'wrapKey',
  'unwrapKey',
]) {
  Reflect.set(SubtleCrypto.prototype, name, () => Promise.reject(unsupported(`crypto.subtle.${name}`)));
}

defineInterface(CryptoKey);
defineInterface(SubtleCrypto);

export const subtle: SubtleCrypto = Object.create(SubtleCrypto.prototype);
