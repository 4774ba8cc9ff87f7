// The verdict of a search, on a program of each kind and on its healthy neighbour. tests/verdicts has more.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { test } from 'node:test';
import { explore, folderWith, ROOT, rondo } from './rondo.mjs';

// A file that names node:test is not taken for one of Mocha's.
const OPENING = `const assert = require('assert'), fs = require('fs'), fsp = fs.promises, net = require('net');
const http = require('http'), { once, EventEmitter } = require('events'), { test } = require('node:' + 'test');
const { setTimeout: sleep } = require('timers/promises'), { Worker } = require('worker_threads');
const file = require('os').tmpdir() + '/scratch', buffer = Buffer.from('old');
const expectFile = (text) => () => assert.equal(fs.readFileSync(file, 'utf8'), text);
`;

function project(source, more = {}) {
  const name = source.startsWith('<') ? 'main.html' : 'main.js';
  const cwd = folderWith({ [name]: name === 'main.js' ? OPENING + source : source, ...more });
  fs.symlinkSync(path.join(ROOT, 'tests/packages/node_modules'), path.join(cwd, 'node_modules'));
  return [name, { cwd, input: 'naïve\n' }];
}

/** `expected` is 'pass', a kind of failure, or a pattern for why there is no verdict. `words` are in the explanation. */
function verdict(title, expected, source, { args = [], words } = {}) {
  test(`${expected instanceof RegExp ? 'no verdict' : expected}: ${title}`, () => {
    const [name, options] = project(source);
    const bounds = ['--runs', '60', '--max-callbacks', '3000'];
    const { status, stdout, stderr } = rondo(['explore', '--json', ...bounds, ...args, name], options);
    assert.equal(status, expected instanceof RegExp ? 2 : expected === 'pass' ? 0 : 1, stdout + stderr);
    if (status === 2) assert.match(stderr, expected);
    if (status !== 1) return;
    const failure = JSON.parse(stdout).outcomes.find(({ failed }) => failed);
    assert.equal(failure.kind, expected);
    if (words) assert.match([failure.error, ...failure.reasons].join('\n'), words);
    const input = args[0] === '--type' ? args : [];
    assert.equal(rondo(['run', '--replay', failure.replay, ...input, name], options).status, 1);
  });
}

const stayUp = 'net.createServer().listen(0);';
const serving = (handler, client) =>
  `const server = http.createServer(${handler}).listen(0, () => { const { port } = server.address(); ${client} });`;
const connected = (onServer, onClient) =>
  `let client; const server = net.createServer(${onServer}).listen(0, '127.0.0.1', () => {
    client = net.connect(server.address().port, '127.0.0.1', ${onClient}); });`;
const inWorker = (code, options = '') =>
  `const worker = new Worker("const port = require('worker_threads').parentPort; ${code}", { eval: true, ${options} });`;

// --- A failure counts however the run ends ---
verdict('Mocha, beside a server', 'always', `\ndescribe('a', () => it('b', () => { ${stayUp} assert(false); }));`);
verdict('tape, beside a server', 'always', `require('tape')('a', (t) => { ${stayUp} t.equal(1, 2); t.end(); });`);
verdict('tape that passes, beside a server', 'pass', `require('tape')('a', (t) => { ${stayUp} t.ok(1); t.end(); });`);
verdict('an exit code, beside an interval', 'always', 'process.exitCode = 3; setInterval(() => {}, 100);', {
  words: /process\.exitCode is 3/,
});
verdict('a test, before exit(0)', 'always', `test('a', () => assert(false)); setTimeout(process.exit, 50, 0);`);
verdict('a test that never ends', 'always', `test('a', () => new Promise(() => { ${stayUp} }));`, {
  words: /test unfinished: a/,
});

// --- Nothing was checked ---
verdict('HTTP', /waits for an answer/, serving('() => {}', 'http.get({ port }, () => server.close());'));
verdict('fetch', /waits for an answer/, serving('() => {}', `fetch('http://localhost:' + port);`));
verdict('a client that only tells', 'pass', connected('(peer) => peer.resume()', `() => client.write('hi')`));
verdict(
  'polling',
  /polling/,
  `(async () => { console.log('waiting'); while (!fs.existsSync('no')) await sleep(50); })();`,
);
verdict('a server with a heartbeat', 'pass', `${stayUp} setInterval(() => {}, 1000);`, { args: ['--runs', '5'] });
verdict('all skipped', /no test ran/, `test.skip('a', () => {});`);
verdict('no match in Mocha', /no test ran/, `\ndescribe('a', () => it('b', () => {}));`, {
  args: ['--test-name-pattern', 'nope'],
});

test('a second script is refused unless the program uses it', () => {
  const status = (source, ...args) => {
    const [name, options] = project(source, { 'other.js': '', 'deep/main.js': '' });
    return rondo(['explore', name, ...args], options).status;
  };
  assert.deepEqual([status('', 'other.js'), status('', 'deep/main.js'), status('', '--', 'other.js')], [2, 2, 0]);
  assert.equal(status('console.log(process.argv[2]);', 'other.js'), 0);
  assert.equal(status(`test('a', () => process.argv);`, 'other.js'), 2);
  assert.equal(status(`test('a', () => require('./other.js'));`, 'other.js'), 0);
});

test('a merge that lacks a shard has no verdict', () => {
  const [name, options] = project(`fs.stat('.', () => {}); fs.stat('/', () => {});`);
  fs.writeFileSync(path.join(options.cwd, '1.json'), JSON.stringify(explore(['--shard', '1/3', name], options)));
  const { status, stderr } = rondo(['merge', '1.json'], options);
  assert.deepEqual([status, stderr], [2, 'rondo: no report was given for shard 2, 3 of 3.\n']);
});

// --- rondo's limits ---
verdict('a database', /port 5432/, `net.connect(5432, '127.0.0.1');`);
verdict('a refusal that is handled', 'pass', `net.connect(5999, '127.0.0.1').on('error', () => {});`);
verdict(
  'connecting before listening',
  'race',
  `let server; fs.stat('.', () => (server = net.createServer((peer) => { peer.end(); server.close(); }).listen(4567)));
  fs.stat('/', () => net.connect(4567, '127.0.0.1').resume());`,
);
verdict(
  'an error that is caught',
  /dgram/,
  `try { require('dgram').createSocket('udp4'); } catch { process.exit(1); }`,
);
verdict('a global of Chromium', /AudioContext/, '<script>new AudioContext();</script>');
verdict('a member of Chromium', /navigator\.usb/, '<script>navigator.usb.getDevices();</script>');
verdict('a member of Node', /util\.setTraceSigInt/, `require('util').setTraceSigInt(true);`);
verdict('a typing error', 'always', `fs.readFileSynk('x');`);

test('a real server that the simulation cannot reach is named, and is left alone', async () => {
  const server = net.createServer(() => assert.fail('it was reached')).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  const [name, options] = project(`net.connect(${port}, '127.0.0.1').on('error', () => {});`);
  const runs = [rondo(['explore', name], options), rondo(['run', '--simulate', name], options)];
  server.close();
  for (const { status, stderr } of runs) assert.deepEqual([status, stderr.includes(`port ${port}`)], [2, true]);
});

test('a long computation is no failure unless --stuck-after says so', () => {
  const source = `let done; fs.stat('.', () => (done = true)); fs.stat('/', () => { while (!done); });`;
  const [name, options] = project(source);
  assert.equal(rondo(['explore', '--budget', '600ms', '-e', 'for (;;);']).status, 2);
  assert.equal(explore(['--stuck-after', '100ms', '--runs', '9', name], options).outcomes[1].kind, 'hang');
});

// --- Time ---
const lease = (clock, later) =>
  `const end = ${clock} + 80; fs.readFile(__filename, () => ${later}(() => assert(${clock} < end), 5));`;
verdict('a lease, read in an immediate', 'slow', lease('Date.now()', 'setImmediate'), {
  words: /readFile .* took 80 ms/,
});
verdict('a lease, read in a timer', 'slow', lease('performance.now()', 'setTimeout'));
verdict('a lease on hrtime', 'slow', lease('Number(process.hrtime.bigint()) / 1e6', 'queueMicrotask'));
verdict('two readings', 'race', 'assert.equal(Date.now(), Date.now());', { words: /^1 ms passed/m });
verdict(
  'a timer with a margin',
  'pass',
  'const end = Date.now() + 100; setTimeout(() => assert(Date.now() < end), 50);',
);
verdict(
  'a timer that a slow call starts',
  'slow',
  `const seen = []; setTimeout(() => seen.push('a'), 100);
  fs.stat('.', () => { seen.push('stat'); setTimeout(() => assert.notEqual(seen.join(), 'stat,a'), 50); });`,
);
verdict(
  'a zero timer behind one that is due',
  'race',
  `<script>let ran; setTimeout(() => { if (!ran) throw new Error('first'); }, 1); setTimeout(() => (ran = true));</script>`,
);
const stall = { args: ['--stall', '3s'] };
verdict('a stall', 'slow', 'const end = Date.now() + 100; assert(Date.now() < end);', stall);
verdict(
  'timers keep their order in a stall',
  'pass',
  'let a; setTimeout(() => (a = 1), 10); setTimeout(() => assert(a), 20);',
  stall,
);
verdict(
  'a worker that stalls',
  'slow',
  `${inWorker("port.once('message', () => port.postMessage(1))")}
  worker.on('online', () => {
    const timer = setTimeout(() => assert.fail('no answer'), 2000);
    worker.on('message', () => clearTimeout(timer)).postMessage(1);
  });`,
  stall,
);
const typing = { args: ['--type', '#box', 'ab'] };
verdict(
  'a pause beyond the latency',
  'slow',
  `<input id="box"><script>let timer, calls = 0; box.oninput = () => {
    clearTimeout(timer); timer = setTimeout(() => { if (++calls > 1) throw new Error('twice'); }, 2500); };</script>`,
  typing,
);
verdict(
  'a pause for two responses',
  'race',
  `<input id="box"><script>let done; box.oninput = async () => {
    if (done) throw new Error('done already'); await fetch('main.html'); await fetch('main.html'); done = true; };</script>`,
  { ...typing, words: /the next key waited until/ },
);

// --- Buffers ---
verdict('write', 'race', `fs.write(fs.openSync(file, 'w'), buffer, expectFile('old')); buffer.fill(0);`);
verdict('writev', 'race', `fs.writev(fs.openSync(file, 'w'), [buffer, buffer], expectFile('oldold')); buffer.fill(0);`);
verdict(
  'two reads into one',
  'race',
  `fs.writeFileSync(file, 'aaabbb');
  for (const [at, text] of [[0, 'aaa'], [3, 'bbb']])
    fs.read(fs.openSync(file), buffer, 0, 3, at, () => assert.equal(buffer.toString(), text));`,
  { words: /the 1st read .* by the 2nd read/ },
);
verdict(
  'a read that is overwritten',
  'race',
  `fs.writeFileSync(file, 'new');
  fs.read(fs.openSync(file), buffer, 0, 3, 0, () => assert.equal(buffer.toString(), 'new')); buffer.fill(0);`,
);
verdict(
  'zlib',
  'race',
  `const zlib = require('zlib');
  zlib.gzip(buffer, (_, packed) => assert.equal(zlib.gunzipSync(packed).toString(), 'old')); buffer.fill(0);`,
);
const overwritten = (size) =>
  connected(
    `(peer) => peer.on('data', (data) => assert(!data.includes(0))).on('end', () => server.close())`,
    `() => { const sent = Buffer.alloc(${size}, 1); client.end(sent); sent.fill(0); }`,
  );
verdict('a socket that is full', 'race', overwritten(3e6));
verdict('a socket takes a small write at once', 'pass', overwritten(100));

// --- The network ---
const local = { args: ['--network', 'local'] };
const greeting = serving(
  `(_, response) => response.end('grüße')`,
  `http.get({ port, path: '/hello', agent: false }, (response) => { let text = '';
    response.on('data', (chunk) => (text += chunk)).on('end', () => { server.close(); assert.equal(text, 'grüße'); }); });`,
);
verdict('a cut character', 'network', greeting, { words: /a read of the response to GET \/hello \(main\.js:6\)/ });
verdict('nothing is cut on one machine', 'pass', greeting, local);
const against = (rival) =>
  connected(
    `async (peer) => { let arrived; peer.on('data', () => (arrived = true)); await sleep(20);
      client.write('x'); await ${rival}; client.destroy(); server.close(); assert(arrived); }`,
    'undefined',
  );
verdict('data behind a timer', 'network', against('sleep(20)'), { words: /the data "x" \(main\.js:7\) waited/ });
verdict('data beats a timer on one machine', 'pass', against('sleep(20)'), local);
verdict('data shares a poll with a file', 'race', against(`fsp.stat('.')`), local);
verdict(
  'standard input',
  'race',
  `(async () => { let text = ''; for await (const chunk of process.stdin) text += chunk; assert.equal(text, 'naïve\\n'); })();`,
);
verdict(
  'standard input with an encoding',
  'pass',
  `require('stream/consumers').text(process.stdin).then((text) => assert.equal(text, 'naïve\\n'));`,
);

// --- Workers ---
verdict(
  'a message before online',
  'race',
  `${inWorker('port.postMessage(1)')} let up; worker.on('online', () => (up = true)).on('message', () => assert(up));`,
  { words: /online event .* was overtaken by the message 1/ },
);
verdict(
  'a message before output',
  'race',
  `${inWorker('console.log(); port.postMessage(1)', 'stdout: true')}
  let seen; worker.stdout.on('data', () => (seen = true)); worker.on('message', () => assert(seen));`,
);
verdict(
  'a stop that no text shows',
  'race',
  `${inWorker('port.postMessage(1); port.postMessage(2)')} let count = 0;
  worker.on('message', () => { count++; worker['termi' + 'nate'](); }).on('exit', () => assert.equal(count, 2));`,
);

// --- Hangs ---
const wakeUp = `const bell = new EventEmitter(); setTimeout(() => bell.emit('ready'), 20);`;
verdict(
  'a chain of then',
  'hang',
  `${wakeUp} fsp.stat('.').then(() => once(bell, 'ready')).then(() => console.log());`,
);
verdict(
  'an await, beside a server',
  'hang',
  `${wakeUp} ${stayUp}\n(async function start() { await fsp.stat('.');\nawait once(bell, 'ready'); })();`,
  { words: /start \(main\.js:8\)/ },
);
verdict(
  'an await, beside an interval',
  'hang',
  `${wakeUp} ${stayUp} setInterval(() => {}, 5000); (async () => { await fsp.stat('.'); await once(bell, 'ready'); })();`,
);
verdict('in a test', 'hang', `test('a', async () => { ${wakeUp} await fsp.stat('.'); await once(bell, 'ready'); });`);
verdict(
  'in a test with a callback',
  'hang',
  `test('a', (_, done) => { ${wakeUp} fs.stat('.', () => bell.once('ready', done)); });`,
);
verdict(
  'in a worker',
  'hang',
  inWorker(
    `(async () => { let wake; setTimeout(() => wake?.(), 20); await require('fs').promises.stat('.'); await new Promise((resolve) => (wake = resolve)); })()`,
  ),
);
verdict(
  'in a page',
  'hang',
  `<script>setTimeout(() => dispatchEvent(new Event('ready')), 100);
  (async () => { await fetch('main.html'); await new Promise((resolve) => addEventListener('ready', resolve)); })();</script>`,
);
verdict(
  'an exit that cuts work short',
  'hang',
  `(async function save() { await fsp.stat('.'); })(); fs.stat('/', () => process.exit(0));`,
);
const flush = `async function write() { await fsp.writeFile(file, 'a'); }
  async function flush() { await fsp.stat('.'); await write(); }`;
const exitLater = `sleep(150).then(() => fs.stat('/', () => process.exit(0)));`;
verdict('an exit during the round of an interval', 'pass', `${flush} setInterval(flush, 100); ${exitLater}`);
verdict('and of one that calls then', 'pass', `${flush} setInterval(() => flush().then(() => {}), 100); ${exitLater}`);
verdict(
  'an exit that cuts short the same function, called once',
  'hang',
  `${flush} setInterval(flush, 100); sleep(120).then(flush); ${exitLater}`,
);
verdict(
  'an exit that cuts short the last round of a poll',
  'hang',
  `${flush} const poll = setInterval(() => { clearInterval(poll); flush(); }, 100); ${exitLater}`,
);
verdict(
  'a round that never ends, with no exit',
  'hang',
  `const beat = setInterval(async () => { ${wakeUp} await fsp.stat('.'); await once(bell, 'ready'); }, 100);
  setTimeout(clearInterval, 150, beat);`,
);
const rivals = `let timer;
  async function fallBack() { await new Promise((resolve) => (timer = setTimeout(resolve, 50))); }
  let cancelled;
  async function measure() { await new Promise((resolve) => fs.stat('.', () => cancelled || resolve())); }`;
verdict(
  'either loser of a race',
  'pass',
  `${rivals} Promise.race([measure(), fallBack()]).then(() => { cancelled = true; clearTimeout(timer); });`,
);
verdict(
  'the loser of a timeout that is written out',
  'pass',
  `${rivals} new Promise((resolve, reject) => { (async () => await measure())().then((size) => resolve(size), reject);
    setTimeout(() => { cancelled = true; resolve(); }, 50); });`,
);
verdict(
  'a consumer that waits in every order',
  'pass',
  `const jobs = new EventEmitter(); (async () => { for (;;) await once(jobs, 'job'); })();
  for (const name of ['.', '/']) fs.stat(name, () => jobs.emit('job'));`,
);

// --- The report ---
verdict(
  'a race is preferred to a slow operation',
  'race',
  `const timer = setTimeout(() => assert.fail('late'), 100); let first;
  fs.stat('.', () => { clearTimeout(timer); fs.stat('.', () => (first = true)); fs.stat('/', () => assert(first)); });`,
);

test('a test that always fails hides no race in another', () => {
  const [name, options] = project(`test('broken', () => assert(false));
    test('racy', async () => { let first; fs.stat('.', () => (first = true)); await fsp.stat('/'); assert(first); });`);
  assert.deepEqual(
    explore([name], options).outcomes.map((outcome) => [outcome.test, outcome.kind]),
    [
      ['broken', 'always'],
      ['racy', 'race'],
    ],
  );
});

test('failures come before outputs', () => {
  const [name, options] = project(`let seen = '';
    for (const n of [1, 2, 3]) fs.stat('.', () => { console.log(n); assert.notEqual((seen += n), '321'); });`);
  assert.match(rondo(['explore', '--keep-going', name], options).stdout, /Failure \(race\).*Output 1 of 5/s);
  assert.equal(explore(['--keep-going', name], options).outcomes[1].failed, true);
});

test('the bounds name the chance that a program met, and no other', () => {
  const leftAlone = (source, ...args) => {
    const [name, options] = project(source);
    return explore(['--runs', '20', ...args, name], options).leftAlone;
  };
  assert.deepEqual(leftAlone(''), []);
  assert.deepEqual(leftAlone('setTimeout(Math.random, 5);'), ['stall', 'random']);
  assert.deepEqual(leftAlone(`setTimeout(() => {}, 5000); fs.stat('.', () => {});`, '--stall', '1ms'), [
    'latency',
    'faults',
  ]);
  assert.ok(leftAlone(greeting, ...local.args).includes('network'));
  assert.ok(!leftAlone(greeting, '--split-writes').includes('cuts'));
  assert.match(rondo(['explore', '-e', 'Math.random()']).stdout, /\nNot tried: other random values \(--seed\)\.\n/);
});

test('compare follows TZ', () => {
  const source = `if (globalThis.process) process.env.TZ = 'Asia/Tokyo'; console.log('hour', new Date(0).getHours());`;
  assert.match(rondo(['compare', '-e', source]).stdout, /hour 9 +hour 9/);
});

test('a Unix socket on which a real server listens gives no verdict, and a stale one refuses', async () => {
  const cwd = folderWith({ 'main.js': "require('net').connect('db').on('error', ({ code }) => console.log(code));" });
  const server = net.createServer().listen(path.join(cwd, 'live'));
  await once(server, 'listening');
  fs.linkSync(path.join(cwd, 'live'), path.join(cwd, 'db'));
  const live = rondo(['explore', 'main.js'], { cwd });
  await once(server.close(), 'close');
  assert.equal(live.status, 2);
  assert.match(live.stderr, /cannot reach the server at db/);
  assert.equal(explore(['main.js'], { cwd }).outcomes[0].stdout, 'ECONNREFUSED\n');
});
