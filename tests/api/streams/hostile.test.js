// A stream's state is in C, and no use of it may crash the process. Run it under the sanitizers to see the point.
const assert = require('assert');
const { PassThrough, Readable, Transform, Writable } = require('stream');

const VALUES = [undefined, null, -1, Number.NaN, 2 ** 60, 'text', Buffer.from('bytes'), Symbol(), {}, () => {}];
const FIELDS =
  'length highWaterMark objectMode corked decoder encoding defaultEncoding errored writecb writing pendingcb awaitDrainWriters multiAwaitDrain constructed ending';

function tolerate(action) {
  try {
    action();
  } catch (error) {
    assert.ok(error instanceof Error);
  }
}

for (const method of [
  Readable.prototype.push,
  Readable.prototype.read,
  Writable.prototype.write,
  Writable.prototype.end,
  Writable.prototype.destroy,
  Transform.prototype._write,
]) {
  for (const self of VALUES) assert.throws(() => method.call(self, 'x'));
  tolerate(() => method.call({ _readableState: {}, _writableState: 1 }, 'x'));
}

process.on('uncaughtException', (error) => assert.ok(error instanceof Error));
for (const field of FIELDS.split(' ')) {
  for (const value of VALUES) {
    const stream = new PassThrough().on('error', () => {});
    for (const state of [stream._readableState, stream._writableState]) tolerate(() => (state[field] = value));
    for (const chunk of VALUES) {
      for (const method of ['write', 'unshift', 'read', 'push']) tolerate(() => stream[method](chunk, value));
    }
    for (const method of [
      'cork',
      'write',
      'write',
      'setEncoding',
      'resume',
      'uncork',
      'end',
      '_undestroy',
      'destroy',
    ]) {
      tolerate(() => stream[method](value, value, value));
    }
  }
}

// The state is replaced while C is using it.
const stream = new PassThrough().on('error', () => {});
const chunk = Object.defineProperty(Buffer.alloc(1), 'length', {
  get() {
    stream._readableState = new Readable.ReadableState();
    stream._writableState = new Writable.WritableState({}, stream);
    return 1;
  },
});
for (const method of ['write', 'push', 'read']) tolerate(() => stream[method](chunk));

// The two sides change places.
const crossed = new PassThrough({ writev: (_, done) => done() }).on('error', () => {});
crossed.cork();
crossed.write('a', () => {});
crossed.push('b');
[crossed._readableState, crossed._writableState] = [crossed._writableState, crossed._readableState];
for (const method of ['read', 'cork', 'write', 'write', 'uncork', 'push', 'end', 'destroy'])
  tolerate(() => crossed[method]('1'));
