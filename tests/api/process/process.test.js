const assert = require('assert');
const EventEmitter = require('events');
const fs = require('fs');
const os = require('os');
const path = require('path');

assert.strictEqual(require('process'), process);
assert.ok(process instanceof EventEmitter);
assert.strictEqual(String(process), '[object process]');
assert.strictEqual(process.constructor.name, 'process');
assert.strictEqual(process.version, `v${process.versions.node}`);
assert.deepStrictEqual(process.argv, [process.execPath, __filename]);
assert.strictEqual(process.mainModule, module);
assert.strictEqual(process.getBuiltinModule('node:os'), os);
assert.strictEqual(process.getBuiltinModule('internal/errors'), undefined);
assert.strictEqual(process.browser, undefined);

// Mocking libraries replace functions through their descriptors.
for (const name of ['cwd', 'exit', 'kill', 'nextTick', 'hrtime', 'emitWarning', 'memoryUsage']) {
  assert.strictEqual(typeof Object.getOwnPropertyDescriptor(process, name).value, 'function', name);
}

assert.strictEqual(process.exitCode, undefined);
process.exitCode = '3';
assert.strictEqual(process.exitCode, 3);
assert.throws(() => (process.exitCode = 'three'), { code: 'ERR_INVALID_ARG_TYPE' });
assert.throws(() => (process.exitCode = 1.5), { code: 'ERR_OUT_OF_RANGE' });
assert.throws(() => (process.exitCode = 1n), { code: 'ERR_INVALID_ARG_TYPE' });
assert.throws(() => process.exit({}), { code: 'ERR_INVALID_ARG_TYPE' });
process.exitCode = null;
assert.strictEqual(process.exitCode, undefined);

process.env.RONDO_TEST = 12;
assert.strictEqual(process.env.RONDO_TEST, '12');
process.env.RONDO_TEST = undefined;
assert.strictEqual({ ...process.env }.RONDO_TEST, 'undefined');
assert.ok(delete process.env.RONDO_TEST && !('RONDO_TEST' in process.env));
assert.throws(() => (process.env.RONDO_TEST = Symbol()), TypeError);
assert.throws(() => Object.defineProperty(process.env, 'A', { value: '1' }), {
  code: 'ERR_INVALID_OBJECT_DEFINE_PROPERTY',
});
assert.strictEqual(require('util').inspect(process.env), require('util').inspect({ ...process.env }));
process.env.TZ = 'UTC';
assert.strictEqual(new Date(0).getHours(), 0);
process.env.TZ = 'Etc/GMT-3';
assert.strictEqual(new Date(0).getHours(), 3);

const start = process.cwd();
const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'rondo é ')));
fs.mkdirSync(path.join(folder, 'inner'));
process.chdir(folder);
process.chdir('inner');
assert.strictEqual(process.cwd(), path.join(folder, 'inner'));
const mask = process.umask('027');
fs.writeFileSync('file', '');
assert.strictEqual(fs.statSync(path.join(folder, 'inner/file')).mode & 0o777, 0o640);
assert.strictEqual(process.umask(mask), 0o27);
assert.throws(() => process.chdir('file'), { code: 'ENOTDIR' });
assert.throws(() => process.chdir('absent'), { code: 'ENOENT', syscall: 'chdir', path: process.cwd(), dest: 'absent' });
process.chdir(start);
fs.rmSync(folder, { recursive: true });

const [seconds, nanoseconds] = process.hrtime([0, 0]);
assert.ok(Number.isInteger(seconds) && nanoseconds >= 0 && nanoseconds < 1e9);
assert.ok(process.hrtime.bigint() >= BigInt(seconds) * 1000000000n + BigInt(nanoseconds));
assert.deepStrictEqual(process.hrtime(process.hrtime()).map(Number.isInteger), [true, true]);
assert.throws(() => process.hrtime([1]), { code: 'ERR_OUT_OF_RANGE' });
assert.ok(process.uptime() > 0 && process.memoryUsage().heapUsed > 0 && process.memoryUsage.rss() > 0);
assert.ok(process.cpuUsage(process.cpuUsage()).user >= 0);
assert.throws(() => process.cpuUsage({ user: -1, system: 0 }), { name: 'RangeError', code: 'ERR_INVALID_ARG_VALUE' });
assert.ok(process.resourceUsage().maxRSS > 0);
assert.ok(process.getgroups().includes(process.getegid()));

assert.strictEqual(process.kill(process.pid, 0), true);
assert.throws(() => process.kill(process.pid, 'SIGNOPE'), { code: 'ERR_UNKNOWN_SIGNAL' });
assert.throws(() => process.kill('me'), { code: 'ERR_INVALID_ARG_TYPE' });
assert.throws(() => process.on('SIGKILL', () => {}), { code: 'EINVAL' });

const timer = setTimeout(() => {}, 1000);
assert.ok(process.getActiveResourcesInfo().includes('Timeout'));
process.unref(timer);
assert.ok(!process.getActiveResourcesInfo().includes('Timeout'));

const server = require('net').createServer().listen(0);
const { port1 } = new MessageChannel();
port1.on('message', () => {});
require('fs').stat('.', () => {});
require('fs').promises.stat('.');
const KINDS = ['FSReqCallback', 'FSReqPromise', 'MessagePort', 'TCPServerWrap'];
const active = () => KINDS.filter((kind) => process.getActiveResourcesInfo().includes(kind));
assert.deepStrictEqual(active(), KINDS);
server.unref();
port1.unref();
assert.deepStrictEqual(active(), KINDS.slice(0, 2));

const heard = [];
process.removeAllListeners('warning');
process.on('warning', ({ name, message, code, detail }) => heard.push([name, message, code, detail].join()));
process.nextTick(() => heard.push('before'));
process.emitWarning('plain');
process.emitWarning('typed', 'Kind', 'CODE');
process.emitWarning('detailed', { type: 'Kind', detail: 'more' });
process.emitWarning(new RangeError('error'));
process.noDeprecation = true;
process.emitWarning('muted', 'DeprecationWarning');
process.nextTick(() => heard.push('after'));
assert.throws(() => process.emitWarning(1), { code: 'ERR_INVALID_ARG_TYPE' });
process.on('exit', () => {
  const warnings = ['Warning,plain,,', 'Kind,typed,CODE,', 'Kind,detailed,,more', 'RangeError,error,,'];
  assert.deepStrictEqual(heard, ['before', ...warnings, 'after']);
});
