// The `trace` command: what it leaves unchanged, what it writes, and its limits.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import { folderWith, RONDO, ROOT, rondo } from './rondo.mjs';
import { readRuns, shownAt, trace } from './trace-model.mjs';

const result = ({ status, stdout, stderr }) => ({ status, stdout, stderr });
const FIRST = path.join(ROOT, 'examples/loops/first.js');

function assertUnchanged(args, traceOptions = [], settings = undefined) {
  const traced = trace([...traceOptions, ...args], settings);
  assert.deepEqual(result(traced), result(rondo(['run', '--simulate', ...args], settings)));
  return traced;
}

for (const host of ['node', 'node10']) {
  test(`tracing changes nothing that a program can see on ${host}`, () => {
    const args = ['--host', host, 'tests/cli/fixtures/trace/syntax.js'];
    const { status, stdout, run } = assertUnchanged(args);
    assert.equal(status, 0);
    assert.doesNotMatch(stdout, /(?<!then) ran/);
    assert.ok(run.steps.filter(({ kind }) => kind === 'statement').length > 100);
    for (const steps of ['0', '7', '150']) assertUnchanged(args, ['--max-steps', steps]);
  });
}

test('it holds no object alive, and moves no clock', () => {
  const code = `
    let held = {};
    const reference = new WeakRef(held);
    held = null;
    setTimeout(() => Array.from({ length: 300_000 }, Array.of.bind(Array)).length);
    setTimeout(() => console.log(reference.deref(), performance.now(), Date.now(), Math.random()));`;
  assert.match(assertUnchanged(['-e', code]).stdout, /^undefined /);
});

test('a script of node:vm keeps its result, and can run twice', () => {
  const code = `
    const script = new (require('vm').Script)('if (x) x + 1; var later = () => () => {};');
    globalThis.x = 1;
    console.log(script.runInThisContext(), script.runInThisContext(), script.runInNewContext({ x: 5 }), later());`;
  assertUnchanged(['main.js'], [], { cwd: folderWith({ 'main.js': code }) });
});

test('errors are reported with the original text and columns', () => {
  const files = {
    'throws.js': "\ufeffconst f = (é) => { if (é) throw new Error('boom'); };\r\nsetTimeout(() => f(1));\r\n",
    'broken.js': 'const x = ;',
    'deep.js': 'function f() { f(); }\ntry { f(); } catch (error) { console.log(error.name); }',
  };
  const cwd = folderWith(files);
  const { status, steps } = assertUnchanged(['throws.js'], [], { cwd });
  assert.equal(status, 1);
  assert.match(steps().find(({ kind }) => kind === 'uncaught').why, /Error: boom/);
  assert.equal(assertUnchanged(['broken.js'], [], { cwd }).run.files[0].text, files['broken.js']);
  assertUnchanged(['deep.js'], [], { cwd });
});

for (const [end, code] of [
  ['exit', 'setTimeout(() => process.exit(3))'],
  ['stuck', 'for (;;) {}'],
  ['limit', 'setInterval(() => {}, 1)'],
  ['idle', "require('net').createServer().listen(0)"],
]) {
  test(`a program that ends as ${end} gets its trace`, () => {
    const limits = end === 'stuck' ? ['--stuck-after', '200ms'] : ['--max-callbacks', '1000'];
    const { run, status } = trace([...limits, '-e', `console.log('started'); ${code}`]);
    assert.deepEqual([run.stored.end, run.stored.status, run.outputs[0].text], [end, status, 'started\n']);
  });
}

for (const code of ['setInterval(() => {}, 1000)', 'setTimeout(() => { for (;;); }, 20)']) {
  test(`Ctrl-C during a real run still writes the trace: ${code}`, async () => {
    const page = path.join(folderWith(), 'trace.html');
    const child = spawn(RONDO, ['trace', '--real', '-o', page, '-e', `console.log('started'); ${code}`]);
    await once(child.stdout, 'data');
    await delay(50);
    child.kill('SIGINT');
    assert.deepEqual(await once(child, 'exit'), [null, 'SIGINT']);
    const [run] = readRuns(page);
    assert.deepEqual([run.stored.end, run.outputs[0].text], ['signal', 'started\n']);
  });
}

test('a program that kills itself in a real run dies of that signal, after its trace is written', () => {
  const { signal, run } = trace(['--real', '-e', "process.kill(process.pid, 'SIGTERM')"]);
  assert.deepEqual([signal, run.stored.end], ['SIGTERM', 'signal']);
});

test("an output that is one of the program's own files is refused, and left as it was", () => {
  const files = {
    'main.js': "require('./part'); require('./data.json'); require('fs').readFile('read.html', () => {});",
    'part.js': '// part',
    'data.json': '{}',
    'read.html': '<p>',
    'page.html': '<script src="part.js"></script>',
  };
  const cwd = folderWith(files);
  fs.symlinkSync('main.js', path.join(cwd, 'link.html'));
  const outputs = ['main.js', './part.js', 'data.json', 'read.html', 'link.html'].map((name) => [name, 'main.js']);
  for (const [output, program] of [...outputs, ['page.html', 'page.html'], ['part.js', 'page.html']]) {
    const { status, stderr } = rondo(['trace', '-o', output, program], { cwd });
    assert.equal(status, 2, output);
    assert.match(stderr, /^rondo: .* is one of the program's own files/);
  }
  for (const [name, text] of Object.entries(files)) assert.equal(fs.readFileSync(path.join(cwd, name), 'utf8'), text);
});

test('an output that cannot be written is an error', () => {
  const folder = folderWith();
  for (const output of [folder, path.join(folder, 'missing/trace.html')]) {
    const { status, stdout, stderr } = rondo(['trace', '-o', output, FIRST]);
    assert.deepEqual([status, stdout], [2, '']);
    assert.match(stderr, /^rondo: cannot write /);
  }
  const full = rondo(['trace', '-o', '/dev/full', FIRST]);
  assert.equal(full.status, 2);
  assert.match(full.stderr, /^rondo: the trace was not written/);
});

test('the page replaces an old one, where the command was run, and is the same each time', () => {
  const cwd = folderWith({ 'trace.html': 'old', 'sub/keep': '' });
  const read = (...options) => {
    assert.equal(rondo(['trace', ...options, '-e', "process.chdir('sub')"], { cwd }).status, 0);
    return fs.readFileSync(path.join(cwd, 'trace.html'), 'utf8');
  };
  assert.match(read('--real'), /^<!doctype html>/);
  assert.equal(read(), read());
  assert.deepEqual(fs.readdirSync(cwd, { recursive: true }).sort(), ['sub', 'sub/keep', 'trace.html']);
});

test("the environment's values stay out of the trace, unless they are shown anyway or are no secrets", () => {
  const hidden = {
    AAA_SECRET: 'hunter2',
    KEY: '/Xk9+secretKEY/in/base64',
    LONG: `long-secret-${'x'.repeat(200)}`,
    ODD: 'odd"secret\\<\né',
    DATABASE: 'pg://me:secret-password@db/main',
  };
  const kept = { PRINTED: 'on purpose', FOLDER: '/var/Data/app', SHORT: 'v1.2' };
  const cwd = folderWith({ '.env': 'LATE=late-secret-value' });
  const code = `
    const self = process, global = globalThis, options = { env: process.env }, text = fs.readFileSync('.env', 'utf8');
    process.loadEnvFile();
    const { KEY, LONG, ODD, DATABASE, PRINTED, FOLDER, SHORT } = process.env, plain = process.env['AAA_' + 'SECRET'];
    const header = 'Bearer ' + KEY + '!', cut = '.'.repeat(72) + LONG, { password } = new URL(DATABASE);
    const keyed = { [plain]: new Map([[ODD, new Error(plain)]]) }, echo = PRINTED + '?';
    (function () { this.x = 1; })();
    console.log(PRINTED);`;
  const page = fs.readFileSync(trace(['-e', code], { cwd, env: { ...process.env, ...hidden, ...kept } }).page, 'utf8');
  const { texts } = JSON.parse(page.match(/<script id="trace"[^>]*>(.*?)<\/script>/s)[1]).runs[0];
  assert.doesNotMatch(texts.join('\n'), /hunter2|AAA_SECRET|secret|long-/);
  for (const text of ['Bearer •••!', 'LATE=•••', 'on purpose?', kept.FOLDER, kept.SHORT])
    assert.ok(texts.includes(text), text);
});

test('--open hands the page to a browser', async () => {
  const folder = folderWith({ browser: '#!/bin/sh\necho "$1" > "$0.part" && mv "$0.part" "$0.log"\n' });
  const browser = path.join(folder, 'browser');
  fs.chmodSync(browser, 0o755);
  const { page } = trace(['--open', FIRST], { env: { ...process.env, BROWSER: browser } });
  for (let tries = 0; tries < 1000 && !fs.existsSync(`${browser}.log`); tries++) await delay(10);
  assert.equal(fs.readFileSync(`${browser}.log`, 'utf8'), `${page}\n`);
});

test('past --max-steps only tasks are recorded, and 100,000 of them stay under 30 MB', () => {
  const { run, page, stdout } = trace(['--max-steps', '500', 'tests/cli/fixtures/trace/many-tasks.js']);
  assert.equal(stdout, 'done\n');
  assert.equal(run.operations.filter(({ queue }) => queue === 'immediates').length, 100_000);
  assert.ok(run.threads[0].coarseAt <= 1000);
  assert.ok(run.steps.slice(1000).every(({ stack }) => !stack));
  assert.ok(fs.statSync(page).size < 30e6);
});

test('huge values and deep stacks do not make a program stuck', () => {
  const code = `
    const huge = 7n ** 200000n, wide = Object.fromEntries(Array(1e4).fill().map(Math.random).map(Array.of));
    let text = 'x'.repeat(1e7);
    for (let i = 0; i < 1000; i++) text += 'y';
    (function down(depth) { const below = depth && down(depth - 1), more = below + 1; return more; })(3000);`;
  const { status, run } = trace(['-e', code]);
  assert.equal(status, 0);
  assert.deepEqual(shownAt(run, 20).variables.text, `"${'x'.repeat(80)}…"`);
});

test('a trace that reaches its size limit stops there, and the program goes on', () => {
  const code = "for (let i = 0; i < 1200; i++) console.error(String(i).padEnd(16000)); console.log('done')";
  const { run, stdout, stderr, status } = trace(['-e', code]);
  assert.deepEqual([status, stdout, run.stored.cutShort], [0, 'done\n', true]);
  assert.match(stderr.slice(-100), /rondo: the trace stops early, at its limit of 16 MiB/);
  assert.match(shownAt(run, run.steps.length - 1).why, /size limit/);
});

test('OUT.json has a track for each thread, a slice for each task, and a flow to it', () => {
  const cwd = folderWith({
    'main.js': `setTimeout(function later() { Promise.resolve().then(() => console.log('"hi"')); }, 5);
      new (require('worker_threads').Worker)('setImmediate(() => {})', { eval: true });`,
  });
  assert.equal(rondo(['trace', '-o', 'out.json', 'main.js'], { cwd }).stdout, '"hi"\n');
  const { traceEvents } = JSON.parse(fs.readFileSync(path.join(cwd, 'out.json'), 'utf8'));
  const ofType = (type) => traceEvents.filter(({ ph }) => ph === type);
  const tracks = traceEvents.filter(({ name }) => name === 'thread_name');
  assert.deepEqual(
    tracks.map(({ args }) => args.name),
    ['main', 'worker 1'],
  );

  const slices = [];
  const open = new Map(tracks.map(({ tid }) => [tid, []]));
  for (const event of traceEvents) {
    if (event.ph === 'B') open.get(event.tid).push(event);
    if (event.ph !== 'E') continue;
    slices.push({ ...open.get(event.tid).pop(), end: event.ts });
    // Chrome's DevTools throw on an event that has no name.
    assert.equal(event.name, slices.at(-1).name);
  }
  assert.equal(slices.length, ofType('B').length);
  const around = ({ tid, ts }) =>
    slices.findLast((slice) => slice.tid === tid && slice.ts <= ts && ts < slice.end).name;
  const flows = ofType('s').map(
    (start) => `${around(start)} > ${around(ofType('f').find(({ id }) => id === start.id))}`,
  );
  for (const flow of ['script > setTimeout', 'setTimeout > microtask', 'script > setImmediate']) {
    assert.ok(flows.includes(flow), `${flow} is not among ${flows}`);
  }
  const timer = slices.find(({ name }) => name === 'setTimeout');
  assert.ok(timer.ts >= 5000);
  assert.equal(timer.args.function, 'later');
  assert.match(timer.args['queued at'], /main\.js:1$/);
  assert.equal(ofType('i')[0].args.text, '"hi"\n');
});

test('--replay takes the order of a token, and marks its departures', () => {
  const program = 'tests/cli/fixtures/trace/race.js';
  const { outcomes } = JSON.parse(rondo(['explore', '--json', program]).stdout);
  const failure = outcomes.find(({ exit }) => exit !== 0);
  const { status, stdout, run } = trace(['--replay', failure.replay, program]);
  assert.deepEqual([status, stdout], [failure.exit, failure.stdout]);
  assert.equal(run.departures.length, 1);
  assert.match(run.departures[0].text, /stat .*race\.js:4\) waited until/);
  assert.equal(run.threads[0].operations.filter(({ heldAt }) => heldAt === run.departures[0].at).length, 1);
  assert.equal(trace(['--replay', failure.replay, FIRST]).status, 2);
});
