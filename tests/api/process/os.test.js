const assert = require('assert');
const os = require('os');
const tty = require('tty');

assert.strictEqual(os.platform(), process.platform);
assert.strictEqual(`${os.arch}`, process.arch);
for (const read of [os.hostname, os.type, os.release, os.version, os.machine]) assert.match(read(), /^\S/);
assert.ok(os.totalmem() >= os.freemem() && os.freemem() > 0 && os.uptime() > 0);
assert.strictEqual(os.loadavg().filter((load) => load >= 0).length, 3);
assert.strictEqual(navigator.hardwareConcurrency, os.availableParallelism());
assert.match(navigator.userAgent, /^Node\.js\/\d+$/);
assert.deepStrictEqual(Object.keys(os.cpus()[0].times), ['user', 'nice', 'sys', 'idle', 'irq']);
assert.deepStrictEqual(os.networkInterfaces().lo[0], {
  address: '127.0.0.1',
  netmask: '255.0.0.0',
  family: 'IPv4',
  mac: '00:00:00:00:00:00',
  internal: true,
  cidr: '127.0.0.1/8',
});

Object.assign(process.env, { TMPDIR: '/first/', TMP: '/', HOME: '/home/some one' });
assert.strictEqual(os.tmpdir(), '/first');
process.env.TMPDIR = '';
assert.strictEqual(os.tmpdir(), '/');
assert.strictEqual(os.homedir(), '/home/some one');

os.setPriority(19);
assert.strictEqual(os.getPriority(process.pid), os.constants.priority.PRIORITY_LOW);
assert.throws(() => os.setPriority(20), { code: 'ERR_OUT_OF_RANGE' });

const { ENOENT, SIGTERM, O_RDONLY } = require('constants');
assert.deepStrictEqual([ENOENT, SIGTERM, O_RDONLY], [2, os.constants.signals.SIGTERM, 0]);

assert.deepStrictEqual([-1, 1.5, '1', 999].map(tty.isatty), [false, false, false, false]);
const { getColorDepth, hasColors } = tty.WriteStream.prototype;
const depths = [
  [{}, 1],
  [{ TERM: 'dumb', COLORTERM: 'truecolor' }, 1],
  [{ TERM: 'xterm' }, 4],
  [{ TERM: 'xterm-256color' }, 8],
  [{ TERM: 'xterm', COLORTERM: 'truecolor' }, 24],
  [{ TERM: 'xterm', NO_COLOR: '1' }, 1],
  [{ FORCE_COLOR: '2' }, 8],
  [{ FORCE_COLOR: '0', TERM: 'xterm' }, 1],
];
for (const [env, depth] of depths) assert.strictEqual(getColorDepth(env), depth, JSON.stringify(env));
assert.deepStrictEqual([hasColors({ TERM: 'xterm' }), hasColors(256, { TERM: 'xterm' })], [true, false]);

const heap = require('v8').getHeapStatistics();
assert.ok(heap.used_heap_size > 0 && heap.used_heap_size < heap.heap_size_limit);
