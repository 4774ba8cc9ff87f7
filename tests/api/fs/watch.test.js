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

  async 'names to ignore'() {
    assert.throws(() => fs.watch('.', { ignore: [1] }), { code: 'ERR_INVALID_ARG_TYPE' });
    fs.watch('none', { throwIfNoEntry: false }).close();
    fs.mkdirSync('a');
    fs.mkdirSync('skipped');
    const seen = new Set();
    const ignore = ['*.log', 'skipped/**', /\.tmp$/, (name) => name === 'x'];
    const watcher = fs.watch('.', { recursive: true, ignore }, (_, name) => seen.add(name));
    for (const name of ['a/b.log', 'skipped/c', 'd.tmp', 'x']) fs.writeFileSync(name, '');
    await eventFor(watcher, 'a/last', () => fs.writeFileSync('a/last', ''));
    watcher.close();
    assert.deepStrictEqual(
      [...seen].filter((name) => name !== 'a' && name !== 'skipped'),
      ['a/last'],
    );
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
