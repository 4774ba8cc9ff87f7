// The WebSocket client, against a server that writes its frames by hand.
const assert = require('node:assert/strict');
const { hash } = require('node:crypto');
const { once } = require('node:events');
const http = require('node:http');
const { test } = require('node:test');

const bytes = (hex) => Buffer.from(hex.replaceAll(' ', ''), 'hex');
const FAILED = ['error 3 TypeError', 'close 3 1006  false'];

function acceptance(request, changes) {
  const proof = hash('sha1', `${request.headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`, 'base64');
  const fields = { upgrade: 'websocket', connection: 'Upgrade', 'sec-websocket-accept': proof, ...changes };
  const lines = Object.entries(fields).map(([name, value]) => `${name}: ${value}\r\n`);
  return Buffer.from(`HTTP/1.1 101 Switching Protocols\r\n${lines.join('')}\r\n`);
}

async function serve(t, onUpgrade) {
  const server = http.createServer().on('upgrade', (request, peer) => {
    peer.on('error', () => {}).on('end', () => peer.end());
    onUpgrade(request, peer.resume());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  return `ws://127.0.0.1:${server.address().port}/`;
}

/** Resolves to all of the socket's events, each with the state that it came in. */
function eventsOf(socket) {
  const seen = [];
  socket.onopen = () => seen.push(`open ${socket.readyState}`);
  socket.onmessage = ({ data }) => seen.push(`message ${data}`);
  socket.onerror = ({ error }) => seen.push(`error ${socket.readyState} ${error.name}`);
  socket.onclose = ({ code, reason, wasClean }) =>
    seen.push(`close ${socket.readyState} ${code} ${reason} ${wasClean}`);
  return once(socket, 'close')
    .catch(() => {})
    .then(() => seen);
}

/** The client's short frames, each as its opcode and the first two bytes of its payload. */
function framesIn(all) {
  if (all.length === 0) return [];
  assert.equal(all[1] & 0x80, 0x80);
  const end = 6 + (all[1] & 0x7f);
  const payload = all.subarray(6, end).map((byte, i) => byte ^ all[2 + (i % 4)]);
  const start = all[0] === 0x88 && payload.length > 0 ? payload.readUInt16BE(0) : payload.toString('hex');
  return [`${all[0] & 0x0f} ${start}`, ...framesIn(all.subarray(end))];
}

const CONVERSATIONS = {
  'fragments cut a character, around a ping': [
    '0101c3 890107 0000 8001a9 8800',
    ['message é', 'close 3 1005  true'],
    ['10 07', '8 '],
  ],
  'a byte order mark is dropped': [
    '8104efbbbf61 8100 88040fa06f6b',
    ['message a', 'message ', 'close 3 4000 ok true'],
    ['8 4000'],
  ],
  'nothing counts after a close': ['8a00 880203e8 810161 8900', ['close 3 1000  true'], ['8 1000']],
  'an end with no close': ['810161 8105', ['message a', ...FAILED], []],
  'text that is not UTF-8': ['8101ff 810161', FAILED, ['8 1007']],
  'a reason that is not UTF-8': ['880303e8ff', FAILED, ['8 1007']],
  'a reserved code': ['880203ed', FAILED, ['8 1002']],
  'half a code': ['880103', FAILED, ['8 1002']],
  'a masked frame': ['818000000000', FAILED, ['8 1002']],
  'a reserved bit': ['c100', FAILED, ['8 1002']],
  'an unknown opcode': ['8300', FAILED, ['8 1002']],
  'a continuation of nothing': ['8000', FAILED, ['8 1002']],
  'a message inside another': ['010161 810161', FAILED, ['8 1002']],
  'a fragmented ping': ['0900', FAILED, ['8 1002']],
  'a long ping': ['897e007e', FAILED, ['8 1002']],
  'a message of over 128 MiB': ['020100 807f0000000008000000', FAILED, ['8 1009']],
};

for (const [name, [frames, events, replies]] of Object.entries(CONVERSATIONS)) {
  test(name, async (t) => {
    let heard;
    const url = await serve(t, (request, peer) => {
      heard = peer.toArray();
      peer.end(Buffer.concat([acceptance(request), bytes(frames)]));
    });
    assert.deepEqual(await eventsOf(new WebSocket(url)), ['open 1', ...events]);
    assert.deepEqual(framesIn(Buffer.concat(await heard)), replies);
  });
}

test('a handshake that is not accepted as it should be fails', async (t) => {
  const answers = [
    (request) => acceptance(request, { 'sec-websocket-accept': 'wrong' }),
    (request) => acceptance(request, { upgrade: 'other' }),
    (request) => acceptance(request, { 'sec-websocket-protocol': 'unasked' }),
    (request) => acceptance(request, { 'sec-websocket-extensions': 'unasked' }),
    () => 'HTTP/1.1 302 Found\r\nlocation: /\r\ncontent-length: 0\r\n\r\n',
    () => '',
  ];
  const url = await serve(t, (request, peer) => peer.end(answers.shift()(request)));
  while (answers.length > 0) assert.deepEqual(await eventsOf(new WebSocket(url)), FAILED);
});

test('the handshake has the protocols and headers, and credentials once they are asked for', async (t) => {
  const seen = [];
  const url = await serve(t, (request, peer) => {
    const { authorization, 'sec-websocket-protocol': protocols, 'x-mine': mine, 'user-agent': agent } = request.headers;
    seen.push([request.url, protocols, mine, agent, authorization]);
    if (authorization) peer.end(acceptance(request, { 'sec-websocket-protocol': 'b' }));
    else peer.end('HTTP/1.1 401 Unauthorized\r\nconnection: close\r\ncontent-length: 0\r\n\r\n');
  });
  const socket = new WebSocket(`${url.replace('ws://', 'http://me:pw@')}a?b`, {
    protocols: ['a', 'b'],
    headers: { 'x-mine': '1' },
  });
  assert.deepEqual(await eventsOf(socket), ['open 1', ...FAILED]);
  assert.deepEqual([socket.protocol, socket.url], ['b', `${url.replace('//', '//me:pw@')}a?b`]);
  const common = ['/a?b', 'a, b', '1', 'node'];
  assert.deepEqual(seen, [
    [...common, undefined],
    [...common, `Basic ${btoa('me:pw')}`],
  ]);
});

test('whoever awaits open hears a message that came with the handshake', async (t) => {
  const url = await serve(t, (request, peer) => peer.end(Buffer.concat([acceptance(request), bytes('810161 8800')])));
  const socket = new WebSocket(url);
  await once(socket, 'open');
  const [event] = await once(socket, 'message');
  assert.deepEqual([event.data, event.origin, event.isTrusted], ['a', url.slice(0, -1), false]);
});

test('lengths on each side of a change of form go both ways', async (t) => {
  const heads = {
    125: '7d',
    126: '7e007e',
    65535: '7effff',
    65536: '7f0000000000010000',
    200001: '7f0000000000030d41',
  };
  for (const [length, head] of Object.entries(heads)) {
    const payload = Buffer.alloc(Number(length), 'abcdefg');
    let heard;
    const url = await serve(t, (request, peer) => {
      heard = peer.toArray();
      peer.write(Buffer.concat([acceptance(request), bytes(`82${head}`), payload]));
      // It ends only once all has come, since an end cuts the client's writing short.
      let count = 0;
      peer.on('data', (chunk) => (count += chunk.length) > payload.length + 4 + head.length / 2 && peer.end());
    });
    const socket = new WebSocket(url);
    const [{ data }] = await once(socket, 'message');
    assert.deepEqual(Buffer.from(await data.arrayBuffer()), payload);
    socket.send(payload);
    const frame = Buffer.concat(await heard);
    const maskAt = 1 + head.length / 2;
    frame[1] ^= 0x80;
    assert.equal(frame.toString('hex', 0, maskAt), `82${head}`);
    assert.ok(payload.equals(frame.subarray(maskAt + 4).map((byte, i) => byte ^ frame[maskAt + (i % 4)])));
  }
});

test('bad arguments throw, and closing early fails at once', async (t) => {
  const url = await serve(t, (_, peer) => peer.end());
  for (const args of [
    ['/relative'],
    [url.replace('ws', 'ftp')],
    [`${url}#`],
    [url, ['a', 'A']],
    [url, 'a b'],
    [url, ''],
  ])
    assert.throws(() => new WebSocket(...args), { name: 'SyntaxError' });
  assert.throws(() => new WebSocket(), TypeError);
  const socket = new WebSocket(url);
  assert.throws(() => socket.send('a'), { name: 'InvalidStateError' });
  assert.throws(() => socket.close(1001), { name: 'InvalidAccessError' });
  assert.throws(() => socket.close(1000, 'é'.repeat(62)), { name: 'SyntaxError' });
  const seen = [];
  socket.onerror = socket.onclose = ({ type }) => seen.push(type);
  socket.close();
  assert.deepEqual([seen, socket.readyState], [['error', 'close'], WebSocket.CLOSING]);
});

test('a close code has 16 bits', () => assert.equal(new CloseEvent('close', { code: 70000.5 }).code, 4464));

test('node:http has the same classes', () => {
  assert.deepEqual([http.WebSocket, http.CloseEvent, http.MessageEvent], [WebSocket, CloseEvent, MessageEvent]);
});
