// `rondo repro`, `--repro` and `--confirm` as commands. tests/repro has the races.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { explore, folderWith, rondo } from './rondo.mjs';

const race = (onLate) => `
  let isReady = false;
  require('node:fs').stat(__filename, () => (isReady = true));
  setTimeout(() => { if (!isReady) { ${onLate} } }, 20);`;
const IS_RONDO = "!process.execPath.endsWith('node')";

const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
const node = (cwd, ...args) => spawnSync(process.execPath, args, { cwd, env, encoding: 'utf8' });
const failureOf = (cwd, ...args) => explore(args, { cwd }).outcomes.find(({ failed }) => failed);

test('a preload fails the program, and says so once the call is gone', () => {
  const name = 'a "é" b.js';
  const cwd = folderWith({ [name]: race("throw new Error('late')") });
  const { replay, confirmation } = failureOf(cwd, name);
  assert.equal(confirmation, undefined);
  const { stdout } = rondo(['repro', '-o', 'order.cjs', '--replay', replay, name], { cwd });
  assert.equal(stdout, `Wrote order.cjs. Run it with:\n  node -r ./order.cjs '${name}'\n`);
  assert.doesNotMatch(fs.readFileSync(`${cwd}/order.cjs`, 'utf8'), /require\('(?!node:)|rondo:repro|node:net/);
  assert.match(node(cwd, '-r', './order.cjs', name).stderr, /Error: late/);

  fs.writeFileSync(`${cwd}/${name}`, "require('node:fs').stat(__filename, () => console.log('done'));");
  const edited = node(cwd, '-r', './order.cjs', name);
  assert.deepEqual([edited.status, edited.stdout], [0, 'done\n']);
  assert.match(edited.stderr, /did not come in time.*no longer has this.*setTimeout of 20 ms/s);
});

test("a departure names a module's place as a path", () => {
  const source = `import { createRequire } from 'node:module';
    const [require, __filename] = [createRequire(import.meta.url), '.'];${race("throw new Error('late')")}`;
  const { stdout } = rondo(['explore', 'é 100%.mjs'], { cwd: folderWith({ 'é 100%.mjs': source }) });
  assert.match(stdout, /stat of \. \(é 100%\.mjs:4\) waited/);
});

test('only the same failure is confirmed', () => {
  const verdicts = [
    ['process.exitCode = 3', /^confirmed on Node \d+$/],
    [`throw new Error(${IS_RONDO} ? 'got 1' : 'got 12')`, /^not confirmed: .* in another way, with Error: got 12$/],
    [`if (${IS_RONDO}) throw new Error('late');\nthrow new Error('late')`, /^not confirmed: .* in another way/],
    [`if (${IS_RONDO}) throw new Error('late')`, /^not confirmed: on Node \d+ it passed$/],
  ];
  for (const [onLate, verdict] of verdicts)
    assert.match(failureOf(folderWith({ 'a.js': race(onLate) }), '--confirm', 'a.js').confirmation, verdict);
});

test('without Node, a failure is still reported', () => {
  const options = { cwd: folderWith(), env: { PATH: folderWith() } };
  const { status, stdout } = rondo(['explore', '--confirm', '-e', 'throw new Error()'], options);
  assert.equal(status, 1);
  assert.match(stdout, /It is not confirmed: there is no `node` on PATH\./);
});

test('what cannot be exported is refused, and nothing is written', () => {
  const cwd = folderWith({
    'a.js': race("throw new Error('late')"),
    'empty.js': '',
  });
  const { replay } = failureOf(cwd, 'a.js');
  const refusals = [
    [['a.js'], /needs -o OUT.cjs and --replay/],
    [['--replay', `${replay}x`, 'a.js'], /damaged/],
    [['--replay', `t1:a.js:x:${replay}`, 'a.js'], /is a test's/],
    [['--replay', replay, 'empty.js'], /stops fitting/],
    [['--replay', replay, '-o', 'order.js', 'a.js'], /must end in \.cjs/],
    [['--replay', failureOf(cwd, '--host', 'node10', 'a.js').replay, 'a.js'], /cannot be exported: .* host node10/],
  ];
  for (const [args, reason] of refusals) {
    const { status, stderr } = rondo(['repro', '-o', 'order.cjs', ...args], { cwd });
    assert.equal(status, 2);
    assert.match(stderr, reason);
  }
  assert.ok(!fs.existsSync(`${cwd}/order.cjs`));
  assert.match(rondo(['test', '--repro', 'order.cjs'], { cwd }).stderr, /--repro needs --replay/);
});

test("a test's preload comes with its runner's command", () => {
  const cwd = folderWith({
    'package.json': '{"scripts": {"test": "node --test"}}',
    'a.test.js': `require('node:test')('is ready', (_, done) => {
      ${race("return done(new Error('late'))").replace('} }, 20', '} done(); }, 20')}
    });`,
  });
  const [{ replay }] = JSON.parse(rondo(['test', '--json', '--runs', '50'], { cwd }).stdout).tests;
  const { stdout } = rondo(['test', '--replay', replay, '--repro', 'order.cjs'], { cwd });
  const command = stdout.trim().split('\n').at(-1).trim();
  assert.equal(command, "NODE_OPTIONS='--require ./order.cjs' node --test a.test.js");
  const real = spawnSync(command, { cwd, env, shell: true, encoding: 'utf8' });
  assert.match(real.stdout, /Error: late/);
  assert.doesNotMatch(real.stdout + real.stderr, /rondo repro:/);
});
