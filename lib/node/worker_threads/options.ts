/** Checks the arguments of `new Worker`, and turns them into what the new thread is sent. */
import process = require('../process');
import { codedError, invalidArgType, invalidArgValue } from '../../base/errors';
import { validateArray, validateString } from '../../base/validate';
import { readWorkerOptions } from '../process/options';
import { type Payload, type ResourceLimits, type Script, SHARE_ENV, thread } from './state';

export interface WorkerOptions {
  eval?: boolean;
  name?: unknown;
  argv?: unknown;
  execArgv?: unknown;
  env?: unknown;
  stdin?: boolean;
  stdout?: boolean;
  stderr?: boolean;
  workerData?: unknown;
  transferList?: Iterable<unknown>;
  trackUnmanagedFds?: boolean;
  resourceLimits?: Partial<ResourceLimits>;
}

function scriptAt(url: unknown): Script {
  const { fileURLToPath, isURL }: typeof import('../url/files') = require('../url/files');
  if (!isURL(url)) throw invalidArgType('filename', ['string', 'URL'], url);
  return url.protocol === 'data:' ? { url: url.href } : { path: fileURLToPath(url) };
}

function readScript(filename: unknown, isSource: unknown): Script {
  if (typeof filename !== 'string') {
    if (isSource) throw invalidArgValue('options.eval', isSource, "must be false when 'filename' is not a string");
    return scriptAt(filename);
  }
  if (isSource) return { path: '[worker eval]', source: filename };
  if (filename.startsWith('/')) return { path: filename };
  if (/^\.\.?\//.test(filename)) {
    const { join }: typeof import('../../loader/modules/paths') = require('../../loader/modules/paths');
    return { path: join(process.cwd(), filename) };
  }
  const scheme = /^(?:file:\/\/|data:(?=text\/javascript))/.exec(filename)?.[0];
  const message =
    "The worker script or module filename must be an absolute path or a relative path starting with './' or '../'." +
    `${scheme ? ` Wrap ${scheme} URLs with \`new URL\`.` : ''} Received "${filename}"`;
  throw codedError(TypeError, 'ERR_WORKER_PATH', message);
}

function readEnv(env: unknown): Record<string, string> {
  if (env === undefined || env === null || env === SHARE_ENV) return { ...process.env } as Record<string, string>;
  if (typeof env === 'object') return Object.fromEntries(Object.entries(env).map(([key, value]) => [key, `${value}`]));
  throw invalidArgType('options.env', ['object', 'undefined', 'null', 'worker_threads.SHARE_ENV'], env);
}

function shareEnv(): Payload['sharedEnv'] {
  // It is made when first read.
  void process.env;
  return require<typeof import('./shared-env')>('./shared-env').invite();
}

function readStrings(list: unknown, name: string): string[] | undefined {
  if (!list) return undefined;
  validateArray(list, name);
  return list.map(String);
}

function readLimits(given: Partial<ResourceLimits> | undefined): ResourceLimits {
  const heap = Math.floor(binding('workers').memoryLimit / 2 ** 20);
  const limits = { maxYoungGenerationSizeMb: 0, maxOldGenerationSizeMb: heap, codeRangeSizeMb: 0, stackSizeMb: 4 };
  for (const name of given ? (Object.keys(limits) as (keyof ResourceLimits)[]) : []) {
    const value = given?.[name];
    if (typeof value === 'number' && value > 0) limits[name] = value;
  }
  return limits;
}

export function readOptions(filename: unknown, options: WorkerOptions): Payload {
  const execArgv = readStrings(options.execArgv, 'options.execArgv');
  const args = readStrings(options.argv, 'options.argv') ?? [];
  const script = readScript(filename, options.eval);
  const sharedEnv = options.env === SHARE_ENV ? shareEnv() : undefined;
  const env = readEnv(options.env);
  const name = options.name || 'WorkerThread';
  validateString(name, 'options.name');
  return {
    script,
    name: name.trim(),
    args,
    execArgv: execArgv ?? process.execArgv,
    options: readWorkerOptions(options.env && !sharedEnv ? env : undefined, execArgv),
    env,
    sharedEnv,
    hasStdin: Boolean(options.stdin),
    resourceLimits: readLimits(options.resourceLimits),
    environmentData: thread.environmentData,
    workerData: options.workerData,
  };
}
