// What only shows from outside the program: exits, pipes, memory, and the orders that a search finds.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import test from 'node:test';
import { folderWith, rondo } from './rondo.mjs';

const PRELUDE = "const fs = require('fs'), fsp = fs.promises, text = (name) => fs.readFileSync(name, 'utf8');\n";

function run(args, source, { files, input, prepare } = {}) {
  const cwd = folderWith({ ...files, 'main.js': PRELUDE + source });
  prepare?.(cwd);
  return { cwd, ...rondo([...args, 'main.js'], { cwd, input }) };
}

/** The distinct outputs of a complete search, and how many runs it took. */
function explore(source, files, ...options) {
  const report = JSON.parse(run(['explore', '--json', '--keep-going', ...options], source, { files }).stdout);
  assert.ok(report.complete);
  return { outputs: report.outcomes.map((outcome) => outcome.stdout.trim()).sort(), runs: report.runs };
}

test('writes that have begun survive process.exit', () => {
  const { cwd } = run([], "for (let i = 0; i < 50; i++) fs.writeFile('out' + i, 'kept', () => {}); process.exit();");
  assert.equal(fs.readFileSync(`${cwd}/out49`, 'utf8'), 'kept');
});

test('reads that block hold up neither the loop nor other work, nor the exit', () => {
  const source = `for (let i = 0; i < 3; i++) fs.readFile('pipe', () => console.log('never'));
    setTimeout(() => fs.stat('.', () => process.exit(7)), 5);`;
  const { status, stdout } = run([], source, { prepare: (cwd) => execFileSync('mkfifo', ['pipe'], { cwd }) });
  assert.deepEqual([status, stdout], [7, '']);
});

test('UV_THREADPOOL_SIZE decides how many requests are under way', () => {
  const cwd = folderWith();
  execFileSync('mkfifo', ['pipe'], { cwd });
  const withPool = (size, ...args) => rondo(args, { cwd, env: { ...process.env, UV_THREADPOOL_SIZE: size } });
  const blocked = "for (let i = 0; i < 6; i++) fs.readFile('pipe', () => {}); fs.stat('.', () => process.exit(7))";
  assert.equal(withPool('7', '-e', blocked).status, 7);
  const first = "for (let i = 0; i < 6; i++) fs.stat('.', () => process.exit(console.log(i)))";
  const firsts = (size) => JSON.parse(withPool(size, 'explore', '--json', '-e', first).stdout).outcomes.length;
  assert.deepEqual(['1', '4', '6'].map(firsts), [1, 4, 6]);
});

test("a worker's descriptors close with it", () => {
  const source = `const count = () => fs.readdirSync('/proc/self/fd').length, { Worker } = require('worker_threads');
    const leak = (then) => new Worker("for (let i = 0; i < 50; i++) require('fs').openSync('.')", { eval: true }).on('exit', then);
    const before = count();
    leak(function look() { if (count() - before < 50) console.log('closed'); else setTimeout(look, 10); });`;
  assert.equal(run([], source).stdout, 'closed\n');
});

test('a simulation has the standard streams by name, and refuses what it cannot hold', () => {
  const simulate = (source, options) => run(['run', '--simulate'], source, options);
  const echo = "console.log('a'); fs.writeFileSync('/dev/stdout', text('/dev/stdin')); fs.writeSync(1, 'c')";
  assert.equal(simulate(echo, { input: 'b' }).stdout, 'a\nbc');
  const huge = simulate("fs.writeFileSync('a', ''); fs.truncateSync('a', 2 ** 40)");
  assert.deepEqual([huge.status, /^rondo: .*2 GiB/.test(huge.stderr)], [2, true]);
  const pipe = simulate("text('pipe')", { prepare: (cwd) => execFileSync('mkfifo', ['pipe'], { cwd }) });
  assert.deepEqual([pipe.status, /^rondo: .*cannot be simulated/.test(pipe.stderr)], [2, true]);
  const names = "console.log(fs.mkdtempSync('t'), fs.mkdtempSync('t'), fs.statSync(fs.mkdtempSync('u')).mtimeMs)";
  assert.equal(simulate(names).stdout, simulate(names).stdout);
});

test("a simulation's descriptors can be opened by name", () => {
  const source = `
    fs.writeFileSync('/dev/fd/1', 'a');
    fs.writeFileSync('/proc/self/fd/2', 'b');
    const name = '/dev/fd/' + fs.openSync('file', 'r');
    fs.appendFileSync(name, 'er');
    console.log(text('/dev/fd/0'), text('file'), fs.existsSync('/dev/fd/99'));
    try { fs.unlinkSync(name) } catch { console.log(text(name)) }`;
  const { stdout, stderr } = run(['run', '--simulate'], source, { input: 'c', files: { file: 'old' } });
  assert.deepEqual([stdout, stderr], ['ac older false\nolder\n', 'b']);
});

test('no file on disk is newer than the simulated clock, and their order stays', () => {
  const dates = { old: '2020-01-01', source: '2028-01-01T00:00:00Z', built: '2028-01-01T00:00:05Z', far: '2099-01-01' };
  const prepare = (cwd) => {
    for (const [name, date] of Object.entries(dates)) fs.utimesSync(`${cwd}/${name}`, new Date(date), new Date(date));
  };
  const source = `
    const start = Date.now(), stats = ${JSON.stringify(Object.keys(dates))}.map((name) => fs.statSync(name));
    const times = [...stats.map((each) => each.mtimeMs), start];
    console.log(stats[0].mtime.getUTCFullYear(), times.every((time, index) => !index || time > times[index - 1]));
    console.log(stats.every((each) => Math.max(each.atimeMs, each.ctimeMs, each.birthtimeMs) < start));`;
  const files = Object.fromEntries(Object.keys(dates).map((name) => [name, '']));
  assert.equal(run(['run', '--simulate'], source, { files, prepare }).stdout, '2020 true\ntrue\n');
});

const RACES = [
  ["fs.writeFile('a', 'new', () => {}); fs.readFile('a', 'utf8', (_, seen) => console.log(seen))", ['', 'new', 'old']],
  ["fs.rename('b', 'a', () => {}); console.log(text('a'))", ['old', 'other']],
  ["fs.copyFile('b', 'a', () => {}); console.log(text('a'))", ['', 'old', 'older', 'other']],
  ["fs.unlink('a', () => {}); fs.readdir('.', (_, names) => console.log(names.includes('a')))", ['false', 'true']],
  ["fs.mkdir('d', () => {}); fs.writeFile('d/e', '', (error) => console.log(error?.code))", ['ENOENT', 'undefined']],
  ["fs.symlinkSync('a', 'l'); fs.appendFile('l', '+', () => {}); console.log(text('a'))", ['old', 'old+']],
  [
    `const fd = fs.openSync('a'), first = Buffer.alloc(1);
    fs.read(fd, first, () => console.log(String(first))); fs.read(fd, Buffer.alloc(1), () => {})`,
    ['l', 'o'],
  ],
];

test('a search finds each result of two conflicting requests, with or without pruning', () => {
  for (const [source, outputs] of RACES) {
    assert.deepEqual(explore(source, { a: 'old', b: 'other' }).outputs, outputs, source);
    assert.deepEqual(explore(source, { a: 'old', b: 'other' }, '--no-pruning').outputs, outputs, source);
  }
});

test('requests that do not conflict add no orders to those of their callbacks', () => {
  const source = "fs.writeFile('x', '1', () => {}); fs.writeFile('y', '2', () => {}); fs.readFile('main.js', () => {})";
  assert.equal(explore(source).runs, 6);
});
