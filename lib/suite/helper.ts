/** Starts and stops lib/runners/on-node, which keeps the project's own runner going on Node. */
import { writeScript } from '../runners/real-runs';
import type { Project, Unit } from '../runners/runner';
import { clearTimeout, gather, kill, Problem, setTimeout, spawn } from './system';

/** For the runner's global teardown. */
const MILLISECONDS_TO_CLOSE = 5000;
const MOST_LOG = 2000;

export interface Helper {
  units: Promise<Unit[]>;
  close(): Promise<void>;
}

export const NO_NODE = 'there is no `node` on PATH';

export function startHelper(project: Project, folder: string): Helper {
  const { runner } = project;
  for (const name of ['serve.mjs', 'wire.cjs', `${runner}.mjs`]) writeScript(name, `${folder}/${name}`);
  const child = spawn('node', [...project.nodeArgs, `${folder}/serve.mjs`, JSON.stringify(project)], {
    stdio: Array(4).fill('pipe'),
  });
  const ended = new Promise<void>((resolve) => {
    child.on('exit', () => resolve());
    child.on('error', () => resolve());
  });
  const units = new Promise<Unit[]>((resolve, reject) => {
    child.on('error', ({ code, message }) =>
      reject(
        new Problem(`${runner} needs Node to read its configuration, but ${code === 'ENOENT' ? NO_NODE : message}.`),
      ),
    );
    if (!child.pid) return;
    const log = gather(child.stdio[1], child.stdio[2]);
    const message = gather(child.stdio[3]);
    const read = (): { units?: Unit[]; problem?: string } => JSON.parse(message() || '{}');
    child.stdio[3].on('end', () => read().units && resolve(read().units as Unit[]));
    child.on('close', () => {
      const cause = (read().problem ?? log().slice(-MOST_LOG)).replace(/\x1b\[[\d;]*m/g, '').trim();
      reject(new Problem(`${runner} did not start in ${project.root}:\n${cause}`));
    });
  });
  const close = async () => {
    const timer = setTimeout(() => kill(child.pid), MILLISECONDS_TO_CLOSE);
    child.stdio?.[0]?.on('error', () => {}).end();
    await ended;
    clearTimeout(timer);
  };
  return { units, close };
}
