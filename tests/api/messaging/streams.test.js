const assert = require('node:assert/strict');
const { once } = require('node:events');
const { Worker } = require('node:worker_threads');

const transfer = (stream) => structuredClone(stream, { transfer: [stream] });

require('./fixtures/steps')({
  async 'a transferred readable stream is locked, and its chunks are cloned'() {
    const original = ReadableStream.from([{ n: 1 }, { n: 2 }]);
    const moved = transfer(original);
    assert.ok(original.locked && moved instanceof ReadableStream);
    assert.deepEqual(await Array.fromAsync(moved), [{ n: 1 }, { n: 2 }]);
  },

  'a stream must be listed and unlocked, and a failed clone leaves it alone'() {
    const stream = new ReadableStream();
    assert.throws(() => structuredClone(stream), { name: 'DataCloneError' });
    assert.throws(() => structuredClone([stream, Symbol()], { transfer: [stream] }), { name: 'DataCloneError' });
    stream.getReader();
    assert.throws(() => transfer(stream), { name: 'DataCloneError' });
  },

  async 'errors travel forward, and cancelling travels back'() {
    const failing = new ReadableStream({ pull: (controller) => controller.error(new RangeError('broken')) });
    await assert.rejects(transfer(failing).getReader().read(), RangeError);
    const keepAlive = setInterval(() => {}, 1000);
    assert.equal(await new Promise((cancel) => transfer(new ReadableStream({ cancel })).cancel('enough')), 'enough');
    clearInterval(keepAlive);
  },

  async 'a worker can pipe through streams of all three kinds'() {
    const seen = [];
    const { promise: closed, resolve: close } = Promise.withResolvers();
    const streams = [
      ReadableStream.from([1, 2, 3]),
      new TransformStream({ transform: (n, controller) => controller.enqueue(n * 2) }),
      new WritableStream({ write: (n) => void seen.push(n), close }),
    ];
    const source = `const [from, through, to] = require('node:worker_threads').workerData;
      const keepAlive = setInterval(() => {}, 1000);
      from.pipeThrough(through).pipeTo(to).then(() => clearInterval(keepAlive));`;
    await once(new Worker(source, { eval: true, workerData: streams, transferList: streams }), 'exit');
    await closed;
    assert.deepEqual(seen, [2, 4, 6]);
  },
});
