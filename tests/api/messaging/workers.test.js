const assert = require('node:assert/strict');
const { once } = require('node:events');
const path = require('node:path');
const { text } = require('node:stream/consumers');
const { pathToFileURL } = require('node:url');
const threads = require('node:worker_threads');

const { Worker } = threads;

/** A worker that calls `main` with the exports of worker_threads. */
const start = (main, options) => new Worker(`(${main})(require('node:worker_threads'))`, { ...options, eval: true });

/** All that a worker tells its parent, up to its exit. */
function outcome(worker) {
  const seen = { messages: [] };
  worker.on('message', (message) => seen.messages.push(message));
  worker.on('error', (error) => (seen.error = error));
  return new Promise((resolve) => worker.on('exit', (code) => resolve({ ...seen, code })));
}

require('./fixtures/steps')({
  async 'a worker gets its data, and copies of the environment'() {
    process.env.INHERITED = 'yes';
    threads.setEnvironmentData('key', { value: 1 });
    const worker = start(
      ({ parentPort, workerData, threadId, isMainThread, getEnvironmentData }) => {
        parentPort.postMessage([workerData, threadId, isMainThread, getEnvironmentData('key'), process.argv.slice(1)]);
        parentPort.postMessage(process.env.INHERITED);
        process.env.INHERITED = 'changed';
      },
      { workerData: new Set([1]), argv: [2, 'b'] },
    );
    const first = [new Set([1]), worker.threadId, false, { value: 1 }, ['[worker eval]', '2', 'b']];
    assert.deepEqual(await outcome(worker), { messages: [first, 'yes'], code: 0 });
    assert.deepEqual([process.env.INHERITED, worker.threadId, await worker.terminate()], ['yes', -1, undefined]);

    const bare = start(({ parentPort }) => parentPort.postMessage({ ...process.env }), { env: { ONLY: 1 } });
    assert.deepEqual((await outcome(bare)).messages, [{ ONLY: '1' }]);
  },

  async 'a shared environment is one for both threads'() {
    const { env } = process;
    const worker = start(
      ({ parentPort }) => {
        parentPort.once('message', () => {
          process.env.FROM_WORKER = `after ${process.env.FROM_PARENT}`;
          delete process.env.FROM_PARENT;
        });
      },
      { env: threads.SHARE_ENV },
    );
    env.FROM_PARENT = 'parent';
    worker.postMessage(null);
    await outcome(worker);
    assert.deepEqual([env.FROM_WORKER, 'FROM_PARENT' in env], ['after parent', false]);
  },

  async 'the script can be a module, by path, file URL or data URL'() {
    const file = path.join(__dirname, 'fixtures/module.mjs');
    const source = "import { parentPort } from 'node:worker_threads'; parentPort.postMessage(true)";
    const scripts = [
      file,
      `./${path.relative('.', file)}`,
      pathToFileURL(file),
      new URL(`data:text/javascript,${source}`),
    ];
    for (const script of scripts) assert.deepEqual(await outcome(new Worker(script)), { messages: [true], code: 0 });
    assert.equal((await outcome(new Worker('/no/such/file.js'))).error.code, 'MODULE_NOT_FOUND');
  },

  'bad arguments throw before a thread starts'() {
    assert.throws(() => new Worker('bare.js'), { code: 'ERR_WORKER_PATH' });
    assert.throws(() => new Worker(1), { code: 'ERR_INVALID_ARG_TYPE' });
    assert.throws(() => new Worker(new URL('http://a/')), { code: 'ERR_INVALID_URL_SCHEME' });
    assert.throws(() => new Worker('./a', { env: 1 }), { code: 'ERR_INVALID_ARG_TYPE' });
    assert.throws(() => new Worker('./a', { workerData() {} }), { name: 'DataCloneError' });
  },

  async 'process.exit ends only the worker'() {
    const worker = start(({ parentPort }) => {
      process.on('exit', (code) => parentPort.postMessage(code));
      Promise.resolve().then(() => process.exit(3));
      setTimeout(() => parentPort.postMessage('too late'), 1);
    });
    assert.deepEqual(await outcome(worker), { messages: [3], code: 3 });
  },

  async 'an uncaught error keeps its type, stack and fields'() {
    const { error, code } = await outcome(
      start(function thrower() {
        throw Object.assign(new TypeError('bad', { cause: new RangeError('why') }), { code: 'MINE', method() {} });
      }),
    );
    assert.ok(error instanceof TypeError && error.cause instanceof RangeError);
    assert.deepEqual([error.message, { ...error }, code], ['bad', { code: 'MINE' }, 1]);
    assert.match(error.stack, /TypeError: bad\n +at thrower/);
    assert.deepEqual((await outcome(new Worker('throw { plain: 1 }', { eval: true }))).error, { plain: 1 });
    assert.equal((await outcome(start(() => Promise.reject(new Error('late'))))).error.message, 'late');
    assert.ok((await outcome(new Worker('let let', { eval: true }))).error instanceof SyntaxError);
  },

  async 'terminate stops whatever the worker is doing'() {
    const bodies = [
      'for (;;);',
      'for (;;) try { (async () => { for (;;); })(); } finally { continue; }',
      '(function again() { Promise.resolve().then(again); })();',
      'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);',
      'setTimeout(() => {}, 1e6);',
      'new threads.Worker("for (;;);", { eval: true });',
    ];
    for (const body of bodies) {
      const worker = start(`(threads) => { threads.parentPort.postMessage(0); ${body} }`);
      await once(worker, 'message');
      assert.equal(await worker.terminate(), 1);
    }
  },

  // Node sometimes hangs.
  async 'rondo only: a worker that runs out of memory gives an error'() {
    const hog = () => {
      for (const all = []; ; ) all.push(new Array(1000).fill(all));
    };
    const { error, code } = await outcome(start(hog, { resourceLimits: { maxOldGenerationSizeMb: 16 } }));
    assert.deepEqual([error.code, code], ['ERR_WORKER_OUT_OF_MEMORY', 1]);
  },

  async 'its standard streams can be taken over'() {
    const main = () => {
      console.error('warning');
      process.stdin.on('data', (chunk) => console.log(`${chunk}`.toUpperCase()));
      process.stdin.on('end', () => {
        for (let i = 0; i < 3; i++) process.stdout.write(`${i}`);
        process.exit();
      });
    };
    const worker = start(main, { stdin: true, stdout: true, stderr: true });
    worker.stdin.end('abc');
    assert.deepEqual(await Promise.all([text(worker.stdout), text(worker.stderr)]), ['ABC\n012', 'warning\n']);
  },

  async 'output that waits for the parent holds up no message'() {
    const main = ({ parentPort }) => {
      process.stdout.write('first');
      process.stdout.write('second');
      parentPort.postMessage('message');
    };
    const worker = start(main, { stdout: true });
    assert.deepEqual(await Promise.all([once(worker, 'message'), text(worker.stdout)]), [['message'], 'firstsecond']);
  },

  async 'ports and broadcasts reach a nested worker'() {
    const { port1, port2 } = new MessageChannel();
    const news = new BroadcastChannel('news');
    const inner = ({ workerData: port }) => {
      port.once('message', (value) => {
        port.postMessage(value * 2);
        const news = new BroadcastChannel('news');
        news.postMessage('sent');
        news.close();
      });
    };
    const outer = ({ Worker, workerData: [source, port] }) =>
      new Worker(source, { eval: true, workerData: port, transferList: [port] });
    port1.postMessage(21);
    start(outer, { workerData: [`(${inner})(require('node:worker_threads'))`, port2], transferList: [port2] });
    const [[doubled], [event]] = await Promise.all([
      once(port1, 'message'),
      once(news, 'message'),
      once(port1, 'close'),
    ]);
    news.close();
    assert.deepEqual([doubled, event.data], [42, 'sent']);
  },

  async 'a port keeps its order while it moves between threads'() {
    const COUNT = 300;
    const { port1, port2 } = new MessageChannel();
    const passOn = ({ parentPort }) => parentPort.on('message', (port) => parentPort.postMessage(port, [port]));
    const count = ({ workerData: [port, count] }) => {
      for (let i = 0; i < count; i++) port.postMessage(i);
    };
    start(count, { workerData: [port1, COUNT], transferList: [port1] });
    const mirror = start(passOn);
    const seen = [];
    for (let port = port2; seen.length < COUNT; [port] = await once(mirror, 'message')) {
      seen.push((await once(port, 'message'))[0]);
      if (seen.length === COUNT) break;
      mirror.postMessage(port, [port]);
    }
    await mirror.terminate();
    assert.deepEqual(seen, [...Array(COUNT).keys()]);
  },

  async 'any thread can post to any other'() {
    const inner = ({ postMessageToThread, threadId, parentPort }) => {
      parentPort.ref();
      process.on('workerMessage', (port, from) => {
        if (port === 'bad') throw new Error('refused');
        port.postMessage(from);
      });
      postMessageToThread(0, threadId);
    };
    const outer = start(({ Worker, workerData }) => new Worker(workerData, { eval: true }), {
      workerData: `(${inner})(require('node:worker_threads'))`,
    });
    const [id, from] = await once(process, 'workerMessage');
    assert.equal(id, from);
    const { port1, port2 } = new MessageChannel();
    await threads.postMessageToThread(id, port2, [port2]);
    assert.deepEqual(await once(port1, 'message'), [0]);
    await assert.rejects(threads.postMessageToThread(id, 'bad'), { code: 'ERR_WORKER_MESSAGING_ERRORED' });
    for (const deaf of [outer.threadId, 1e6])
      await assert.rejects(threads.postMessageToThread(deaf, 0), { code: 'ERR_WORKER_MESSAGING_FAILED' });
    await outer.terminate();
  },

  async 'a parent can ask what a worker has used'() {
    const worker = start(({ parentPort }) => parentPort.ref());
    await once(worker, 'online');
    assert.deepEqual(Object.keys(await worker.cpuUsage()), ['user', 'system']);
    assert.ok((await worker.getHeapStatistics()).used_heap_size > 0);
    await worker.terminate();
    await assert.rejects(worker.cpuUsage(), { code: 'ERR_WORKER_NOT_RUNNING' });
  },

  async 'stackSizeMb sets how deep a worker can recurse'() {
    const dive = ({ parentPort }) => {
      let depth = 0;
      const down = () => down(++depth) + 1;
      try {
        down();
      } catch {
        parentPort.postMessage(depth);
      }
    };
    const depths = [];
    for (const stackSizeMb of [1, 4, 8])
      depths.push(...(await outcome(start(dive, { resourceLimits: { stackSizeMb } }))).messages);
    assert.ok(depths[1] > 2 * depths[0] && depths[2] > 1.4 * depths[1], `${depths}`);
  },

  async 'a file that a worker opened can outlast it'() {
    const open = ({ parentPort, workerData }) => parentPort.postMessage(require('node:fs').openSync(workerData));
    const [fd] = (await outcome(start(open, { workerData: __filename, trackUnmanagedFds: false }))).messages;
    require('node:fs').closeSync(fd);
  },

  'an unreferenced worker does not keep the process alive'() {
    start(() => setInterval(() => {}, 1)).unref();
  },
});
