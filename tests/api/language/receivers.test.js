// What rondo puts in place of the engine's built-ins refuses the same receivers, and as early.
const assert = require('node:assert');

const untouched = { valueOf: () => assert.fail('it was converted') };
for (const name of ['add', 'load', 'store', 'compareExchange']) {
  for (const array of [new Float64Array(1), new Uint8ClampedArray(1), {}])
    assert.throws(() => Atomics[name](array, untouched, untouched, untouched), TypeError);
}

const format = Uint8Array.prototype.toLocaleString;
const detached = new Uint8Array(1);
detached.buffer.transfer();
for (const receiver of [42, [1], detached]) assert.throws(() => format.call(receiver), TypeError);
assert.equal(Object.defineProperty(new Uint8Array([1, 2]), 'length', { value: 1 }).toLocaleString(), '1,2');
