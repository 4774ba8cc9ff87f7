// rondo only: no argument may crash the process. Run it under the sanitizers to see the point.
const assert = require('assert');
const fs = require('fs');
const { promisify } = require('util');

const resizable = () => new ArrayBuffer(4096, { maxByteLength: 1 << 20 });
const SPOILERS = [
  (storage) => storage.transfer(),
  (storage) => storage.resize(1),
  (storage) => storage.resize(1 << 20),
];

function detached() {
  const view = new Uint8Array(8);
  view.buffer.transfer();
  return view;
}

require('./fixtures/scratch')({
  async 'a buffer that changes while the pool has it'() {
    fs.writeFileSync('a', Buffer.alloc(4096, 7));
    const fd = fs.openSync('a', 'r+');
    for (const spoil of SPOILERS) {
      for (const name of ['read', 'write', 'readv', 'writev']) {
        const view = new Uint8Array(resizable());
        const result = promisify(fs[name])(fd, ...(name.endsWith('v') ? [[view], 0] : [view, 0, 4096, 0]));
        spoil(view.buffer);
        const { bytesRead, bytesWritten } = await result;
        assert.strictEqual(bytesRead ?? bytesWritten, 4096);
      }
    }
    fs.closeSync(fd);
  },

  'a buffer that lies about its length, or changes during the call'() {
    const fd = fs.openSync('a', 'w+');
    const liar = Object.defineProperty(new Uint8Array(4), 'byteLength', { value: 1 << 20 });
    assert.throws(() => fs.writeSync(fd, liar, 0, 1 << 20), { code: 'ERR_OUT_OF_RANGE' });
    assert.throws(() => fs.readSync(fd, liar, 100, 100), { code: 'ERR_OUT_OF_RANGE' });
    const view = new Uint8Array(resizable());
    assert.throws(() => fs.readSync(fd, view, 0, { valueOf: () => view.buffer.transfer().byteLength }, 0));
    fs.closeSync(fd);
  },

  'wrong types everywhere'() {
    const thrower = new Proxy({}, { get: () => assert.fail('a getter throws') });
    const values = [undefined, null, -1, 0.5, Number.NaN, 2 ** 60, 2n ** 70n, '', 'a', 'x'.repeat(5000)];
    values.push(Symbol(), {}, [], [detached()], detached(), new Uint8Array(0), new DataView(resizable()), thrower);
    const names = Object.keys(fs).filter((name) => name.endsWith('Sync') && fs[name]);
    let failures = 0;
    for (const name of names) {
      for (const first of [...values, 'file', 'descriptor']) {
        for (const [index, second] of values.entries()) {
          if (first === 'file' || first === 'descriptor') fs.rmSync('file', { force: true, recursive: true });
          const fd = first === 'file' || first === 'descriptor' ? fs.openSync('file', 'w+') : undefined;
          try {
            fs[name](
              first === 'descriptor' ? fd : first,
              second,
              ...(name.startsWith('write') ? [] : [values.at(-index)]),
            );
          } catch (error) {
            assert.ok(error instanceof Error, `${name} threw ${String(error)}`);
            failures++;
          }
          if (fd !== undefined && !(name === 'closeSync' && first === 'descriptor')) fs.closeSync(fd);
        }
      }
    }
    assert.ok(failures > 10_000);
  },
});
