// However a `for await` is left, its iterator has closed before anything else runs.
import assert from 'node:assert/strict';

let log = [];
async function* source(fault) {
  try {
    yield* [1, 2];
  } finally {
    await new Promise(setImmediate);
    log.push('closed');
    if (fault) await Promise.reject(fault);
  }
}

async function logOf(run) {
  log = [];
  log.push(await run().catch((error) => `threw ${error}`));
  return log.join(', ');
}

async function breaks(fault) {
  for await (const _ of source(fault)) break;
  return 'done';
}
async function returns() {
  for await (const value of source()) return value;
}
async function throws(fault) {
  for await (const value of source(fault)) throw value;
}
async function continues() {
  for await (const _ of source()) for await (const _ of source());
  return 'done';
}

assert.equal(await logOf(breaks), 'closed, done');
assert.equal(await logOf(returns), 'closed, 1');
assert.equal(await logOf(throws), 'closed, threw 1');
assert.equal(await logOf(continues), 'closed, closed, closed, done');
assert.equal(await logOf(() => breaks('fault')), 'closed, threw fault');
assert.equal(await logOf(() => throws('fault')), 'closed, threw 1');
assert.equal(String(returns), 'async function returns() {\n  for await (const value of source()) return value;\n}');
assert.ok(!Reflect.ownKeys(globalThis).some((key) => String(key).includes('rondo')));

// With no label in the file, its loops are rewritten without parsing the rest.
const text = 'for await (const a of b) break;';
const sparse = await import(
  `data:text/javascript,${encodeURIComponent(`
  // ${text}
  export const quoted = ['${text}', \`${text}\`];
  export async function* first(source) { if (source) for await (const value of source) { yield value; break; } else yield 0; }`)}`
);
assert.deepEqual(sparse.quoted, [text, text]);
assert.equal(await logOf(() => Array.fromAsync(sparse.first(source()))), 'closed, 1');
