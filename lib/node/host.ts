/** Node's side of lib/base/host.ts: the main module, the events of a process's life, and services for lower layers. */
import { importHook } from '../loader/compile';
import { realPath } from '../base/files';
import { Module, runMain } from '../loader/modules/commonjs';
import type { NodeServices, Program, Rejection } from '../base/host';

type Lifecycle = typeof import('./process/lifecycle');

const library = binding('library');
let started: { program: Program; folder: string } | undefined;

const optionsModule = (): typeof import('./process/options') => require('./process/options');
const importer = () => require<typeof import('../loader/modules/import')>('../loader/modules/import');
importHook.load = (request) => importer().importDynamically(request);

export function commandLine(): { args: string[]; execArgv: string[] } {
  if (!started) return { args: [], execArgv: [] };
  const { path, source, args, execArgv } = started.program;
  if (source !== undefined) return { args: path === '[stdin]' ? ['-', ...args] : args, execArgv };
  const { join }: typeof import('../loader/modules/paths') = require('../loader/modules/paths');
  return { args: [join(started.folder, path), ...args], execArgv };
}

export const startThread: NodeServices['startThread'] = (script, options) => {
  function run() {
    if ('url' in script) importer().runMainUrl(script.url);
    else if (script.source === undefined) (Module.runMain ?? runMain)(script.path);
    else require<typeof import('../loader/modules/text')>('../loader/modules/text').runText(script.path, script.source);
  }
  binding('journal').start();
  if (options.length === 0) return run();
  optionsModule().applyOptions(options);
  if ('path' in script && script.path === '[test]')
    return require<typeof import('./test/run')>('./test/run').runCommandLine(commandLine().args);
  require<typeof import('../loader/modules/preload')>('../loader/modules/preload').preload(run);
};

export function start(program: Program): void {
  const hasOptions = !started && (program.execArgv.length > 0 || binding('system').variable('NODE_OPTIONS'));
  started ??= { program, folder: program.path[0] === '/' ? '/' : realPath('.') };
  // A parent waits for answers on its channel, even if the program never looks at `process`.
  if (binding('system').variable('NODE_CHANNEL_FD')) require('./process');
  if (binding('system').variable('NODE_UNIQUE_ID')) require('./cluster');
  startThread(program, hasOptions ? optionsModule().readMainOptions(program.execArgv) : []);
}

/** Ahead of a search's first choice, a child loads what it is likely to need. No program can tell that it has. */
export function preload(): void {
  require('../loader/modules/builtins');
  require('../loader/modules/resolve-require');
  require('../loader/modules/text');
  require('./fs');
  require('./path');
  require('./net/socket');
  require('./tty/output');
  require('./child_process/framing');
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

export const process: NodeServices['process'] = () => require('./process');
export const urls: NodeServices['urls'] = () => require('./url/files');
export const fetchTransport: NodeServices['fetchTransport'] = () => require('./fetch/transport');
export const webSocketUpgrade: NodeServices['webSocketUpgrade'] = () =>
  require<typeof import('./fetch/upgrade')>('./fetch/upgrade').upgrade;

export const builtin: NodeServices['builtin'] = (name) => {
  if (name.startsWith('_http_')) return require<typeof import('./http/old-names')>('./http/old-names').modules[name];
  return library.has(`node/${name}`) ? require(`node/${name}`) : undefined;
};

export const adaptProcess: NodeServices['adaptProcess'] = (process) => {
  if (binding('loop').isWorker) {
    require<typeof import('./worker_threads/inside')>('./worker_threads/inside').adaptProcess(process);
  } else if (binding('system').variable('NODE_CHANNEL_FD') !== undefined) {
    require<typeof import('./child_process/channel')>('./child_process/channel').connectToParent();
  }
};

export function openStandardStream(descriptor: 0 | 1 | 2): object {
  const { openInput, openOutput }: typeof import('./tty/stdio') = require('./tty/stdio');
  return descriptor === 0 ? openInput() : openOutput(descriptor);
}

export function writeFailed(descriptor: 1 | 2, errno: number): void {
  require<typeof import('./tty/failed-write')>('./tty/failed-write').reportFailedWrite(descriptor, errno);
}

export function extendPort(prototype: object): void {
  require<typeof import('./worker_threads/node-port')>('./worker_threads/node-port').extend(prototype);
}

export const timerify: NodeServices['timerify'] = (...args) =>
  require<typeof import('./perf_hooks')>('./perf_hooks').timerify(...args);

export function mainRejected(error: unknown): void {
  require<Lifecycle>('./process/lifecycle').raise(error, 'unhandledRejection');
}

const mocha = (): typeof import('./test/mocha') => require('./test/mocha');

function isMochaFile(source: string): boolean {
  if (!source.includes('describe') && !source.includes('it(')) return false;
  return /^(describe(\.\w+)?|it)\(/m.test(source) && !source.includes('node:test');
}

export function beforeFile(filename: string, source: string, isMain: boolean): void {
  if (isMain && isMochaFile(source)) mocha().offerGlobals(filename);
}

export function afterFile(filename: string, exports: unknown): void {
  if (filename.endsWith('/mocha/lib/runner.js')) mocha().watchRunner(exports as never);
  if (filename.endsWith('/tape/lib/test.js'))
    require<typeof import('./test/tape')>('./test/tape').watchTests(exports as never);
}

/** @global node enumerable */
export const global = globalThis;
