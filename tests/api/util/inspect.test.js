const assert = require('assert');
const { inspect } = require('util');

// These read the engine's own records.
const trap = () => assert.fail('a trap ran');
assert.strictEqual(inspect(new Proxy({ a: 1 }, { ownKeys: trap, get: trap })), 'Proxy({ a: 1 })');
assert.strictEqual(inspect(new Proxy([], { a: 1 }), { showProxy: true }), 'Proxy [ [], { a: 1 } ]');
const map = new Map([1, 2, 3, 4].map((key) => [key, -key]));
const values = map.values();
values.next();
map.delete(1);
map.delete(3);
assert.strictEqual(inspect(values), '[Map Iterator] { -2, -4 }');
assert.deepStrictEqual([...values], [-2, -4]);
assert.strictEqual(inspect(values), '[Map Iterator] {  }');

// With no options C formats plain data, and with any the library does.
const cycle = { name: 'x' };
cycle.self = [cycle];
const rows = Array.from({ length: 9 }, (_, id) => ({ id, name: 'a longer name' }));
const samples = [cycle, rows, [[[[1], []]]], { constructor: Map }, Object.assign([1], { extra: 2 }), new Array(2)];
for (let width = 50; width < 75; width++) samples.push({ a: { b: 'x'.repeat(width) } }, ['x'.repeat(width), 1]);
for (const sample of samples) assert.strictEqual(inspect(sample), inspect(sample, {}));

assert.equal(
  inspect(Object.assign([], { [2 ** 31]: 1, [2 ** 32 - 1]: 2 })),
  "[ <2147483648 empty items>, 1, '4294967295': 2 ]",
);
assert.match(inspect(new Array(2 ** 32 - 1)), /^\[ <4294967295 empty items> \]$/);
assert.match(inspect(Buffer.alloc(2 ** 25)), / 00 \.\.\. 33554382 more bytes>$/);
assert.throws(
  () => null.x,
  (error) => /^TypeError: .*\n {4}at /.test(inspect(error)),
);
assert.throws(() => assert.ok(rows.length === 1 + 1), {
  message: /falsy value:\n\n {2}assert\.ok\(rows\.length === \(?1 \+ 1\)?\)\n$/,
});
