// What people do without rondo: delay completions at random, and run again until it fails. bench/races times that.
//
//     DELAY_SEED=7 node -r ./bench/random-delays.cjs program.js
//
// It has the kinds of chance that `rondo explore` has: late files, sockets, zlib and children, and data that is cut;
// and with DELAY_STALL (milliseconds) or DELAY_FAULT (a code), one stall or one failed call. Each seed draws how often
// and how long it delays. One delay is at most rondo's bound on latency.
const childProcess = require('node:child_process');
const fs = require('node:fs');
const net = require('node:net');
const zlib = require('node:zlib');

const seed = Number(process.env.DELAY_SEED);
// That file would otherwise install delays of its own, which are too short for these races.
delete process.env.DELAY_SEED;
const { install, seededRandom } = require('../tests/bugs/baseline-delays.cjs');

const { setTimeout } = globalThis;
const random = seededRandom(seed);
const pick = (choices) => choices[Math.floor(random() * choices.length)];
const chance = pick([0.1, 0.25, 0.5]);
const longest = pick([10, 100, 1000]);
// More would trip the programs' own time-outs, which is not the race.
let left = 3000;

function draw() {
  const delay = random() < chance ? Math.min(left, Math.ceil(random() * longest)) : 0;
  left -= delay;
  return delay;
}

const later = (delay, action) => void (delay ? setTimeout(action, delay) : action());

function replace(owner, name, replacement) {
  const original = owner[name];
  const wrapper = function (...args) {
    return replacement(original.bind(this), args, this);
  };
  owner[name] = Object.assign(wrapper, original);
}

replace(net.Socket.prototype, '_write', (write, [data, encoding, done], socket) => {
  const bytes = Buffer.from(data, encoding);
  if (socket._isStdio || bytes.length < 2 || random() >= chance) return write(data, encoding, done);
  const cut = 1 + Math.floor(random() * (bytes.length - 1));
  write(bytes.subarray(0, cut), 'buffer', () => later(5, () => write(bytes.subarray(cut), 'buffer', done)));
});

replace(Object.getPrototypeOf(Object.getPrototypeOf(zlib.Gzip.prototype)), '_transform', (transform, args, stream) =>
  later(draw(), () => stream.destroyed || transform(...args)),
);

replace(childProcess.ChildProcess.prototype, 'spawn', (spawn, args, child) => {
  const result = spawn(...args);
  for (const pipe of [child.stdout, child.stderr].filter(Boolean)) {
    const delay = draw();
    replace(pipe, 'push', (push, chunk) => later(delay, () => push(...chunk)) ?? true);
  }
  return result;
});

let stall = Number(process.env.DELAY_STALL ?? 0);
replace(globalThis, 'setTimeout', (start, args) => {
  if (stall && random() < chance) {
    const milliseconds = random() * stall;
    setTimeout(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds), random() * args[1]);
    stall = 0;
  }
  return start(...args);
});

let code = process.env.DELAY_FAULT;
for (const name of code ? ['open', 'readFile', 'writeFile', 'appendFile', 'readdir', 'copyFile'] : []) {
  replace(fs, name, (call, args) => {
    if (!code || random() >= chance) return call(...args);
    setImmediate(args.at(-1), Object.assign(new Error(code), { code }));
    code = undefined;
  });
}

install(draw);
