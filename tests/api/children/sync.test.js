// real only
const assert = require('assert');
const { execFileSync, execSync, spawnSync } = require('child_process');

const { pid, ...result } = spawnSync('sh', ['-c', 'cat; echo b >&2; echo c >&3; exit 2'], {
  input: 'é',
  encoding: 'utf8',
  stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
});
assert.ok(pid > 0);
assert.deepStrictEqual(result, {
  status: 2,
  signal: null,
  output: [null, 'é', 'b\n', 'c\n'],
  stdout: 'é',
  stderr: 'b\n',
});

const large = Buffer.alloc(4e6, 'ab');
assert.ok(execFileSync('cat', { input: large, maxBuffer: Infinity }).equals(large));
assert.strictEqual(spawnSync('true', { input: large }).status, 0);
assert.strictEqual(execSync('cat', { encoding: 'utf8' }), '');
assert.strictEqual(execSync('echo a', { stdio: 'ignore' }), null);

const missing = spawnSync('./absent', ['a']);
assert.deepStrictEqual(
  [missing.error.message, missing.status, missing.output],
  ['spawnSync ./absent ENOENT', null, null],
);
const slow = spawnSync('sleep', ['100'], { timeout: 5, killSignal: 'SIGKILL' });
assert.deepStrictEqual([slow.error.code, slow.status, slow.signal], ['ETIMEDOUT', null, 'SIGKILL']);
assert.strictEqual(spawnSync('yes').error.code, 'ENOBUFS');
assert.throws(() => execSync('echo a >&2; exit 5', { stdio: 'pipe' }), {
  status: 5,
  message: /^Command failed: .*\na\n$/,
});
assert.throws(() => spawnSync('true', { stdio: ['ipc'] }), { code: 'ERR_IPC_SYNC_FORK' });
assert.throws(() => spawnSync('true', { timeout: -1 }), { code: 'ERR_OUT_OF_RANGE' });

// Nothing of the program's runs during the wait, and another child's exit is not lost to it.
let exits = 0;
require('child_process')
  .spawn('true')
  .on('exit', () => exits++);
execSync('sleep 0.05');
assert.strictEqual(exits, 0);
process.on('exit', () => assert.strictEqual(exits, 1));
