const assert = require('assert');
const crypto = require('crypto');
const { Readable } = require('stream');
const { pipeline } = require('stream/promises');
const { promisify } = require('util');

const hex = (bytes) => Buffer.from(bytes).toString('hex');
const SHA256_OF_ABC = 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad';

async function main() {
  const hash = crypto.createHash('sha256');
  await pipeline(Readable.from(['a', 'bc']), hash);
  assert.strictEqual(hash.digest('hex'), SHA256_OF_ABC);
  assert.strictEqual(hex(await crypto.subtle.digest('SHA-256', Buffer.from('abc'))), SHA256_OF_ABC);
  await assert.rejects(crypto.subtle.digest('MD5', Buffer.alloc(1)), { name: 'NotSupportedError' });

  // RFC 6070, RFC 7914 and RFC 4231.
  assert.strictEqual(
    hex(await promisify(crypto.pbkdf2)('password', 'salt', 2, 20, 'sha1')),
    'ea6c014dc72d6f8ccd1ed92ace1d41f0d8de8957',
  );
  assert.strictEqual(hex(await promisify(crypto.scrypt)('', '', 8, { N: 16, r: 1 })), '77d6576238657b20');
  const key = await crypto.subtle.importKey('raw', Buffer.from('Jefe'), { name: 'HMAC', hash: 'SHA-256' }, false, [
    'sign',
    'verify',
  ]);
  const question = Buffer.from('what do ya want for nothing?');
  const signature = await crypto.subtle.sign('HMAC', key, question);
  assert.strictEqual(hex(signature), '5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843');
  assert.strictEqual(await crypto.subtle.verify('HMAC', key, signature, question), true);
  assert.strictEqual(await crypto.subtle.verify('HMAC', key, signature, question.subarray(1)), false);

  const ids = new Set(Array.from({ length: 300 }, () => globalThis.crypto.randomUUID()));
  assert.strictEqual(ids.size, 300);
  for (const id of ids) assert.match(id, /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
  assert.deepStrictEqual(new Set(Array.from({ length: 300 }, () => crypto.randomInt(-1, 2))), new Set([-1, 0, 1]));
  assert.notDeepStrictEqual(await promisify(crypto.randomBytes)(16), crypto.randomBytes(16));
  const words = crypto.randomFillSync(new BigUint64Array(3), 1, 1);
  assert.deepStrictEqual([...words].map(Boolean), [false, true, false]);
  process.exitCode = 0;
}

process.exitCode = 1;
main();
