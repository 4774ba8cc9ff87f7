// What decides whom OpenSSL and libcurl trust. Every server here is this test's own, on loopback.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import https from 'node:https';
import path from 'node:path';
import { after, test } from 'node:test';
import { promisify } from 'node:util';
import { folderWith, RONDO, rondo } from './rondo.mjs';

const fixture = (name) => path.join(import.meta.dirname, 'fixtures', 'network', name);
const keys = { key: fs.readFileSync(fixture('key.pem')), cert: fs.readFileSync(fixture('cert.pem')) };
const server = https.createServer(keys, (request, response) => response.end(request.url));
await once(server.listen(0, '127.0.0.1'), 'listening');
after(() => server.close().closeAllConnections());
const origin = `https://127.0.0.1:${server.address().port}`;

async function fetched(host, url, env) {
  const code = `fetch('${url}').then((response) => response.text()).then(console.log, () => console.log('refused'))`;
  return (await promisify(execFile)(RONDO, ['--host', host, '-e', code], { env })).stdout.trim();
}

test('SSL_CERT_FILE decides for servers, and for a proxy', async () => {
  for (const [SSL_CERT_FILE, isTrusted] of [
    [fixture('cert.pem'), true],
    [fixture('none.pem'), false],
    ['', false],
  ]) {
    for (const host of ['node', 'browser'])
      assert.equal(await fetched(host, `${origin}/a`, { SSL_CERT_FILE }), isTrusted ? '/a' : 'refused');
    const proxied = await fetched('browser', 'http://site.invalid/', { SSL_CERT_FILE, http_proxy: origin });
    assert.equal(proxied, isTrusted ? 'http://site.invalid/' : 'refused');
  }
});

test('OpenSSL reads no configuration from where it was built', () => {
  const cwd = folderWith({
    'openssl.cnf': 'openssl_conf = init\n[init]\nalg_section = all\n[all]\ndefault_properties = fips=yes\n',
  });
  // A copy of the library that was, as far as it knows, built in the current folder.
  const program =
    'require("crypto").hash("sha1", ""); fs.readFileSync("/proc/self/maps", "utf8").match(/\\/.*libcrypto.*/)[0]';
  const library = fs.readFileSync(execFileSync(RONDO, ['-p', program], { encoding: 'utf8' }).trim(), 'latin1');
  const [, built] = library.match(/OPENSSLDIR: "(.*?)"/);
  const moved = library.replaceAll(`\0${built}\0`, `\0${'.'.padEnd(built.length, '/')}\0`);
  fs.writeFileSync(path.join(cwd, 'libcrypto.so.3'), moved, 'latin1');

  const works = (code, more) => rondo(['-e', code], { cwd, env: { LD_LIBRARY_PATH: cwd, ...more } }).status === 0;
  for (const code of ['require("crypto").hash("sha256", "")', 'tls.createSecureContext()']) {
    assert.ok(works(code));
    assert.ok(!works(code, { OPENSSL_CONF: 'openssl.cnf' }));
  }
});

test('fetch does not go around a proxy that it was told to use', () => {
  const env = { NODE_USE_ENV_PROXY: '1', https_proxy: origin };
  const { status, stderr } = rondo(['-e', `fetch('${origin}')`], { env });
  assert.deepEqual([status, /proxy/.test(stderr)], [2, true]);
});

test("an agent logs the keys that Node's server logs, and a session to resume is refused", async () => {
  const theirs = [];
  server.on('keylog', (line) => theirs.push(String(line)));
  const code = `const agent = new https.Agent({ rejectUnauthorized: false }).on('keylog', (line) => process.stdout.write(line));
    https.get('${origin}', { agent }, (response) => response.resume())`;
  const { stdout } = await promisify(execFile)(RONDO, ['-e', code]);
  assert.equal(theirs.length, 5);
  assert.deepEqual(stdout.match(/.*\n/g).sort(), theirs.sort());
  const resumes = `https.get('${origin}', { session: Buffer.alloc(1) })`;
  assert.match(rondo(['-e', resumes]).stderr, /TLS option session is not implemented/);
});
