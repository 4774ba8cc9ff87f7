/** The simulation's processes, as /proc tells of them. */
import fs = require('../../fs');

export interface Entry {
  pid: number;
  ppid: number;
  pgid: number;
  state: string;
  name: string;
  command: string;
}

function readEntry(pid: string): Entry[] {
  const read = (file: string) => fs.readFileSync(`/proc/${pid}/${file}`, 'utf8') as string;
  try {
    const [, name, state, ppid, pgid] = /\((.*)\) (.) (\d+) (\d+)/s.exec(read('stat')) as RegExpExecArray;
    const command =
      read('cmdline')
        .slice(0, -1)
        .replace(/[\0\n]/g, ' ') || `[${name}] <defunct>`;
    return [{ pid: Number(pid), ppid: Number(ppid), pgid: Number(pgid), state, name, command }];
  } catch {
    // It has gone since the folder was listed.
    return [];
  }
}

export const readTable = (): Entry[] =>
  (fs.readdirSync('/proc') as string[]).filter((name) => /^\d+$/.test(name)).flatMap(readEntry);

export function refuse(use: string): never {
  return binding('loop').refuse(`${use} cannot be simulated. Replace the call for this run`);
}

export function readPids(tool: string, list = ''): number[] {
  return /^\d+([, ]\d+)*$/.test(list) ? list.split(/[, ]/).map(Number) : refuse(`${tool} of "${list}"`);
}

/** What a tool prints, and its status. */
export interface Result {
  status: number;
  output?: string;
  errors?: string;
}
