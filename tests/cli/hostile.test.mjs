// Programs that misuse every API or change the built-ins, and files that are not as expected.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { folderWith, rondo } from './rondo.mjs';

const fixture = (name) => path.join(import.meta.dirname, 'fixtures', 'hostile', name);

/** The kernel moves a file's ctime at any change to it. */
const snapshot = (folder) =>
  ['.', ...fs.readdirSync(folder, { recursive: true })].map((name) => [
    name,
    fs.lstatSync(path.join(folder, name), { bigint: true }).ctimeNs,
  ]);

for (const host of ['node', 'browser']) {
  test(`every function of the ${host} host survives hostile arguments`, () => {
    const cwd = folderWith();
    // It is all one callback, which takes long on a busy machine.
    const args = ['run', '--simulate', '--stuck-after', '1m', '--host', host, fixture('walk.js')];
    const { signal, stdout, stderr } = rondo(args, { cwd });
    assert.equal(signal, null, stdout.slice(-200) + stderr.slice(-2000));
    assert.doesNotMatch(stderr, /Sanitizer|runtime error:/);
    assert.ok(/survived (\d+) calls/.exec(stdout)?.[1] > 5000, stdout.slice(-200) + stderr.slice(-2000));
    assert.deepEqual(fs.readdirSync(cwd), []);
  });
}

for (const tampering of ['fakes', 'deleted', 'frozen', 'sealed', 'extended']) {
  test(`the library loads and works after the built-ins are tampered with: ${tampering}`, () => {
    assert.equal(rondo([fixture('tampered.js'), tampering]).stdout, 'done\n');
  });
}

test('a page works after it has tampered with the built-ins', () => {
  const { stdout, stderr } = rondo([fixture('tampered.html')]);
  assert.deepEqual([stdout, stderr], ['true 2 e f\n', '']);
});

test('no file call of a simulation changes the disk', () => {
  const cwd = folderWith({ kept: 'kept', inherited: 'inherited', 'folder/inner': 'inner' });
  const inherited = fs.openSync(path.join(cwd, 'inherited'), 'r+');
  const before = snapshot(cwd);
  const options = { cwd, stdio: ['ignore', 'pipe', 'pipe', inherited] };
  const inWorker = ['-e', 'new worker_threads.Worker(process.argv[1])'];
  for (const args of [[fixture('vandal.js')], [fixture('vandal.js'), 'sync'], [...inWorker, fixture('vandal.js')]]) {
    assert.equal(rondo(['run', '--simulate', ...args], options).stdout, 'tried all\n');
  }
  assert.equal(rondo(['explore', '--runs', '20', fixture('vandal.js')], options).status, 0);
  assert.deepEqual(snapshot(cwd), before);
  fs.closeSync(inherited);
});

test('a folder is no program, under any command', () => {
  const cwd = folderWith({ 'site/a': '' });
  for (const args of [['run'], ['run', '--host', 'browser'], ['explore'], ['compare']]) {
    const { status, stderr } = rondo([...args, 'site'], { cwd });
    assert.match(stderr, /cannot run site: it is a folder/);
    assert.equal(status, 2);
  }
});

test('a script in UTF-16 is named as such', () => {
  const cwd = folderWith({ 'wide.js': Buffer.from('\ufeffconsole.log(1)', 'utf16le') });
  const { status, stderr } = rondo(['wide.js'], { cwd });
  assert.match(stderr, /wide\.js is UTF-16/);
  assert.equal(status, 1);
});

test('marks that mean something in a URL or a shell can be in a path', () => {
  const folder = '-é a#b%20c?d';
  const files = {
    'main.mjs': "import './part.js';",
    'main.html': '<script src=part.js></script>',
    'part.js': 'console.log(1)',
  };
  const cwd = folderWith(Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text])));
  for (const name of Object.keys(files)) assert.equal(rondo(['--', `${folder}/${name}`], { cwd }).stdout, '1\n');
});
