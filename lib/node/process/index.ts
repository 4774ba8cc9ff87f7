/** Most programs load this, so it holds only what is cheap, and reaches the rest in lib/node/process when used. */
import { defineLate, exportLate } from '../../base/late';
import type { Process } from './types';

declare const module: { exports: unknown };

const loop = binding('loop');
const system = binding('system');

const control = (): typeof import('./control') => require('./control');
const facts = (): typeof import('./facts') => require('./facts');
const resources = (): typeof import('./resources') => require('./resources');
const signals = (): typeof import('./signals') => require('./signals');
const usage = (): typeof import('./usage') => require('./usage');
const warnings = (): typeof import('./warnings') => require('./warnings');

/** As on Node, the object is the one instance of a function named `process`. */
const { prototype } = { process: function () {} }.process;

function inheritEmitter() {
  const emitter = require<typeof import('../events')>('../events').prototype;
  Object.setPrototypeOf(prototype, emitter);
  return emitter;
}

function emitLate(this: Process, name: string, ...args: unknown[]): boolean {
  return (name === 'error' || name in this._events) && inheritEmitter().emit.call(this, name, ...args);
}

// Loading EventEmitter costs as much as the rest of this file. This stands in for it until something is inherited,
// and an `exit` that nobody listens for does not count.
const lateEmitter = new Proxy(
  {},
  {
    get: (_, key, self) =>
      key === 'emit' && !binding('library').isLoaded('node/events')
        ? emitLate
        : Reflect.get(inheritEmitter(), key, self),
    has: (_, key) => key in inheritEmitter(),
    getPrototypeOf: inheritEmitter,
  },
);
Object.setPrototypeOf(prototype, lateEmitter);

const isSignalName = (name: unknown): name is string => typeof name === 'string' && name.startsWith('SIG');

let exitCode: number | undefined;
let directory: string | undefined;

const hrtime = (earlier?: [number, number]) => usage().hrtime(earlier);
hrtime.bigint = () => BigInt(system.elapsed());
const memoryUsage = () => usage().memoryUsage();
memoryUsage.rss = system.residentMemory;

const members = {
  __proto__: prototype,
  [Symbol.toStringTag]: 'process',
  version: 'v26.10.0',
  arch: system.architecture,
  platform: system.platform,
  _events: {
    __proto__: null,
    newListener: (name: unknown) => isSignalName(name) && signals().watch(name),
    removeListener: (name: unknown) => isSignalName(name) && signals().unwatchIfUnheard(name),
    warning: (warning: unknown) => warnings().print(warning),
  },
  _eventsCount: 3,
  _maxListeners: undefined,
  domain: null,
  _exiting: false,
  _captureCallback: null,

  get sourceMapsEnabled() {
    return require<typeof import('../../loader/compile')>('../../loader/compile').sourceMapSupport.enabled;
  },

  get exitCode() {
    return exitCode;
  },
  set exitCode(code: number | undefined) {
    exitCode = code === undefined || Number.isSafeInteger(code) ? code && code | 0 : control().toExitCode(code);
    loop.status = exitCode ?? 0;
  },
  exit(code?: number) {
    if (arguments.length > 0) process.exitCode = code;
    require<typeof import('./lifecycle')>('./lifecycle').exitProcess();
  },
  reallyExit: (status: number) => loop.stop(status | 0),
  nextTick: loop.nextTick,

  cwd() {
    // Only the main thread can change it, so only that one may remember it.
    if (directory === undefined || loop.isWorker) {
      const found = system.directory();
      directory = typeof found === 'string' ? found : control().failToFindDirectory(found);
    }
    return directory;
  },
  chdir(path: string) {
    control().chdir(path);
    directory = undefined;
  },
  umask: (mask?: number | string) => control().umask(mask),
  abort: () => signals().abort(),
  kill: (pid: number, signal?: string | number) => signals().kill(pid, signal),
  _kill: system.kill,

  getuid: system.getuid,
  geteuid: system.geteuid,
  getgid: system.getgid,
  getegid: system.getegid,
  getgroups: () => facts().getgroups(),

  hrtime,
  uptime: () => system.elapsed() / 1e9,
  memoryUsage,
  availableMemory: system.availableMemory,
  constrainedMemory: system.constrainedMemory,
  cpuUsage: (earlier?: unknown) => usage().cpuUsage(false, earlier),
  threadCpuUsage: (earlier?: unknown) => usage().cpuUsage(true, earlier),
  resourceUsage: () => usage().resourceUsage(),
  getActiveResourcesInfo: () => resources().getActiveResourcesInfo(),
  _getActiveHandles: () => resources()._getActiveHandles(),

  emitWarning: (warning: unknown, ...details: unknown[]) => warnings().emitWarning(warning, ...details),
  getBuiltinModule: (id: string) => control().getBuiltinModule(id),
  setUncaughtExceptionCaptureCallback: (callback: unknown) => control().setCaptureCallback(callback),
  hasUncaughtExceptionCaptureCallback: (): boolean => process._captureCallback !== null,
  loadEnvFile: (path?: string) => control().loadEnvFile(path),
  ref: (resource: unknown) => control().changeReference(resource, 'ref'),
  unref: (resource: unknown) => control().changeReference(resource, 'unref'),
  openStdin: (): unknown => process.stdin.resume(),
  _rawDebug: (...values: unknown[]) => control().rawDebug(values),
};
const process = members as unknown as Process;

const LATE = [
  ...[
    'title',
    'env',
    'argv',
    'execArgv',
    'argv0',
    'execPath',
    'pid',
    'ppid',
    'versions',
    'release',
    'features',
    'config',
  ],
  ...['stdout', 'stderr', 'stdin', 'mainModule', 'allowedNodeEnvironmentFlags'],
  ...['binding', 'dlopen', 'execve', 'setSourceMapsEnabled', 'finalization'],
];
defineLate(process, LATE, (name) => facts().make(name));
const IDENTITY = ['setuid', 'seteuid', 'setgid', 'setegid', 'setgroups', 'initgroups'] as const;
exportLate(process, (): typeof import('./identity') => require('./identity'), IDENTITY);

// What follows loads modules that need this one.
module.exports = process;
loop.node.adaptProcess(process);

export = process;
