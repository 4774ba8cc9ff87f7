/** The program of a simulated `sh -c`, for commands that start Node. It words its errors as dash does. */
import fs = require('../../fs');
import process = require('../../process');
import { describeErrno } from '../../../base/errors';
import { holdLoop, releaseLoop } from '../../../base/handles';
import type { Program } from '../../../base/host';
import { chdir } from '../../process/control';
import { PIPE, toNative } from '../command';
import { type Chain, expand, parse, refuse, type Simple } from './parse';

const IGNORE = -1;
const FLAGS: Record<string, string> = { '<': 'r', '>': 'w', '>>': 'a' };
const MISSING = new Set(
  (
    '! . alias bg break case command continue declare eval exec fg for function getopts hash if jobs let local popd ' +
    'pushd read readonly return set shift source time times trap type ulimit umask unalias until while'
  ).split(' '),
);

type Status = number | Promise<number>;

const variables = new Map(Object.entries(process.env as Record<string, string>));
const exported = new Set(variables.keys());
const jobs: Status[] = [];
let shellName = 'sh';
let line = 1;
let lastPid = 0;

const lookUp = (name: string) => variables.get(name) ?? '';
const expandWhole = (word: string) => expand(word, lookUp, true)[0];
const lastStatus = () => Number(lookUp('?'));

function write(descriptor: number, text: string): number {
  try {
    fs.writeFileSync(descriptor, text);
    return 0;
  } catch {
    return 1;
  }
}

function complain(stdio: number[], text: string, status: number): number {
  write(stdio[2], `${shellName}: ${line}: ${text}\n`);
  return status;
}

function assign(assignment: string): string {
  const [name] = assignment.split('=', 1);
  if (name !== assignment) variables.set(name, assignment.slice(name.length + 1));
  return name;
}

/** Each gives nothing for a use that is left to the real program. */
type Builtin = (args: string[], stdio: number[]) => Status | undefined;

/** These act on the shell itself, which they would not in a pipeline or in the background. */
const CHANGERS: Record<string, Builtin> = {
  cd([folder = lookUp('HOME')], stdio) {
    try {
      chdir(folder);
    } catch {
      return complain(stdio, `cd: can't cd to ${folder}`, 2);
    }
    exported.add(assign(`PWD=${process.cwd()}`));
    return 0;
  },
  exit: ([status]) => process.exit(status === undefined ? lastStatus() : /^\d+$/.test(status) ? Number(status) : 2),
  export(assignments) {
    for (const each of assignments) exported.add(assign(each));
    return 0;
  },
  unset(names) {
    for (const name of names) variables.delete(name);
    return 0;
  },
  wait: (pids) => (pids.length > 0 ? refuse('wait for one process') : Promise.all(jobs).then(() => 0)),
};

const UTILITIES: Record<string, Builtin> = {
  ':': () => 0,
  true: () => 0,
  false: () => 1,
  echo(args, stdio) {
    // Shells differ in these.
    if (args.some((arg) => arg.includes('\\')) || /^-[eE]/.test(args[0])) refuse('echo with escapes');
    return write(stdio[1], args[0] === '-n' ? args.slice(1).join(' ') : `${args.join(' ')}\n`);
  },
  sleep(args) {
    if (!/^\d*\.?\d+$/.test(args.join(' '))) return undefined;
    return new Promise((resolve) => binding('timers').setTimeout(() => resolve(0), Number(args[0]) * 1000));
  },
  kill: (args, stdio) => require<typeof import('../tools')>('../tools').runTool('kill', args, stdio),
};

/** Returns the descriptors that it has opened, or the status if one would not open. */
function redirect({ redirections }: Simple, stdio: number[]): number[] | number {
  const opened: number[] = [];
  for (const { descriptor, operator, target } of redirections) {
    const path = expandWhole(target);
    if (operator.endsWith('&')) {
      stdio[descriptor] = stdio[Number(path)] ?? refuse(`${operator}${path}`);
      continue;
    }
    try {
      opened.push((stdio[descriptor] = fs.openSync(path, FLAGS[operator]) as number));
    } catch (error) {
      for (const each of opened) fs.closeSync(each);
      const [code, text] = describeErrno((error as { errno: number }).errno);
      const [verb, absence] = operator === '<' ? ['open', 'No such file'] : ['create', 'Directory nonexistent'];
      const reason = code === 'ENOENT' ? absence : text[0].toUpperCase() + text.slice(1);
      return complain(stdio, `cannot ${verb} ${path}: ${reason}`, 2);
    }
  }
  return opened;
}

/** A PIPE in `stdio` is replaced by our end of it. */
function launch(args: string[], assignments: string[], stdio: number[]): Status {
  const pairs = [...exported].filter((name) => variables.has(name)).map((name) => `${name}=${lookUp(name)}`);
  const envPairs = [...new Map([...pairs, ...assignments].map((pair) => [pair.split('=', 1)[0], pair])).values()];
  const ends = Int32Array.from(stdio, (descriptor) => descriptor ?? IGNORE);
  const { promise, resolve } = Promise.withResolvers<number>();
  const pid = binding('children').spawn(...toNative({ file: args[0], args, envPairs }, ends), (status, signal) => {
    releaseLoop(promise);
    resolve(signal ? 128 + signal : status);
  });
  for (const [index, end] of ends.entries()) if (stdio[index] === PIPE) stdio[index] = end;
  if (pid < 0 && describeErrno(pid)[0] === 'ENOENT') return complain(stdio, `${args[0]}: not found`, 127);
  if (pid < 0) return complain(stdio, `${args[0]}: Permission denied`, 126);
  lastPid = pid;
  holdLoop(promise, 'ProcessWrap');
  return promise;
}

function runSimple(command: Simple, stdio: number[], isApart: boolean): Status {
  line = command.line;
  const isExport = command.words[0] === 'export';
  const words = command.words.flatMap((word) => expand(word, lookUp, isExport));
  const assignments = command.assignments.map(expandWhole);
  const [name, ...args] = words;
  const isChanger = name === undefined || Object.hasOwn(CHANGERS, name);
  const builtin = isChanger ? CHANGERS[name] : Object.hasOwn(UTILITIES, name) ? UTILITIES[name] : undefined;
  if (MISSING.has(name)) refuse(name);
  if (isChanger && isApart) refuse(`${name ?? 'assignment'} in a pipeline or in the background`);
  if (stdio[0] === PIPE && (builtin || command.redirections.some(({ descriptor }) => descriptor === 0)))
    refuse(`pipe that ${name} does not read`);
  const opened = redirect(command, stdio);
  if (typeof opened === 'number') return opened;
  if (name === undefined) assignments.forEach(assign);
  const status = name === undefined ? 0 : (builtin?.(args, stdio) ?? launch(words, assignments, stdio));
  for (const descriptor of opened) fs.closeSync(descriptor);
  return status;
}

/** From the right, so that each command is given the pipe that the next one reads. */
function runPipeline(pipeline: Simple[], isInBackground: boolean): Promise<number> {
  const statuses: Status[] = [];
  let output: number | undefined;
  for (const command of pipeline.toReversed()) {
    const stdio = [command !== pipeline[0] ? PIPE : isInBackground ? IGNORE : 0, output ?? 1, 2];
    statuses.push(runSimple(command, stdio, isInBackground || pipeline.length > 1));
    if (output !== undefined) fs.closeSync(output);
    if (command !== pipeline[0]) output = stdio[0] === PIPE ? (fs.openSync('/dev/null', 'w') as number) : stdio[0];
  }
  return Promise.all(statuses).then(([last]) => last);
}

async function runChain({ links, isInBackground = false }: Chain): Promise<number> {
  // That would need a second shell, which outlives this one.
  if (isInBackground && links.length > 1) refuse('list in the background');
  let status = 0;
  for (const { condition, pipeline } of links) {
    if (condition && (condition === '&&') !== (status === 0)) continue;
    status = await runPipeline(pipeline, isInBackground);
    if (!isInBackground) variables.set('?', `${status}`);
  }
  return status;
}

async function run(text: string): Promise<void> {
  if (binding('system').variable('NODE_CHANNEL_FD')) refuse('message channel');
  variables.set('?', '0').set('$', `${process.pid}`);
  for (const chain of parse(text)) {
    const status = runChain(chain);
    if (chain.isInBackground) {
      jobs.push(status);
      variables.set('?', '0').set('!', `${lastPid}`);
    } else {
      await status;
    }
  }
  process.exit(lastStatus());
}

export function start({ path, args }: Program): void {
  shellName = path;
  run(args[1]);
}
