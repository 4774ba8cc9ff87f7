// What the seeded comparison with Node in tests/cli does not reach.
const assert = require('assert');
const { once } = require('events');
const fs = require('fs');
const fsp = require('fs/promises');
const { pathToFileURL } = require('url');
const { promisify } = require('util');

const same = assert.deepStrictEqual;
const text = (path) => fs.readFileSync(path, 'utf8');

function plant(...paths) {
  for (const path of paths) {
    fs.mkdirSync(`${path}`.replace(/[^/]*$/, '.'), { recursive: true });
    fs.writeFileSync(path, path);
  }
}

require('./fixtures/scratch')({
  'bad arguments'() {
    const cases = [
      [() => fs.readFileSync({}), 'ERR_INVALID_ARG_TYPE'],
      [() => fs.readFileSync('a\0b'), 'ERR_INVALID_ARG_VALUE'],
      [() => fs.readFileSync('a', 'nonsense'), 'ERR_INVALID_ARG_VALUE'],
      [() => fs.readFile('a'), 'ERR_INVALID_ARG_TYPE'],
      [() => fs.writeFileSync('a', 5), 'ERR_INVALID_ARG_TYPE'],
      [() => fs.openSync('a', 'rw'), 'ERR_INVALID_ARG_VALUE'],
      [() => fs.chmodSync('a', '9'), 'ERR_INVALID_ARG_VALUE'],
      [() => fs.closeSync(-1), 'ERR_OUT_OF_RANGE'],
      [() => fs.accessSync('a', 8), 'ERR_OUT_OF_RANGE'],
      [() => fs.readSync(0, Buffer.alloc(2), 1, 2), 'ERR_OUT_OF_RANGE'],
      [() => fs.writeSync(1, Buffer.alloc(2), 3), 'ERR_OUT_OF_RANGE'],
      [() => fs.utimesSync('a', {}, 0), 'ERR_INVALID_ARG_TYPE'],
      [() => fs.rmSync('.'), 'ERR_FS_EISDIR'],
      [() => fs.createReadStream('a', { start: 2, end: 1 }), 'ERR_OUT_OF_RANGE'],
    ];
    for (const [call, code] of cases) assert.throws(call, { code }, `${call}`);
    same([fs.existsSync({}), fs.existsSync('a\0'), fs.existsSync('.')], [false, false, true]);
    return assert.rejects(fsp.stat(5), { code: 'ERR_INVALID_ARG_TYPE' });
  },

  'paths as URLs and as bytes that are not UTF-8'() {
    fs.writeFileSync(pathToFileURL('é x#'), 'aGk=', 'base64');
    same(text('é x#'), 'hi');
    const name = Buffer.from([0x64, 0x2f, 0xff]);
    fs.mkdirSync('d');
    fs.writeFileSync(name, Buffer.from([0xef, 0xbb, 0xbf, 0xff]));
    same([fs.readdirSync('d', 'buffer'), text(name)], [[Buffer.from([0xff])], '\ufeff\ufffd']);
    fs.rmSync('d', { recursive: true });
    same(fs.readdirSync('.'), ['é x#']);
  },

  async stats() {
    plant('a');
    fs.utimesSync('a', new Date(2000), '3.5');
    const [stats, big] = [await fsp.stat('a'), fs.statSync('a', { bigint: true })];
    same([stats.atime, stats.mtimeMs, stats.isFile(), stats instanceof fs.Stats], [new Date(2000), 3500, true, true]);
    same([big.size, big.mtimeMs, big.mtimeNs, big.mtime, big.isFile()], [1n, 3500n, 3500000000n, new Date(3500), true]);
    same(fs.statSync('a/b', { throwIfNoEntry: false }), undefined);
    assert.ok(fs.statfsSync('.').blocks > 0);
  },

  async 'large files, in every form'() {
    const bytes = Buffer.alloc(1_300_000, 'some text ');
    await fsp.writeFile('a', bytes);
    await promisify(fs.appendFile)('a', bytes, { flush: true });
    const both = Buffer.concat([bytes, bytes]);
    same([await fsp.readFile('a'), await promisify(fs.readFile)('a', 'latin1')], [both, both.toString()]);
    await fsp.writeFile('a', ['x', Buffer.from('y')]);
    await fsp.appendFile('a', fs.createReadStream('a', { end: 1 }));
    same(text('a'), 'xyxy');
    const executable = fs.openSync(process.execPath);
    const start = Buffer.alloc(4);
    same(await promisify(fs.read)(executable, start, 1, 3, 1n), { bytesRead: 3, buffer: Buffer.from('\0ELF') });
    fs.closeSync(executable);
  },

  async signals() {
    plant('a');
    for (const start of [(options) => fsp.readFile('a', options), (options) => fsp.writeFile('b', 'x', options)]) {
      const controller = new AbortController();
      const result = start({ signal: controller.signal });
      controller.abort('why');
      await assert.rejects(result, { name: 'AbortError', cause: 'why' });
    }
  },

  async handles() {
    const handle = await fsp.open('a', 'w+');
    same({ ...(await handle.write('one\n')) }, { bytesWritten: 4, buffer: 'one\n' });
    await handle.writeFile('two\nthree');
    same((await handle.read({ position: 4, length: 3 })).buffer.toString('utf8', 0, 3), 'two');
    const size = handle.stat();
    await handle.close();
    same([(await size).size, handle.fd], [13, -1]);
    await assert.rejects(handle.readFile(), { code: 'EBADF' });
    same(await Array.fromAsync((await fsp.open('a')).readLines()), ['one', 'two', 'three']);
    const chunks = await Array.fromAsync((await fsp.open('a')).readableWebStream({ autoClose: true }));
    same(Buffer.concat(chunks).length, 13);
  },

  async directories() {
    plant('a/b/c', 'a/d', 'e');
    same((await fsp.readdir('.', { recursive: true })).sort(), ['a', 'a/b', 'a/b/c', 'a/d', 'e']);
    const directory = await fsp.opendir('a', { recursive: true, bufferSize: 1 });
    const entries = await Array.fromAsync(directory, (entry) => `${entry.parentPath}:${entry.name}`);
    same(entries.sort(), ['a/b:c', 'a:b', 'a:d']);
    assert.throws(() => directory.readSync(), { code: 'ERR_DIR_CLOSED' });
  },

  async cp() {
    plant('a/b/c', 'a/skipped');
    fs.symlinkSync('b/c', 'a/link');
    await fsp.cp('a', 'new/z', {
      recursive: true,
      verbatimSymlinks: true,
      filter: async (path) => path !== 'a/skipped',
    });
    same([fs.readdirSync('new/z'), fs.readlinkSync('new/z/link'), text('new/z/link')], [['b', 'link'], 'b/c', 'a/b/c']);
    fs.cpSync('a/skipped', 'a/b/c', { force: false });
    same(text('a/b/c'), 'a/b/c');
    await assert.rejects(fsp.cp('a/skipped', 'a/b/c', { force: false, errorOnExist: true }), {
      code: 'ERR_FS_CP_EEXIST',
    });
    await assert.rejects(fsp.cp('a', 'a/b/in', { recursive: true }), { code: 'ERR_FS_CP_EINVAL' });
    assert.throws(() => fs.cpSync('a', 'y'), { code: 'ERR_FS_EISDIR' });
  },

  async glob() {
    plant('a/b/c.js', 'a/d.ts', 'e.js', '.hidden/f.js', 'a/.g.js');
    const cases = [
      ['**/*.js', {}, 'a/b/c.js e.js'],
      ['a/**', {}, 'a a/b a/b/c.js a/d.ts'],
      ['*/', {}, 'a'],
      ['{a/*.ts,?.js}', {}, 'a/d.ts e.js'],
      [['./e.js', '.*/*', 'none'], {}, '.hidden/f.js e.js'],
      ['**/*.@(js|ts)', { cwd: 'a', exclude: ['b/**'] }, 'd.ts'],
      ['**/*.js', { exclude: (path) => path === 'a' }, 'e.js'],
    ];
    for (const [pattern, options, found] of cases) same(fs.globSync(pattern, options).sort().join(' '), found);
    same(await Array.fromAsync(fsp.glob(`${process.cwd()}/*.js`)), [`${process.cwd()}/e.js`]);
  },

  async streams() {
    const output = fs.createWriteStream('a', { start: 1, flush: true });
    for (const part of ['a', 'b', 'c']) output.write(part);
    await once(output.end('d'), 'close');
    same([text('a'), output.bytesWritten, output.fd], ['\0abcd', 4, null]);
    const input = fs.ReadStream('a', { start: 1, end: 3, highWaterMark: 2, encoding: 'utf8' });
    same(await input.toArray(), ['ab', 'c']);
    await assert.rejects(fs.createReadStream('none').toArray(), { code: 'ENOENT' });
    await assert.rejects(once(fs.createWriteStream('/dev/full').end('x'), 'close'), { code: 'ENOSPC' });
  },

  async watchFile() {
    const sizes = [];
    await new Promise((resolve) => {
      fs.watchFile('a', { interval: 5 }, (now, before) => {
        if (sizes.push([now.size, before.size]) === 2) return resolve();
        fs.writeFileSync('b', 'abc');
        fs.renameSync('b', 'a');
      });
    });
    fs.unwatchFile('a');
    same(sizes.flat(), [0, 0, 3, 0]);
  },
});
