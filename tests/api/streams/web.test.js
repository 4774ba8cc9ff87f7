// What Node adds to the Streams Standard, and the adapters between its own streams and the standard's.
const assert = require('assert');
const { Duplex, PassThrough, Readable, Writable } = require('stream');
const { text } = require('stream/consumers');
const { test } = require('node:test');
const { inspect } = require('util');

test('errors have codes', async () => {
  let controller;
  const stream = new ReadableStream({ start: (given) => void (controller = given).close() });
  const closed = {
    name: 'TypeError',
    code: 'ERR_INVALID_STATE',
    message: 'Invalid state: Controller is already closed',
  };
  assert.throws(() => controller.enqueue(1), closed);
  stream.getReader();
  assert.throws(() => stream.getReader(), { code: 'ERR_INVALID_STATE', message: /ReadableStream is locked/ });
  assert.throws(() => ReadableStream.prototype.tee.call({}), { code: 'ERR_INVALID_THIS' });
  assert.throws(() => new WritableStream({ write: 1 }), { code: 'ERR_INVALID_ARG_TYPE' });
  assert.throws(() => new ReadableStream({}, { highWaterMark: -1 }), {
    name: 'RangeError',
    code: 'ERR_INVALID_ARG_VALUE',
  });
  const reader = new ReadableStream({ type: 'bytes' }).getReader({ mode: 'byob' });
  await assert.rejects(reader.read(new Uint8Array(2), { min: 1.5 }), { code: 'ERR_INVALID_ARG_VALUE' });
  await assert.rejects(reader.read(new Uint8Array(2), { min: 3 }), { code: 'ERR_OUT_OF_RANGE' });
});

test('a stream shows its state and hides its insides', () => {
  const stream = new ReadableStream({ type: 'bytes' });
  assert.equal(inspect(stream), "ReadableStream { locked: false, state: 'readable', supportsBYOB: true }");
  assert.match(inspect(stream.getReader()), /^ReadableStreamDefaultReader {\s+stream: ReadableStream { locked: true/);
});

test("a string is an iterable, and the iterator has the language's base", async () => {
  const values = ReadableStream.from('ab').values();
  assert.deepEqual(await values.next(), { done: false, value: 'a' });
  const baseOf = (iterator) => Object.getPrototypeOf(Object.getPrototypeOf(iterator));
  assert.equal(baseOf(values), baseOf(async function* () {}.prototype));
});

test('compression goes ahead before anybody reads', async () => {
  const { readable, writable } = new CompressionStream('gzip');
  const writer = writable.getWriter();
  await writer.write(Buffer.from('hello'));
  await writer.close();
  assert.equal(await text(readable.pipeThrough(new DecompressionStream('gzip'))), 'hello');
});

test('a byte stream takes a buffer that has been transferred before', async () => {
  const sent = new Uint8Array([7]);
  const chunk = structuredClone(sent, { transfer: [sent.buffer] });
  const stream = new ReadableStream({ type: 'bytes', start: (controller) => controller.enqueue(chunk) });
  assert.deepEqual([...(await stream.getReader().read()).value], [7]);
});

test('the adapters check their options before they take a lock', () => {
  const source = new ReadableStream();
  assert.throws(() => Readable.fromWeb(source, { encoding: 'none' }), { code: 'ERR_INVALID_ARG_VALUE' });
  assert.throws(() => Readable.fromWeb(source, { objectMode: 1 }), { code: 'ERR_INVALID_ARG_TYPE' });
  assert.equal(source.locked, false);
  assert.throws(() => Readable.toWeb(new PassThrough(), { type: 'text' }), { code: 'ERR_INVALID_ARG_VALUE' });
});

test('a side that is over gives a web stream that is closed', async () => {
  await Writable.toWeb(new PassThrough().end()).getWriter().closed;
  await Duplex.toWeb(new PassThrough({ readable: false })).readable.getReader().closed;
});
