// Runs one of Node's tests in namespaces of its own: it has no network but loopback, shares no port with another
// test, and leaves no process behind.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');

const UNSHARE = ['--map-root-user', '--net', '--pid', '--mount-proc', '--kill-child'];
// The shell stays, since a namespace's first process does not get signals as others do.
const INSIDE = 'PATH=$PATH:/usr/sbin ip link set lo up && ulimit -c 0 && "$@"; exit';
const OUTPUT_KEPT = 20_000;

let runs = 0;

/** Resolves to undefined if the test passes, and otherwise to `{ reason, output }`. */
async function runFile(command, root, file, seconds, env = {}) {
  const id = `${process.pid}${runs++}`;
  const child = spawn('unshare', [...UNSHARE, 'sh', '-c', INSIDE, 'sh', ...command, path.join(root, file)], {
    cwd: path.dirname(root),
    env: { PATH: process.env.PATH, HOME: process.env.HOME, LANG: 'C.UTF-8', TEST_THREAD_ID: id, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
    timeout: seconds * 1000,
    killSignal: 'SIGKILL',
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text) => {
      output = (output + text).slice(-OUTPUT_KEPT);
    });
  }
  const [status] = await once(child, 'close');
  fs.rmSync(path.join(root, `.tmp.${id}`), { recursive: true, force: true });

  if (child.killed) return { reason: `no end in ${seconds} s`, output };
  const skipped = output.match(/^1\.\.0 # (Skipped.*)/m)?.[1];
  if (status === 0) return skipped && { reason: skipped, output };
  const complaint = output.match(/^\s*(\w*(Error|Exception)\b.*:.*|Mismatched .*|rondo: .*)/m)?.[1];
  return { reason: complaint?.replaceAll(root, 'test').slice(0, 140).trim() ?? `exit status ${status}`, output };
}

module.exports = { runFile };
