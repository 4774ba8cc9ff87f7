import type { Buffer } from '../buffer';
import { codedError, outOfRange } from '../../base/errors';
import { validateFunction, validateInt32, validateInteger, validateString, validateUint32 } from '../../base/validate';
import { hkdf as expandKey } from '../../web/crypto/digests';
import { invalidDigest } from './hashes';
import { keyBytes } from './keys';

const native = binding('derive');

function checkedCallback<Callback>(callback: Callback): Callback {
  validateFunction(callback, 'callback');
  return callback;
}

type Pbkdf2Arguments = [password: unknown, salt: unknown, iterations: number, length: number, digest: string];

function runPbkdf2(
  callback: DeriveCallback | undefined,
  ...[password, salt, iterations, length, digest]: Pbkdf2Arguments
) {
  validateString(digest, 'digest');
  validateInt32(iterations, 'iterations', 1);
  validateInt32(length, 'keylen', 0);
  const key = native.pbkdf2(
    callback,
    keyBytes(password, 'password'),
    keyBytes(salt, 'salt'),
    length,
    iterations,
    digest,
  );
  if (key === null) throw invalidDigest(digest);
  return key;
}

export const pbkdf2Sync = (...args: Pbkdf2Arguments) => runPbkdf2(undefined, ...args) as Buffer;

export function pbkdf2(
  password: unknown,
  salt: unknown,
  iterations: number,
  length: number,
  digest: string,
  callback: DeriveCallback,
): void {
  validateString(typeof digest === 'function' ? undefined : digest, 'digest');
  runPbkdf2(checkedCallback(callback), password, salt, iterations, length, digest);
}

type ScryptOptions = Partial<Record<'N' | 'cost' | 'r' | 'blockSize' | 'p' | 'parallelization' | 'maxmem', number>>;

function runScrypt(
  callback: DeriveCallback | undefined,
  password: unknown,
  salt: unknown,
  length: number,
  options: ScryptOptions = {},
) {
  validateInt32(length, 'keylen', 0);
  const read = (short: keyof ScryptOptions, long: keyof ScryptOptions, fallback: number) => {
    if (options[short] !== undefined && options[long] !== undefined) {
      throw codedError(
        TypeError,
        'ERR_INCOMPATIBLE_OPTION_PAIR',
        `Option "${short}" cannot be used in combination with option "${long}"`,
      );
    }
    const value = options[short] ?? options[long] ?? 0;
    validateUint32(value, short in options ? short : long);
    return value || fallback;
  };
  validateInteger(options.maxmem ?? 0, 'maxmem', 0);
  const parameters = [
    read('N', 'cost', 16384),
    read('r', 'blockSize', 8),
    read('p', 'parallelization', 1),
    options.maxmem || 32 << 20,
  ] as const;
  const key = native.scrypt(callback, keyBytes(password, 'password'), keyBytes(salt, 'salt'), length, ...parameters);
  if (key === null) throw codedError(RangeError, 'ERR_CRYPTO_INVALID_SCRYPT_PARAMS', 'Invalid scrypt params');
  return key;
}

export const scryptSync = (password: unknown, salt: unknown, length: number, options?: ScryptOptions) =>
  runScrypt(undefined, password, salt, length, options);

export function scrypt(
  password: unknown,
  salt: unknown,
  length: number,
  options: ScryptOptions | DeriveCallback,
  callback?: DeriveCallback,
): void {
  if (callback === undefined) runScrypt(checkedCallback(options as DeriveCallback), password, salt, length);
  else runScrypt(checkedCallback(callback), password, salt, length, options as ScryptOptions);
}

export function hkdfSync(digest: string, secret: unknown, salt: unknown, info: unknown, length: number): ArrayBuffer {
  validateString(digest, 'digest');
  validateInteger(length, 'length', 0);
  const context = keyBytes(info, 'info');
  if (context.length > 1024) throw outOfRange('info', 'must not contain more than 1024 bytes', context.length);
  const [material, seasoning] = [keyBytes(secret, 'ikm'), keyBytes(salt, 'salt')];
  if (!binding('digest').create(digest, seasoning)) throw invalidDigest(digest);
  const key = expandKey(digest, material, seasoning, context, length);
  if (!key) throw codedError(RangeError, 'ERR_CRYPTO_INVALID_KEYLEN', 'Invalid key length');
  return key.buffer;
}

export function hkdf(
  digest: string,
  secret: unknown,
  salt: unknown,
  info: unknown,
  length: number,
  callback: (error: null, key: ArrayBuffer) => void,
): void {
  const key = hkdfSync(digest, secret, salt, info, length);
  checkedCallback(callback);
  binding('pool').visit('crypto', () => callback(null, key));
}
