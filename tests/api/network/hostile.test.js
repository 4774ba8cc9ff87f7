// rondo only: whatever a program does to a socket's handle or a connection's parser, the process survives.
const assert = require('node:assert');
const { once } = require('node:events');
const http = require('node:http');
const net = require('node:net');
const tls = require('node:tls');

const detached = new Uint8Array(8);
detached.buffer.transfer();
const { proxy: revoked, revoke } = Proxy.revocable([], {});
revoke();

function hostileValues(disturb) {
  const shrinking = new Uint8Array(new ArrayBuffer(64, { maxByteLength: 64 }));
  const throwing = {
    get length() {
      throw new Error('getter');
    },
    toString() {
      throw new Error('toString');
    },
  };
  const meddling = {
    valueOf: () => disturb() ?? 1,
    toString: () => disturb() ?? 'a',
    set url(_) {
      disturb();
    },
  };
  const list = Object.defineProperty([shrinking, 'buffer', 'a'], 3, {
    get: () => shrinking.buffer.resize(0) ?? disturb(),
  });
  return [
    undefined,
    null,
    -1,
    2 ** 53,
    '',
    '\ud800\0',
    Symbol(),
    1n,
    () => {},
    detached,
    revoked,
    throwing,
    meddling,
    list,
    [[]],
    Buffer.from('GET'),
  ];
}

/** Calls each method with each value, and on each as `this`. Returns how many calls threw. */
function assail(target, disturb = () => {}, methods = Object.getPrototypeOf(target)) {
  let thrown = 0;
  const attempt = (action) => {
    try {
      action();
    } catch {
      thrown++;
    }
  };
  for (const [name, { value, get }] of Object.entries(Object.getOwnPropertyDescriptors(methods))) {
    // These would end the trial early; and `trustSystem` is slow, and takes no argument.
    if (name === 'close' || name === 'adopt' || name === 'trustSystem') continue;
    for (const first of hostileValues(disturb)) {
      attempt(() => (value ?? get).call(first));
      for (const second of hostileValues(disturb)) attempt(() => value.call(target, first, second, second, first));
    }
  }
  return thrown;
}

async function main() {
  const server = http.createServer().on('clientError', (_, socket) => socket.destroy());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const exchange = async () => {
    const client = net.connect(port, '127.0.0.1').on('error', () => {});
    client.write('POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\nhalf');
    const [request, response] = await once(server, 'request');
    return { client, request, response };
  };

  for (const closes of [false, true]) {
    const { client, response } = await exchange();
    const { parser } = response._connection;
    const handle = client._handle;
    assert.ok(assail(parser, () => void parser.feed(Buffer.alloc(10_000))) > 0);
    assert.ok(assail(handle, () => void (closes && handle.close())) > 0);
    client.destroy();
  }

  const { client, request, response } = await exchange();
  for (const value of hostileValues(() => {})) {
    for (const action of [
      () => response.setHeader('a', value),
      () => response.addTrailers(value),
      () => response.addTrailers({ a: value }),
      () => net.isIP(value),
      () => http.validateHeaderName(value, value),
    ]) {
      try {
        action();
      } catch (error) {
        assert.ok(error instanceof Error);
      }
    }
  }
  request._lines = ':\n\0\r:\n__proto__: a\nset-cookie\nset-cookie';
  assert.deepStrictEqual(request.headers['set-cookie'], ['', '']);
  assert.strictEqual(Object.getPrototypeOf(request.headers), Object.prototype);
  const grown = ['a'];
  response.setHeader('a', grown);
  grown.push('b\r\nInjected: c');
  assert.throws(() => response.end(), { code: 'ERR_INVALID_CHAR' });
  client.destroy();

  const { context } = tls.createSecureContext({ ca: [] });
  assert.ok(assail(context) > 0);
  for (const isServer of [true, false])
    assert.ok(assail(context.createSession(isServer, 'a', new Uint8Array(0), true)) > 0);
  assert.ok(tls.checkServerIdentity('a', { raw: Buffer.from('no certificate') }) instanceof Error);

  assert.ok(assail(server._handle) > 0);
  server.close();
  server.closeAllConnections();
}

process.exitCode = 1;
main().then(() => (process.exitCode = 0));
