// real only
const assert = require('assert');
const net = require('net');
const { exec, execFile, fork, spawn } = require('child_process');
const { once } = require('events');
const { text } = require('stream/consumers');
const { promisify } = require('util');

const run = promisify(exec);

const tests = {
  async options() {
    const env = Object.assign(Object.create({ INHERITED: 'é' }), { NUMBER: 1, ABSENT: undefined });
    const child = spawn('/bin/sh', ['-c', 'echo "$0 $INHERITED $NUMBER $ABSENT $PWD"'], {
      env,
      cwd: '/',
      argv0: 'named',
    });
    assert.strictEqual(await text(child.stdout), 'named é 1  /\n');
    process.env.RONDO_TEST = 'copied';
    assert.strictEqual((await run('echo $RONDO_TEST')).stdout, 'copied\n');
  },

  async argumentsStayText() {
    const args = ['$HOME; echo', '', '"a b"', '*'];
    assert.strictEqual((await promisify(execFile)('printf', ['[%s]', ...args])).stdout, `[${args.join('][')}]`);
    assert.throws(() => spawn('echo', ['a\0b']), { code: 'ERR_INVALID_ARG_VALUE' });
    assert.throws(() => spawn('echo', { env: { A: 'a\0B=b' } }), { code: 'ERR_INVALID_ARG_VALUE' });
    assert.throws(() => spawn(''), { code: 'ERR_INVALID_ARG_VALUE' });
    assert.throws(() => spawn('echo', 'a'), { code: 'ERR_INVALID_ARG_TYPE' });
    assert.throws(() => spawn('echo', { stdio: 'nope' }), { code: 'ERR_INVALID_ARG_VALUE' });
  },

  async muchDataBothWays() {
    const child = spawn('cat');
    const sent = 'é'.repeat(2e6);
    child.stdin.end(sent);
    assert.ok((await text(child.stdout)) === sent);
  },

  async pipesBetweenChildren() {
    const last = spawn('tr', ['a-z', 'A-Z']);
    const first = spawn('sh', ['-c', 'echo one; echo two >&3'], { stdio: ['ignore', last.stdin, 'inherit', 'pipe'] });
    assert.deepStrictEqual([first.stdin, first.stdout, first.stderr], [null, null, null]);
    assert.strictEqual(await text(first.stdio[3]), 'two\n');
    last.stdin.end();
    assert.strictEqual(await text(last.stdout), 'ONE\n');
  },

  async unreadOutputStillCloses() {
    assert.deepStrictEqual(await once(spawn('echo', ['unread']), 'close'), [0, null]);
  },

  async killing() {
    const child = spawn('sleep', ['100']);
    assert.throws(() => child.kill('SIGNOPE'), { code: 'ERR_UNKNOWN_SIGNAL' });
    assert.ok(child.kill('SIGINT') && child.killed);
    assert.deepStrictEqual(await once(child, 'exit'), [null, 'SIGINT']);
    assert.strictEqual(child.kill(), false);
    assert.deepStrictEqual(await once(spawn('sleep', ['100'], { timeout: 5, killSignal: 9 }), 'exit'), [
      null,
      'SIGKILL',
    ]);
    await assert.rejects(run('exec sleep 100', { timeout: 5 }), { killed: true, signal: 'SIGTERM', code: null });
    await assert.rejects(run('exec sleep 100', { signal: AbortSignal.timeout(5) }), { name: 'AbortError' });
  },

  async failures() {
    const missing = {
      code: 'ENOENT',
      syscall: 'spawn ./absent',
      path: './absent',
      spawnargs: ['a'],
      cmd: './absent a',
    };
    await assert.rejects(promisify(execFile)('./absent', ['a']), missing);
    await assert.rejects(promisify(execFile)(__filename), { code: 'EACCES' });
    await assert.rejects(run('true', { cwd: '/absent' }), { code: 'ENOENT' });
    await assert.rejects(run('echo no >&2; exit 3'), { message: 'Command failed: echo no >&2; exit 3\nno\n', code: 3 });
    await assert.rejects(run('echo abcdef', { maxBuffer: 3 }), {
      code: 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER',
      stdout: 'abc',
    });
    assert.deepStrictEqual((await run('printf ab', { encoding: 'buffer' })).stdout, Buffer.from('ab'));
  },

  async messages() {
    const child = fork(`${__dirname}/fixtures/echo.js`, ['a b']);
    assert.deepStrictEqual((await once(child, 'message'))[0], { args: ['a b'], leaked: false });
    const large = { text: 'é\n'.repeat(1e5) };
    child.send(large);
    assert.deepStrictEqual((await once(child, 'message'))[0], large);
    child.disconnect();
    assert.deepStrictEqual(await once(child, 'exit'), [0, null]);
    assert.strictEqual((await new Promise((resolve) => child.send(1, resolve))).code, 'ERR_IPC_CHANNEL_CLOSED');
  },

  async advancedMessages() {
    const child = fork(`${__dirname}/fixtures/echo.js`, { serialization: 'advanced' });
    await once(child, 'message');
    const message = { bytes: Buffer.alloc(1e5, 'a'), wide: new Uint16Array([1]), map: new Map([[1n, new Date(0)]]) };
    child.send(message);
    assert.deepStrictEqual((await once(child, 'message'))[0], message);
    child.disconnect();
  },

  async socketsTravel() {
    const child = fork(`${__dirname}/fixtures/echo.js`);
    await once(child, 'message');
    const server = net.createServer((socket) => child.send('socket', socket)).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const [greeting] = await once(net.connect(server.address().port, '127.0.0.1'), 'data');
    assert.strictEqual(`${greeting}`, `from ${child.pid}`);
    await once(server.close(), 'close');
    child.disconnect();
  },

  async lastMessageSurvivesExit() {
    const child = fork(`${__dirname}/fixtures/echo.js`);
    const heard = [];
    child.on('message', (message) => heard.push(message)).on('disconnect', () => heard.push('disconnect'));
    child.send('exit');
    assert.deepStrictEqual(await once(child, 'close'), [4, null]);
    assert.deepStrictEqual(heard.slice(1), ['exit', 'disconnect']);
  },

  async signals() {
    const alive = setInterval(() => {}, 1000);
    for (let round = 0; round < 2; round++) {
      const heard = once(process, 'SIGUSR2');
      process.kill(process.pid, 'SIGUSR2');
      assert.deepStrictEqual(await heard, ['SIGUSR2', 12]);
    }
    clearInterval(alive);
  },

  async onlyCollectorsLimitOutput() {
    await once(spawn('true', { maxBuffer: [1, 1] }), 'close');
    assert.throws(() => execFile('true', { maxBuffer: -1 }), { code: 'ERR_OUT_OF_RANGE' });
  },

  async unreferencedChild() {
    const child = spawn('sleep', ['100'], { stdio: 'ignore', detached: true });
    child.unref();
    process.on('exit', () => assert.ok(child.kill()));
  },
};

process.exitCode = 1;
(async () => {
  for (const test of Object.values(tests)) await test();
  process.exitCode = 0;
})();
