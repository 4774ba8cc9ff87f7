// Starts `rondo play` for a test, and stops it afterwards.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { folderWith, RONDO } from './rondo.mjs';

export async function startPlay(args = [], cwd = folderWith()) {
  const temporary = folderWith();
  // On a busy machine the default would cut a search short.
  const child = spawn(RONDO, ['play', '--budget', '60s', ...args], { cwd, env: { ...process.env, TMPDIR: temporary } });
  const closed = once(child, 'close');
  const [printed] = await Promise.race([once(child.stdout, 'data'), closed]);
  const stop = () => {
    child.kill('SIGINT');
    return closed.then(([status]) => status);
  };
  return { address: new URL(`${printed}`.trim()), temporary, stop };
}
