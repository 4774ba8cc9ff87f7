/** Node's side of lib/host/contract.ts: the main module, and the events of a process's life. */
import { importHook } from '../internal/compile';
import { realPath } from '../internal/files';
import { runMain } from '../internal/modules/commonjs';
import type { Program, Rejection } from './contract';

type Lifecycle = typeof import('../internal/lifecycle');

const library = binding('library');
let started: { program: Program; folder: string } | undefined;

const importer = () => require<typeof import('../internal/modules/import')>('../internal/modules/import');
importHook.load = (request) => importer().importDynamically(request);

/** `process.argv` without its first word, and `process.execArgv`. */
export function commandLine(): { args: string[]; execArgv: string[] } {
  if (!started) return { args: [], execArgv: [] };
  const { path, source, args, execArgv } = started.program;
  if (source !== undefined) return { args: path === '[stdin]' ? ['-', ...args] : args, execArgv };
  const { join }: typeof import('../internal/modules/paths') = require('../internal/modules/paths');
  return { args: [join(started.folder, path), ...args], execArgv };
}

export function start(program: Program): void {
  const { path, source } = program;
  started ??= { program, folder: path[0] === '/' ? '/' : realPath('.') };
  const run = () => {
    if (source === undefined) runMain(path);
    else require<typeof import('../internal/modules/text')>('../internal/modules/text').runText(program, source);
  };
  if (program.execArgv.length === 0) run();
  else
    require<typeof import('../internal/modules/preload')>('../internal/modules/preload').preload(program.execArgv, run);
}

export function uncaught(error: unknown): void {
  require<Lifecycle>('../internal/lifecycle').raise(error, 'uncaughtException');
}

export function rejections(unhandled: Rejection[], handled: Promise<unknown>[]): void {
  require<typeof import('../internal/rejections')>('../internal/rejections').reportRejections(unhandled, handled);
}

/** These events belong to no async context. Nobody can be listening unless `process` has been loaded. */
function announce(event: 'emitBeforeExit' | 'emitExit'): void {
  if (!library.isLoaded('node/process')) return;
  binding('loop').context = undefined;
  require<Lifecycle>('../internal/lifecycle')[event]();
}

export function beforeExit(): void {
  announce('emitBeforeExit');
}

export function exit(): void {
  if (library.isLoaded('internal/modules/import')) importer().checkMainSettled();
  announce('emitExit');
}

/** @global node enumerable */
export const global = globalThis;
