// The command line, and what a run promises about its output and its end.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { folderWith, RONDO, rondo } from './rondo.mjs';

const shell = (command) =>
  spawnSync('sh', ['-c', command], { encoding: 'utf8', env: { ...process.env, RONDO }, maxBuffer: 1 << 28 });
const numbers = (count) => Array.from({ length: count }, (_, n) => `${n}\n`).join('');
const MANY_LINES = 'for (let n = 0; n < 500; n++) console.log(n);';

test('--help and --version', () => {
  assert.match(rondo(['--help']).stdout, /rondo explore/);
  assert.match(rondo(['--version']).stdout, /^rondo \d+\.\d+\.\d+\n$/);
});

test('a program comes from a file, -e or standard input, and gets its arguments', () => {
  const source = 'console.log(process.argv.slice(-2).join())';
  const cwd = folderWith({ 'é b.js': `#!/usr/bin/env rondo\r\n${source}\r\n` });
  for (const args of [['é b.js'], ['run', 'é b.js'], ['-e', source, '--'], ['-']]) {
    assert.equal(rondo([...args, '--json', 'x'], { cwd, input: source }).stdout, '--json,x\n');
  }
});

test('a mistake on the command line is named, with status 2', () => {
  const mistakes = [
    [['--hots', 'node', 'a.js'], /unknown option '--hots'/],
    [['--host', 'deno', 'a.js'], /no host 'deno'/],
    [['--host'], /--host needs NAME/],
    [['--budget', '2s', 'a.js'], /option of 'rondo explore'/],
    [['explore', '--budget', '2', 'a.js'], /--budget needs a time/],
    [['explore', '--runs', '0', 'a.js'], /--runs must be above 0/],
    [['explore', '--shard', '3/2', 'a.js'], /--shard needs I\/N/],
    [['explore'], /name a file/],
    [['--click', '#a', 'a.js'], /needs a page/],
    [['missing.js'], /missing\.js/],
    [['explore', 'missing.js'], /missing\.js/],
  ];
  for (const [args, message] of mistakes) {
    const { status, stdout, stderr } = rondo(args);
    assert.deepEqual([status, stdout], [2, ''], args.join(' '));
    assert.match(stderr, /^rondo: /);
    assert.match(stderr, message);
  }
});

test('recursion goes as deep as on Node, and then throws a RangeError', () => {
  // A sanitizer pads each frame.
  const least = process.env.SANITIZE ? 5000 : 11000;
  const { stdout } = rondo([
    '-e',
    `let depth = 0; const down = () => { depth++; down(); };
    try { down(); } catch (error) { console.log(depth > ${least}, error instanceof RangeError, error.name); }`,
  ]);
  assert.equal(stdout, 'true true RangeError\n');
});

test('process.exit stops everything, also inside an async function', () => {
  const source = `setTimeout(() => console.log('timer'));
    for (;;) (async () => { try { process.exit(5); } finally { console.log('finally'); } })();`;
  for (const mode of [[], ['--simulate']]) {
    assert.deepEqual(rondo(['run', ...mode, '-e', source]), { status: 5, signal: null, stdout: '', stderr: '' });
  }
});

test('nothing is lost to a slow pipe at exit', () => {
  const { stdout } = shell(
    `"$RONDO" -e 'for (let n = 0; n < 50000; n++) console.log(n); process.exit()' | (sleep 0.3; cat)`,
  );
  assert.equal(stdout, numbers(50000));
});

test('standard output keeps its order with standard error and with a child', () => {
  const { stdout } = shell(`"$RONDO" -e 'for (let n = 0; n < 600; n++) {
    if (n === 300) require("child_process").execSync("echo 300", { stdio: "inherit" });
    else console[n % 7 ? "log" : "error"](n); }' 2>&1`);
  assert.equal(stdout, numbers(600));
});

test('output appears ahead of an endless loop', async () => {
  const child = spawn(RONDO, ['-e', `${MANY_LINES} for (;;);`]);
  let output = '';
  for await (const chunk of child.stdout) if ((output += chunk).endsWith('499\n')) child.kill('SIGKILL');
  assert.equal(output, numbers(500));
});

test('batched output survives an uncaught error and a signal', async () => {
  assert.equal(rondo(['-e', `${MANY_LINES} throw 1`]).stdout, numbers(500));
  for (const signal of ['SIGINT', 'SIGTERM']) {
    const own = rondo(['-e', `${MANY_LINES} process.kill(process.pid, '${signal}'); console.log('after')`]);
    assert.deepEqual([own.signal, own.stdout], [signal, numbers(500)]);

    // Descriptor 3 is never batched, so it tells how far the program had come.
    const child = spawn(
      RONDO,
      ['-e', `for (let n = 0; ; n++) { console.log(n); if (n % 10 === 0) require('fs').writeSync(3, n + ' '); }`],
      { stdio: ['ignore', 'pipe', 'inherit', 'pipe'] },
    );
    let output = '';
    let progress = '';
    child.stdout.on('data', (chunk) => (output += chunk));
    child.stdio[3].on('data', (chunk) => (progress += chunk).length > 1000 && !child.killed && child.kill(signal));
    assert.deepEqual(await once(child, 'close'), [null, signal]);
    assert.ok(output.startsWith(numbers(Number(progress.trim().split(' ').at(-1)) + 1)));
  }
});

test('batched output is written before a file is looked at', () => {
  const looks = ['fs.statSync("out").size', 'fs.fstatSync(1).size', 'fs.readFileSync("out").length'];
  for (const look of looks) {
    const { stdout } = shell(
      `cd '${folderWith()}' && "$RONDO" -e '${MANY_LINES} process._rawDebug(${look})' 2>&1 >out`,
    );
    assert.equal(Number(stdout), numbers(500).length, look);
  }
});

test('a full disk and a closed pipe give an error and a nonzero status', () => {
  const full = shell(`"$RONDO" -e 'console.log(1)' >/dev/full`);
  assert.notEqual(full.status, 0);
  assert.match(full.stderr, /ENOSPC|No space left/);
  const closed = shell(`{ "$RONDO" -e 'for (;;) console.log(1)'; echo "status $?" >&2; } | head -1`);
  assert.match(closed.stderr, /EPIPE|Broken pipe/);
  assert.match(closed.stderr, /status [1-9]/);
});

test('past the heap limit the error names it', () => {
  const growers = [
    'const all = []; for (;;) all.push({})',
    'new Array(1e8).fill(0)',
    'const all = []; (async () => { for (;;) all.push(new Uint8Array(2e7)); })()',
  ];
  for (const source of growers) {
    const { status, stderr } = rondo(['--max-memory', '32M', '-e', source]);
    assert.equal(status, 2);
    assert.match(stderr, /^rondo: out of memory.*32 MB.*--max-memory/);
  }
  const cycles = 'for (let n = 0; n < 1e6; n++) { const a = {}; a.self = a; }';
  assert.equal(rondo(['--max-memory', '8M', '-e', cycles]).status, 0);
});

test('a simulation passes a year at once, ends a busy wait, and prints the same each time', () => {
  const source = `const start = Date.now(); let hours = 0;
    const timer = setInterval(() => { if (++hours < 365 * 24) return; clearInterval(timer);
      for (const end = Date.now() + 5000; Date.now() < end;);
      console.log(Math.round((Date.now() - start) / 864e5), new Date(), Date(), Math.random(), performance.now(), process.hrtime());
    }, 3600e3);`;
  const first = rondo(['run', '--simulate', '-e', source]);
  assert.match(first.stdout, /^365 2028-01-01T/);
  assert.deepEqual(rondo(['run', '--simulate', '-e', source]), first);
  assert.notEqual(rondo(['run', '--simulate', '--seed', '2', '-e', source]).stdout, first.stdout);
});

test('a simulation never changes the disk, and refuses a child process with its place', () => {
  const cwd = folderWith({
    kept: 'old',
    'main.js': `const fs = require('fs');
    fs.writeFileSync('kept', 'new'); fs.writeFileSync('made', ''); console.log(fs.readFileSync('kept', 'utf8'));
    require('child_process').execSync('touch touched');`,
  });
  const { status, stdout, stderr } = rondo(['run', '--simulate', 'main.js'], { cwd });
  assert.deepEqual([status, stdout], [2, 'new\n']);
  assert.match(stderr, /^rondo: .*main\.js:3/s);
  assert.deepEqual(fs.readdirSync(cwd).sort(), ['kept', 'main.js']);
  assert.equal(fs.readFileSync(path.join(cwd, 'kept'), 'utf8'), 'old');
});
