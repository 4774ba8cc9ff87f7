/** Node's side of lib/base/host.ts: the main module, and the events of a process's life. */
import { importHook } from '../loader/compile';
import { realPath } from '../base/files';
import { runMain } from '../loader/modules/commonjs';
import type { Program, Rejection } from '../base/host';

type Lifecycle = typeof import('./process/lifecycle');

const library = binding('library');
let started: { program: Program; folder: string } | undefined;

const importer = () => require<typeof import('../loader/modules/import')>('../loader/modules/import');
importHook.load = (request) => importer().importDynamically(request);

/** `process.argv` without its first word, and `process.execArgv`. */
export function commandLine(): { args: string[]; execArgv: string[] } {
  if (!started) return { args: [], execArgv: [] };
  const { path, source, args, execArgv } = started.program;
  if (source !== undefined) return { args: path === '[stdin]' ? ['-', ...args] : args, execArgv };
  const { join }: typeof import('../loader/modules/paths') = require('../loader/modules/paths');
  return { args: [join(started.folder, path), ...args], execArgv };
}

export function start(program: Program): void {
  const { path, source } = program;
  started ??= { program, folder: path[0] === '/' ? '/' : realPath('.') };
  const run = () => {
    if (source === undefined) runMain(path);
    else require<typeof import('../loader/modules/text')>('../loader/modules/text').runText(program, source);
  };
  if (program.execArgv.length === 0) run();
  else require<typeof import('../loader/modules/preload')>('../loader/modules/preload').preload(program.execArgv, run);
}

export function uncaught(error: unknown): void {
  require<Lifecycle>('./process/lifecycle').raise(error, 'uncaughtException');
}

export function rejections(unhandled: Rejection[], handled: Promise<unknown>[]): void {
  require<typeof import('./process/rejections')>('./process/rejections').reportRejections(unhandled, handled);
}

/** These events belong to no async context. Nobody can be listening unless `process` has been loaded. */
function announce(event: 'emitBeforeExit' | 'emitExit'): void {
  if (!library.isLoaded('node/process')) return;
  binding('loop').context = undefined;
  require<Lifecycle>('./process/lifecycle')[event]();
}

export function beforeExit(): void {
  announce('emitBeforeExit');
}

export function exit(): void {
  if (library.isLoaded('loader/modules/import')) importer().checkMainSettled();
  announce('emitExit');
}

/** @global node enumerable */
export const global = globalThis;
