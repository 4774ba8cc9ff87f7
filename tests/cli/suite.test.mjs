// `rondo test`: its options, its reports and its bad input. tests/suites has whole projects under each runner.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { folderWith, RONDO, ROOT, rondo } from './rondo.mjs';

const HEAD = `const assert = require('node:assert');
const fs = require('node:fs/promises');
const stats = (seen) => ['.', '..'].map((path) => fs.stat(path).then(() => seen.push(path)));
const racy = async () => { const seen = []; await Promise.all(stats(seen)); assert.deepEqual(seen, ['.', '..']); };
const sound = async () => { await Promise.all(stats([])); };
`;
const withNodeTest = (body) => `const { test, describe, before, afterEach } = require('node:test');\n${HEAD}${body}`;

function project(files, manifest = {}) {
  const cwd = folderWith({ 'package.json': JSON.stringify(manifest), ...files });
  fs.symlinkSync(path.join(ROOT, 'tests/packages/node_modules'), path.join(cwd, 'node_modules'));
  const run = (...args) => rondo(['test', ...args], { cwd });
  const report = (...args) => {
    const { status, stdout, stderr } = run('--json', ...args);
    assert.ok(stdout, stderr);
    const { tests, ...rest } = JSON.parse(stdout);
    return { status, ...rest, tests, verdicts: Object.fromEntries(tests.map(({ name, verdict }) => [name, verdict])) };
  };
  return { cwd, run, report, write: (file, text) => fs.writeFileSync(path.join(cwd, file), text) };
}

const FLAKY = "test('racy', racy); test('sound', sound); test('plain', () => {}); test.skip('off', racy);";
const flaky = () => project({ 'test/a.test.js': withNodeTest(FLAKY) });

test('each test has its own verdict, and a failure replays with no path', () => {
  const { run, report } = flaky();
  const { status, verdicts, tests } = report();
  assert.deepEqual([status, verdicts], [1, { racy: 'race', sound: 'pass', plain: 'pass', off: 'skipped' }]);
  assert.deepEqual(
    tests.slice(1, 3).map(({ complete, runs }) => [complete, runs > 1]),
    [
      [true, true],
      [true, false],
    ],
  );
  assert.match(tests[0].cause, /stat of \. \(test\/a\.test\.js:4\) waited until stat of \.\. /);
  const replayed = run('--replay', tests[0].replay);
  assert.equal(replayed.status, 1);
  assert.match(replayed.stdout, /racy fails in this order.*AssertionError/s);
  assert.match(
    run().stdout,
    /^node:test: 4 tests in \d+ orders: 1 fails, 1 passes in every order, 1 has nothing to reorder, 1 skipped\n/,
  );
});

test('--runs 1 is the default order, which --require-complete does not accept', () => {
  const { run, report } = flaky();
  assert.deepEqual(
    report('--runs', '1').tests.map(({ runs }) => runs),
    [1, 1, 1, 0],
  );
  assert.equal(run('--runs', '1').status, 0);
  assert.equal(run('--runs', '1', '--require-complete').status, 3);
  assert.equal(run('-t', 'sound|plain', '--require-complete').status, 0);
});

test('a test starts from what the tests before it have left, and ends with its hooks', () => {
  const body = `let count = 0; let seen;
    afterEach(() => assert.notEqual(seen?.[0], '..'));
    test('first', async () => { count++; await sound(); });
    test('second', async () => { assert.equal(count++, 1); await sound(); });
    test('hook', () => Promise.all(stats(seen = [])));`;
  const { report } = project({ 'a.test.js': withNodeTest(body) });
  assert.deepEqual(report().verdicts, { first: 'pass', second: 'pass', hook: 'race' });
  assert.deepEqual(report('-t', 'second').verdicts, { second: 'pass' });
});

test("a subtest's failure is its own", () => {
  const body = "test('outer', async (t) => { await t.test('fine', sound); await t.test('inner', racy); });";
  const { report, run } = project({ 'a é/(b).test.js': withNodeTest(body) });
  const { verdicts, tests } = report();
  assert.deepEqual(verdicts, { 'outer > fine': 'pass', 'outer > inner': 'race', outer: 'pass' });
  assert.equal(run('--replay', tests[1].replay).status, 1);
});

test('a token outlives changes to other tests, and --since says whether its failure is gone', () => {
  const { run, report, write } = flaky();
  const [{ replay }] = report().tests;
  write('test/a.test.js', withNodeTest(`test('new', sound); ${FLAKY}`));
  assert.equal(run('--replay', replay).status, 1);
  assert.equal(report('--since', replay).since.gone, false);
  write('test/a.test.js', withNodeTest("test('racy', async () => { await fs.stat('.'); await fs.stat('..'); });"));
  const mended = run('--since', replay);
  assert.equal(mended.status, 0);
  assert.match(mended.stdout, /racy: the failure is gone/);
  assert.match(run('--replay', replay).stderr, /stops fitting/);
  write('test/a.test.js', withNodeTest("test('renamed', racy);"));
  assert.match(run('--since', replay).stderr, /no longer has the token's test/);
});

test('a baseline accepts failures by test and kind, and names those that are gone', () => {
  const { run, write } = flaky();
  assert.match(run('--baseline', 'known.json').stderr, /cannot read .*known\.json/);
  assert.equal(run('--baseline', 'known.json', '--update-baseline').status, 0);
  assert.equal(run('--baseline', 'known.json').status, 0);
  assert.doesNotMatch(run('--baseline', 'known.json', '--runs', '1').stdout, /no longer failing/);
  write('test/a.test.js', withNodeTest("test('racy', () => assert.fail());"));
  assert.equal(run('--baseline', 'known.json').status, 1);
  write('test/a.test.js', withNodeTest("test('racy', sound);"));
  assert.match(run('--baseline', 'known.json').stdout, /no longer failing:\n {2}race: test\/a\.test\.js > racy\n/);
});

test('shards merge to the whole, and JUnit has a case for each test', () => {
  const { cwd, run, report, write } = project({ 'a.test.js': withNodeTest(`${FLAKY} test('<&"\\x1b>', () => {});`) });
  for (const shard of [1, 2]) write(`${shard}.json`, run('--json', '--shard', `${shard}/2`).stdout);
  const merge = (...args) => rondo(['merge', ...args], { cwd });
  const byName = (tests) => tests.map(({ name, verdict }) => `${name} ${verdict}`).sort();
  const merged = merge('--json', '--junit', 'out.xml', '1.json', '2.json');
  assert.equal(merged.status, 1);
  assert.deepEqual(byName(JSON.parse(merged.stdout).tests), byName(report().tests));
  const xml = fs.readFileSync(path.join(cwd, 'out.xml'), 'utf8');
  assert.match(xml, /tests="5" failures="1" errors="0" skipped="1"/);
  assert.match(xml, /name="&#60;&#38;&#34;\ufffd&#62;"/);
  assert.deepEqual([merge('1.json').status, merge('2.json').status].sort(), [1, 2]);
  assert.match(merge('1.json', '1.json').stderr, /given already/);
});

test("what rondo lacks, and what fails only on rondo, stops no other test and is not the test's fault", () => {
  const body = `for (const n of [1, 2, 3, 4]) test('addon ' + n, () => require('./a.node'));
    test('only here', () => assert.match(process.execPath, /node$/));
    test('everywhere', () => assert.fail());
    test('racy', racy);`;
  const { report, run } = project({ 'a.test.js': withNodeTest(body), 'a.node': '' });
  const { tests } = report();
  assert.deepEqual(
    tests.map(({ verdict }) => verdict),
    [...Array(5).fill('unsupported'), 'always', 'race'],
  );
  assert.match(tests[3].error, /native addon/);
  assert.match(tests[4].cause, /passes on Node/);
  assert.equal(run('--replay', tests[6].replay).status, 1);
  assert.equal(run('-t', 'addon').status, 2);
});

test('nothing that a test writes reaches the project', () => {
  const { cwd, run } = project({ 'a.test.js': withNodeTest("test('writes', () => fs.writeFile('made', ''));") });
  assert.equal(run().status, 0);
  assert.equal(fs.existsSync(path.join(cwd, 'made')), false);
});

test('Mocha: time-outs and retries are no choices, and a file that cannot load stops no other', () => {
  const body = `${HEAD}describe('a', function () {
    this.retries(5); this.timeout(20);
    it('racy', racy);
    it('slow', () => fs.stat('.'));
    it('sleeps', (done) => setTimeout(done, 5));
    it('hangs', (done) => { const seen = []; Promise.all(stats(seen)).then(() => seen[0] === '.' && done()); });
  });`;
  const files = { 'spec/a.js': body, 'spec/b.js': "require('node:child_process').execSync('true');" };
  const { report } = project(files, { scripts: { test: 'npm run lint && npm run unit', unit: 'c8 mocha spec/*.js' } });
  const { verdicts, tests } = report();
  assert.deepEqual(verdicts, {
    'a > racy': 'race',
    'a > slow': 'pass',
    'a > sleeps': 'pass',
    'a > hangs': 'hang',
    '(outside any test)': 'unsupported',
  });
  assert.equal(tests.find(({ name }) => name === 'a > sleeps').runs, 1);
});

test("Mocha: the run on Node that judges a failure leaves out other files' tests, and refused ones", () => {
  const files = {
    'test/a.js': `${HEAD}it('fails', () => assert.fail()); it('only here', () => assert.match(process.execPath, /node$/));
      it('refused', async () => { await fs.writeFile('made', ''); require('./a.node'); });`,
    'test/b.js': `${HEAD}it('writes', () => fs.writeFile('made', ''));`,
    'test/a.node': '',
  };
  const { cwd, report } = project(files, { scripts: { test: 'mocha test/*.js' } });
  assert.deepEqual(report().verdicts, {
    fails: 'always',
    'only here': 'unsupported',
    refused: 'unsupported',
    writes: 'pass',
  });
  assert.equal(fs.existsSync(path.join(cwd, 'made')), false);
});

test("tape: the script's variables and preloads apply, and a crash is its own test's", () => {
  const body = `${HEAD}const test = require('tape');
    test('set up', (t) => { t.equal(process.env.WHO + globalThis.preloaded, 'a btrue'); t.end(); });
    test('crashes', () => { setTimeout(() => { throw new Error('boom'); }); });
    test('racy', racy);`;
  const files = { 'test/a.js': body, 'first.js': 'globalThis.preloaded = true;' };
  const { report } = project(files, { scripts: { test: `WHO='a b' tape -r ./first.js "test/*.js" | tap-spec` } });
  assert.deepEqual(report().verdicts, { 'set up': 'pass', crashes: 'always', racy: 'race' });
});

test('bad input is named, with status 2', () => {
  const old = folderWith({
    'package.json': '{"devDependencies":{"jest":"1"}}',
    'node_modules/jest/package.json': '{"version":"27.5.1"}',
  });
  const { cwd } = flaky();
  const cases = [
    [project({}).cwd, [], /found no test runner/],
    [project({}).cwd, ['--runner', 'node'], /finds no test file/],
    [project({ 'a.test.js': "require('node:test')" }).cwd, [], /hold no test/],
    [project({}, { scripts: { test: 'mocha' } }).cwd, [], /No test files found/],
    [
      project({ '.mocharc.js': 'throw new Error("half")' }, { scripts: { test: 'mocha' } }).cwd,
      [],
      /did not start.*half/s,
    ],
    [project({ 'package.json': '{' }).cwd, [], /cannot read .*package\.json/],
    [old, [], /jest 27\.5\.1.*29 to 30/],
    [old, ['--runner', 'ava'], /ava is not installed/],
    [cwd, ['--runner', 'karma'], /--runner needs/],
    [cwd, ['nowhere'], /no file or folder nowhere/],
    [cwd, ['-t', 'nothing'], /no test's name matches/],
    [cwd, ['-t', '('], /no regular expression/],
    [cwd, ['--replay', 'r1.node.abcd'], /damaged/],
    [cwd, ['--update-baseline'], /needs --baseline/],
  ];
  for (const [folder, args, cause] of cases) {
    const { status, stderr } = rondo(['test', ...args], { cwd: folder });
    assert.match(stderr, cause);
    assert.equal(status, 2);
  }
});

test('Ctrl-C prints the report so far, and leaves no process and no file', async () => {
  const { cwd } = project({
    'a.test.js': withNodeTest("test('wide', () => Promise.all(Array.from({ length: 9 }, sound)));"),
  });
  const TMPDIR = folderWith();
  const child = spawn(RONDO, ['test', '--json', '--budget', '10m'], { cwd, env: { ...process.env, TMPDIR } });
  let stdout = '';
  child.stdout.on('data', (text) => (stdout += text));
  while (fs.globSync('*/plan-2.json', { cwd: TMPDIR }).length === 0) await sleep(10);
  child.kill('SIGINT');
  assert.deepEqual(await once(child, 'close'), [130, null]);
  assert.equal(JSON.parse(stdout).tests[0].verdict, 'pass');
  assert.deepEqual(fs.readdirSync(TMPDIR), []);
  const isLeft = (file) => {
    try {
      return fs.readFileSync(file, 'utf8').includes(TMPDIR);
    } catch {
      return false;
    }
  };
  while (fs.globSync('/proc/[0-9]*/cmdline').some(isLeft)) await sleep(10);
});
