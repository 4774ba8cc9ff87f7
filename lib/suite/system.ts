/** What `rondo test` uses of the real system. */
interface Stream {
  setEncoding(encoding: string): Stream;
  on(event: string, listener: (text: string) => void): Stream;
  end(): void;
}

export interface Child {
  pid: number;
  stdio: Stream[];
  kill(signal: string): void;
  on(event: 'error', listener: (error: Error & { code?: string }) => void): void;
  on(event: 'close' | 'exit', listener: (status: number | null, signal: string | null) => void): void;
}

export const process = require<NodeProcess>('../node/process');
export const path: typeof import('../node/path') = require('../node/path');
export const fs = require<{
  mkdtempSync(prefix: string): string;
  writeFileSync(file: string, text: string): void;
  renameSync(from: string, to: string): void;
  rmSync(file: string, options: object): void;
}>('../node/fs');
const children = require<{ spawn(file: string, args: string[], options: object): Child }>('../node/child_process');

const loop = binding('loop');
export const { now } = loop;
export const { setTimeout, clearTimeout } = binding('timers');

/** A mistake of the user's, or a limit of rondo's: the command ends with status 2. */
export class Problem extends Error {}

const groups = new Set<number>();

/** The child leads a process group, so that all that it starts can be ended with it. */
export function spawn(file: string, args: string[], options: object): Child {
  const child = children.spawn(file, args, { ...options, detached: true });
  if (child.pid) groups.add(child.pid);
  child.on('exit', () => kill(child.pid));
  return child;
}

export function kill(group: number): void {
  try {
    if (groups.delete(group)) process.kill(-group, 'SIGKILL');
  } catch {
    // It was empty already.
  }
}

export const killAll = (): void => groups.forEach(kill);

/** The result gives all that has come so far. */
export function gather(...streams: Stream[]): () => string {
  let text = '';
  for (const stream of streams) stream.setEncoding('utf8').on('data', (more) => (text += more));
  return () => text;
}

export function save(file: string, text: string): void {
  const saved = binding('reports').save(file, text);
  if (saved) throw new Problem(`cannot write ${file}: ${saved}.`);
}

/** Runs `task` on each item, so many at a time. */
export async function inParallel<Item>(items: Item[], most: number, task: (item: Item) => Promise<void>) {
  const queue = items.values();
  const work = async () => {
    for (const item of queue) await task(item);
  };
  await Promise.all(Array.from({ length: most }, work));
}
