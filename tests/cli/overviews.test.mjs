// The data of `explore --map` and `compare --trace`, and the tree that the page makes of it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { folderWith, ROOT, rondo } from './rondo.mjs';
import { storedTrace, viewer } from './trace-model.mjs';

function map(source, args = [], options = {}) {
  const cwd = folderWith({ 'main.js': source });
  const result = rondo(['explore', '--map', 'map.html', '--runs', '2000', ...args, 'main.js'], { cwd, ...options });
  const { map, runs: stored } = storedTrace(path.join(cwd, 'map.html'));
  const runs = stored.map(viewer.buildRun);
  const printedBy = (run) =>
    viewer
      .linesOf(run)
      .map(({ text }) => text)
      .join('');
  const shapeOf = ({ forks, runs }) => (forks.length ? forks.map(shapeOf).sort() : printedBy(runs[0]));
  assert.deepEqual(
    runs.map(printedBy),
    map.report.outcomes.map(({ stdout }) => stdout.replaceAll('\n', '')),
  );
  return { ...result, ...map, runs, shape: shapeOf(viewer.growTree(runs)) };
}

const stats = (names, body = 'console.log(name)') =>
  `for (const name of '${names}') require('fs').stat(name, () => { ${body} });\n`;

test('a map forks where the orders part, goes on past a failure, and has a trace for each leaf', () => {
  const { status, shape, report } = map(
    `let seen = '';${stats('abc', "console.log(name); if ((seen += name) === 'acb') throw new Error('late');")}`,
  );
  assert.equal(status, 1);
  assert.deepEqual(shape, [
    ['abc', 'acb'],
    ['bac', 'bca'],
    ['cab', 'cba'],
  ]);
  assert.deepEqual(
    report.outcomes.map(({ failed }) => failed),
    [false, true, false, false, false, false],
  );
});

test('forks that change nothing are folded away', () => {
  const { shape, report, runs } = map(stats('xy', '') + stats('ab'));
  assert.equal(report.orders, 24);
  assert.deepEqual(shape, ['ab', 'ba']);
  assert.deepEqual(
    runs.map(({ departures }) => departures.length),
    [0, 1],
  );
});

test('a map has at most 64 leaves, and the failure is among them', () => {
  const { runs, outcomeCount, report } = map(
    `let seen = '';${stats('abcde', "console.log(name); if ((seen += name) === 'dcbae') process.exitCode = 3;")}`,
  );
  assert.deepEqual([runs.length, report.outcomes[1].exit], [64, 3]);
  assert.ok(outcomeCount > 64);
});

test('the leaves get the standard input that the search has read', () => {
  const source = `console.log(require('fs').readFileSync(0, 'utf8'));${stats('ab')}`;
  assert.deepEqual(map(source, [], { input: '>' }).shape, ['>ab', '>ba']);
});

test('a page that cannot be written is refused before the search', () => {
  const cwd = folderWith({ 'main.js': 'console.log(1)' });
  for (const [args, message] of [
    [['explore', '--map', 'main.js'], /would be lost/],
    [['compare', '--trace', 'main.js'], /would be lost/],
    [['explore', '--map', 'no/map.html'], /cannot write no\/map.html/],
    [['explore', '--map', 'a.html', '--trace', 'a.html'], /both name a.html/],
    [['compare', '--trace', 'a.json'], /writes a page/],
  ]) {
    const { status, stdout, stderr } = rondo([...args, 'main.js'], { cwd });
    assert.deepEqual([status, stdout], [2, '']);
    assert.match(stderr, message);
  }
});

test('compare --trace has a run for each host, and the rule', () => {
  const page = path.join(folderWith(), 'hosts.html');
  assert.equal(rondo(['compare', '--budget', '60s', '--trace', page, 'examples/hosts-differ.js']).status, 0);
  const { runs, comparison } = storedTrace(page);
  assert.deepEqual(
    runs.map((run) => [run.host, viewer.linesOf(viewer.buildRun(run))[1].text]),
    [
      ['node', 'promise a'],
      ['node10', 'timer b'],
      ['browser', 'promise a'],
    ],
  );
  assert.deepEqual(
    comparison.map(({ difference }) => difference?.rule),
    [undefined, 'rules.drains_between_callbacks', undefined],
  );
});

test('each rule of a comparison has its Chinese sentence', () => {
  const read = (file) => fs.readFileSync(path.join(ROOT, file), 'utf8');
  const names = Array.from(
    read('src/explore/compare.c').matchAll(/(?<!define )RULE\(\s*([\w.]+),/g),
    ([, name]) => name,
  );
  const chinese = read('viewer/overviews/words-zh.ts');
  assert.ok(names.length > 20);
  assert.deepEqual(
    names.filter((name) => !new RegExp(`^  '?${name}'?:`, 'm').test(chinese)),
    [],
  );
});

test("a departure in a package names the user's line, as the report does", () => {
  const cwd = folderWith({
    'node_modules/later/index.js': `module.exports = (name) =>
      Promise.resolve().then(() => new Promise((done) => process.nextTick(() => require('fs').stat(name, done))));`,
    'main.js':
      "const later = require('later');\nlater('a').then(() => console.log('a'));\nlater('b').then(() => console.log('b'));",
  });
  const { stdout } = rondo(['explore', '--map', 'map.html', '--runs', '50', 'main.js'], { cwd });
  const run = viewer.buildRun(storedTrace(path.join(cwd, 'map.html')).runs[1]);
  const label = viewer.departureLabel(run, run.departures[0]);
  assert.match(label, /main\.js:2.*later.*main\.js:3.*later/);
  assert.ok(stdout.includes(label), label);
  assert.equal(
    viewer.placeLabel(run, viewer.queuedPlace(run.operations.find(({ kind }) => kind === 'stat'))),
    'later/index.js:2',
  );
});

test('a browser that cannot load the module is said to lack something', () => {
  const cwd = folderWith({
    'a.mjs': "import 'fs'; console.log(1);",
    'b.js': 'console.log(1); export {};',
    'c.js': 'console.log(await 1);',
  });
  for (const file of ['a.mjs', 'b.js', 'c.js'])
    assert.match(
      rondo(['compare', '--budget', '60s', file], { cwd }).stdout,
      /something that browser does not have/,
      file,
    );
});
