// Runs the same programs on rondo and on Node, which is the judge of every line that they print.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { test } from 'node:test';
import { rondo } from './rondo.mjs';

function compare(program, ...args) {
  const file = path.join(import.meta.dirname, 'fixtures', 'values', program);
  const expected = execFileSync(process.execPath, ['--no-warnings', file, ...args], {
    encoding: 'utf8',
    maxBuffer: 1 << 26,
  });
  const { status, stdout, stderr } = rondo(['--no-warnings', file, ...args]);
  assert.equal(stderr, '');
  assert.equal(status, 0);
  const lines = stdout.split('\n');
  assert.ok(lines.length > 100);
  for (const [at, line] of expected.split('\n').entries()) assert.equal(lines[at], line);
}

test('expressions give the results and the errors that they give on Node', () => compare('evaluate.js'));

for (const area of ['url', 'urlSetters', 'legacyUrl', 'path', 'query', 'inspect', 'equality', 'buffer', 'decoding']) {
  test(`seeded random inputs: ${area}`, () => compare('generate.js', area, '1', '300'));
}

test('console writes plain data, formats and lone surrogates as Node does', () => {
  const source = `console.log('%s=%d%%', 'a', -0, 2n, null, { a: [1, { b: 'c' }] }, '\\ud800'); console.log();
    console.group('g'); console.info({ long: 'x'.repeat(90) }); console.groupEnd(); console.log('%o %j', [1], 'a');
    require('util').inspect.defaultOptions.depth = 0; console.log({ a: { b: 1 } });`;
  assert.equal(rondo(['-e', source]).stdout, execFileSync(process.execPath, ['-e', source], { encoding: 'utf8' }));
});

test('console colors values only when asked to', () => {
  const env = { ...process.env, FORCE_COLOR: '1' };
  assert.equal(rondo(['-e', 'console.log("a", 1)'], { env }).stdout, 'a \x1b[33m1\x1b[39m\n');
});
