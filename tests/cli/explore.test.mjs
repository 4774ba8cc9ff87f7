// explore, replay, merge and compare, as their users meet them.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { explore, folderWith, RONDO, ROOT, rondo } from './rondo.mjs';

const SLOW_SEARCH = process.env.SANITIZE ? 'under a sanitizer each order is a slow fork' : false;
const RACE = 'examples/stale-cache.js';
const stats = (count) => `for (let n = 0; n < ${count}; n++) require('fs').stat('.', () => console.log(n));`;
const failure = (report) => report.outcomes.find((outcome) => outcome.failed);

test('eight stats complete in exactly 4^4 x 4! orders', { skip: SLOW_SEARCH }, () => {
  const report = explore(['--runs', '100000', '-e', stats(8)]);
  assert.deepEqual([report.complete, report.orders, report.outcomes.length], [true, 6144, 6144]);
});

test('the report opens with the verdict and the bounds', () => {
  assert.match(
    rondo(['explore', '-e', stats(3)]).stdout,
    /^\[eval\]: all 6 orders pass, with 6 different outputs\nBounds: host node, latency 1 s, jitter 4 ms/,
  );
  assert.match(
    rondo(['explore', '--runs', '100', '-e', stats(12)]).stdout,
    /^\[eval\]: no failure in 100 orders, with \d+ different outputs; complete up to \d departure/,
  );
});

test('a failure shows its error, its departures with their places, and last a command that replays it', () => {
  const { status, stdout } = rondo(['explore', RACE]);
  assert.equal(status, 1);
  assert.match(stdout, /AssertionError.*\n {6}at .*stale-cache\.js:29/s);
  assert.match(
    stdout,
    /1\. .* \(examples\/stale-cache\.js:17\) waited until rename.* \(examples\/stale-cache\.js:23\) had run/,
  );
  const command = stdout.trim().split('\n').at(-1).replace('rondo', `'${RONDO}'`);
  const replayed = spawnSync('sh', ['-c', command], { cwd: ROOT, encoding: 'utf8' });
  assert.equal(replayed.status, 1);
  assert.match(replayed.stderr, /AssertionError/);
});

test('a failure states the delay that it needs, and is not found below it', () => {
  const source = `const timer = setTimeout(() => { throw new Error('late'); }, 300); require('fs').stat('.', () => clearTimeout(timer));`;
  assert.match(rondo(['explore', '-e', source]).stdout, /a delay of 300 ms/);
  assert.equal(rondo(['explore', '--latency', '250ms', '-e', source]).status, 0);
});

test('a token survives added lines and calls, and says where it stops fitting', () => {
  const source = fs.readFileSync(path.join(ROOT, RACE), 'utf8');
  const cwd = folderWith({
    'edited.js': `console.log('new');\nrequire('fs').stat('.', () => {});\n${source}`,
    'other.js': source.replace('await rename(', 'await require("fs/promises").copyFile('),
  });
  const token = failure(explore([RACE])).replay;
  const edited = rondo(['run', '--replay', token, 'edited.js'], { cwd });
  assert.equal(edited.status, 1);
  assert.match(edited.stderr, /AssertionError/);
  const other = rondo(['run', '--replay', token, 'other.js'], { cwd });
  assert.equal(other.status, 2);
  assert.match(
    other.stderr,
    /rondo: the replay token stops fitting the program at departure 1 of 1, .*other\.js:17.*rename/,
  );
  assert.match(rondo(['run', '--host', 'node10', '--replay', token, RACE]).stderr, /for the host node, not node10/);
});

test('a damaged token is refused before anything runs', () => {
  const token = failure(explore([RACE])).replay;
  const changed = [0, 4, 10, 20, token.length - 1].map(
    (at) => token.slice(0, at) + (token[at] === 'a' ? 'b' : 'a') + token.slice(at + 1),
  );
  for (const damaged of [
    '',
    token.slice(0, -1),
    token.slice(0, 20),
    `${token}x`,
    token.replace('r1', 'r9'),
    ...changed,
  ]) {
    const { status, stdout, stderr } = rondo(['run', '--replay', damaged, RACE]);
    assert.deepEqual([status, stdout], [2, ''], damaged);
    assert.match(stderr, /^rondo: the replay token is damaged: /);
  }
});

test('what never ends is ended, and judged against the default order', () => {
  const end = (source, ...args) => {
    const { outcomes, complete, failed } = explore([
      ...args,
      '--max-callbacks',
      '500',
      '--stuck-after',
      '100ms',
      '-e',
      source,
    ]);
    const last = outcomes.at(-1);
    assert.equal(rondo(['run', '--replay', last.replay, '-e', source]).status, last.exit);
    return [last.end, failed, complete];
  };
  assert.deepEqual(end('for (;;);'), ['stuck', true, true]);
  assert.deepEqual(end('for (;;) (async () => { for (;;); })()'), ['stuck', true, true]);
  assert.deepEqual(end('(function again() { process.nextTick(again); })()'), ['stuck', true, true]);
  assert.deepEqual(end('setInterval(() => {}, 100); setTimeout(console.log, 5)', '--runs', '3'), [
    'limit',
    false,
    false,
  ]);
  assert.deepEqual(
    end(`require('net').createServer().listen(0, '127.0.0.1'); setInterval(() => {}, 1000).unref()`, '--latency', '0'),
    ['idle', false, true],
  );
  const sometimes = (then) => `let ran; setTimeout(() => ran = true); setImmediate(() => { if (!ran) ${then}; })`;
  assert.deepEqual(end(sometimes('setInterval(() => {}, 100)')).slice(0, 2), ['limit', true]);
  assert.deepEqual(end(sometimes(`require('net').createServer().listen(0, '127.0.0.1')`)).slice(0, 2), ['idle', true]);
});

test('a program that spins until its I/O is done raises no alarm', () => {
  const source = `let done; require('fs').stat('.', () => done = true); (function spin() { if (!done) setImmediate(spin); })()`;
  assert.deepEqual(
    explore(['--runs', '200', '-e', source]).outcomes.map((outcome) => outcome.end),
    ['exit'],
  );
});

test('--runs gives the same report each time, with any number of jobs', () => {
  const run = (jobs, seed) =>
    rondo(['explore', '--json', '--runs', '150', '--jobs', jobs, '--seed', seed, '-e', stats(12)]).stdout;
  assert.equal(run('1', '7'), run('3', '7'));
  assert.notDeepEqual(
    JSON.parse(run('2', '7')).outcomes.map((o) => o.stdout),
    JSON.parse(run('2', '8')).outcomes.map((o) => o.stdout),
  );
});

test('--deterministic, --require-complete and --junit', () => {
  assert.equal(rondo(['explore', '--deterministic', '-e', stats(1)]).status, 0);
  const varied = rondo(['explore', '--deterministic', '-e', stats(2)]);
  assert.equal(varied.status, 1);
  assert.match(varied.stdout, /depends on the order.*\n {2}- 0\n {4}1\n {2}\+ 0\n/s);
  assert.equal(rondo(['explore', '--require-complete', '--runs', '5', '-e', stats(4)]).status, 3);
  assert.equal(rondo(['explore', '--require-complete', '-e', stats(4)]).status, 0);

  const file = path.join(folderWith(), 'junit.xml');
  assert.equal(
    rondo(['explore', '--junit', file, '-e', 'throw new Error("</failure>\\0\\uffff\\ufffe & more")']).status,
    1,
  );
  const parsed = spawnSync(
    'python3',
    ['-c', 'import sys, xml.etree.ElementTree as x; print(x.parse(sys.argv[1]).find("testcase/failure").text)', file],
    { encoding: 'utf8' },
  );
  assert.match(parsed.stdout, /Error: <\/failure>.* & more/);
  assert.match(rondo(['explore', '--junit', RACE, RACE]).stderr, /would be lost/);
  assert.match(rondo(['explore', '--junit', '/dev/full', '-e', '1']).stderr, /cannot write \/dev\/full: No space/);
});

test('standard input is read once and given to every run', () => {
  const source = `for (const n of [1, 2]) require('fs').stat('.', () => n === 1 ? console.log(require('fs').readFileSync(0, 'utf8')) : console.log(n));`;
  assert.deepEqual(
    explore(['-e', source], { input: 'typed' }).outcomes.map((o) => o.stdout),
    ['typed\n2\n', '2\ntyped\n'],
  );
});

test("rondo's own errors are not the program's failures", () => {
  const { status, stdout, stderr } = rondo(['explore', '-e', `require('child_process').execSync('true')`]);
  assert.deepEqual([status, stdout], [2, '']);
  assert.match(stderr, /^rondo: /);
});

test('Ctrl-C prints the report so far and leaves no process behind', async () => {
  const child = spawn(RONDO, ['explore', '--budget', '1m', '--jobs', '3', '-e', stats(16)], { detached: true });
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  const children = `/proc/${child.pid}/task/${child.pid}/children`;
  while (fs.readFileSync(children, 'utf8').trim().split(' ').length < 3)
    await new Promise((resolve) => setTimeout(resolve, 10));
  process.kill(-child.pid, 'SIGINT');
  assert.deepEqual(await once(child, 'close'), [130, null]);
  assert.match(output, /no failure in [\d,]+ orders?.*Interrupted/s);
  assert.throws(() => process.kill(-child.pid, 0), { code: 'ESRCH' });
});

test('a terminal gets colour, unless NO_COLOR is set', () => {
  const onTerminal = (NO_COLOR) =>
    spawnSync('python3', ['-c', 'import pty, sys; pty.spawn(sys.argv[1:])', RONDO, 'explore', '-e', '1'], {
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'inherit'],
      env: { ...process.env, TERM: 'xterm', NO_COLOR },
    }).stdout;
  assert.match(onTerminal(''), /\x1b\[32m/);
  assert.doesNotMatch(onTerminal('1'), /\x1b\[\d+m/);
});

test('GNU parallel spreads a search, and merge joins it', (t) => {
  if (!process.env.CI && spawnSync('parallel', ['--version']).error) return t.skip('GNU parallel is not installed');
  const cwd = folderWith({ 'main.js': stats(5) });
  const spread = spawnSync(
    'parallel',
    ['--will-cite', `'${RONDO}' explore --json --jobs 1 --shard {}/3 main.js > shard-{}.json`, ':::', '1', '2', '3'],
    { cwd },
  );
  assert.equal(spread.status, 0);
  const merge = (...numbers) =>
    rondo(['merge', '--require-complete', ...numbers.map((n) => `shard-${n}.json`)], { cwd });
  assert.match(merge(3, 1, 2).stdout, /^main\.js: all 96 orders pass/);
  assert.equal(merge(1, 2).status, 3);
  assert.match(merge(1, 1).stderr, /shard 1 has been given already/);

  const text = fs.readFileSync(path.join(cwd, 'shard-1.json'), 'utf8');
  const withFirst = (contents) => {
    fs.writeFileSync(path.join(cwd, 'shard-1.json'), contents);
    return merge(1, 2, 3);
  };
  assert.equal(withFirst(`\ufeff${text.replaceAll('\n', '\r\n')}`).status, 0);
  assert.match(withFirst(text.slice(0, 500)).stderr, /^rondo: cannot merge shard-1\.json: it is not JSON/);
  assert.match(withFirst(text.replace('"seed": 1', '"seed": 2')).stderr, /another search/);
});

test('compare names the rule behind the first difference, and the hosts with several outputs', () => {
  const compare = (file) => rondo(['compare', file]).stdout;
  const timers = compare('examples/hosts-differ.js');
  assert.match(timers, /\* promise a +timer b +promise a\n/);
  assert.match(timers, /node and node10 first differ at line 2: node runs ticks and microtasks after each timer/);
  assert.match(timers, /node10 has more than one legal output: 2\./);
  assert.match(compare('tests/cases/node/ticks/await-promise.js'), /awaiting a promise takes one microtask/);
  assert.match(compare('tests/cases/node/timers/fractional-delay.js'), /whole milliseconds/);
  assert.match(
    compare('tests/cases/node/phases/last-phase-is-timers.js'),
    /timers end each turn on node.*browser does not have/s,
  );
  assert.match(compare('tests/cases/classics/nested-calls.js'), /The three hosts agree/);
});

/** The two operations that each bug's explanation must set against each other, with their lines. */
const CONFLICTS = {
  'check-then-create': ['mkdir of account-17', 20, 'access of account-17', 18],
  'exit-before-flush': ['write of audit.log', 22, 'a synchronous readFile of audit.log', 34],
  'lost-update': ['rename of manifest.json.styles to manifest.json', 25, 'readFile of manifest.json', 21],
  'rpc-id-reuse': ['readFile of checking', 30, 'setTimeout of 80 ms', 55],
  'shared-folder-cleanup': ['rmdir of work', 29, 'mkdir of work', 24],
  'stale-cache-fill': ['readFile of sku-21', 23, 'rename of draft-sku-21 to sku-21', 31],
  'stale-response': ['the response to GET /P', 14, 'the response to GET /Par', 14],
  'timeout-double-callback': ["the server's end of the connection", 13, 'setTimeout of 100 ms', 18],
  'worker-reply-order': ['stat of access.log', 13, 'close of access.log', 17],
};

test('every known bug is found, explained and replayed, and no fixed twin raises an alarm', {
  skip: SLOW_SEARCH,
}, () => {
  const cwd = path.join(ROOT, 'tests/bugs');
  for (const { name } of JSON.parse(fs.readFileSync(path.join(cwd, 'index.json'), 'utf8'))) {
    const found = failure(explore(['--runs', '5000', `${name}.js`], { cwd }));
    assert.ok(found, name);
    const [late, lateLine, early, earlyLine] = CONFLICTS[name];
    const at = (line) => `\\((from )?${name}\\.js:${line}\\)`;
    assert.match(
      found.reasons.join('\n'),
      new RegExp(`^${late} ${at(lateLine)} [a-z ]+ ${early} ${at(earlyLine)}`, 'm'),
    );
    assert.equal(rondo(['run', '--replay', found.replay, `${name}.js`], { cwd }).status, 1, name);
    assert.equal(explore(['--runs', '1000', `${name}.fixed.js`], { cwd }).failed, false, name);
  }
});

test('shrinking drops departures that only decide which operation is the parent of the ones that matter', () => {
  const source = `const fsp = require('fs/promises');
    const chain = async (length) => { while (length--) await fsp.stat('.'); };
    (async () => {
      for (let round = 0; round < 6; round++) await Promise.all(Array.from({ length: 8 }, () => chain(2)));
      let done = false;
      await Promise.all([chain(6).then(() => (done = true)), fsp.access('.').then(() => require('assert')(!done))]);
    })();`;
  for (const seed of ['1', '2', '3'])
    assert.equal(failure(explore(['--runs', '2000', '--seed', seed, '-e', source])).departures, 1);
});
