// Which order comes next, and where it starts.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { explore, folderWith, ROOT, rondo } from './rondo.mjs';

const skip = Boolean(process.env.SANITIZE) && 'a sanitizer rules out rewinding, and makes these searches slow';
const cwd = path.join(ROOT, 'tests/cli/fixtures/steering');

for (const [file, runs, slowFiles] of [
  ['one-window.js', '500', ['data.json']],
  ['two-windows.js', '2000', ['main', 'mirror']],
]) {
  const program = ['-r', './routine.cjs', file];

  test(`${file} fails within ${runs} orders, among hundreds of unrelated operations`, { skip }, () => {
    const found = explore(['--runs', runs, ...program], { cwd }).outcomes.find((outcome) => outcome.failed);
    for (const name of slowFiles) assert.match(found.reasons.join('\n'), new RegExp(`appendFile of ${name} .* waited`));
    assert.equal(rondo(['run', '--replay', found.replay, ...program], { cwd }).status, 1);
  });

  test(`${file} passes once it is mended`, () => {
    assert.equal(explore(['--runs', skip ? '20' : '200', ...program, 'fixed'], { cwd }).failed, false);
  });
}

// Each callback computes for longer than it takes to save a point, and prints what it has come to hold.
const OPENING = `let state = 1;
  const step = (name) => { for (let i = 0; i < 4000; i++) state = (state * 31 + name.length) % 1000003; console.log(name, state); };`;
const CHAINS = `const fs = require('fs/promises');
  const chain = async (name, then) => { for (let i = 0; i < 3; i++) { await fs.appendFile('log', name); step(name); if (i === 0) then?.(); } };
  process.on('exit', () => console.log(require('fs').readFileSync('log', 'utf8')));
  chain('a');`;
const PROGRAMS = {
  'files and timers': `${CHAINS} chain('bb'); setTimeout(step, 2, 'timer');`,
  'modules and libraries that are loaded late': `${CHAINS}
    chain('bb', () => require('zlib').gzip(require('./late.js'), (error, bytes) => step('zip' + bytes.length)));`,
  'a worker that is started late': `${CHAINS}
    chain('bb', () => new (require('worker_threads').Worker)('./worker.js').on('message', step));`,
  'a child that is started late': `${CHAINS} chain('bb', () => require('child_process').fork('./child.js').on('message', step));`,
  'a page': `for (const name of ['a', 'bb', 'ccc']) fetch('late.js').then(() => { step(name); fetch('late.js').then(() => step(name)); });
    requestAnimationFrame(() => step('frame'));`,
};

for (const [name, source] of Object.entries(PROGRAMS)) {
  test(`saved points change no report: ${name}`, { skip }, () => {
    const folder = folderWith({
      'main.js': OPENING + source,
      'late.js': 'module.exports = "text";',
      'worker.js': 'for (const text of ["w", "ww"]) require("worker_threads").parentPort.postMessage(text);',
      'child.js': 'process.send("c", () => process.disconnect());',
    });
    const [saved, plain] = [['--jobs', '1'], ['--no-saved-points']].map((options) => {
      const host = name === 'a page' ? 'browser' : 'node';
      const report = explore([...options, '--keep-going', '--runs', '150', '--host', host, 'main.js'], { cwd: folder });
      return [report.runs, report.orders, report.outcomes];
    });
    assert.ok(plain[2].length > 10);
    assert.deepEqual(saved, plain);
  });
}

test('the time of earlier orders does not make a callback count as stuck', { skip }, () => {
  const source = `const compute = () => { for (let i = 0; i < 1e6; i++); };
    compute();
    for (let i = 0; i < 12; i++) setTimeout(() => {}, i % 3);
    compute();`;
  assert.equal(explore(['--runs', '150', '--jobs', '1', '--stuck-after', '400ms', '-e', source]).failed, false);
});
