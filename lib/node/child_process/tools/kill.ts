/** `kill`, and `pgrep` and `pkill`, which pick processes by what they are. */
import { type Entry, type Result, readPids, readTable, refuse } from './table';

const system = binding('system');
const { signals } = binding('posix');

function findSignal(name = ''): number | undefined {
  return /^\d+$/.test(name) ? Number(name) : signals[`SIG${name.toUpperCase().replace(/^SIG/, '')}`];
}

/** Takes the signal off the front of the arguments. */
function takeSignal(args: string[], option: string): number {
  const isNamed = args[0] === option;
  // Letters such as pkill's `-x` are no signals.
  const signal = isNamed ? findSignal(args[1]) : args[0]?.startsWith('-') ? findSignal(args[0].slice(1)) : undefined;
  if (signal !== undefined) args.splice(0, isNamed ? 2 : 1);
  return signal ?? signals.SIGTERM;
}

export function kill(args: string[]): Result {
  const signal = takeSignal(args, '-s');
  if (args[0] === '--') args.shift();
  if (args.length === 0 || !args.every((word) => /^-?\d+$/.test(word))) refuse(`kill of "${args.join(' ')}"`);
  const missing = args.filter((pid) => system.kill(Number(pid), signal) < 0);
  return {
    status: missing.length > 0 ? 1 : 0,
    errors: missing.map((pid) => `kill: (${pid}): No such process\n`).join(''),
  };
}

function pick(tool: string, args: string[]): number[] {
  const tests: ((entry: Entry) => boolean)[] = [({ pid }) => pid !== system.pid()];
  let flags = '';
  let pattern: string | undefined;
  for (let word = args.shift(); word !== undefined; word = args.shift()) {
    if (!word.startsWith('-') && pattern === undefined) {
      pattern = word;
      continue;
    }
    const [, letters, field, rest] = /^-([fx]*)(?:([Pg])(.*))?$/.exec(word) ?? refuse(`${tool} ${word}`);
    flags += letters;
    const pids = field ? readPids(tool, rest || args.shift()) : undefined;
    if (pids?.includes(0)) refuse(`${tool} -${field} 0`);
    if (pids) tests.push((entry) => pids.includes(field === 'P' ? entry.ppid : entry.pgid));
  }
  if (pattern === undefined ? tests.length === 1 : /\[:|\\[^\W]|\(\?/.test(pattern))
    refuse(`${tool} of "${pattern ?? ''}"`);
  const matcher = new RegExp(flags.includes('x') ? `^(${pattern ?? '.*'})$` : (pattern ?? ''));
  tests.push(({ name, command }) => matcher.test(flags.includes('f') ? command : name));
  return readTable()
    .filter((entry) => tests.every((test) => test(entry)))
    .map(({ pid }) => pid);
}

export function pgrep(args: string[]): Result {
  const pids = pick('pgrep', args);
  return { status: pids.length > 0 ? 0 : 1, output: pids.map((pid) => `${pid}\n`).join('') };
}

export function pkill(args: string[]): Result {
  const signal = takeSignal(args, '--signal');
  const reached = pick('pkill', args).filter((pid) => system.kill(pid, signal) === 0);
  return { status: reached.length > 0 ? 0 : 1 };
}
