import { defineLate, exportLate } from '../../base/late';

const web = (): typeof import('../../web/crypto') => require('../../web/crypto');
const random = (): typeof import('./random') => require('./random');

binding('digest').expectUse('sha1');

exportLate(exports, random, ['randomBytes', 'randomFill', 'randomFillSync', 'randomInt', 'randomUUID']);
exportLate(exports, (): typeof import('./keys') => require('./keys'), [
  'KeyObject',
  'createSecretKey',
  'generateKey',
  'generateKeySync',
]);
exportLate(exports, (): typeof import('./hashes') => require('./hashes'), [
  'Hash',
  'Hmac',
  'createHash',
  'createHmac',
  'getHashes',
  'hash',
  'timingSafeEqual',
]);
exportLate(exports, (): typeof import('./derive') => require('./derive'), [
  'hkdf',
  'hkdfSync',
  'pbkdf2',
  'pbkdf2Sync',
  'scrypt',
  'scryptSync',
]);
exportLate(exports, (): typeof import('./ciphers') => require('./ciphers'), [
  'Cipheriv',
  'Decipheriv',
  'createCipheriv',
  'createDecipheriv',
  'getCiphers',
]);
defineLate(exports, ['webcrypto', 'subtle'], (name) => (name === 'subtle' ? web().crypto.subtle : web().crypto));
defineLate(exports, ['pseudoRandomBytes'], () => random().randomBytes);

export const getRandomValues = (target: ArrayBufferView) => web().crypto.getRandomValues(target);
export const getFips = () => 0;
/** Those of Node are all for public keys and TLS. */
defineLate(exports, ['constants'], () => require<typeof import('../tls/constants')>('../tls/constants').TLS_CONSTANTS);

// Packages import these by name, and then often never call them.
const ABSENT =
  'Certificate DiffieHellman DiffieHellmanGroup ECDH Sign Verify X509Certificate argon2 argon2Sync ' +
  'checkPrime checkPrimeSync createDiffieHellman createDiffieHellmanGroup createECDH ' +
  'createPrivateKey createPublicKey createSign createVerify decapsulate diffieHellman encapsulate ' +
  'generateKeyPair generateKeyPairSync generatePrime generatePrimeSync getCipherInfo getDiffieHellman ' +
  'privateDecrypt privateEncrypt publicDecrypt publicEncrypt setEngine setFips sign verify ' +
  'createMac getMacs parsePKCS12 randomUUIDv7 secureHeapUsed';

for (const name of ABSENT.split(' ')) {
  // Not an arrow, so that it can be constructed and extended.
  exports[name] = function () {
    const { unsupported }: typeof import('../../base/errors') = require('../../base/errors');
    throw unsupported(`crypto.${name}`);
  };
}

export const getCurves = (): string[] => [];
