// Each race must fail on real Node under its preload, in the simulation's way, and its mended form must pass under it.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { folderWith, RONDO, ROOT } from '../cli/rondo.mjs';

const CONFIRMED = /^confirmed on Node \d+$/;

const run = (file, args, cwd) =>
  new Promise((resolve) => {
    execFile(
      file,
      args,
      { cwd, timeout: 300_000, env: { ...process.env, NODE_TEST_CONTEXT: undefined } },
      (error, stdout, stderr) => resolve({ status: error ? error.code : 0, stdout, stderr }),
    );
  });

async function prove(cwd, file, options, mended) {
  const search = await run(
    RONDO,
    ['explore', '--json', '--confirm', '--jobs', '1', '--runs', '5000', ...options, file],
    cwd,
  );
  assert.equal(search.status, 1, search.stderr);
  const report = JSON.parse(search.stdout);
  const { confirmation, replay } = report.outcomes.find(({ failed }) => failed);
  assert.match(confirmation, CONFIRMED);
  const preload = path.join(folderWith(), 'order.cjs');
  const written = await run(
    RONDO,
    ['repro', '-o', preload, '--replay', replay, ...report.arguments.trim().split(' ')],
    cwd,
  );
  assert.equal(written.status, 0, written.stderr);
  const twin = await run(process.execPath, ['-r', preload, ...mended], cwd);
  assert.equal(twin.status, 0, twin.stderr);
}

// Much of the time goes in waiting.
describe('proofs', { concurrency: 4 }, () => {
  for (const folder of ['real-races', 'bugs']) {
    const cwd = path.join(ROOT, 'tests', folder);
    for (const { name, args = [] } of JSON.parse(fs.readFileSync(`${cwd}/index.json`, 'utf8')))
      test(name, () => prove(cwd, `${name}.js`, args, [`${name}.fixed.js`]));
  }

  const races = path.join(import.meta.dirname, 'races');
  for (const file of fs.readdirSync(races).filter((name) => name !== 'support.cjs')) {
    const options = /^\/\/ explore: (.*)/.exec(fs.readFileSync(`${races}/${file}`, 'utf8'))?.[1].split(' ') ?? [];
    test(file, () => prove(races, file, options, [file, 'fixed']));
  }

  const endings = { hang: 'isReady && done()', slow: "done(isReady ? null : new Error(JSON.stringify('a\\n')))" };
  for (const [verdict, ending] of Object.entries(endings)) {
    test(`a test of node:test, with a file named by the clock: ${verdict}`, async () => {
      const cwd = folderWith({
        'package.json': '{"scripts": {"test": "node --test"}}',
        'a.test.js': `require('node:test')('is ready', (_, done) => {
          let isReady = false;
          require('node:fs').stat(['log', process.pid, process.hrtime()].join('-'), () => (isReady = true));
          setTimeout(() => ${ending}, 100);
        });`,
      });
      const { stdout } = await run(RONDO, ['test', '--json', '--confirm', '--runs', '50'], cwd);
      const [failed] = JSON.parse(stdout).tests;
      assert.equal(failed.verdict, verdict);
      assert.match(failed.confirmation, CONFIRMED);
    });
  }

  for (const name of ['vitest-ts', 'react-vitest', 'jest-ts', 'mocha', 'node-test', 'ava', 'tape']) {
    test(`the flaky tests of ${name}`, async () => {
      const cwd = folderWith();
      fs.cpSync(path.join(ROOT, 'tests/suites/fixtures', name), cwd, { recursive: true });
      fs.symlinkSync(path.join(ROOT, 'tests/suites/versions/newest/node_modules'), `${cwd}/node_modules`);
      const [{ file, title, args = [] }] = JSON.parse(fs.readFileSync(`${cwd}/expect.json`, 'utf8')).bugs;
      const words = ['test', '--json', '--confirm', '--runs', '500', ...args, '-t', RegExp.escape(title), file];
      const { stdout, stderr } = await run(RONDO, words, cwd);
      const failed = JSON.parse(stdout || assert.fail(stderr)).tests.find(({ replay }) => replay);
      assert.match(failed.confirmation, CONFIRMED);
    });
  }
});
