const assert = require('node:assert/strict');
const threads = require('node:worker_threads');

const { markAsUncloneable, markAsUntransferable, isMarkedAsUntransferable } = threads;
const channel = new MessageChannel();

/** Unlike structuredClone, this has to copy strings and keys. */
function throughPort(value) {
  channel.port1.postMessage(value);
  return threads.receiveMessageOnPort(channel.port2).message;
}

const refused = (run) =>
  assert.throws(run, (error) => error instanceof DOMException && error.name === 'DataCloneError');
const VIEWS = [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array];

const primitives = [undefined, null, true, 0, -0, -1, 2 ** 31, 0.1, NaN, -Infinity, 0n, -1n, -(7n ** 200n), 2n ** 64n];
const strings = ['', 'é', 'a\0b', '\u{1f600}', '\ud800', 'x\udc00\ud800y', 'ab'.repeat(5000) + 'ü'.repeat(5000)];
for (const value of [...primitives, ...strings])
  assert.deepEqual([structuredClone(value), throughPort(value)], [value, value]);

const objects = [
  Object.fromEntries([...strings, 'Ã©', '0', '4294967295', '-0', '__proto__'].map((key, i) => [key, i])),
  [1, [2, [3]], undefined],
  Object.assign(new Array(5), { 1: 'a', extra: true }),
  Object.assign([], { 4000000000: 1 }),
  ...[true, 1.5, 'text', -3n].map(Object),
  new Date(1e12),
  /a\/[/]\n/dgimsy,
  /(?:)/v,
  new Map([[{ key: 1 }, new Set([NaN, 'a'])]]),
  Uint8Array.of(1, 2).buffer,
  new DataView(Uint8Array.of(1, 2, 3).buffer, 1, 1),
  ...[...VIEWS, Float16Array, Float32Array, Float64Array].map((View) => View.of(1, 2, 3).subarray(1)),
  ...[BigInt64Array, BigUint64Array].map((View) => View.of(1n, 2n)),
];
for (const value of objects) {
  for (const copy of [structuredClone(value), throughPort([value, value])[1]]) {
    assert.notEqual(copy, value);
    assert.deepEqual(copy, value);
    assert.deepEqual(Object.keys(copy), Object.keys(value));
  }
}

{
  // Identity and cycles survive, through every kind of container.
  const map = new Map();
  const error = new Error('loop', { cause: map });
  const bytes = new Uint8Array(4);
  map.set(map, { error, list: [error], set: new Set([map]), views: [bytes, new DataView(bytes.buffer)] });
  const copy = structuredClone(map);
  const inner = copy.get(copy);
  assert.ok(inner.error.cause === copy && inner.list[0] === inner.error && inner.set.has(copy));
  assert.equal(inner.views[0].buffer, inner.views[1].buffer);
}

{
  // Only own enumerable string keys are kept, as plain data.
  class Point {
    #hidden = 1;
    x = this.#hidden;
    [Symbol.iterator] = 1;
    get [Symbol.toStringTag]() {
      return 'Blob';
    }
  }
  assert.deepEqual(structuredClone(Object.freeze(Object.defineProperty(new Point(), 'quiet', { value: 1 }))), { x: 1 });
  assert.deepEqual(structuredClone(Object.create(null)), {});
  assert.deepEqual(structuredClone(process.env), { ...process.env });
  assert.equal(Object.getPrototypeOf(structuredClone(Buffer.from('a'))), Uint8Array.prototype);
  assert.equal(structuredClone(Object.assign(/a/g, { lastIndex: 1 })).lastIndex, 0);
  assert.deepEqual(structuredClone(Object.assign(new EventTarget(), { own: 1 })), { own: 1 });
}

for (const Type of [Error, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError]) {
  const error = Object.assign(new Type('why', { cause: [1] }), { code: 'lost' });
  const copy = structuredClone(error);
  assert.deepEqual([copy.constructor, copy.message, copy.stack, copy.cause], [Type, 'why', error.stack, [1]]);
  assert.deepEqual(Object.keys(copy), []);
}
assert.equal(structuredClone(new AggregateError([], 'many')).constructor, Error);
assert.equal(Object.hasOwn(structuredClone(new Error()), 'message'), false);

{
  const { exception, blob, file } = structuredClone({
    exception: new DOMException('gone', 'NotFoundError'),
    blob: new Blob(['abc'], { type: 'text/plain' }),
    file: new File(['d'], 'd.txt', { lastModified: 5 }),
  });
  assert.deepEqual([exception.constructor, exception.message, exception.code], [DOMException, 'gone', 8]);
  assert.deepEqual([blob.constructor, blob.size, blob.type], [Blob, 3, 'text/plain']);
  assert.deepEqual([file.constructor, file.name, file.lastModified], [File, 'd.txt', 5]);
  blob.text().then((text) => assert.equal(text, 'abc'));
}

{
  const revocable = Proxy.revocable({}, {});
  revocable.revoke();
  const unclonable = [() => {}, Symbol(), Object(Symbol()), Promise.resolve(), new WeakMap(), new WeakRef({})];
  const trapped = new Proxy({}, new Proxy({}, { get: (_, trap) => assert.fail(`the ${trap} trap ran`) }));
  const exotic = [trapped, new Proxy([], {}), revocable.proxy, [].values(), new URL('http://a/')];
  for (const value of [...unclonable, ...exotic, new MessageChannel().port1]) refused(() => structuredClone([value]));
  assert.throws(() => structuredClone(Promise.resolve()), { message: '#<Promise> could not be cloned.' });
  assert.throws(() => structuredClone(), { code: 'ERR_MISSING_ARGS' });
  for (const options of [1, { transfer: 1 }, { transfer: [1] }]) {
    assert.throws(() => structuredClone(1, options), { code: 'ERR_INVALID_ARG_TYPE' });
  }
}

{
  // A transfer detaches, keeps views attached to the one buffer, and can be repeated.
  let bytes = Uint8Array.of(1, 2, 3);
  for (let i = 0; i < 3; i++) {
    const copy = structuredClone({ bytes, buffer: bytes.buffer }, { transfer: new Set([bytes.buffer]) });
    assert.ok(bytes.buffer.detached && copy.bytes.buffer === copy.buffer);
    refused(() => structuredClone(bytes));
    refused(() => structuredClone(0, { transfer: [bytes.buffer] }));
    bytes = copy.bytes;
  }
  assert.deepEqual([...new Uint8Array(bytes.buffer.transfer(4))], [1, 2, 3, 0]);

  // A clone that fails detaches nothing.
  const buffer = new ArrayBuffer(1);
  for (const other of [buffer, {}, new SharedArrayBuffer(1)])
    refused(() => structuredClone(0, { transfer: [buffer, other] }));
  refused(() => structuredClone(() => {}, { transfer: [buffer] }));
  assert.equal(buffer.detached, false);

  markAsUntransferable(buffer);
  assert.ok(isMarkedAsUntransferable(buffer) && !isMarkedAsUntransferable(1));
  refused(() => structuredClone(buffer, { transfer: [buffer] }));
  const secret = {};
  markAsUncloneable(secret);
  refused(() => structuredClone([secret]));
}

for (const transfers of [false, true]) {
  const buffer = new ArrayBuffer(4, { maxByteLength: 8 });
  const views = [new Uint8Array(buffer), new Uint8Array(buffer, 0, 2)];
  const [tracking, fixed] = structuredClone(views, { transfer: transfers ? [buffer] : [] });
  tracking.buffer.resize(8);
  assert.deepEqual([tracking.length, fixed.length], [8, 2]);
  assert.equal(structuredClone(tracking).length, 8);
  tracking.buffer.resize(3);
  assert.equal(structuredClone(tracking).length, 3);
}

{
  const cells = new Int32Array(new SharedArrayBuffer(8));
  structuredClone(cells.subarray(1))[0] = 7;
  assert.deepEqual([...cells], [0, 7]);
}

{
  // Getters run once, in order, and may throw, clone, or change what is being cloned.
  const withGetter = (object, key, get) => Object.defineProperty(object, key, { get, enumerable: true });
  const failure = new Error('from a getter');
  assert.throws(() => structuredClone(withGetter({}, 'a', () => assert.fail(failure))), failure);
  assert.deepEqual(structuredClone(withGetter({}, 'a', () => structuredClone({ b: [1] }))), { a: { b: [1] } });

  const shrinking = { a: 0, b: 1, c: 2 };
  withGetter(shrinking, 'a', () => delete shrinking.b && (shrinking.d = 3));
  assert.deepEqual(structuredClone(shrinking), { a: 3, c: 2 });

  const list = [0, 1, 2];
  list[0] = withGetter({}, 'cut', () => (list.length = 1));
  assert.deepEqual(structuredClone(list), Object.assign(new Array(3), { 0: { cut: 1 } }));

  const map = new Map();
  map
    .set(
      1,
      withGetter({}, 'clear', () => map.clear()),
    )
    .set(2, { kept: true });
  assert.equal(structuredClone(map).get(2).kept, true);

  const buffer = new ArrayBuffer(8);
  refused(() => structuredClone([withGetter({}, 'a', () => buffer.transfer().byteLength), new Uint8Array(buffer)]));
  const resizable = new ArrayBuffer(8, { maxByteLength: 8 });
  refused(() => structuredClone([withGetter({}, 'a', () => resizable.resize(1)), new Uint8Array(resizable, 2, 4)]));
}

{
  // Patched built-ins play no part.
  const patches = [
    [Map.prototype, 'forEach'],
    [Map.prototype, 'set'],
    [Set.prototype, 'add'],
    [Date.prototype, 'getTime'],
  ];
  const value = [new Map([[1, 2]]), new Set([3]), new Date(4)];
  const originals = patches.map(([holder, name]) => holder[name]);
  for (const [holder, name] of patches) holder[name] = () => assert.fail(name);
  const copy = structuredClone(value);
  for (const [i, [holder, name]] of patches.entries()) holder[name] = originals[i];
  assert.deepEqual(copy, value);
}

{
  const nest = (depth) => Array.from({ length: depth }).reduce((inner) => [inner], 'core');
  assert.deepEqual(structuredClone(nest(1000)).flat(Infinity), ['core']);
  assert.throws(() => structuredClone(nest(100000)), RangeError);
  const endless = {
    get again() {
      return structuredClone(endless);
    },
  };
  assert.throws(() => structuredClone(endless), RangeError);
}

// Only enumerable strings are copied, indices first, however the object came by them.
const shrunk = { a: 1, b: 2, c: 3 };
delete shrunk.b;
const longer = [1, 2];
longer.length = 4;
for (const [value, keys] of [
  [{ z: 1, 4294967294: 2, a: 3, 7: 4, '': 5, 键: 6 }, ['7', '4294967294', 'z', 'a', '', '键']],
  [Object.defineProperty({ z: 1, a: 2 }, 'hidden', { value: 3 }), ['z', 'a']],
  [{ z: 1, [Symbol('symbol')]: 2 }, ['z']],
  [shrunk, ['a', 'c']],
  [Object.assign([1, 2], { name: 3 }), ['0', '1', 'name']],
  [longer, ['0', '1']],
]) {
  assert.deepEqual(Reflect.ownKeys(structuredClone(value)), Reflect.ownKeys(throughPort(value)));
  assert.deepEqual(Object.keys(structuredClone(value)), keys);
  assert.equal(structuredClone(value).length, value.length);
}
