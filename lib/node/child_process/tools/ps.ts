/** `ps`, as procps prints it. The simulation's processes share a user, and have no terminal. */
import { type Entry, type Result, readPids, readTable, refuse } from './table';

/** A negative width aligns to the left. */
type Column = [heading: string, width: number, value: (entry: Entry) => string | number];

const commandLine = (heading: string): Column => [heading, -27, ({ command }) => command];
const shortName = (heading: string): Column => [
  heading,
  -15,
  ({ name, state }) => (state === 'Z' ? `${name} <defunct>` : name),
];

const COLUMNS: Record<string, Column> = {
  pid: ['PID', 7, ({ pid }) => pid],
  ppid: ['PPID', 7, ({ ppid }) => ppid],
  pgid: ['PGID', 7, ({ pgid }) => pgid],
  stat: ['STAT', -4, ({ state }) => state],
  state: ['S', -1, ({ state }) => state],
  tname: ['TTY', -8, () => '?'],
  time: ['TIME', 8, () => '00:00:00'],
  comm: shortName('COMMAND'),
  ucmd: shortName('CMD'),
  args: commandLine('COMMAND'),
  command: commandLine('COMMAND'),
  cmd: commandLine('CMD'),
};

function readColumn(text: string): Column {
  const [name, heading] = text.split('=');
  if (!Object.hasOwn(COLUMNS, name)) refuse(`ps -o ${name}`);
  const [usual, width, value] = COLUMNS[name];
  return [heading ?? usual, width, value];
}

export function ps(args: string[]): Result {
  const columns: Column[] = [];
  const selectors: ((entry: Entry) => boolean)[] = [];
  let hasHeadings = true;
  const select = (field: 'pid' | 'ppid', list: string | undefined) => {
    const pids = readPids('ps', list);
    selectors.push((entry) => pids.includes(entry[field]));
  };
  for (let word = args.shift(); word !== undefined; word = args.shift()) {
    const [, long, given] = /^--(p?pid)(?:=(.*))?$/.exec(word) ?? [];
    if (long) select(long as 'pid' | 'ppid', given ?? args.shift());
    else if (/^--no-head(ers?|ing)$/.test(word)) hasHeadings = false;
    else if (/^\d+$/.test(word)) select('pid', word);
    else {
      // A bare `e` would add the environment.
      const [, flags, letter, rest] = /^(-[Aeaxw]*|[axw]*)(?:([op])(.*))?$/.exec(word) ?? refuse(`ps ${word}`);
      if (/[Aex]/.test(flags)) selectors.push(() => true);
      else if (flags.includes('a')) selectors.push(() => false);
      if (letter === 'p') select('pid', rest || args.shift());
      if (letter === 'o') columns.push(...(rest || (args.shift() ?? '')).split(/[, ]/).map(readColumn));
    }
  }
  if (columns.length === 0) columns.push(...['pid', 'tname', 'time', 'ucmd'].map(readColumn));
  const entries = readTable().filter((entry) => selectors.length === 0 || selectors.some((selects) => selects(entry)));
  const rows = entries.map((entry) => columns.map(([, , value]) => `${value(entry)}`));
  if (hasHeadings && columns.some(([heading]) => heading)) rows.unshift(columns.map(([heading]) => heading));
  const pad = (cell: string, index: number) => {
    const [, width] = columns[index];
    return width < 0 ? cell.padEnd(-width) : cell.padStart(width);
  };
  return {
    status: entries.length > 0 ? 0 : 1,
    output: rows.map((row) => `${row.map(pad).join(' ').trimEnd()}\n`).join(''),
  };
}
