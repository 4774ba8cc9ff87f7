// What lies outside a program: a server that this test runs, reached for real, or a HAR file that stands in for one.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { after, test } from 'node:test';
import zlib from 'node:zlib';
import { explore, folderWith, RONDO, rondo } from './rondo.mjs';

let connections = 0;
const server = http.createServer(async (request, response) => {
  const body = await text(request);
  const { method, url, headers } = request;
  if (url === '/moved') response.writeHead(302, { Location: '/echo' }).end();
  else if (url === '/gzip') response.writeHead(200, { 'Content-Encoding': 'gzip' }).end(zlib.gzipSync('é'.repeat(1e5)));
  else if (url === '/drop') request.socket.destroy();
  else if (url === '/half') response.write('half');
  else
    response
      .setHeader('X-Seen', ['a', 'b'])
      .end(JSON.stringify([method, url, headers['content-type'], headers['x-a'], headers.cookie, body]));
});
await once(server.on('connection', () => connections++).listen(0, '127.0.0.1'), 'listening');
after(() => server.close().closeAllConnections());
const origin = `http://127.0.0.1:${server.address().port}`;

/** The server is in this process, so the wait must not block it. */
function runPage(source, ...options) {
  const cwd = folderWith({ 'page.js': `const origin = '${origin}'; (async () => { ${source} })();` });
  return new Promise((resolve) => {
    execFile(
      RONDO,
      ['run', '--host', 'browser', ...options, 'page.js'],
      { cwd, timeout: 60_000 },
      (error, stdout, stderr) => {
        resolve({ status: error ? error.code : 0, stdout, stderr });
      },
    );
  });
}

test('a page reaches a real server', async () => {
  const result = await runPage(`
    const posted = await fetch(origin + '/echo', { method: 'POST', body: 'é', headers: { 'X-A': '', Cookie: 'a' } });
    console.log(posted.status, posted.statusText, posted.type, posted.headers.get('x-seen'), await posted.text());
    console.log(await (await fetch(origin + '/echo', { method: 'PUT', body: new Uint8Array([97]) })).text());
    const moved = await fetch(origin + '/moved', { method: 'POST', body: 'lost' });
    console.log(moved.redirected, await moved.text());
    console.log((await (await fetch(origin + '/gzip')).text()).length, (await fetch(origin, { method: 'HEAD' })).body);
    await fetch(origin + '/drop').catch((error) => console.log(error.name, error.message));
    const controller = new AbortController();
    const reader = (await fetch(origin + '/half', { signal: controller.signal })).body.getReader();
    console.log((await reader.read()).value.length);
    controller.abort();
    await reader.read().catch((error) => console.log(error.name));
    const xhr = new XMLHttpRequest();
    xhr.open('GET', origin + '/moved', false);
    xhr.send();
    console.log(xhr.responseText);
    xhr.open('GET', origin + '/half');
    xhr.timeout = 50;
    xhr.ontimeout = () => console.log('timeout', xhr.status);
    xhr.send();`);
  const got = '["GET","/echo",null,null,null,""]';
  const lines = [
    '200 OK cors a, b ["POST","/echo","text/plain;charset=UTF-8","",null,"é"]',
    '["PUT","/echo",null,null,null,"a"]',
    `true ${got}`,
    '100000 null',
    'TypeError Failed to fetch',
    '4',
    'AbortError',
    got,
    'timeout 0',
  ];
  assert.deepEqual(result, { status: 0, stdout: `${lines.join('\n')}\n`, stderr: '' });
});

test('a simulation never reaches it', async () => {
  const before = connections;
  const { status, stdout, stderr } = await runPage(
    'await fetch(origin).finally(() => console.log("settled"));',
    '--simulate',
  );
  assert.deepEqual([status, stdout], [2, '']);
  assert.match(stderr, /^rondo: .*GET http:\/\/127\.0\.0\.1:\d+\/.*--har FILE/s);
  const program = `fetch('${origin}').catch((error) => console.log(error.cause.code))`;
  assert.equal(rondo(['run', '--simulate', '-e', program]).stdout, 'ECONNREFUSED\n');
  await new Promise(setImmediate);
  assert.equal(connections, before);
});

test("a page's URLs stay in its folder", () => {
  const paths = [
    '../secret.txt',
    '%2e%2e/secret.txt',
    '..%2fsecret.txt',
    '..%5csecret.txt',
    'a%00',
    '%',
    'é a.TXT',
    'sub/',
  ];
  const page = `(async () => { for (const path of ${JSON.stringify(paths)}) console.log((await fetch(path)).status); })();`;
  const cwd = folderWith({ 'secret.txt': '', 'site/page.js': page, 'site/é a.TXT': '', 'site/sub/index.html': '' });
  assert.equal(rondo(['--host', 'browser', 'site/page.js'], { cwd }).stdout, `${'404\n'.repeat(6)}200\n200\n`);
});

test('a symbolic link does not lead a page out of its folder', () => {
  const cwd = folderWith({
    'secret.js': 'console.log("leaked")',
    'site-private/index.html': '',
    'site-private/a.css': 'body { color: red }',
    'site/own.txt': '',
    'site/page.html': `<link rel=stylesheet href=out/a.css onerror="console.log('no sheet')">
      <script src=link.js onerror="console.log('no script')"></script>
      <script>onload = async () => {
        for (const path of ['link.js', 'out/', 'in.txt']) console.log((await fetch(path)).status);
        console.log(getComputedStyle(document.body).color);
      }</script>`,
  });
  const links = { 'link.js': '../secret.js', out: '../site-private', 'in.txt': 'own.txt' };
  for (const name in links) fs.symlinkSync(links[name], `${cwd}/site/${name}`);
  for (const world of [[], ['--simulate']]) {
    const lines = rondo(['run', ...world, 'site/page.html'], { cwd }).stdout.split('\n');
    assert.deepEqual(lines.sort(), ['', '200', '404', '404', 'no script', 'no sheet', 'rgb(0, 0, 0)']);
  }
});

// A name under .invalid belongs to no host.
const API = 'https://api.invalid';
const entry = (method, url, status, content, more = {}) => ({
  request: { method, url, ...more.request },
  response: { status, statusText: 'Fine', headers: more.headers ?? [], content },
});
const HAR = JSON.stringify(
  {
    log: {
      entries: [
        entry('GET', `${API}/next?a=1`, 200, { text: 'first é', mimeType: 'text/plain' }),
        entry(
          'GET',
          `${API}/next?a=1`,
          200,
          { text: 'c2Vjb25k', encoding: 'base64' },
          {
            headers: [
              { name: 'Content-Encoding', value: 'gzip' },
              { name: ':status', value: '200' },
            ],
          },
        ),
        entry('POST', `${API}/save`, 201, { text: 'saved a' }, { request: { postData: { text: 'a' } } }),
        entry('POST', `${API}/save`, 201, { text: 'saved b' }, { request: { postData: { text: 'b' } } }),
        entry('GET', `${API}/old`, 301, {}, { headers: [{ name: 'Location', value: `${origin}/new` }] }),
        entry('GET', `${origin}/new`, 200, { text: 'new' }, { headers: [{ name: 'A', value: '1\r\nB: 2' }] }),
        entry('GET', `${API}/failed`, 0, {}),
      ],
    },
  },
  null,
  2,
);
const CLIENT = `(async () => {
  const show = async (response) => console.log(response.status, response.headers.get('b'), await response.text());
  for (let i = 0; i < 3; i++) await show(await fetch('${API}/next?a=1'));
  await show(await fetch('${API}/save', { method: 'POST', body: 'b' }));
  await show(await fetch('${API}/old'));
  await fetch('${API}/failed').catch((error) => console.log(error.name));
})();`;
const PLAYED = '200 null first é\n200 null second\n200 null second\n201 null saved b\n200 null new\nTypeError\n';

for (const host of ['node', 'browser']) {
  test(`a HAR file answers on ${host}, however it was saved`, () => {
    const files = { 'plain.har': HAR, 'my répons.HAR': `\ufeff${HAR.replaceAll('\n', '\r\n')}` };
    const cwd = folderWith({ ...files, 'client.js': CLIENT });
    for (const har in files) {
      const { status, stdout, stderr } = rondo(['run', '--simulate', '--host', host, '--har', har, 'client.js'], {
        cwd,
      });
      assert.deepEqual({ status, stdout, stderr }, { status: 0, stdout: PLAYED, stderr: '' });
    }
    const { outcomes } = explore(['--host', host, '--har', 'plain.har', '--runs', '30', 'client.js'], { cwd });
    assert.deepEqual(
      outcomes.map(({ stdout }) => stdout),
      [PLAYED],
    );
  });

  test(`what a HAR file cannot answer ends the run on ${host}`, () => {
    const files = {
      'good.har': HAR,
      'cut.har': HAR.slice(0, 99),
      'other.har': '[]',
      'odd.har': '{"log":{"entries":[null]}}',
    };
    const cwd = folderWith({ ...files, 'client.js': `fetch('${API}/unknown').finally(() => console.log('settled'));` });
    const messages = {
      'good.har': /no recording of GET https:\/\/api\.invalid\/unknown/,
      'cut.har': /cannot use .*cut\.har/,
      'other.har': /log\.entries/,
      'odd.har': /entry 1/,
      'missing.har': /missing\.har/,
    };
    for (const har in messages) {
      const { status, stdout, stderr } = rondo(['run', '--simulate', '--host', host, '--har', har, 'client.js'], {
        cwd,
      });
      assert.deepEqual([status, stdout], [2, '']);
      assert.match(stderr, messages[har]);
    }
  });
}

for (const host of ['node', 'browser']) {
  const play = (entries, code) => {
    const cwd = folderWith({ 'a.har': JSON.stringify({ log: { entries } }), 'saved.bin': 'from a file' });
    const program = `const API = '${API}', text = async (...args) => (await fetch(...args)).text(); (async () => { ${code} })()`;
    return rondo(['run', '--simulate', '--host', host, '--har', 'a.har', '-e', program], { cwd });
  };
  const posted = (request, text) => entry('POST', API, 200, { text }, { request });
  const typed = (value) => ({ headers: [{ name: 'Content-Type', value }] });

  test(`a HAR file makes up no answer on ${host}`, () => {
    for (const [entries, init, message] of [
      [[entry('GET', API, 200, { size: 12 })], '', /lacks the body/],
      [[entry('GET', API, 200, { size: -1 })], '', /lacks the body/],
      [
        [entry('GET', API, 200, { size: 0 }, { headers: [{ name: 'content-length', value: '5' }] })],
        '',
        /lacks the body/,
      ],
      [[entry('GET', API, 304, { size: 0 })], '', /lacks the body/],
      [[posted({ postData: { text: 'a' } }, 'for a')], "method: 'POST', body: 'b'", /another request body/],
      [[posted({ bodySize: 0 }, 'for none')], "method: 'POST', body: 'b'", /another request body/],
      [[entry('GET', API, 200, { text: '€ 字' }, typed('text/plain; charset=latin1'))], '', /cannot be written in/],
    ]) {
      const { status, stdout, stderr } = play(entries, `console.log(await text(API, { ${init} }))`);
      assert.deepEqual([status, stdout], [2, '']);
      assert.match(stderr, message);
    }
  });

  test(`a HAR file gives the bytes and the status that the program saw on ${host}`, () => {
    const form = '--old\r\nContent-Disposition: form-data; name="a"\r\n\r\nb\r\n--old--\r\n';
    const entries = [
      entry('GET', `${API}/empty`, 200, { size: 0 }),
      entry('GET', `${API}/file`, 200, { _file: 'saved.bin' }),
      entry('GET', `${API}/cached`, 200, { text: 'kept' }, typed('a/b')),
      entry('GET', `${API}/cached`, 304, { size: 0 }),
      entry('GET', `${API}/revalidated`, 304, { text: 'copy' }),
      entry('GET', `${API}/latin1`, 200, { text: 'é€' }, typed('text/plain; charset=ISO-8859-1')),
      entry('GET', `${API}/sjis`, 200, { text: 'aあ' }, typed('text/plain; charset=Shift_JIS')),
      posted({ postData: { text: form } }, 'multipart'),
      posted({ postData: { params: [{ name: 'a', value: 'b c' }] } }, 'params'),
    ];
    const { stdout, stderr } = play(
      entries,
      `
      for (const name of ['empty', 'file', 'cached', 'cached', 'revalidated']) {
        const response = await fetch(API + '/' + name);
        console.log(response.status, response.headers.get('content-type'), await response.text());
      }
      console.log((await fetch(API + '/revalidated', { headers: { 'If-None-Match': 'a' } })).status);
      for (const name of ['latin1', 'sjis']) console.log((await (await fetch(API + '/' + name)).bytes()).toHex());
      const form = new FormData();
      form.append('a', 'b');
      for (const body of [form, new URLSearchParams({ a: 'b c' })]) console.log(await text(API, { method: 'POST', body }));`,
    );
    const lines = ['200 null ', '200 null from a file', '200 a/b kept', '200 a/b kept', '200 null copy', '304'];
    assert.deepEqual(stdout.split('\n'), [...lines, 'e980', '6182a0', 'multipart', 'params', ''], stderr);
  });
}
