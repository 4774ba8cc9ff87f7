// Each program in fixtures/network prints what its servers and clients saw. Node is the judge, in both worlds.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { test } from 'node:test';
import { rondo } from './rondo.mjs';

for (const name of ['sockets', 'framing', 'http', 'settings', 'fetch', 'fetch-settings', 'tls', 'tls-settings']) {
  test(`${name}: the same as on Node`, () => {
    const program = path.join(import.meta.dirname, 'fixtures', 'network', `${name}.js`);
    const expected = execFileSync(process.execPath, [program], { encoding: 'utf8', timeout: 60_000 });
    assert.match(expected, /\ndone\n$/);
    for (const world of [[], ['--simulate']]) {
      const { stdout, stderr, status } = rondo(['run', ...world, program]);
      assert.deepEqual(
        { lines: stdout.split('\n'), stderr, status },
        { lines: expected.split('\n'), stderr: '', status: 0 },
      );
    }
  });
}

test('a proxy that is asked for is refused, not gone round', () => {
  const env = { http_proxy: 'http://127.0.0.1:1', NODE_USE_ENV_PROXY: '1' };
  for (const use of ['globalAgent', 'Agent({ proxyEnv: process.env })', 'setGlobalProxyFromEnv()']) {
    const { status, stderr } = rondo(['-e', `require('http').${use}`], { env });
    assert.deepEqual([status, /proxy.* is not implemented/i.test(stderr)], [2, true], stderr);
  }
});
