import { ChildProcess } from './child';
import type { Collected } from './collect';
import {
  type Command,
  type Options,
  own,
  planStdio,
  splitArguments,
  toCommand,
  toPath,
  validateText,
  outputLimit,
} from './command';
import { runForOutput, runToEnd } from './sync';
import { aborted, codedError } from '../../base/errors';
import { validateAbortSignal, validateFunction } from '../../base/validate';
import EventEmitter = require('../events');
import process = require('../process');

export { ChildProcess };

const { nextTick } = binding('loop');
const timers = binding('timers');

/** Starts the child, and kills it when its time is up or its signal aborts. */
function start(command: Command): ChildProcess {
  const { signal, timeout } = command;
  validateAbortSignal(signal, 'options.signal');
  const child = new ChildProcess();
  child.spawn(command);
  const kill = () => child.kill(command.killSignal ?? undefined);
  const whenOver = (event: string, release: () => void) =>
    child.pid === undefined ? release() : child.once(event, release);

  if (timeout) {
    const timer = timers.setTimeout(kill, timeout);
    whenOver('close', () => timers.clearTimeout(timer));
  }
  if (signal) {
    const abort = () => kill() && child.emit('error', aborted(signal));
    if (signal.aborted) {
      nextTick(abort);
    } else {
      const listening = EventEmitter.addAbortListener(signal as never, abort);
      whenOver('exit', () => listening[Symbol.dispose]());
    }
  }
  return child;
}

export function spawn(file: string, args?: unknown, options?: Options): ChildProcess {
  return start(toCommand(file, args, options));
}

export function spawnSync(file: string, args?: unknown, options?: Options) {
  return runToEnd(toCommand(file, args, options));
}

/** Takes a callback from the end of the arguments, which may be cut short. */
function takeCallback(rest: unknown[], position: number): Collected | undefined {
  const at = rest.findIndex((each) => typeof each === 'function');
  const callback = at < 0 ? (rest[position] ?? undefined) : rest.splice(at)[0];
  if (callback !== undefined) validateFunction(callback, 'callback');
  return callback as Collected | undefined;
}

export function execFile(file: string, ...rest: unknown[]): ChildProcess {
  const startsWithOptions = typeof rest[0] === 'object' && rest[0] !== null && !Array.isArray(rest[0]);
  const callback = takeCallback(rest, startsWithOptions ? 1 : 2);
  const [args, options] = splitArguments(rest[0], rest[1] ?? undefined);
  outputLimit(options);
  const child = start(own(toCommand(file, args, options), { stdio: 'pipe', timeout: 0 }));
  const { collect }: typeof import('./collect') = require('./collect');
  collect(child, [file, ...args].join(' '), options, callback);
  return child;
}

function inShell(command: unknown, options: Options | undefined): Options {
  validateText(command, 'command');
  const copy = own(options);
  return own(copy, { shell: typeof copy.shell === 'string' ? copy.shell : true });
}

export function exec(command: string, ...rest: unknown[]): ChildProcess {
  const callback = takeCallback(rest, 1);
  return execFile(command, [], inShell(command, rest[0] as Options), callback);
}

for (const original of [exec, execFile]) {
  const promised = (file: string, ...rest: unknown[]) => {
    const { promise, resolve, reject } = Promise.withResolvers();
    const settle: Collected = (error, stdout, stderr) =>
      error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr });
    return Object.assign(promise, { child: original(file, ...rest, settle) });
  };
  Object.defineProperty(promised, 'name', { value: original.name });
  Object.defineProperty(original, Symbol.for('nodejs.util.promisify.custom'), { value: promised });
}

export function execFileSync(file: string, maybeArgs?: unknown, maybeOptions?: Options) {
  const [args, options] = splitArguments(maybeArgs, maybeOptions ?? undefined);
  return runForOutput(toCommand(file, args, options), [options.argv0 ?? file, ...args].join(' '));
}

export function execSync(command: string, options?: Options) {
  return runForOutput(toCommand(command, [], inShell(command, options)), command);
}

interface ForkOptions extends Options {
  execPath?: string;
  execArgv?: string[];
  silent?: boolean;
}

/** A child that was given the parent's `-e CODE` would fork for ever. */
function withoutEval(execArgv: string[]): string[] {
  const isEval = (word = '') => /^(?:-e|--eval|-pe?|--print)$/.test(word);
  return execArgv.filter((word, index) => !isEval(word.split('=')[0]) && !isEval(execArgv[index - 1]));
}

export function fork(modulePath: unknown, maybeArgs?: unknown, maybeOptions?: ForkOptions): ChildProcess {
  const path = toPath(modulePath, 'modulePath');
  const [args, options]: [unknown[], ForkOptions] = splitArguments(maybeArgs, maybeOptions ?? undefined);
  const given = options.stdio ?? (options.silent ? 'pipe' : 'inherit');
  if (typeof given === 'string') planStdio(given);
  const stdio = Array.isArray(given) ? given : [given, given, given, 'ipc'];
  if (!stdio.includes('ipc')) {
    const message = "Forked processes must have an IPC channel, missing value 'ipc' in options.stdio";
    throw codedError(Error, 'ERR_CHILD_PROCESS_IPC_REQUIRED', message);
  }
  const execArgv = options.execArgv ?? withoutEval(process.execArgv);
  return spawn(options.execPath || process.execPath, [...execArgv, path, ...args], { ...options, stdio, shell: false });
}
