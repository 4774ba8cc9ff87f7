/** https://w3c.github.io/webcrypto/#crypto-interface */
import { randomUUID } from './random';
import { defineInterface, domException, illegalConstructor } from '../webidl';

/** @global node window worker */
export class Crypto {
  constructor() {
    throw illegalConstructor();
  }

  get subtle() {
    const { subtle }: typeof import('./subtle-crypto') = require('./subtle-crypto');
    return subtle;
  }

  getRandomValues<Target extends ArrayBufferView>(target: Target): Target {
    if (!ArrayBuffer.isView(target) || !/Int|Uint/.test(Reflect.get(target, Symbol.toStringTag) as string)) {
      throw domException('The data argument must be an integer-type TypedArray', 'TypeMismatchError');
    }
    if (target.byteLength > 65536)
      throw domException('The requested length exceeds 65,536 bytes', 'QuotaExceededError');
    binding('loop').fillRandom(target);
    return target;
  }

  randomUUID(): string {
    return randomUUID();
  }
}

defineInterface(Crypto);

/** @global node window worker enumerable */
export const crypto: Crypto = Object.create(Crypto.prototype);
