// Node's own options, on the command line, in NODE_OPTIONS and for a worker.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { folderWith, rondo } from './rondo.mjs';

const cwd = folderWith({
  'a b.cjs': '(globalThis.loaded ??= []).push("a")',
  'b.mjs': '(globalThis.loaded ??= []).push(await "b")',
  'c.cjs': '(globalThis.loaded ??= []).push("c")',
  'first.env': 'A=first\nB=first\nC=first\nNODE_OPTIONS=--title=from-file',
  'second.env': 'B=second',
  'page.html': '<script>console.log("page")</script>',
  'node_modules/p/package.json': '{"exports": {"mine": "./mine.js", "default": "./usual.js"}}',
  'node_modules/p/mine.js': 'module.exports = "mine"',
  'node_modules/p/usual.js': 'module.exports = "usual"',
});
const run = (args, variables) => rondo(args, { cwd, env: { ...process.env, ...variables } });

test('an option or a value that cannot be applied is refused before the program starts', () => {
  for (const [option, complaint] of [
    ['--permission', /--permission/],
    ['--frozen-intrinsics', /--frozen-intrinsics/],
    ['--unhandled-rejections=strcit', /invalid value for --unhandled-rejections/],
    ['--input-type=modul', /invalid value for --input-type/],
    ['--max-http-header-size=1k', /not a whole number/],
    ['--no-warnings=false', /takes no value/],
    ['--title=', /requires an argument/],
  ]) {
    for (const result of [run([option, '-p', '1']), run(['-p', '1'], { NODE_OPTIONS: option })]) {
      assert.deepEqual([result.status, result.stdout], [2, ''], option);
      assert.match(result.stderr, complaint);
    }
  }
  assert.match(run(['-p', '1'], { NODE_OPTIONS: '-e 2' }).stderr, /NODE_OPTIONS, -e is not allowed/);
  assert.match(run(['-p', '1'], { NODE_OPTIONS: '-r "a' }).stderr, /quote is not closed/);
  assert.match(run(['explore', '-p', '1'], { NODE_OPTIONS: '--require' }).stderr, /needs MODULE/);
  assert.match(run(['--env-file=none.env', '-p', '1']).stderr, /none.env, which does not exist/);
});

test("a page takes none of Node's options", () => {
  assert.match(run(['-r', './c.cjs', 'page.html']).stderr, /browser host cannot apply/);
  assert.equal(run(['page.html'], { NODE_OPTIONS: '--permission' }).stdout, 'page\n');
});

test('NODE_OPTIONS preloads first, and is not in execArgv', () => {
  const { stdout } = run(['-r', './c.cjs', '-p', 'loaded + " " + process.execArgv.slice(0, 3)'], {
    NODE_OPTIONS: ' --import=./b.mjs  -r "./a b.cjs"',
  });
  assert.equal(stdout, 'a,c,b -r,./c.cjs,-p\n');
});

test('each option has its effect', () => {
  for (const [option, code, expected] of [
    ['--conditions=mine', 'require("p")', 'mine'],
    ['--stack_trace_limit=3', 'Error.stackTraceLimit', '3'],
    ['--title=mine', 'process.title', 'mine'],
    ['--expose-gc', 'typeof gc + gc()', 'functionundefined'],
    ['--max-http-header-size=99', 'http.maxHeaderSize', '99'],
    ['--dns-result-order=ipv4first', 'dns.getDefaultResultOrder()', 'ipv4first'],
    ['--no-network-family-autoselection', 'net.getDefaultAutoSelectFamily()', 'false'],
    ['--tls-min-v1.3', 'tls.DEFAULT_MIN_VERSION', 'TLSv1.3'],
    ['--max-old-space-size=64', 'v8.getHeapStatistics().heap_size_limit >> 20', '64'],
  ]) {
    assert.equal(run([option, '-p', code]).stdout, `${expected}\n`, option);
    assert.equal(run(['-p', '-e', code], { NODE_OPTIONS: option }).stdout, `${expected}\n`, option);
  }
  assert.match(run(['--input-type=commonjs', '-e', 'import "fs"']).stderr, /SyntaxError/);
});

test('warnings can be hidden, traced or thrown', () => {
  const warn = (...options) => run([...options, '-e', 'process.emitWarning("old", "DeprecationWarning", "D1")']);
  assert.match(warn().stderr, /\[D1\] DeprecationWarning: old\n$/);
  for (const option of ['--no-warnings', '--no-deprecation', '--disable-warning=D1'])
    assert.equal(warn(option).stderr, '', option);
  for (const option of ['--trace-warnings', '--trace-deprecation']) assert.match(warn(option).stderr, /\n +at /);
  assert.equal(warn('--throw-deprecation').status, 1);
});

test('the environment wins over the last file of variables, and that over the first', () => {
  const code = '[process.env.A, process.env.B, process.env.C, process.title].join()';
  const files = ['--env-file=first.env', '--env-file-if-exists=none.env', '--env-file', 'second.env'];
  assert.equal(run([...files, '-p', code], { C: 'given' }).stdout, 'first,second,given,from-file\n');
});

test('a worker inherits options, or is given its own', () => {
  const start = (options) =>
    run(['-r', './c.cjs', '-e', `new worker_threads.Worker('console.log(...loaded)', { eval: true, ${options} })`]);
  assert.equal(start('').stdout, 'c\n');
  assert.equal(start('execArgv: ["--require", "./a b.cjs"]').stdout, 'a\n');
  assert.equal(start('execArgv: [], env: { NODE_OPTIONS: "--import ./b.mjs" }').stdout, 'b\n');
  for (const options of ['execArgv: ["--permission"]', 'execArgv: ["--title=x"]', 'env: { NODE_OPTIONS: "--x" }'])
    assert.match(start(options).stderr, /ERR_WORKER_INVALID_EXEC_ARGV/);
});
