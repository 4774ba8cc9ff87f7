const assert = require('node:assert/strict');
const { once } = require('node:events');
const { Worker, receiveMessageOnPort } = require('node:worker_threads');

const cellsOf = (View) => new View(new SharedArrayBuffer(16));
const start = (main, workerData, transferList) =>
  new Worker(`(${main})(require('node:worker_threads').workerData)`, { eval: true, workerData, transferList });

require('./fixtures/steps')({
  'wait compares, and times out'() {
    const narrow = cellsOf(Int32Array);
    const wide = cellsOf(BigInt64Array);
    wide[1] = 1n << 40n;
    const before = performance.now();
    const results = [Atomics.wait(narrow, 0, 1), Atomics.wait(narrow, 0, 0, -1), Atomics.wait(narrow, 3, 0, 5)];
    assert.ok(performance.now() - before >= 4);
    results.push(Atomics.wait(wide, 1, 0n), Atomics.wait(wide, 1, 1n << 40n, 0));
    assert.deepEqual(results, ['not-equal', 'timed-out', 'timed-out', 'not-equal', 'timed-out']);
  },

  'bad arguments throw'() {
    for (const name of ['wait', 'waitAsync', 'notify']) {
      for (const array of [undefined, {}, cellsOf(Uint32Array), new DataView(new SharedArrayBuffer(4))]) {
        assert.throws(() => Atomics[name](array, 0, 1), TypeError);
      }
      for (const index of [-1, 4, 2 ** 53])
        assert.throws(() => Atomics[name](cellsOf(Int32Array), index, 1), RangeError);
    }
    assert.throws(() => Atomics.wait(new Int32Array(1), 0, 1), TypeError);
    assert.throws(() => Atomics.wait(cellsOf(BigInt64Array), 0, 1), TypeError);
    const unshared = new Int32Array(1);
    assert.equal(Atomics.notify(unshared, 0, { valueOf: () => unshared.buffer.transfer().byteLength }), 0);
  },

  async 'notify wakes the oldest waiters of one cell'() {
    const cells = cellsOf(Int32Array);
    const waits = [0, 1, 0, 0].map((index) => Atomics.waitAsync(cells, index, 0, 20).value);
    assert.deepEqual(Atomics.waitAsync(cells, 0, 1), { async: false, value: 'not-equal' });
    assert.deepEqual(Atomics.waitAsync(cells, 0, 0, 0), { async: false, value: 'timed-out' });
    assert.deepEqual([Atomics.notify(cells, 0, 0), Atomics.notify(cells, 0, 2.5)], [0, 2]);
    const keepAlive = setInterval(() => {}, 1000);
    assert.deepEqual(await Promise.all(waits), ['ok', 'timed-out', 'ok', 'timed-out']);
    clearInterval(keepAlive);
    assert.equal(Atomics.notify(cells, 0), 0);
  },

  async 'another thread ends an asynchronous wait'() {
    const cells = cellsOf(Int32Array);
    const { value } = Atomics.waitAsync(cells, 0, 0);
    const worker = start((cells) => Atomics.notify(cells, 0) && setInterval(() => {}, 1000), cells);
    assert.equal(await value, 'ok');
    await worker.terminate();
  },

  'a blocked thread can fetch the answer of a worker'() {
    const cells = cellsOf(Int32Array);
    const { port1, port2 } = new MessageChannel();
    const answer = ([cells, port]) => {
      setTimeout(() => {
        port.postMessage('answer');
        Atomics.store(cells, 0, 1);
        Atomics.notify(cells, 0);
      }, 2);
    };
    start(answer, [cells, port2], [port2]);
    Atomics.wait(cells, 0, 0);
    assert.deepEqual(receiveMessageOnPort(port1), { message: 'answer' });
  },

  'spinning on a cell, or on a port, lets the other thread run'() {
    const cells = cellsOf(Int32Array);
    start((cells) => Atomics.store(cells, 0, 1), cells);
    while (Atomics.load(cells, 0) === 0);
    const { port1, port2 } = new MessageChannel();
    start((port) => port.postMessage(null), port2, [port2]);
    while (!receiveMessageOnPort(port1));
  },

  async 'a lock made of Atomics excludes'() {
    const cells = cellsOf(Int32Array);
    const count = (cells) => {
      for (let i = 0; i < 2000; i++) {
        while (Atomics.compareExchange(cells, 0, 0, 1) !== 0) Atomics.wait(cells, 0, 1);
        Atomics.store(cells, 1, Atomics.load(cells, 1) + 1);
        Atomics.store(cells, 0, 0);
        Atomics.notify(cells, 0, 1);
      }
    };
    await Promise.all([1, 2, 3].map(() => once(start(count, cells), 'exit')));
    assert.equal(cells[1], 6000);
  },

  'a waiter that is never notified does not keep the process alive'() {
    Atomics.waitAsync(cellsOf(Int32Array), 0, 0, 1e6);
  },
});
