// `node:test` must come to Node's results, by the same options.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import test from 'node:test';
import { folderWith, rondo } from './rondo.mjs';

const HEAD = "import { after, before, describe, it, test } from 'node:test';";

const FILES = {
  'options.test.mjs': `${HEAD}
    test('waits for its plan', (t) => { t.plan(1, { wait: true }); setTimeout(() => t.assert.ok(true), 5); });
    test('misses its plan', { plan: 2 }, (t) => t.assert.ok(true));
    test('fails as expected', { expectFailure: /boom/ }, () => { throw new Error('boom'); });
    test('fails otherwise', { expectFailure: /boom/ }, () => { throw new Error('bang'); });
    test.expectFailure('does not fail', () => {});
    test.expectFailure('throws from a timer', (t) => {
      t.after(() => new Promise(setImmediate));
      return new Promise(() => setImmediate(() => { throw new Error('late'); }));
    });
    test('is aborted', { signal: AbortSignal.abort(new Error('stop')) }, () => {});
    test('calls back twice', (t, done) => { done(); done(); });
    test('is to do', { todo: '' }, () => { throw new Error('not yet'); });
    describe('tagged', { tags: ['DB'] }, () => {
      it('slow', { tags: ['slow'] }, () => {});
      it.only('marked', (t) => t.assert.deepEqual(t.tags, ['db']));
    });
    describe('hook', () => {
      before(() => {}, { signal: AbortSignal.abort() });
      it('is cancelled', () => {});
    });`,
  'mocks.test.mjs': `${HEAD}
    import { createRequire } from 'node:module';
    const require = createRequire(import.meta.url);
    test('mocks modules', async (t) => {
      t.mock.module('./lib/clock.mjs', { namedExports: { now: 'mocked' } });
      t.mock.module('./lib/name.cjs', { defaultExport: 'mocked' });
      t.mock.module('node:os', { namedExports: { EOL: 'mocked' } });
      const values = [(await import('./lib/user.mjs')).now, require('./lib/name.cjs'), (await import('os')).default.EOL];
      t.assert.deepEqual(values, ['mocked', 'mocked', 'mocked']);
    });
    test('has them back', async (t) => {
      t.assert.deepEqual([(await import('./lib/clock.mjs')).now, require('./lib/name.cjs')], ['real', 'real']);
    });`,
  'lib/clock.mjs': "export const now = 'real';",
  'lib/user.mjs': "export { now } from './clock.mjs';",
  'lib/name.cjs': "module.exports = 'real';",
  'test/broken.cjs': 'throw new Error("at the top");',
  'test/plain.cjs': '',
  'snapshot.mjs': `${HEAD}
    test('a \`name\`', (t) => { t.assert.snapshot({ text: process.argv[2] }); t.assert.snapshot('$\\{a}\\\\'); });`,
};

const FLAGS = ['--test-reporter=tap', '--experimental-test-module-mocks', '--no-warnings'];
const onNode = (args, options) => spawnSync(process.execPath, args, { encoding: 'utf8', ...options });
const verdicts = ({ status, stdout }) => [
  status,
  ...stdout.match(/^ *(?:(?:not )?ok \d.*|# (?:tests|pass|fail|todo) \d+)$/gm),
];

for (const args of [
  ['--test'],
  ['--test', '--test-isolation=none', 'options.test.mjs'],
  ['--test', '--test-only', 'options.test.mjs'],
  ['--test', '--test-shard=2/2', '--test-skip-pattern=plan'],
  ['--test', '--experimental-test-tag-filter=d* and not slow', 'options.test.mjs'],
  ['--test', '--test-random-seed=7', 'options.test.mjs'],
]) {
  test(args.join(' '), () => {
    const cwd = folderWith(FILES);
    assert.deepEqual(verdicts(rondo([...FLAGS, ...args], { cwd })), verdicts(onNode([...FLAGS, ...args], { cwd })));
  });
}

test('snapshots are written as Node writes them, and checked', () => {
  const [written, expected] = [rondo, onNode].map((run) => {
    const cwd = folderWith(FILES);
    const statusOf = (...args) => run(args, { cwd }).status;
    const missing = statusOf('snapshot.mjs', 'old');
    statusOf('--test-update-snapshots', 'snapshot.mjs', 'old');
    const text = fs.readFileSync(`${cwd}/snapshot.mjs.snapshot`, 'utf8');
    return [missing, statusOf('snapshot.mjs', 'old'), statusOf('snapshot.mjs', 'new'), text];
  });
  assert.deepEqual(written, expected);
  assert.deepEqual(written.slice(0, 3), [1, 0, 1]);
});

test('a reporter writes to its destination', () => {
  const cwd = folderWith({ 'a.mjs': `${HEAD} test('<\\uffff>', () => Promise.reject(new Error('no')));` });
  rondo(['--test-reporter=junit', '--test-reporter-destination=out.xml', 'a.mjs'], { cwd });
  const xml = fs.readFileSync(`${cwd}/out.xml`, 'utf8');
  assert.match(
    xml,
    /<testcase name="&lt;\ufffd>" .* failure="no">\n\t\t<failure type="testCodeFailure".*<\/testsuites>\n$/s,
  );
});
