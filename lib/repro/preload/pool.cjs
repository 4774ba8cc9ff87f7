// --- zlib, crypto, WebAssembly and name lookups ---

const crypto = require('node:crypto');
const dns = require('node:dns');
const zlib = require('node:zlib');

function holdWork(owner, isPromise, names) {
  for (const name of names.split(' '))
    holdCall(owner, name, isPromise, (_, from) => track(`${name} in ${from}`, { part: 'pool' }));
}
holdWork(crypto, false, 'argon2 generateKey generateKeyPair hkdf pbkdf2 randomBytes randomFill scrypt sign verify');
holdWork(crypto.subtle, true, 'decrypt deriveBits deriveKey digest encrypt generateKey sign verify');
holdWork(globalThis.WebAssembly, true, 'compile instantiate');
holdWork(dns, false, 'lookup');
holdWork(dns.promises, true, 'lookup');

let zlibBase = zlib.Gzip.prototype;
while (!Object.hasOwn(zlibBase, '_transform')) zlibBase = Object.getPrototypeOf(zlibBase);
const converting = new WeakMap();

// The first of a chunk's results is its step, and the others follow it.
function holdResult(stream, run) {
  const call = converting.get(stream);
  converting.delete(stream);
  if (call) record(call, 'end');
  gate(call && stepOf(call, 'end'), run, { lane: stream });
}
wrap(zlibBase, '_transform', (original, [chunk, encoding, callback], stream) => {
  const kind = Object.keys(zlib).find((name) => /^[A-Z][a-z]/.test(name) && stream instanceof zlib[name]);
  converting.set(stream, track(`chunk through ${kind}`, { part: 'pool' }));
  original(chunk, encoding, (...results) => holdResult(stream, () => callback(...results)));
});
wrap(zlibBase, 'push', (original, args, stream) => {
  let wantsMore = true;
  holdResult(stream, () => (wantsMore = stream.destroyed || original(...args)));
  return wantsMore;
});
