// Holds `rondo test` to whole projects, under each runner's majors. In a project's expect.json, `tests` is how many
// pass in the default order, `bugs` are those that must be found, and `verdicts` those that must be given by name.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { folderWith, rondo } from '../cli/rondo.mjs';

const PROJECTS = {
  newest: [
    'vitest-ts',
    'react-vitest',
    'vitest-edges',
    'jest-ts',
    'jest-edges',
    'jest-esm',
    'mocha',
    'node-test',
    'ava',
    'tape',
  ],
  older: ['vitest-ts', 'jest-ts', 'jest-edges', 'jest-esm', 'mocha', 'ava', 'tape'],
  oldest: ['vitest-ts', 'mocha', 'ava'],
};

/** A copy of the project, with the packages of one of the folders in versions/, and what is expected of it. */
function setUp(name, version = 'newest') {
  const cwd = folderWith();
  fs.cpSync(path.join(import.meta.dirname, 'fixtures', name), cwd, { recursive: true });
  fs.symlinkSync(path.join(import.meta.dirname, 'versions', version, 'node_modules'), path.join(cwd, 'node_modules'));
  return { cwd, ...JSON.parse(fs.readFileSync(path.join(cwd, 'expect.json'), 'utf8')) };
}

const run = (cwd, args) => rondo(['test', ...args], { cwd, timeout: 600_000 });

function search(cwd, args) {
  const { status, stdout, stderr } = run(cwd, ['--json', ...args]);
  assert.ok(status === 0 || status === 1, stderr);
  const { tests, failed } = JSON.parse(stdout);
  assert.equal(status, Number(failed));
  return tests;
}

const contentsOf = (cwd) => [
  ...fs
    .globSync('**/*', { cwd, exclude: ['node_modules'] })
    .map((file) => `${file} ${fs.statSync(`${cwd}/${file}`).mtimeMs}`),
  ...fs.readdirSync(`${cwd}/node_modules`),
];

function findsBugs({ cwd, tests: count, bugs }) {
  const [{ args = [] }] = bugs;
  const plain = search(cwd, ['--runs', args.length > 0 ? '12' : '1']).filter(({ verdict }) => verdict !== 'skipped');
  assert.deepEqual(
    plain.map(({ verdict }) => verdict),
    Array(count).fill('pass'),
  );
  const failed = search(cwd, ['--runs', args.length > 0 ? '60' : '500', ...args]).filter(
    ({ verdict }) => !['pass', 'skipped'].includes(verdict),
  );
  assert.deepEqual(
    failed.map(({ file, name }) => `${file} ${name.split(' > ').at(-1)}`).sort(),
    bugs.map(({ file, title }) => `${file} ${title}`).sort(),
  );
  for (const { replay, cause } of failed) {
    assert.match(cause, /It takes \d+ departure/);
    assert.equal(run(cwd, ['--replay', replay]).status, 1);
  }
}

function givesVerdicts({ cwd, tests: count, verdicts }) {
  const tests = search(cwd, ['--runs', '30']);
  const others = tests.filter(({ verdict }) => verdict !== 'pass');
  assert.deepEqual(Object.fromEntries(others.map(({ name, verdict }) => [name, verdict])), verdicts);
  assert.equal(tests.length - others.length, count);
}

for (const [version, names] of Object.entries(PROJECTS)) {
  for (const name of names) {
    test(`${name}, ${version}`, () => {
      const project = setUp(name, version);
      const before = contentsOf(project.cwd);
      (project.bugs ? findsBugs : givesVerdicts)(project);
      assert.deepEqual(contentsOf(project.cwd), before);
    });
  }
}

for (const [name, config] of [
  ['vitest-ts', 'vitest.config.ts'],
  ['jest-ts', 'jest.config.js'],
  ['ava', 'ava.config.js'],
]) {
  test(`${name} with a broken configuration, and without Node`, () => {
    const { cwd } = setUp(name);
    const bare = rondo(['test'], { cwd, env: { PATH: '/nowhere' } });
    assert.equal(bare.status, 2);
    assert.match(bare.stderr, /no `node` on PATH/);
    fs.writeFileSync(`${cwd}/${config}`, 'throw new Error("half-written");');
    const broken = run(cwd, []);
    assert.equal(broken.status, 2);
    assert.match(broken.stderr, /did not start.*half-written/s);
  });
}
