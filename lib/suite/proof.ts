/** What `rondo repro`, `--repro` and `--confirm` share: from a journal to a preload, and a run of that on Node. */
import type { Journal } from '../repro/journal';
import { type Subject, writePreload } from '../repro/write';
import { Refusal } from '../repro/steps';
import { NO_NODE } from './helper';
import { clearTimeout, gather, kill, Problem, path, process, save, setTimeout, spawn } from './system';

export const { escapeShell } = binding('reports');

export interface Ending {
  /** Null if it was killed. */
  status: number | null;
  stdout: string;
  stderr: string;
}

/** With no input. `milliseconds` may be 0, for no limit. */
export function execute(file: string, args: string[], milliseconds: number, env?: object): Promise<Ending> {
  const child = spawn(file, args, { stdio: ['ignore', 'pipe', 'pipe'], env: { ...process.env, ...env } });
  return new Promise((resolve, reject) => {
    child.on('error', ({ code, message }) => reject(new Problem(code === 'ENOENT' ? NO_NODE : message)));
    if (!child.pid) return;
    const [stdout, stderr] = [gather(child.stdio[1]), gather(child.stdio[2])];
    const timer = milliseconds ? setTimeout(() => kill(child.pid), milliseconds) : undefined;
    child.on('close', (status) => {
      clearTimeout(timer);
      resolve({ status, stdout: stdout(), stderr: stderr() });
    });
  });
}

export const cannotExport = (reason: string): Problem => new Problem(`the token cannot be exported: ${reason}.`);

export function exportJournal(journal: Journal, output: string, subject: Subject): void {
  try {
    save(output, writePreload(journal, subject));
  } catch (error) {
    throw error instanceof Refusal ? cannotExport(error.message) : error;
  }
}

export function checkOutput(output: string): void {
  if (!output.endsWith('.cjs')) throw new Problem(`the preload is CommonJS, so its name must end in .cjs: ${output}.`);
}

/** As `--require` takes it, which would look for a package without the dot. */
export function specifierOf(output: string): string {
  const relative = path.relative('.', output);
  return relative.startsWith('../') ? path.resolve(output) : `./${relative}`;
}

/** `attempt` returns why Node has not shown the failure, or nothing if it has. */
export async function confirmation(attempt: () => Promise<string | undefined>): Promise<string> {
  try {
    const [major] = /\d+/.exec((await execute('node', ['--version'], 0)).stdout) ?? [];
    const doubt = await attempt();
    return doubt ? `not confirmed: on Node ${major} ${doubt}` : `confirmed on Node ${major}`;
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return `not confirmed: ${error.message.replace(/\.$/, '')}`;
  }
}

/** What the preload has said of its own trouble, in brackets. */
export const remarkIn = (stderr: string): string =>
  /^(?:# )?rondo repro: (.*)/m.exec(stderr)?.[1].replace(/.+/, ' ($&)') ?? '';
