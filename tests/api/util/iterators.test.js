const assert = require('node:assert');

const numbers = () => [1, 2, 3].values();
assert.deepStrictEqual([...numbers().map((n, index) => ({ n: n * 10 + index }))], [{ n: 10 }, { n: 21 }, { n: 32 }]);
assert.deepStrictEqual([...numbers().filter((_, index) => index !== 1)], [1, 3]);
assert.deepStrictEqual([...numbers().flatMap((n) => (n === 2 ? [] : [n, [n]].values()))], [1, [1], 3, [3]]);
assert.deepStrictEqual([...numbers().drop('1').take(Infinity)], [2, 3]);
assert.deepStrictEqual([...numbers().take(-0.5)], []);
assert.throws(() => [...numbers().flatMap(String)], TypeError);

const HELPERS = { map: (n) => n, filter: () => true, flatMap: (n) => [n], take: 2, drop: 0 };
for (const [name, argument] of Object.entries(HELPERS)) {
  // An array's iterator has no `return`.
  const [first] = numbers()[name](argument);
  assert.strictEqual(first, 1);

  let closes = 0;
  const endless = () => Iterator.from({ next: () => ({ value: 1, done: false }), return: () => ({ value: closes++ }) });
  for (const steps of [0, 1]) {
    const helper = endless()[name](argument);
    if (steps) helper.next();
    for (const method of ['return', 'return', 'next'])
      assert.deepStrictEqual(helper[method](), { value: undefined, done: true });
    assert.strictEqual(closes, steps + 1);
  }
  assert.throws(() => endless()[name](), typeof argument === 'number' ? RangeError : TypeError);
  assert.strictEqual(closes, 3);
}

const helper = numbers().map(() => helper.next());
assert.throws(() => helper.next(), TypeError);
assert.ok(helper instanceof Iterator);
assert.strictEqual(require('node:util').inspect(helper), 'Object [Iterator Helper] {}');
const [first] = Iterator.concat([1], [2]);
assert.strictEqual(first, 1);
assert.deepStrictEqual([...Iterator.concat([1], [], new Set([2]), [3], [4])], [1, 2, 3, 4]);
assert.throws(() => Iterator.concat('ab'), TypeError);
assert.strictEqual(Iterator.from(helper), helper);
assert.deepStrictEqual(Iterator.from('ab').toArray(), ['a', 'b']);
assert.deepStrictEqual(Iterator.from({ next() {} }).return(), { value: undefined, done: true });
assert.throws(() => Iterator.from(1), TypeError);
