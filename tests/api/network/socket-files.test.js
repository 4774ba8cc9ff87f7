// A Unix socket is a file, in both worlds.
const assert = require('node:assert');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');

const failure = async (emitter) => (await once(emitter, 'error'))[0].code;

require('../fs/fixtures/scratch')({
  async 'a stale file'() {
    fs.writeFileSync('stale', '');
    assert.strictEqual(await failure(net.createServer().listen('stale')), 'EADDRINUSE');
    assert.strictEqual(await failure(net.connect('stale')), 'ECONNREFUSED');
    assert.strictEqual(await failure(net.connect('none')), 'ENOENT');
    assert.strictEqual(await failure(net.createServer().listen('none/socket')), 'EACCES');
  },

  async 'it is found by its file, and removed when it closes'() {
    const serve = (text) => net.createServer((socket) => socket.end(text)).listen('socket');
    const heard = async (path) => `${await once(net.connect(path), 'data')}`;
    const first = serve('first');
    assert.ok(fs.statSync('socket').isSocket());
    assert.throws(() => fs.readFileSync('socket'), { code: 'ENXIO' });
    fs.renameSync('socket', 'moved');
    const second = serve('second');
    assert.deepStrictEqual([await heard('./moved'), await heard('socket')], ['first', 'second']);
    await Promise.all([once(second.close(), 'close'), once(first.close(), 'close')]);
    assert.deepStrictEqual(fs.readdirSync('.'), ['moved']);
    assert.strictEqual(await failure(net.connect('moved')), 'ECONNREFUSED');
  },
});
