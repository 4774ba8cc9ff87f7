/** Checks the arguments of child_process's functions, and turns them into what the binding starts. */
import process = require('../process');
import { codedError, errnoError, invalidArgType, invalidArgValue, type SystemError } from '../../base/errors';
import { signalNumber } from '../process/signals';
import {
  validateBoolean,
  validateInt32,
  validateInteger,
  validateNumber,
  validateObject,
  validateString,
} from '../../base/validate';

const IGNORE = -1;
export const PIPE = -2;

export interface Signal {
  aborted: boolean;
  reason: unknown;
}

export interface Options {
  cwd?: string | object;
  env?: Record<string, unknown>;
  argv0?: string;
  stdio?: string | unknown[];
  detached?: boolean;
  uid?: number;
  gid?: number;
  shell?: boolean | string;
  signal?: Signal;
  timeout?: number;
  killSignal?: string | number;
  serialization?: string;
  encoding?: string | null;
  maxBuffer?: number;
  input?: string | ArrayBufferView;
  windowsHide?: boolean;
  windowsVerbatimArguments?: boolean;
}

export interface Command extends Options {
  file: string;
  /** From `argv[0]` on. */
  args: string[];
  envPairs?: string[];
  cwd?: string;
}

export function validateText(value: unknown, name: string): asserts value is string {
  validateString(value, name);
  if (value.includes('\0')) throw invalidArgValue(name, value, 'must be a string without null bytes');
}

export function toPath(value: unknown, name: string): string {
  const paths: typeof import('../fs/arguments') = require('../fs/arguments');
  return paths.pathText(paths.toPath(value, name));
}

/** A copy that inherits nothing, so that a polluted `Object.prototype` cannot choose how a program is run. */
export function own<First extends object, Second extends object>(first?: First, second?: Second): First & Second {
  return Object.assign(Object.create(null), first, second);
}

/** The arguments may be left out ahead of the options. */
export function splitArguments(args: unknown, options: unknown): [unknown[], Options] {
  if (args !== undefined && args !== null && !Array.isArray(args)) {
    if (typeof args !== 'object') throw invalidArgType('args', 'object', args);
    return splitArguments([], args);
  }
  if (options !== undefined) validateObject(options, 'options');
  return [args ?? [], own(options)];
}

function listEnvironment(env: Record<string, unknown>): string[] {
  const pairs = [];
  // Inherited variables count too.
  for (const name in env) {
    if (env[name] === undefined) continue;
    const pair = `${name}=${env[name]}`;
    validateText(pair, `options.env['${name}']`);
    pairs.push(pair);
  }
  return pairs;
}

function validateOptions(options: Options): void {
  const { uid, gid, shell, argv0, timeout, killSignal } = options;
  const given = (value: unknown) => value !== undefined && value !== null;
  for (const name of ['detached', 'windowsHide', 'windowsVerbatimArguments'] as const) {
    if (given(options[name])) validateBoolean(options[name], `options.${name}`);
  }
  if (given(uid)) validateInt32(uid, 'options.uid');
  if (given(gid)) validateInt32(gid, 'options.gid');
  if (given(argv0)) validateText(argv0, 'options.argv0');
  if (typeof shell === 'string') validateText(shell, 'options.shell');
  else if (given(shell) && typeof shell !== 'boolean')
    throw invalidArgType('options.shell', ['boolean', 'string'], shell);
  if (given(timeout)) validateInteger(timeout, 'timeout', 0);
  if (!given(killSignal)) return;
  if (typeof killSignal !== 'string' && typeof killSignal !== 'number') {
    throw invalidArgType('options.killSignal', ['string', 'number'], killSignal);
  }
  signalNumber(killSignal);
}

/** Only the calls that collect output look at this option. execa passes `spawn` a list under its name. */
export function outputLimit({ maxBuffer }: Options): number {
  const limit = maxBuffer ?? 1024 * 1024;
  validateNumber(limit, 'options.maxBuffer', 0);
  return limit;
}

export function toCommand(file: unknown, maybeArgs: unknown, maybeOptions: unknown): Command {
  validateText(file, 'file');
  if (file === '') throw invalidArgValue('file', file, 'cannot be empty');
  const [values, options] = splitArguments(maybeArgs, maybeOptions);
  const args = values.map(String);
  for (const [index, arg] of args.entries()) validateText(arg, `args[${index}]`);
  validateOptions(options);

  const { shell, cwd, argv0, env } = options;
  const program = !shell ? file : shell === true ? '/bin/sh' : shell;
  if (shell && args.length > 0) {
    const { warnOnce }: typeof import('../../base/warnings') = require('../../base/warnings');
    const risk = 'can lead to security vulnerabilities, as the arguments are not escaped, only concatenated';
    warnOnce(`Passing args to a child process with shell option true ${risk}.`, 'DEP0190');
  }
  return own(options, {
    file: program,
    args: [argv0 ?? program, ...(shell ? ['-c', [file, ...args].join(' ')] : args)],
    envPairs: listEnvironment(env || process.env),
    cwd: cwd === undefined || cwd === null ? undefined : toPath(cwd, 'options.cwd'),
  });
}

function descriptorFor(entry: unknown, index: number): number {
  if (entry === undefined || entry === null) return index < 3 ? PIPE : IGNORE;
  if (entry === 'ignore') return IGNORE;
  if (entry === 'pipe' || entry === 'overlapped' || entry === 'ipc') return PIPE;
  if (entry === 'inherit') return index;
  const holder = entry as { fd?: unknown; _handle?: { fd?: unknown } };
  const descriptor = typeof entry === 'number' ? entry : (holder.fd ?? holder._handle?.fd);
  if (typeof entry === 'string') {
    throw codedError(
      TypeError,
      'ERR_INVALID_SYNC_FORK_INPUT',
      `Asynchronous forks do not support Buffer, TypedArray, DataView or string input: '${entry}'`,
    );
  }
  if (typeof descriptor !== 'number') throw invalidArgValue('stdio', entry);
  // A simulated socket has no descriptor until a child needs one.
  const native = (holder._handle ?? holder) as Partial<NativeStreamHandle>;
  if (descriptor < 0 && native.lendDescriptor) return native.lendDescriptor();
  return descriptor < 0 ? PIPE : descriptor;
}

/** What each of the child's descriptors is, and which one is the channel for messages, or -1. */
export function planStdio(stdio: Options['stdio']): { descriptors: Int32Array; channel: number } {
  const given = stdio || 'pipe';
  const isWord = ['pipe', 'ignore', 'inherit', 'overlapped'].includes(given as string);
  if (!isWord && !Array.isArray(given)) throw invalidArgValue('stdio', given);
  const entries = isWord ? [given, given, given] : (given as unknown[]);
  const channel = entries.indexOf('ipc');
  if (channel !== entries.lastIndexOf('ipc')) {
    throw codedError(Error, 'ERR_IPC_ONE_PIPE', 'Child process can have only one IPC pipe');
  }
  const length = Math.max(3, entries.length);
  return { descriptors: Int32Array.from({ length }, (_, index) => descriptorFor(entries[index], index)), channel };
}

export function toNative(command: Command, descriptors: Int32Array): ChildCommand {
  const join = (texts: string[]) => texts.map((text) => `${text}\0`).join('');
  const { file, cwd, args, envPairs, uid, gid, detached } = command;
  return [file, cwd ?? '', join(args), join(envPairs ?? []), uid ?? -1, gid ?? -1, Boolean(detached), descriptors];
}

export function failureToStart(errno: number, call: string, { file, args }: Command): SystemError {
  return Object.assign(errnoError(errno, `${call} ${file}`, { path: file }), { spawnargs: args.slice(1) });
}
