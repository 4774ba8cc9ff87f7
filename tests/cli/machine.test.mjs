// The simulated machine: child processes, signals, watchers, faults, and the choices that a program asks for.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { explore, folderWith, RONDO, ROOT, rondo } from './rondo.mjs';

const PRELUDE = `const fs = require('fs'), cp = require('child_process'), assert = require('assert');`;
const program = (code) => ['-e', `${PRELUDE} ${code}`];
const node = (code, options = '{}') => `cp.spawn('node', ['-e', ${JSON.stringify(code)}], ${options})`;
const simulate = (code, ...words) => rondo(['run', '--simulate', ...words, ...program(code)], { cwd: folderWith() });

function outputs(code, ...words) {
  const report = explore(['--keep-going', ...words, ...program(code)], { cwd: folderWith() });
  assert.ok(report.complete);
  return [...new Set(report.outcomes.map(({ stdout }) => stdout.trim()))].sort();
}

/** The reasons for the first failure, once its token has been seen to fail again. */
function reasons(args, words = [], options = {}) {
  const { outcomes } = explore([...words, ...args], options);
  const failure = outcomes.find(({ failed }) => failed) ?? assert.fail('no order fails');
  assert.equal(rondo(['run', '--replay', failure.replay, ...args], options).status, 1);
  return failure.reasons.join('\n');
}

function assertRefused({ status, stderr }, pattern) {
  assert.match(stderr, pattern);
  assert.equal(status, 2);
}

test('a child has its own pid, directory, environment and descriptors, and shares the files', () => {
  const child = `console.log(process.pid, process.ppid, path.basename(process.cwd()), process.env.WORD,
    fs.readFileSync('note', 'utf8'), fs.openSync('note'), fs.readFileSync(0, 'utf8')); process.exit(3)`;
  const { stdout } = simulate(`fs.mkdirSync('in'); fs.writeFileSync('in/note', 'text'); fs.openSync('in/note');
    const done = cp.spawnSync(process.execPath, ['-e', ${JSON.stringify(child)}], { cwd: 'in', env: { WORD: 'w' }, input: 'fed' });
    console.log(done.status, String(done.stdout).trim(), String(cp.execSync('node -p "$ONE + 1"', { env: { ONE: 1 } })));`);
  assert.equal(stdout, '3 4201 4200 in w text 3 fed 2\n\n');
});

test('two processes both take a lock that is looked at first, and never one that is opened exclusively', () => {
  assert.match(reasons(['examples/lock-file.js']), /in process 420[12] \(examples\/lock-file\.js:\d+\)/);
  const take = "try { fs.writeFileSync('lock', '', { flag: 'wx' }); console.log('taken') } catch {}";
  assert.deepEqual(outputs(`for (const _ of [1, 2]) ${node(take, "{ stdio: 'inherit' }")}`), ['taken']);
});

test("a child's output can come after its exit, and never after close", () => {
  const code = `let text = '', early; const child = ${node("console.log('hi')", "{ stdio: ['ignore', 'pipe', 'ignore'] }")};
    child.stdout.on('data', (data) => (text += data));
    child.on('exit', () => (early = text.length)).on('close', () => console.log(early, text.length));`;
  assert.deepEqual(outputs(code), ['0 3', '3 3']);
});

test('a process that is killed loses what it had not written', () => {
  const child = "fs.writeFile('out', 'text', () => {}); fs.writeSync(1, '.')";
  const code = `const child = ${node(child, "{ stdio: ['ignore', 'pipe', 'ignore'] }")};
    child.stdout.once('data', () => child.kill('SIGKILL'));
    child.on('close', () => console.log(fs.existsSync('out') && fs.readFileSync('out').length));`;
  assert.deepEqual(outputs(code), ['0', '4', 'false']);
});

test('a process that is killed keeps its port for a while', () => {
  const server = 'net.createServer().listen(8123, () => console.log(1))';
  const code = `const child = ${node(server, "{ stdio: ['ignore', 'pipe', 'ignore'] }")};
    const listen = () => require('net').createServer().on('error', (error) => console.log(error.code))
      .listen(8123, function () { console.log('free'); this.close(); });
    child.stdout.once('data', () => { child.kill(); WHEN; });`;
  assert.deepEqual(outputs(code.replace('WHEN', 'setTimeout(listen, 100)')), ['EADDRINUSE', 'free']);
  assert.deepEqual(outputs(code.replace('WHEN', "child.on('exit', listen)")), ['free']);
});

test("a child's error is its own affair, and what rondo lacks is not", () => {
  assert.deepEqual(outputs(`${node('throw 1', "{ stdio: 'ignore' }")}.on('exit', console.log)`), ['1 null']);
  assert.equal(simulate("console.log(cp.spawnSync('node', ['missing.js']).status)").stdout, '1\n');
  const unread = `${node('console.log(1)')}.on('exit', console.log).stdout.destroy()`;
  assert.equal(simulate(unread).stdout, '0 null\n');
  assertRefused(simulate(node('process.setuid(1)')), /a change of user/);
});

test('a signal reaches a group, a timeout kills, and a pid that has gone is not found', () => {
  const { stdout } = simulate(`
    console.log(cp.spawnSync('node', ['-e', 'setInterval(() => {}, 5)'], { timeout: 100 }).signal);
    const leader = ${node("child_process.spawn('node', ['-e', 'console.log(1); setInterval(() => {}, 5)'], { stdio: 'inherit' })", '{ detached: true }')};
    leader.stdout.once('data', () => process.kill(-leader.pid, 'SIGINT'));
    leader.on('close', (_, signal) => { assert.throws(() => process.kill(leader.pid, 0), /ESRCH/); console.log(signal); });`);
  assert.equal(stdout, 'SIGTERM\nSIGINT\n');
  assert.equal(simulate("process.kill(process.pid); console.log('alive')").status, 143);
});

test('a server that is sent to a child accepts in either process, and keeps its port until both have closed it', () => {
  const child = `process.on('message', (_, server) => {
    server.on('connection', (socket) => socket.end('child')).unref(); process.send('has it') })`;
  const code = `const net = require('net'), child = ${node(child, "{ stdio: [0, 1, 2, 'ipc'] }")};
    const server = net.createServer((socket) => socket.end('parent')).listen(8123, () => child.send(1, server));
    child.on('message', () => { FIRST; net.connect(8123, '127.0.0.1').on('data', (data) => {
      console.log(String(data)); server.close(); child.disconnect(); }) })`;
  const answers = (first) => outputs(code.replace('FIRST', first));
  assert.deepEqual(answers(''), ['child', 'parent']);
  assert.deepEqual(answers('server.close()'), ['child']);
});

test('/proc has the simulated processes, and no real one', () => {
  const code = `const has = (pid) => fs.existsSync('/proc/' + pid), child = ${node('')};
    console.log(has(process.pid + '/fd/1'), has(child.pid), has(${process.pid})); child.on('exit', () => console.log(has(child.pid)))`;
  assert.equal(simulate(code).stdout, 'true true false\nfalse\n');
  assertRefused(simulate(`fs.readFileSync('/proc/' + ${node('')}.pid + '/maps')`), /of another process/);
  const facts = `const { pid } = ${node('1')}, read = (file) => fs.readFileSync('/proc/' + file, 'utf8');
    console.log(fs.readdirSync('/proc').filter(Number).join(), read('self/stat').split(' ', 4).join(), read('self/stat').split(' ').length,
      /PPid:\\s+(\\d+)/.exec(read(pid + '/status'))[1], read(pid + '/cmdline').split('\\0').join())`;
  assert.equal(simulate(facts).stdout, '4200,4201 4200,(node),R,4199 52 4200 node,-e,1,\n');
});

test('ps, pgrep, pkill and kill know the simulated processes, and answer as the real ones do', {
  skip: spawnSync('pgrep', ['-V']).status !== 0,
}, () => {
  const commands = [
    'ps -o comm=,ppid= -p $A',
    'ps -o pid,ppid,args -p $A,$B',
    'ps -o pid --no-headers --ppid $A',
    'ps -p $A -o pid=',
    'pgrep -P $SELF -f "idle.js a$"',
    'pgrep -P $A',
    'kill -0 $A && kill -s HUP $A',
    'pkill -USR2 -P $SELF -f "idle.js b$"',
  ];
  const cwd = folderWith({
    'idle.js': 'setTimeout(() => {}, 60000); console.log()',
    'main.js': `${PRELUDE} const children = ['a', 'b'].map((name) => cp.spawn('node', ['idle.js', name]));
      const pids = { SELF: process.pid, A: children[0].pid, B: children[1].pid };
      const name = (pid) => Object.keys(pids).find((key) => pids[key] == pid);
      process.on('exit', () => console.log(children.map((child) => child.signalCode)));
      Promise.all(children.map((child) => require('events').once(child.stdout, 'data'))).then(() => {
        for (const command of ${JSON.stringify(commands)}) {
          const { status, stdout } = cp.spawnSync(command, { shell: true, env: { ...process.env, ...pids } });
          // Node names its main thread in more ways than one.
          console.log(status, String(stdout).replace(/\\d+/g, name).replace(/\\S*MainThread/, 'node').split(/\\s+/).join(' ').trim());
        }
      })`,
  });
  const real = spawnSync(process.execPath, ['main.js'], { cwd, encoding: 'utf8' });
  assert.match(real.stdout, /SIGHUP.*SIGUSR2/);
  assert.equal(rondo(['run', '--simulate', 'main.js'], { cwd }).stdout, real.stdout);
  assertRefused(simulate("cp.execSync('ps -o rss')"), /ps -o rss cannot be simulated/);
  for (const command of ['kill -0 4200', 'true; kill -0 4200'])
    assertRefused(
      simulate(`cp.execSync('${command}')`, '--allow-run=kill', '--allow-run=sh'),
      /4200 is a simulated process/,
    );
});

test('a child that exits loses the output that its pipe had no room for, unless it waits', () => {
  const text = "'x'.repeat(300000)";
  const lengths = (child) => {
    const args = `'node', ['-e', ${JSON.stringify(child)}]`;
    const code = `console.log(cp.execFileSync(${args}).length > 300000);
      cp.execFile(${args}, (_, output) => console.log(output === ${text} + '\\nend\\n'))`;
    const { outcomes } = explore(['--keep-going', '--runs', '200', ...program(code)]);
    return outcomes.map(({ stdout }) => stdout.trim());
  };
  const print = `console.log(${text}); console.log('end');`;
  assert.ok(lengths(`${print} process.exit()`).includes('false\nfalse'));
  assert.ok(lengths(`process.stdout.write(${text} + '\\nend\\n'); process.exit()`).includes('false\nfalse'));
  assert.deepEqual(lengths(print), ['true\ntrue']);
  assert.deepEqual(lengths(`${print} process.stdout.write('', () => process.exit())`), ['true\ntrue']);
});

test('a child can inherit a connection', () => {
  const child = node(
    "process.stdin.on('data', (data) => console.log('got', String(data)))",
    '{ stdio: [socket, socket, 2] }',
  );
  const code = `const net = require('net'), server = net.createServer({ pauseOnConnect: true }, (socket) => {
      ${child}; socket.destroy(); server.close() }).listen(8123);
    net.connect(8123, '127.0.0.1').end('a').pipe(process.stdout)`;
  assert.deepEqual(outputs(code, '--network', 'local'), ['got a']);
});

test('a suspended process does nothing, and only SIGKILL ends it before it is continued', () => {
  const ticking = node(
    "console.log(); setTimeout(() => fs.writeFileSync('ran', ''), 2000)",
    "{ stdio: ['ignore', 'pipe', 'ignore'] }",
  );
  const code = `const child = ${ticking}.on('exit', (_, signal) => console.log(signal, fs.existsSync('ran')));
    child.stdout.once('data', () => { child.kill('SIGSTOP'); FIRST;
      setTimeout(() => (console.log(fs.existsSync('ran')), child.kill('SIGCONT')), 9000) })`;
  const run = (first) => outputs(code.replace('FIRST', first));
  assert.deepEqual(run(''), ['false\nnull true']);
  assert.deepEqual(run('child.kill()'), ['false\nSIGTERM false']);
  assert.deepEqual(run("child.kill('SIGKILL')"), ['SIGKILL false\nfalse']);
});

test('an asynchronous read waits for a pipe', () => {
  const feed = (child) => `const { stdin } = ${node(child, "{ stdio: ['pipe', 1, 2] }")};
    setTimeout(() => stdin.write('a'), 2000); setTimeout(() => stdin.on('error', () => {}).end('b'), 2001)`;
  assert.deepEqual(outputs(feed("fs.readFile(0, 'utf8', (_, text) => console.log(text))")), ['ab']);
  assert.deepEqual(outputs(feed('fs.read(0, (_, count) => console.log(count))')), ['1', '2']);
});

test('a shell that starts Node does what the real one does', () => {
  const commands = [
    `node -p 1 && node -e 'process.exit(3)' || echo "failed with $?"; exit 4`,
    `A='x  y' B=$A node -p "process.env.A + '$A'"; C='p  q'; export D=$C; node show.js $C "$C" \\$C '' $NONE # words`,
    'node -p 1 > out; node -p 2 >> out && node cat.js < out | node cat.js',
    `node -e 'console.error("e")' 2>&1 | node cat.js | node cat.js >&2`,
    'cd in && node -p "path.basename(process.cwd())"; cd missing; node -p 1 < missing; node -p 1 > missing/a',
    'node -p 1 & wait\necho hi | node cat.js; sleep 0.01; node -p 1 | no-such-program',
    './tool.js a && ./tool.js b',
    './tool.js c',
    'exec node -p 5',
    'no-such-program 1',
  ];
  const files = {
    'show.js': 'console.log(process.argv.slice(2), process.env.C, process.env.D)',
    'cat.js': 'process.stdin.pipe(process.stdout)',
    'tool.js': '#!/usr/bin/env node\nconsole.log(process.argv[2])',
    'main.js': `${PRELUDE} fs.mkdirSync('in'); fs.chmodSync('tool.js', 0o755);
      for (const command of ${JSON.stringify(commands)}) {
        const { status, stdout, stderr } = cp.spawnSync(command, { shell: true, encoding: 'utf8' });
        console.log(status, [stdout, stderr]);
      }
      console.log(String(cp.execFileSync('./tool.js', ['d'])))`,
  };
  const real = spawnSync(process.execPath, ['main.js'], { cwd: folderWith(files), encoding: 'utf8' });
  assert.equal(rondo(['run', '--simulate', 'main.js'], { cwd: folderWith(files) }).stdout, real.stdout);
  assertRefused(simulate("cp.execSync('node -p 1 && ls')"), /--allow-run ls/);
  for (const command of ['node *.js', 'node -p $(ls)', 'for a in 1; do node; done', 'node -p 1 &&', 'node -v; trap'])
    assertRefused(simulate(`cp.execSync('${command}')`), /a shell's .* --allow-run sh/);
});

test('a fork bomb and a flood of events each meet a limit', () => {
  const cwd = folderWith({ 'bomb.js': "for (const _ of [1, 2]) require('child_process').fork(__filename)" });
  assertRefused(rondo(['run', '--simulate', 'bomb.js'], { cwd }), /limit of 256 processes/);
  const flood = simulate(
    "const more = () => fs.writeFileSync('a', 'x'); fs.watch('.', more); more()",
    '--max-callbacks',
    '3000',
  );
  assert.match(flood.stderr, /--max-callbacks/);
  const { stdout } = simulate(`let count = 0; const watcher = fs.watch('.', () => count++);
    for (let n = 0; n < 10000; n++) fs.mkdirSync('a'), fs.rmdirSync('a');
    setTimeout(() => (watcher.close(), console.log(count)), 100);`);
  assert.equal(stdout, '16384\n');
});

test('a watcher can hear of a file before it is written', () => {
  const code = `const watcher = fs.watch('.', () => (watcher.close(), console.log(fs.readFileSync('new').length)));
    fs.writeFile('new', 'text', () => {});`;
  assert.deepEqual(outputs(code), ['0', '4']);
});

test('--allow-run runs each distinct call once in a whole search, and a token does not grant it', () => {
  const cwd = folderWith();
  const log = path.join(folderWith(), 'log');
  const args = program(`let text = ''; const child = cp.spawn('sh', ['-c', 'echo run >> "$LOG"; echo out']);
    child.stdout.on('data', (data) => (text += data)); child.on('exit', () => assert.ok(text));`);
  const options = { cwd, env: { ...process.env, LOG: log } };
  const { runs, outcomes } = explore(['--keep-going', '--jobs', '2', '--allow-run', 'sh', ...args], options);
  assert.ok(runs > 10);
  assert.equal(fs.readFileSync(log, 'utf8'), 'run\n');
  const replay = ['run', '--replay', outcomes.find(({ failed }) => failed).replay];
  assertRefused(rondo([...replay, ...args], options), /--allow-run sh/);
  assert.equal(rondo([...replay, '--allow-run', 'sh', ...args], options).status, 1);
});

test('--allow-run gives a program its input, and refuses a path that the run has changed', () => {
  const late =
    "const cat = cp.spawn('cat'); cat.stdout.pipe(process.stdout); setTimeout(() => cat.stdin.end('late'), 50)";
  assert.equal(simulate(late, '--allow-run', 'cat').stdout, 'late');
  assertRefused(simulate("cp.spawn('cat').stdin.write('unended')", '--allow-run', 'cat'), /the whole of its input/);
  for (const call of [
    "execFileSync('ls', ['a'])",
    "execSync('ls .')",
    "execSync('ls --x=a')",
    "execSync('ls', { cwd: '.' })",
  ]) {
    assertRefused(
      simulate(`fs.writeFileSync('a', ''); cp.${call}`, '--allow-run', 'ls'),
      /cannot see what this run has changed/,
    );
  }
  assertRefused(simulate("cp.execSync('ls; true')", '--allow-run', 'ls'), /--allow-run sh/);
});

test('nothing reaches the real machine but what --allow-run names', {
  skip: spawnSync('strace', ['true']).status !== 0,
}, () => {
  const log = path.join(folderWith(), 'log');
  const code = `fs.watch('.').unref(); cp.execFileSync('true');
    const child = ${node("fs.writeFileSync('made', ''); fs.mkdirSync('too'); net.createServer().listen(0, () => console.log(1))")};
    child.stdout.on('data', () => child.kill()); child.on('exit', (_, signal) => console.log(signal));`;
  const calls = 'trace=execve,kill,tgkill,inotify_add_watch,bind,connect,mkdir,mkdirat,openat';
  const command = [RONDO, 'run', '--simulate', '--allow-run', 'true', ...program(code)];
  // LeakSanitizer does not work under a tracer.
  const options = { cwd: folderWith(), encoding: 'utf8', env: { ...process.env, ASAN_OPTIONS: 'detect_leaks=0' } };
  assert.equal(
    spawnSync('strace', ['-fqq', '-e', 'signal=none', '-e', calls, '-o', log, ...command], options).stdout,
    'SIGTERM\n',
  );
  const effects = fs
    .readFileSync(log, 'utf8')
    .match(/^\d+ +(?!openat.*O_RDONLY)\w+\(".*?"|^\d+ +(?!openat.*O_RDONLY)\w+\(/gm);
  assert.deepEqual(
    effects.map((line) => line.replace(/^\d+ +(\w+).*\//, '$1 ')),
    ['execve rondo"', 'execve true"'],
  );
});

test('--fault fails one asynchronous file call, perhaps after part of a write', () => {
  const code = `fs.writeFileSync('a', 'old');
    fs.writeFile('a', 'newest', (error) => console.log(error?.code, fs.readFileSync('a', 'utf8')))`;
  assert.deepEqual(outputs(code), ['undefined newest']);
  assert.deepEqual(outputs(code, '--fault', 'ENOSPC'), ['ENOSPC', 'ENOSPC new', 'undefined newest']);
  const twice = "fs.readFile('/dev/null', (a) => fs.readFile('/dev/null', (b) => console.log(a?.code, b?.code)))";
  assert.deepEqual(outputs(twice, '--fault', 'EMFILE,EIO'), [
    'EMFILE undefined',
    'undefined EMFILE',
    'undefined undefined',
  ]);
  assert.match(
    reasons(program("fs.promises.readFile('package.json')"), ['--fault', 'EIO']),
    /of package\.json.* failed with EIO/,
  );
  assertRefused(rondo(['explore', '--fault', 'EFOO', '-e', '']), /no code 'EFOO'\. Choose from EMFILE,ENOSPC,EIO/);
});

test('--fault breaks a connection before or after its request has arrived', () => {
  const code = `let handled = 0; const net = require('net');
    const server = net.createServer((peer) => peer.on('error', () => {}).on('data', () => peer.end(String(++handled))));
    server.listen(0, () => net.connect(server.address().port, '127.0.0.1').on('error', (error) => console.log(error.code, handled))
      .on('close', () => server.close()).resume().write('ask'));`;
  assert.deepEqual(outputs(code, '--fault', 'ECONNRESET'), ['', 'ECONNRESET 0', 'ECONNRESET 1']);
  assert.deepEqual(outputs(code, '--fault', 'ECONNREFUSED'), ['', 'ECONNREFUSED 0']);
  assert.ok(outputs(code, '--fault', 'ETIMEDOUT').includes('ETIMEDOUT 1'));
});

test('late and choose are choices in a search, and change nothing anywhere else', () => {
  const load = `const { late, choose } = require(${JSON.stringify(ROOT)});`;
  const code = `${load} let text = '';
    for (const name of 'ab') late(Promise.resolve(name)).then((value) => (text += value));
    setTimeout(() => (text += 't'), 50); process.on('exit', () => console.log(text));`;
  assert.deepEqual(outputs(code), ['abt', 'atb', 'bat', 'bta', 'tab', 'tba']);
  assert.deepEqual(outputs(`${load} console.log(choose(3))`), ['0', '1', '2']);
  assert.match(reasons(program(`${load} assert.notEqual(choose(3), 2)`)), /^choose .*returned 2$/);
  const plain = program(`${load} const promise = Promise.resolve(); console.log(late(promise) === promise, choose(3))`);
  for (const runtime of [process.execPath, RONDO]) assert.equal(String(spawnSync(runtime, plain).stdout), 'true 0\n');
});

test('each process has a lane in a trace', () => {
  const file = path.join(folderWith(), 'trace.json');
  assert.equal(rondo(['trace', '-o', file, 'examples/lock-file.js']).status, 0);
  const lanes = JSON.parse(fs.readFileSync(file, 'utf8')).traceEvents.filter(({ name }) => name === 'thread_name');
  assert.deepEqual(
    lanes.map(({ args }) => args.name),
    ['main', 'process 4201', 'process 4202'],
  );
});
