// A cache in front of a file. The bug: a read that saw the old text can fill the cache after a save has cleared it.
// Node nearly always passes this. `rondo explore examples/stale-cache.js` finds the order in which it fails.
const assert = require('node:assert');
const { mkdtempSync, rmSync, writeFileSync } = require('node:fs');
const { readFile, rename, writeFile } = require('node:fs/promises');
const { tmpdir } = require('node:os');
const { join } = require('node:path');

const folder = mkdtempSync(join(tmpdir(), 'settings-'));
const file = join(folder, 'theme');
process.on('exit', () => rmSync(folder, { recursive: true }));
writeFileSync(file, 'light');

let cached;

async function load() {
  cached ??= await readFile(file, 'utf8');
  return cached;
}

async function save(theme) {
  await writeFile(`${file}.new`, theme);
  await rename(`${file}.new`, file);
  cached = undefined;
}

async function main() {
  await Promise.all([load(), save('dark')]);
  assert.equal(await load(), 'dark');
  console.log('the new theme is in use');
}

main();
