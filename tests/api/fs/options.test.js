// Options and forms of calls that few programs use.
const assert = require('node:assert');
const fs = require('node:fs');
const os = require('node:os');
const { after, test } = require('node:test');

const root = fs.mkdtempSync(`${os.tmpdir()}/options-`);
after(() => fs.rmSync(root, { recursive: true }));
fs.mkdirSync(`${root}/a/b`, { recursive: true });
fs.writeFileSync(`${root}/a/b/deep.txt`, 'deep');
fs.writeFileSync(`${root}/top.txt`, 'top');
fs.symlinkSync('a', `${root}/link`);
fs.symlinkSync('..', `${root}/a/up`);
const glob = (pattern, options) => fs.globSync(pattern, { cwd: root, ...options }).sort();

test('glob stops at maxDepth', () => {
  assert.deepStrictEqual(glob('**', { maxDepth: 0 }), ['.']);
  assert.deepStrictEqual(glob('**/*', { maxDepth: 1 }), ['a', 'link', 'top.txt']);
  assert.deepStrictEqual(glob('a/b/deep.txt', { maxDepth: 2 }), []);
  assert.deepStrictEqual(glob('a/*/*.txt', { maxDepth: 3 }), ['a/b/deep.txt']);
  assert.throws(() => glob('*', { maxDepth: -1 }), { code: 'ERR_OUT_OF_RANGE' });
});

test('glob follows links when asked, and not in a circle', () => {
  assert.deepStrictEqual(glob('*/b'), ['a/b']);
  assert.deepStrictEqual(glob('*/b', { followSymlinks: true }), ['a/b', 'link/b']);
  assert.deepStrictEqual(glob('**/deep.txt'), ['a/b/deep.txt']);
  assert.deepStrictEqual(glob('**/deep.txt', { followSymlinks: true }), ['a/b/deep.txt', 'link/b/deep.txt']);
});

test('a recursive listing has the encoding', () => {
  assert.deepStrictEqual(fs.readdirSync(`${root}/a/b`, { recursive: true, encoding: 'hex' }), ['646565702e747874']);
});

test("readFile fills the caller's buffer", async () => {
  const buffer = Buffer.alloc(8, '.');
  assert.strictEqual(fs.readFileSync(`${root}/top.txt`, { buffer }).buffer, buffer.buffer);
  assert.strictEqual(`${buffer}`, 'top.....');
  const options = { buffer: (size) => new Uint8Array(size), encoding: 'utf8' };
  assert.strictEqual(await fs.promises.readFile(`${root}/top.txt`, options), 'top');
  assert.throws(() => fs.readFileSync(`${root}/top.txt`, { buffer: Buffer.alloc(2) }), {
    code: 'ERR_INVALID_ARG_VALUE',
  });
});

test('what is made from the Blob of a file fails with it', async () => {
  fs.writeFileSync(`${root}/a/blob`, 'first');
  const blob = fs.openAsBlobSync(`${root}/a/blob`);
  const parts = [blob.slice(1), new Blob([blob, '!'])];
  assert.strictEqual(await parts[0].text(), 'irst');
  fs.writeFileSync(`${root}/a/blob`, 'changed');
  for (const part of parts) await assert.rejects(part.text(), { name: 'NotReadableError' });
});

test('cp keeps the times of directories', () => {
  fs.utimesSync(`${root}/a/b`, 1000, 2000);
  fs.cpSync(`${root}/a/b`, `${root}/a/copy`, { recursive: true, preserveTimestamps: true, filter: () => true });
  assert.strictEqual(fs.statSync(`${root}/a/copy`).mtimeMs, 2_000_000);
});
