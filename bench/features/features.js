// Small uses of many features, for bench/features/run: features.js NAME SIZE. With no name it lists them.
const assert = require('node:assert');
const fs = require('node:fs');

const repeat = (count, action) => Array.from({ length: count }, (_, index) => action(index));
const records = (count) => repeat(count, (id) => ({ id, name: `name ${id}`, tags: ['a', 'b'], at: new Date(id) }));

function writeProject(files) {
  const folder = fs.mkdtempSync(`${require('node:os').tmpdir()}/features-`);
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(`${folder}/${name}`, text);
  process.on('exit', () => fs.rmSync(folder, { recursive: true }));
  return folder;
}

/** Each does work in proportion to `size`. */
const features = {
  stacks: (size) => repeat(size * 10, (index) => new Error(`number ${index}`).stack),
  'engine errors': (size) => repeat(size * 10, () => assert.throws(() => undefined.name, TypeError)),
  BigInt: (size) => repeat(size * 50, (index) => BigInt.asUintN(64, BigInt(-index) * 6364136223846793005n)),
  WeakRef: (size) => repeat(size * 50, () => new WeakRef({}).deref()),
  'eval, Function': (size) => repeat(size * 5, (index) => new Function('a', `return a + ${index}`)(1)),
  'vm contexts': (size) => repeat(Math.ceil(size / 10), (a) => require('node:vm').runInNewContext('a + 1', { a })),
  'vm globals': (size) =>
    require('node:vm').runInNewContext(`for (i = 0; i < ${size * 100}; i++) sum += i`, { sum: 0 }),
  async AsyncLocalStorage(size) {
    const storage = new (require('node:async_hooks').AsyncLocalStorage)();
    const request = async (id) => assert.equal(await Promise.resolve().then(() => storage.getStore()), id);
    await Promise.all(repeat(size * 10, (id) => storage.run(id, request, id)));
  },
  async streams(size) {
    const { Readable } = require('node:stream');
    await Readable.from(records(size * 2))
      .map(({ id }) => id)
      .toArray();
  },
  numbers: (size) =>
    repeat(size * 5, (index) => (index * 1.5).toLocaleString('de-DE', { style: 'currency', currency: 'EUR' })),
  dates: (size) =>
    repeat(size, (index) => new Date(index * 1e8).toLocaleDateString('fr-FR', { timeZone: 'Europe/Paris' })),
  collation: (size) => repeat(size * 2, (index) => `é${(index * 7919) % 1000}`).sort((a, b) => a.localeCompare(b)),
  segments: (size) => [...new Intl.Segmenter('en').segment('añb👍🏽 '.repeat(size * 2))],
  'legacy decoders': (size) => new TextDecoder('shift_jis').decode(Buffer.alloc(size * 500, '82a041', 'hex')),
  'v8.serialize': (size) => require('node:v8').deserialize(require('node:v8').serialize(records(size * 5))),
  'Brotli, Zstandard'(size) {
    const zlib = require('node:zlib');
    const text = JSON.stringify(records(size));
    zlib.brotliDecompressSync(zlib.brotliCompressSync(text));
    zlib.zstdDecompressSync(zlib.zstdCompressSync(text));
  },
  WebAssembly(size) {
    // (func (export "f") (param i32) (loop (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1))))))
    const hex = '0061736d0100000001050160017f0003020100070501016600000a10010e000340200041016b22000d000b0b';
    new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(hex, 'hex'))).exports.f(size * 1000);
  },
  async PBKDF2(size) {
    const key = await crypto.subtle.importKey('raw', Buffer.from('word'), 'PBKDF2', false, ['deriveBits']);
    await crypto.subtle.deriveBits(
      { name: 'PBKDF2', hash: 'SHA-256', salt: Buffer.alloc(8), iterations: size * 50 },
      key,
      256,
    );
  },
  'equal Sets': (size) => assert.deepStrictEqual(new Set(records(size)), new Set(records(size).reverse())),
  'export *'(size) {
    const files = repeat(Math.ceil(size / 4), (index) => [`${index}.mjs`, `export const name${index} = 1`]);
    const all = files.map(([name]) => `export * from './${name}'`).join('\n');
    return import(`${writeProject({ ...Object.fromEntries(files), 'all.mjs': all })}/all.mjs`);
  },
  TypeScript(size) {
    const text = repeat(size, (index) => `export const f${index} = <T>(a: T, b?: number): T[] => [a];`).join('\n');
    return import(`${writeProject({ 'a.mts': text })}/a.mts`);
  },
  'source maps'(size) {
    const map = { version: 3, sources: ['a.ts'], names: [], mappings: `AAAA${';AACA'.repeat(size * 10)}` };
    const comment = `//# sourceMappingURL=data:application/json;base64,${btoa(JSON.stringify(map))}`;
    const text = `${';\n'.repeat(size * 10)}module.exports = () => new Error().stack;\n${comment}`;
    repeat(size, require(`${writeProject({ 'a.cjs': text })}/a.cjs`));
  },
  mocks(size) {
    const { mock } = require('node:test');
    repeat(size * 5, mock.fn());
  },
};

const [name, size] = (process.env.FEATURE ?? '').split('=');
// Some operations come first, so that a search has orders to try, and the feature is in each of them.
const run = () => Promise.all(repeat(4, () => fs.promises.stat('.'))).then(() => features[name](Number(size)));
if (!name) console.log(Object.keys(features).join('\n'));
else if (process.env.AS_TEST) require('node:test')(name, run);
else run();
