// Two processes each add one to a counter, under a lock file. `rondo explore` finds the order in which both take it.
const assert = require('node:assert');
const { fork } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

function addOne(folder) {
  const lock = path.join(folder, 'lock');
  const counter = path.join(folder, 'counter');
  // The bug: looking and taking are two calls. Opening the lock with the flag 'wx' would be one.
  if (fs.existsSync(lock)) return setTimeout(addOne, 10, folder);
  fs.writeFileSync(lock, '');
  fs.writeFileSync(counter, `${Number(fs.readFileSync(counter, 'utf8')) + 1}`);
  fs.rmSync(lock, { force: true });
}

async function main() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'lock-file-'));
  fs.writeFileSync(path.join(folder, 'counter'), '0');
  await Promise.all([1, 2].map(() => once(fork(__filename, [folder]), 'exit')));
  const count = fs.readFileSync(path.join(folder, 'counter'), 'utf8');
  fs.rmSync(folder, { recursive: true });
  assert.equal(count, '2');
}

if (process.send) addOne(process.argv[2]);
else main();
