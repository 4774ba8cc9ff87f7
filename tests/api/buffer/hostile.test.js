// real only, rondo only: calls the natives behind these APIs with arguments meant to break them.
// It counts under the sanitizers. Node itself aborts on some of these.
const assert = require('assert');
const crypto = require('crypto');
const { EventEmitter } = require('events');
const path = require('path');
const util = require('util');
const zlib = require('zlib');

let seed = 1;
function pick(choices) {
  seed = (Math.imul(seed, 1103515245) + 12345) >>> 0;
  return choices[(seed >>> 8) % choices.length];
}

let storage;
const converting = (effect, result) => ({
  [Symbol.toPrimitive]() {
    effect();
    return result;
  },
});
const detach = () => storage.detached || storage.transfer();
const shrink = () => storage.detached || storage.resize(2);
const revoked = Proxy.revocable([], {});
revoked.revoke();

const makers = [
  ...[
    undefined,
    null,
    -1,
    0,
    1,
    3,
    40,
    NaN,
    2 ** 32,
    -Infinity,
    1n,
    Symbol(),
    '',
    'hex',
    'ucs2',
    'sha1',
    'é\ud800',
    {},
    [],
    revoked.proxy,
  ].map((value) => () => value),
  () => converting(detach, 1),
  () => converting(shrink, 20),
  () => converting(detach, 'hex'),
  () => converting(assert.fail),
  () => storage,
  () => Buffer.from(storage),
  () => Buffer.from(storage, 8, 16),
  () => new DataView(storage, 4),
  () => new Float64Array(storage),
  () => Object.create(Buffer.prototype),
  () => Object.defineProperty(Buffer.alloc(4), 'length', { value: 1000 }),
  () => Object.defineProperty([Buffer.from(storage)], 1, { get: () => detach() && Buffer.alloc(9), enumerable: true }),
];

const methodsOf = (object, makeSelf = () => object) =>
  Object.keys(object).flatMap((name) => (typeof object[name] === 'function' ? [[object[name], makeSelf]] : []));
const some = (object, names, makeSelf = () => object) => names.split(' ').map((name) => [object[name], makeSelf]);
const anyBytes = () => pick([Buffer.from(storage), Buffer.from(storage, 8, 16), pick(makers)()]);
const codec = () => pick([zlib.createInflate, zlib.createGzip])()._handle;
const cipher = () =>
  pick([crypto.createCipheriv, crypto.createDecipheriv])(
    pick(['aes-128-gcm', 'aes-128-cbc']),
    Buffer.alloc(16),
    Buffer.alloc(16),
  );

const targets = [
  ...methodsOf(Buffer),
  ...methodsOf(Buffer.prototype, anyBytes),
  ...some(require('buffer'), 'isUtf8 isAscii transcode atob btoa'),
  ...some(Uint8Array.prototype, 'toHex toBase64 setFromHex setFromBase64', anyBytes),
  ...some(String.prototype, 'localeCompare', () => pick(makers)()),
  ...['utf-8', 'utf-16be', 'sjis', 'latin1'].flatMap((label) => some(new TextDecoder(label), 'decode')),
  ...some(new TextEncoder(), 'encode encodeInto'),
  ...some(util, 'format inspect isDeepStrictEqual'),
  ...some(path, 'normalize'),
  ...some(EventEmitter.prototype, 'emit', () => pick([pick(makers)(), { _events: { hex: pick(makers)() } }])),
  ...some(zlib, 'gzipSync inflateSync unzipSync crc32'),
  ...some(codec(), 'step setParams reset close', () => pick([codec(), codec(), {}])),
  ...some(crypto, 'hash createHmac timingSafeEqual pbkdf2Sync randomFillSync'),
  ...some(cipher(), 'update final setAAD setAuthTag getAuthTag setAutoPadding', cipher),
  ...some(crypto.createHash('md5'), 'update digest copy', () => crypto.createHash('shake128')),
];

process.on('uncaughtException', (error) => assert.ok(error instanceof TypeError));
const outcomes = { returned: 0, threw: 0 };
for (const [method, makeSelf] of targets) {
  for (let round = 0; round < Number(process.argv[2] ?? 60); round++) {
    storage = new ArrayBuffer(32, { maxByteLength: 64 });
    const args = Array.from({ length: pick([1, 2, 3, 4]) }, () => pick(makers)());
    try {
      const self = makeSelf();
      pick([detach, shrink, Number, Number, Number, Number])();
      Reflect.apply(method, self, args);
      outcomes.returned++;
    } catch (error) {
      assert.ok(error instanceof Error);
      outcomes.threw++;
    }
  }
}
assert.ok(outcomes.returned > targets.length && outcomes.threw > targets.length);
