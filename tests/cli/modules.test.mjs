// How a Node program starts and fails, and how test runners report.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { folderWith, ROOT, rondo } from './rondo.mjs';

function run(files, ...args) {
  const cwd = folderWith(files);
  const result = rondo(args.length > 0 ? args : [Object.keys(files)[0]], { cwd });
  return { ...result, stderr: result.stderr.replaceAll(`${cwd}/`, '').replaceAll('file://', '') };
}

for (const name of ['main.cjs', 'main.mjs']) {
  test(`an uncaught error in ${name} shows its place, its line and its stack`, () => {
    const { status, stderr } = run({
      [name]: '\ufeff#!/usr/bin/env node\r\nfunction f() {\r\n  null.x;\r\n}\r\nf();\r\n',
    });
    assert.equal(status, 1);
    assert.match(stderr, /^main.[cm]js:3\n {2}null\.x;\n +\^\n\nTypeError: .*\n {4}at f \(main.[cm]js:3:\d+\)\n/);
  });

  test(`a syntax error in ${name} points at the token`, () => {
    const { status, stderr } = run({ [name]: 'let a = = 1;' });
    assert.equal(status, 1);
    assert.match(stderr, /^main.[cm]js:1\nlet a = = 1;\n {8}\^\n\nSyntaxError: /);
  });
}

test('a file with no type gets the syntax error of the kind that it looks like', () => {
  assert.match(run({ 'a.js': 'import "node:fs";\nlet = ;' }).stderr, /^a\.js:2\n/);
  assert.match(run({ 'a.js': 'return;\nlet a = = 1;' }).stderr, /^a\.js:2\n/);
});

test('an import of a name that is not exported points at the import', () => {
  const { stderr } = run({ 'a.mjs': 'import "./b.mjs";', 'b.mjs': '\nimport { sep, none } from "node:path";' });
  assert.match(
    stderr,
    /^b\.mjs:2\n.*\n {14}\^\n\nSyntaxError: The requested module 'node:path' does not provide .*'none'/,
  );
});

test('a rewritten await leaves columns as they were written', () => {
  const files = { 'a.js': '(async () => { await 1; throw new Error("late"); })().catch((e) => console.log(e.stack));' };
  const place = (...options) => /a\.js:1:\d+/.exec(run(files, ...options, 'a.js').stdout)[0];
  assert.equal(place('--host', 'node10'), place());
});

test('any thrown value is shown', () => {
  assert.equal(run({ 'a.js': 'throw { a: 1 }' }).stderr, 'Uncaught { a: 1 }\n');
  const hostile = 'throw Object.defineProperty(new Error("x"), "stack", { get() { throw 1; } })';
  assert.equal(run({ 'a.js': hostile }).status, 1);
});

test('a missing main file and a missing API are errors of rondo, even under a listener', () => {
  assert.deepEqual(run({}, 'none.js'), {
    status: 2,
    signal: null,
    stdout: '',
    stderr: 'rondo: cannot run none.js: no such file\n',
  });
  const { status, stderr } = run({
    'a.js': 'process.on("uncaughtException", () => {});\nnew (require("wasi").WASI)();',
  });
  assert.deepEqual([status, stderr], [2, 'rondo: wasi.WASI is not implemented in rondo (called at a.js:2)\n']);
});

test('so is an API that is absent, and one that fails a test', () => {
  const programs = {
    URLPattern: 'new URLPattern({});',
    'Intl.DurationFormat': 'new Intl.DurationFormat("en");',
    'wasi.WASI': 'require("node:test")("a", () => new (require("wasi").WASI)());',
  };
  for (const [name, text] of Object.entries(programs)) {
    const { status, stderr } = run({ 'a.js': text });
    assert.deepEqual([status, stderr], [2, `rondo: ${name} is not implemented in rondo (called at a.js:1)\n`]);
  }
  assert.equal(run({ 'a.js': 'const zlib = require("zlib"); process.report; zlib.misspelt();' }).status, 1);
});

test('a main module may be a folder, or lack its extension', () => {
  const files = { 'app/package.json': '{"main":"start"}', 'app/start.js': 'console.log(require.main === module)' };
  for (const main of ['app', 'app/start']) assert.equal(run(files, main).stdout, 'true\n');
});

test('text has the built-ins as globals, and may be a module', () => {
  assert.equal(run({}, '-e', 'console.log(path.sep, typeof require, __filename)').stdout, '/ function [eval]\n');
  assert.equal(run({ 'a.mjs': 'export default 1' }, '-e', 'import a from "./a.mjs"; console.log(a)').stdout, '1\n');
  assert.match(rondo(['-'], { input: '1;\nmissing;' }).stderr, /^\[stdin\]:2\nmissing;/);
});

test("Node's options preload modules and print a result", () => {
  const files = { 'a.cjs': 'globalThis.a = 1', 'b.mjs': 'globalThis.b = await 2' };
  assert.equal(run(files, '-r', './a.cjs', '--import', './b.mjs', '-p', 'a + b').stdout, '3\n');
  assert.equal(run({}, '--input-type=module', '-e', 'console.log(this)').stdout, 'undefined\n');
});

test('import() works after the global Promise has been replaced', () => {
  const source = 'Promise = class {}; import("./b.mjs").then(({ b }) => console.log(b));';
  assert.equal(run({ 'a.js': source, 'b.mjs': 'export let b; for await (b of [1]);' }).stdout, '1\n');
});

test('an unsettled top-level await ends with 13, which the exit listener sees', () => {
  const { status, stdout } = run({ 'a.mjs': 'process.on("exit", console.log); await new Promise(() => {});' });
  assert.deepEqual([status, stdout], [13, '13\n']);
});

const SUITE = `
  const { describe, it, test, before, after, afterEach } = require('node:test');
  test('parent', async (t) => {
    t.plan(2);
    t.assert.ok(true);
    await t.test('child', (_, done) => setImmediate(done));
  });
  describe('suite', () => {
    before(() => console.error('before'));
    afterEach((t) => console.error('after', t.name));
    after(() => console.error('after'));
    it('fails', () => { throw new Error('boom'); });
    it.skip('skipped');
    it.todo('planned', () => Promise.reject());
  });
  test('slow', { timeout: 1 }, () => new Promise(() => {}));
  test('throws later', (_, done) => setImmediate(() => { throw new Error('late'); }));
  test('never ends', () => new Promise(() => {}));
  test('last', () => {});`;

const verdicts = (stdout) =>
  stdout
    .split('\nℹ')[0]
    .replace(/ \([\d.]+ms\)/g, '')
    .split('\n');

test('node:test runs tests and hooks in order, and reports each', () => {
  const { status, stdout, stderr } = run({ 'a.js': SUITE });
  assert.deepEqual(verdicts(stdout), [
    ...['▶ parent', '  ✔ child', '✔ parent', '▶ suite', '  ✖ fails', '  ﹣ skipped # SKIP', '  ⚠ planned # TODO'],
    ...['✖ suite', '✖ slow', '✖ throws later', '✖ never ends', '✔ last'],
  ]);
  assert.match(stdout, /tests 9\nℹ suites 1\nℹ pass 3\nℹ fail 2\nℹ cancelled 2\nℹ skipped 1\nℹ todo 1\n/);
  assert.deepEqual([status, stderr], [1, 'before\nafter fails\nafter planned\nafter\n']);
});

test('node:test picks tests by name or by `only`, and writes TAP', () => {
  const named = run({ 'a.js': SUITE }, '--test-name-pattern', '^par|last', 'a.js');
  assert.deepEqual([named.status, verdicts(named.stdout)], [0, ['▶ parent', '  ✔ child', '✔ parent', '✔ last']]);
  assert.deepEqual(verdicts(run({ 'a.js': SUITE.replace("test('last'", "test.only('last'") }).stdout), ['✔ last']);
  const env = { ...process.env, NODE_OPTIONS: '--test-reporter=tap' };
  const { stdout } = rondo(['a.js'], { cwd: folderWith({ 'a.js': SUITE }), env });
  assert.match(stdout, /^TAP version 13\n# Subtest: parent\n {4}# Subtest: child\n {4}ok 1 - child\n/);
  assert.match(stdout, /not ok 1 - fails\n.*? {6}error: 'boom'\n.*\n1\.\.6\n# tests 9\n/s);
});

const RACE = `
  const fs = require('node:fs');
  describe('stat', () => {
    it('is fine', () => {});
    it('wins', () => Promise.race([fs.promises.stat('.'), new Promise((_, no) => setTimeout(no, 100, new Error('lost')))]));
  });`;

for (const [runner, head] of [
  ['node:test', "const { describe, it } = require('node:test');"],
  ['Mocha', ''],
]) {
  test(`explore names the test of ${runner} that fails, and can leave it out`, () => {
    const cwd = folderWith({ 'race.js': head + RACE.replace(/^ {2}/gm, '') });
    fs.symlinkSync(path.join(ROOT, 'tests/packages/node_modules'), path.join(cwd, 'node_modules'));
    const { status, stdout } = rondo(['explore', 'race.js'], { cwd });
    assert.equal(status, 1);
    assert.match(stdout, /test failed: stat (> )?wins\n\s*Error: lost/);
    assert.equal(rondo(['explore', '--test-name-pattern', 'fine', 'race.js'], { cwd }).status, 0);
  });
}
