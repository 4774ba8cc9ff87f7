// real only
const assert = require('assert');
const { once } = require('events');
const fs = require('fs');

/** Makes the change, and waits for an event about the file. */
function eventFor(watcher, name, change) {
  return new Promise((resolve) => {
    watcher.on('change', (type, file) => `${file}` === name && resolve(type));
    change();
  });
}

require('./fixtures/scratch')({
  async 'a directory'() {
    assert.throws(() => fs.watch('none'), { code: 'ENOENT', syscall: 'watch', path: 'none' });
    fs.writeFileSync('old', '');
    const watcher = fs.watch('.');
    assert.strictEqual(await eventFor(watcher, 'old', () => fs.appendFileSync('old', 'x')), 'change');
    assert.strictEqual(await eventFor(watcher, 'new', () => fs.renameSync('old', 'new')), 'rename');
    watcher.once('change', () => watcher.close());
    fs.rmSync('new');
    await once(watcher, 'close');
  },

  async 'a tree'() {
    fs.mkdirSync('a');
    const watcher = fs.watch('.', { recursive: true });
    await eventFor(watcher, 'a/b/c', () => fs.mkdirSync('a/b/c', { recursive: true }));
    await eventFor(watcher, 'a/b/c/d', () => fs.writeFileSync('a/b/c/d', ''));
    watcher.close();
  },

  async 'promises, and a watcher that is left open'() {
    fs.watch('.', { persistent: false });
    const controller = new AbortController();
    const changes = fs.promises.watch('.', { signal: controller.signal });
    setImmediate(() => fs.mkdirSync('a'));
    assert.deepStrictEqual({ ...(await changes.next()).value }, { eventType: 'rename', filename: 'a' });
    setImmediate(() => controller.abort());
    await assert.rejects(changes.next(), { name: 'AbortError' });
  },
});
