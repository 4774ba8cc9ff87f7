// A page with a back end: --server, CORS, cookies, WebSocket and EventSource.
import assert from 'node:assert/strict';
import { execFile, fork } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import path from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { WebSocketServer } from '../packages/node_modules/ws/wrapper.mjs';
import { launchChromium } from './chromium.mjs';
import { explore, folderWith, RONDO, ROOT, rondo } from './rondo.mjs';

const FIXTURE = path.join(import.meta.dirname, 'fixtures/server');
const WS = JSON.stringify(path.join(ROOT, 'tests/packages/node_modules/ws'));

const failuresOf = (report) => report.outcomes.filter(({ failed }) => failed);
const site = (script, server) => ({
  cwd: folderWith({ 'index.html': `<p id=out></p><button id=go></button><script>${script}</script>`, 's.js': server }),
});
const serving = (handler) => `require('http').createServer((request, response) => { ${handler} }).listen(3000);`;

test('a page and its server print what they do with Chromium and Node', async (t) => {
  const server = fork(`${FIXTURE}/server.cjs`);
  t.after(() => server.kill());
  const [[port], browser] = await Promise.all([once(server, 'message'), launchChromium()]);
  t.after(() => browser.close());
  const page = await browser.newPage();
  let expected = '';
  page.on('console', (message) => (expected += message.type() === 'log' ? `${message.text()}\n` : ''));
  const done = page.waitForEvent('console', (message) => message.text() === 'done');
  await Promise.all([done, page.goto(`http://localhost:${port}/`)]);
  const { stdout, status } = rondo(['--server', `${FIXTURE}/server.cjs`, FIXTURE]);
  assert.equal(stdout, expected);
  assert.equal(status, 0);
});

test('explore finds the lost update of the shopping cart, and its token replays', () => {
  const words = '--server server.js --click #add --click #add --expect #count 2 .'.split(' ');
  const options = { cwd: path.join(ROOT, 'examples/shopping-cart') };
  const report = explore(words, options);
  assert.match(report.arguments, /--server server.js/);
  assert.equal(rondo(['run', '--replay', failuresOf(report)[0].replay, ...words], options).status, 1);
  assert.equal(rondo(words, options).status, 0);
});

test('a push can overtake a snapshot, and --expect waits for both', () => {
  const server = `const server = ${serving("response.end('old')")}
    new (require(${WS}).Server)({ server }).on('connection', (socket) => setTimeout(() => socket.send('new'), 200));`;
  const search = (guard) =>
    explore(
      ['--runs', '150', '--server', 's.js', '--expect', '#out', 'new', '.'],
      site(
        `new WebSocket('/').onmessage = ({ data }) => (out.textContent = data);
        fetch('/state').then((response) => response.text()).then((text) => (out.textContent ${guard}= text));`,
        server,
      ),
    );
  assert.match(failuresOf(search(''))[0].reasons.join(), /GET \/state|port 3000/);
  assert.equal(search('||').failed, false);
});

test('--fault can lose the answer to a request that has had its effect', () => {
  const script = `const pay = () => fetch('/pay', { method: 'POST' }).then((response) => response.text());
    pay().catch(pay).then((text) => (out.textContent = text));`;
  const options = site(script, `let paid = 0; ${serving('response.end(String(++paid))')}`);
  const search = (code) => explore(['--fault', code, '--server', 's.js', '--expect', '#out', '1', '.'], options);
  const [failure] = failuresOf(search('ECONNRESET'));
  assert.equal(failure.kind, 'fault');
  assert.match(failure.reasons[0], /^the response to POST \/pay .*failed with ECONNRESET$/);
  const refused = search('ECONNREFUSED');
  assert.deepEqual([refused.failed, refused.complete], [false, true]);
});

test('a crash of the server is a failure, though the page copes', () => {
  const options = site("fetch('/a').catch(() => {})", serving("throw new Error('boom')"));
  const [failure] = failuresOf(explore(['--server', 's.js', '.'], options));
  assert.match(failure.error, /Error: boom/);
  assert.equal(rondo(['--server', 's.js', '.'], options).status, 1);
});

test('--origin says where the page is', () => {
  const options = site(
    "fetch('http://localhost:3000/a').then(({ type }) => console.log(origin, type), () => console.log('blocked'))",
    serving("response.setHeader('access-control-allow-origin', 'http://localhost:5173').end()"),
  );
  const run = (...more) => rondo(['--server', 's.js', ...more, '.'], options);
  assert.equal(run().stdout, 'blocked\n');
  assert.match(run().stderr, /CORS blocks GET .* allows only http:\/\/localhost:5173\. .* --origin/);
  assert.equal(run('--origin', 'http://localhost:5173').stdout, 'http://localhost:5173 cors\n');
  assert.equal(run('--origin', 'http://localhost:3000/').stdout, 'http://localhost:3000 basic\n');
});

test('what cannot work exits with 2, and says why', () => {
  const synchronous = "const request = new XMLHttpRequest(); request.open('GET', '/a', false); request.send();";
  for (const [args, script, server, message] of [
    [['--server', 's.js', '.'], '', "throw new Error('early')", /exited with status 1 before the page.*early/s],
    [['--server', 's.js', '.'], '', '', /exited with status 0 before the page/],
    [['--server', 's.js', '.'], '', 'setInterval(() => {}, 1000)', /has not listened on a port within 30 s/],
    [['--server', 's.js', '.'], synchronous, serving(''), /a synchronous request cannot reach the --server/],
    [['--server', 'none.js', '.'], '', '', /cannot run the server none.js: No such file/],
    [['--server', 's.js', 's.js'], '', '', /--server needs a page/],
    [['--origin', 'localhost:3000', '.'], '', '', /--origin needs http:\/\/localhost with a port/],
  ]) {
    for (const command of ['run', 'explore']) {
      const { status, stderr } = rondo([command, ...args], site(script, server));
      assert.match(stderr, message);
      assert.equal(status, 2);
    }
  }
});

test("outside a simulation, a page's WebSocket reaches a real server, and checks its certificate", async (t) => {
  const pem = (name) => path.join(import.meta.dirname, `fixtures/network/${name}.pem`);
  const secure = https.createServer({ cert: fs.readFileSync(pem('cert')), key: fs.readFileSync(pem('key')) });
  const [plainPort, securePort] = await Promise.all(
    [http.createServer(), secure].map(async (server) => {
      t.after(() => server.close());
      new WebSocketServer({ server }).on('connection', (peer) => peer.on('message', (data) => peer.send(`${data}!`)));
      await once(server.listen(0, '127.0.0.1'), 'listening');
      return server.address().port;
    }),
  );
  async function talk(url, env) {
    const script = `const socket = new WebSocket('${url}');
      socket.onopen = () => socket.send('hi');
      socket.onmessage = ({ data }) => socket.close(console.log(data));
      socket.onclose = ({ wasClean }) => console.log(wasClean);`;
    return (await promisify(execFile)(RONDO, ['--host', 'browser', '-e', script], { env: { ...process.env, ...env } }))
      .stdout;
  }
  const trust = { SSL_CERT_FILE: pem('cert') };
  assert.equal(await talk(`ws://localhost:${plainPort}`), 'hi!\ntrue\n');
  assert.equal(await talk(`wss://localhost:${securePort}`, trust), 'hi!\ntrue\n');
  assert.equal(await talk(`wss://localhost:${securePort}`), 'false\n');
  assert.equal(await talk(`wss://[::ffff:127.0.0.1]:${securePort}`, trust), 'false\n');
});

test("the server goes on during a user's pause", () => {
  const server = `const server = ${serving('')}
    new (require(${WS}).Server)({ server }).on('connection', (socket) => setInterval(() => socket.send('beat'), 10_000));`;
  const script = `let timer;
    const watch = () => (clearTimeout(timer), (timer = setTimeout(() => console.log(lost), 15_000)));
    Object.assign(new WebSocket('/'), { onopen: watch, onmessage: watch });
    document.body.append(document.createElement('input'));`;
  const words = ['--runs', '200', '--server', 's.js', '--type', 'input', 'ab', '--expect', 'input', 'ab', '.'];
  assert.deepEqual(failuresOf(explore(words, site(script, server))), []);
});
