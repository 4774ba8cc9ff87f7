// What a page may load and send. Chromium is the judge, and both reach only this test's servers, on loopback.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { after, test } from 'node:test';
import { promisify } from 'node:util';
import { findChromium, launchChromium } from './chromium.mjs';
import { folderWith, RONDO, rondo } from './rondo.mjs';

async function serve(handler) {
  const server = http.createServer(handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

const other = await serve((request, response) => {
  const { type, body, nosniff, to, cookie, echo } = Object.fromEntries(new URL(request.url, other).searchParams);
  const headers = {
    'access-control-allow-origin': request.headers.origin,
    'access-control-allow-credentials': 'true',
    'content-type': type,
    'x-content-type-options': nosniff && 'nosniff',
    'set-cookie': cookie,
    location: to,
  };
  response
    .writeHead(to ? 302 : 200, JSON.parse(JSON.stringify(headers)))
    .end(echo ? request.headers[echo] : body, 'latin1');
});

const files = {
  'index.html': `<!doctype html><meta charset=utf-8><script>const other = '${other}'</script><script src=page.js></script>`,
  'page.js': fs.readFileSync(path.join(import.meta.dirname, 'fixtures/network/page-guards.js')),
  'one.js': '1',
  'one.txt': '1',
  'one.css': '1',
};
const TYPES = { html: 'text/html', js: 'text/javascript', txt: 'text/plain', css: 'text/css' };

/** The servers are in this process, so the wait must not block it. */
const run = async (args, cwd) => (await promisify(execFile)(RONDO, args, { cwd, timeout: 60_000 })).stdout;

const skip = !findChromium() && process.env.CI !== 'true' && 'no Chromium was found';

test('types, integrity, modes, cookies and referrers are as in Chromium', { skip }, async (t) => {
  const home = await serve((request, response) => {
    const name = request.url.slice(1).split('?')[0];
    response.writeHead(200, { 'content-type': `${TYPES[name.split('.')[1]]}` }).end(files[name]);
  });
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage();
  const expected = [];
  page.on('console', (message) => message.type() === 'log' && expected.push(message.text()));
  const done = page.waitForEvent('console', (message) => message.text() === 'done');
  await page.goto(`${home}/index.html`);
  await done;
  assert.deepEqual((await run(['index.html'], folderWith(files))).split('\n'), [...expected, '']);
});

test('a body that nobody reads is left with its server, and one that is read late is whole', async () => {
  const MEGABYTE = Buffer.alloc(2 ** 20);
  let sent = 0;
  const origin = await serve(async (request, response) => {
    const write = () => new Promise((resolve) => response.write(MEGABYTE, (error) => resolve(!error)));
    for (sent = 0; sent < Number(request.url.slice(1)) && !request.socket.destroyed && (await write()); ) sent++;
    response.end();
  });
  const page = (megabytes, use) => run(['--host', 'browser', '-e', `fetch('${origin}/${megabytes}').then(${use})`]);
  for (const use of ['() => {}', '(r) => r.clone()', '(r) => r.body.getReader().read()']) {
    await page(500, use);
    assert.ok(sent < 100, `${use} took ${sent} MB`);
  }
  const late = '(r) => setTimeout(() => r.bytes().then((bytes) => console.log(bytes.length / 2 ** 20)), 100)';
  assert.equal(await page(20, late), '20\n');
  const streamed = 'async (r) => { let n = 0; for await (const b of r.body) n += b.length; console.log(n / 2 ** 20) }';
  assert.equal(await page(20, streamed), '20\n');
});

test('a page is told that its Content Security Policy is not applied', () => {
  const page = `<meta http-equiv="Content-Security-Policy" content="script-src 'none'"><script>console.log('ran')</script>`;
  const { status, stdout, stderr } = rondo(['page.html'], { cwd: folderWith({ 'page.html': page }) });
  assert.deepEqual([status, stdout], [0, 'ran\n']);
  assert.match(stderr, /Content Security Policy is not applied/);
});
