// What can be seen only from outside the process: its standard streams, terminals, signals and statuses.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { folderWith, RONDO, rondo } from './rondo.mjs';

/** Runs a shell command in which `main` runs the program. */
function shell(command, program) {
  const cwd = folderWith({
    'main.js': program,
    main: 'exec timeout 20 "$RONDO" "$@" main.js',
    'input.txt': 'from a file é',
  });
  const env = { ...process.env, RONDO };
  return spawnSync('sh', ['-c', command.replaceAll('main', 'sh main')], {
    cwd,
    env,
    encoding: 'utf8',
    timeout: 30_000,
  });
}

const COPY = 'process.stdin.pipe(process.stdout)';

test('standard input may be a file, a pipe, empty or closed, in both worlds', () => {
  for (const main of ['main', 'main --simulate']) {
    assert.equal(shell(`${main} <input.txt`, COPY).stdout, 'from a file é');
    assert.equal(shell(`seq 100000 | ${main} | tail -n 1`, COPY).stdout, '100000\n');
    assert.equal(shell(`${main} </dev/null && ${main} <&- && echo ended`, COPY).stdout, 'ended\n');
  }
});

test('standard input holds the program only while it is being read', async () => {
  for (const source of ['process.stdin', "process.stdin.on('data', () => setImmediate(() => process.stdin.pause()))"]) {
    const child = spawn(RONDO, ['-e', source], { timeout: 30_000 });
    // The first program may be gone by now.
    child.stdin.on('error', ({ code }) => assert.equal(code, 'EPIPE')).write('never ended');
    assert.deepEqual(await once(child, 'exit'), [0, null]);
  }
});

test('a pipe is left blocking for the next reader', () => {
  const program = "process.stdin.once('data', () => process.exit())";
  const { stdout, stderr } = shell(
    'mkfifo f; (echo a; cat f >/dev/null; sleep 0.2; echo b) | (main; echo >f; cat)',
    program,
  );
  assert.deepEqual([stdout, stderr], ['b\n', '']);
});

test('the console, the streams and children keep their order', () => {
  const program = `for (let i = 0; i < 200; i++) console.log('a');
    process.stdout.write('b\\n'); console.error('c'); process.stderr.write(Buffer.from('d\\n'));
    process.stdout.cork(); process.stdout.write('650a', 'hex'); console.log('f'); process.stdout.uncork();
    require('child_process').execSync('echo g', { stdio: 'inherit' });
    process.stdout.write('h\\n', () => { console.log('i'); process.exit(); });`;
  assert.equal(shell('main 2>&1 | uniq', program).stdout.replaceAll('\n', ''), 'abcdefghi');
});

test('a full disk and a closed pipe are errors', () => {
  const page = shell('main --host browser >/dev/full', "console.log('a')");
  assert.deepEqual([page.status, /^rondo: .*ENOSPC/.test(page.stderr)], [2, true]);
  for (const write of ['process.stdout.write', 'console.log', 'console.group']) {
    const full = shell('main >/dev/full', `${write}('a')`);
    assert.deepEqual([full.status, /ENOSPC/.test(full.stderr)], [1, true]);
    const closed = shell(
      '(main; echo "status $?" >&2) | head -n 1',
      `setInterval(() => ${write}('a\\n'.repeat(99)), 1)`,
    );
    assert.match(closed.stderr, /(EPIPE|Broken pipe).*status [12]\n$/s);
  }
});

test('a child that finds no free descriptors is an error', () => {
  const program = `try { for (;;) require('fs').openSync('input.txt'); } catch {}
    console.log(require('child_process').spawnSync('true').error.code);
    require('child_process').spawn('true');`;
  const { stdout, stderr, status } = shell('ulimit -n 64; main', program);
  assert.deepEqual([stdout, status], ['EMFILE\n', 1]);
  assert.match(stderr, /spawn true EMFILE/);
});

test('a signal has its default effect again once its listener is gone', async () => {
  const source = `setInterval(() => {}, 1000);
    process.once('SIGTERM', (name) => { for (let i = 0; i < 500; i++) console.log(name); process.kill(process.pid); });
    process.kill(process.pid);`;
  const child = spawn(RONDO, ['-e', source], { timeout: 30_000, killSignal: 'SIGKILL' });
  const [output, end] = await Promise.all([text(child.stdout), once(child, 'exit')]);
  assert.equal(output, 'SIGTERM\n'.repeat(500));
  assert.deepEqual(end, [null, 'SIGTERM']);
});

/** Runs a shell command on a terminal of 100 by 30, and types a key when it says so. */
function onTerminal(command, source) {
  const driver = `
import os, pty, sys
pid, terminal = pty.fork()
if pid == 0:
    os.execvp('sh', ['sh', '-c', 'stty cols 100 rows 30; ' + sys.argv[1]])
try:
    while chunk := os.read(terminal, 4096):
        sys.stdout.buffer.write(chunk)
        if b'ready' in chunk:
            os.write(terminal, b'k')
except OSError:
    pass`;
  const env = { PATH: process.env.PATH, RONDO, SOURCE: source };
  return spawnSync('python3', ['-c', driver, command], { env, encoding: 'utf8', timeout: 30_000 }).stdout;
}

test('a terminal has a size and a raw mode, which is undone at exit', () => {
  const source = `console.log(process.stdin.isTTY, process.stdout.getWindowSize().join());
    process.stdin.setRawMode(true).on('data', (key) => { console.log('got ' + key); process.exit(); });
    console.log('ready');`;
  const output = onTerminal('"$RONDO" -e "$SOURCE"; stty -a', source);
  assert.match(output, /^true 100,30\r\nready\r\ngot k\r\n/);
  assert.match(output, /\sicanon\s.*\secho\s/s);
});

test('in a simulation no stream is a terminal', () => {
  const source = "console.log(String(process.stdout.isTTY), require('tty').isatty(1))";
  assert.equal(onTerminal('"$RONDO" --simulate -e "$SOURCE"', source), 'undefined false\r\n');
});

test('a simulated process is the same in each run', () => {
  const source = `const os = require('os');
    console.log(process.pid, process.ppid, process.memoryUsage(), process.cpuUsage(), process.resourceUsage(),
      process.hrtime(), performance.timeOrigin, os.uptime(), os.loadavg(), os.freemem(), os.cpus())`;
  const first = rondo(['--simulate', '-e', source]);
  assert.equal(first.status, 0);
  assert.deepEqual(rondo(['--simulate', '-e', source]), first);
});

test('a simulation refuses other programs and signals to the outside, with the place of the call', () => {
  const calls = [
    "require('child_process').execSync('touch made')",
    "require('child_process').exec('touch made')",
    'process.kill(process.ppid)',
  ];
  for (const call of calls) {
    const { stdout, stderr } = shell(
      'main --simulate; echo $?; ls made',
      `\ntry { ${call} } catch {} console.log('went on')`,
    );
    assert.equal(stdout, '2\n');
    assert.match(stderr, /^rondo: .*cannot be simulated/);
    assert.match(stderr, /main\.js:2/);
  }
});

test('a warning is printed once, on standard error', () => {
  const { stdout, stderr } = rondo([
    '-e',
    "process.emitWarning('old', { type: 'Kind', code: 'K1', detail: 'Use new.' })",
  ]);
  assert.equal(stdout, '');
  assert.match(stderr, /^\(node:\d+\) \[K1\] Kind: old\nUse new\.\n$/);
});
