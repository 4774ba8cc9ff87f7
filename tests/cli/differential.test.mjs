// Seeded programs must print on rondo what they print on Node. SCENARIOS multiplies how many are tried.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { folderWith, rondo } from './rondo.mjs';

const SCALE = Number(process.env.SCENARIOS ?? 1);
const fixture = (name) => path.join(import.meta.dirname, 'fixtures', name);
const onNode = (args, cwd) => execFileSync(process.execPath, args, { cwd, encoding: 'utf8', maxBuffer: 1 << 28 });

function assertSameLines({ stdout, stderr, status }, expected) {
  assert.deepEqual({ stderr, status }, { stderr: '', status: 0 });
  const lines = stdout.split('\n');
  for (const [index, line] of expected.split('\n').entries()) assert.equal(lines[index], line, `line ${index + 1}`);
}

test('streams give the events of Node, on the same ticks', () => {
  const args = [fixture('random-streams.cjs'), '1', `${1000 * SCALE}`];
  assertSameLines(rondo(args), onNode(args));
});

function scenarioFolders(count) {
  const root = folderWith();
  for (let number = 1; number <= count; number++) {
    const at = (name) => path.join(root, `${number}`, 'inner', name);
    fs.mkdirSync(at('dir/dir'), { recursive: true });
    fs.writeFileSync(at('file'), 'on disk');
    fs.writeFileSync(at('dir/file'), 'further down');
    fs.linkSync(at('file'), at('dir/twin'));
    fs.symlinkSync(number % 2 ? 'dir' : 'file', at('link'));
  }
  return root;
}

const snapshot = (root) =>
  execFileSync('find', [root, '-printf', '%p %y %s %m %C@\\n'], { maxBuffer: 1 << 28 }).toString();

test('file operations give the results of Node in both worlds, and a simulation leaves the disk as it was', () => {
  const count = 60 * SCALE;
  const args = [fixture('random-files.cjs'), '1', `${count}`];
  const expected = onNode(args, scenarioFolders(count));
  const cwd = scenarioFolders(count);
  const before = snapshot(cwd);
  assertSameLines(rondo(['run', '--simulate', ...args], { cwd }), expected);
  assert.equal(snapshot(cwd), before);
  assertSameLines(rondo(args, { cwd }), expected);
});

for (const name of fs.readdirSync(fixture('libraries')).filter((file) => file !== 'chance.cjs')) {
  test(`${name} gives the results of Node`, () => {
    const args = [fixture(`libraries/${name}`), `${SCALE}`];
    assertSameLines(rondo(args), onNode(args));
  });
}

test('libraries that load after the first choice work in every order of a search', () => {
  const source = `
    const zlib = require('zlib');
    const use = () => {
      const packed = zlib.zstdCompressSync(zlib.brotliCompressSync(new Date(0).toLocaleDateString('de', { timeZone: 'UTC' })));
      const text = zlib.brotliDecompressSync(zlib.zstdDecompressSync(packed));
      require('assert').equal(text, '1.1.1970');
    };
    for (let i = 0; i < 3; i++) require('fs').stat('.', use);`;
  const { stdout, status } = rondo(['explore', '-e', source]);
  assert.equal(status, 0);
  assert.match(stdout, /all (?:[2-9]|\d\d+) orders pass/);
});
