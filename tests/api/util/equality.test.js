// Large Sets and Maps of objects, whose members are paired by fingerprint.
const assert = require('assert');
const { isDeepStrictEqual } = require('util');
const vm = require('vm');

const COUNT = 600;

function cyclic(id) {
  const node = { id };
  node.self = node;
  return node;
}

const MAKERS = [
  (id) => ({ id, tags: ['a'] }),
  (id) => ({ a: { b: { c: { d: { e: [id] } } } } }),
  (id) => new Map([[{ id }, new Set([new Date(id)])]]),
  (id) => Buffer.from(`${id}`),
  (id) => new Error(`${id}`),
  (id) => new URL(`http://localhost/${id}`),
  (id) => ({ group: id % 3, last: id === COUNT }),
  cyclic,
];

const ids = Array.from({ length: COUNT }, (_, id) => id);
const shuffled = ids.map((id) => (id * 277) % COUNT);
const changed = shuffled.with(COUNT / 2, COUNT);

function compareAll(make) {
  const collections = [
    (list) => new Set(list.map(make)),
    (list) => new Map(list.map((id) => [make(id), 0])),
    (list) => new Map(list.map((id) => [{}, make(id)])),
  ];
  for (const collect of collections) {
    assert.strictEqual(isDeepStrictEqual(collect(ids), collect(shuffled)), true, `${make}`);
    assert.strictEqual(isDeepStrictEqual(collect(ids), collect(changed)), false, `${make}`);
  }
}

// Under a sanitizer all of them would be too much for one simulated callback.
for (const make of MAKERS) setImmediate(compareAll, make);

// The order of keys does not count, and loosely nor does the type of a primitive.
assert.deepStrictEqual(new Set(ids.map((a) => ({ a, b: 1 }))), new Set(shuffled.map((a) => ({ b: 1, a }))));
assert.deepEqual(new Set(ids.map((id) => [id, null, true])), new Set(shuffled.map((id) => [`${id}`, undefined, 1])));

// Each member is looked at a few times, and not once for each of the others.
let reads = 0;
const counted = (id) => ({
  get id() {
    reads++;
    return id;
  },
});
assert.deepStrictEqual(new Set(ids.map(counted)), new Set(shuffled.map(counted)));
if (process.versions.rondo) assert(reads <= 6 * COUNT, `${reads} reads`);

// Bytes, errors and patterns of another realm are what they are.
const foreign = vm.runInNewContext('({ bytes: new Uint8Array([97]), error: new Error("mine"), pattern: /a/ })');
assert.strictEqual(`${Buffer.from(foreign.bytes.buffer)}`, 'a');
assert(Buffer.from('a').equals(foreign.bytes));
assert.match('a', foreign.pattern);
assert.throws(() => assert.fail(foreign.error), { message: 'mine' });
