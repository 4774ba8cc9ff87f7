// A `for … of` may take its iterable from a `yield`, as compiled async functions do.
const assert = require('node:assert/strict');

// biome-ignore format: the forms are the subject
function* collect(seen) {
  for (const x of yield) seen.push(x);
  outer: for (const { a, // the first
    b } of Array.from(yield)) {
    for (const y of (yield)) {
      if (y === 'skip') continue outer;
      seen.push(a + b + y);
    }
  }
  if (seen.length === 0) for (const x of yield) seen.push(x); else seen.push('else');
}

const seen = [];
const generator = collect(seen);
const pair = { a: 'a', b: 'b' };
for (const reply of [undefined, [1, 2], [pair, pair], ['skip', 'no'], ['c']]) generator.next(reply);
assert.deepEqual(seen, [1, 2, 'abc', 'else']);
assert.doesNotMatch(String(collect), /rondo|if\(0\)/);

const left = collect([]);
left.next();
assert.deepEqual(left.return(5), { value: 5, done: true });

async function* relay() {
  for await (const x of yield) yield x;
}
process.exitCode = 1;
(async () => {
  const relayed = relay();
  await relayed.next();
  assert.equal((await relayed.next([7])).value, 7);
  process.exitCode = 0;
})();
