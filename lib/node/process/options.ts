/** Reads Node's options, and applies those that must have their effect before the program starts. */
import process = require('../process');
import { codedError } from '../../base/errors';
import { kindOf } from '../../base/files';
import { nodeOptions } from '../../base/node-options';

const loop = binding('loop');
const { readWords, readText, allowedInEnvironment } = binding('options');

const setting = (name: string) => () => Object.assign(process, { [name]: true });

const effects: Record<string, ((value: string) => unknown) | undefined> = {
  '--no-deprecation': setting('noDeprecation'),
  '--throw-deprecation': setting('throwDeprecation'),
  '--trace-deprecation': setting('traceDeprecation'),
  '--trace-warnings': setting('traceProcessWarnings'),
  '--no-warnings': () => process.removeAllListeners('warning'),
  '--title': (title) => Object.assign(process, { title }),
  '--enable-source-maps': () => process.setSourceMapsEnabled(true),
  '--stack-trace-limit': (limit) => Object.assign(Error, { stackTraceLimit: Number(limit) }),
  '--expose-gc': () => Object.assign(globalThis, { gc: binding('options').collectGarbage }),
  '--dns-result-order': (order) =>
    require<{ setDefaultResultOrder(order: string): void }>('../dns').setDefaultResultOrder(order),
};

export function applyOptions(options: NodeOption[]): void {
  nodeOptions.push(...options);
  for (const [name, value] of options) effects[name]?.(value);
}

/** A later file wins over an earlier one, and the environment over both. */
function loadEnvFiles(options: NodeOption[]): void {
  for (const [name, path] of options.toReversed()) {
    if (!name.startsWith('--env-file')) continue;
    if (kindOf(path) !== undefined) process.loadEnvFile(path);
    else if (name === '--env-file') loop.refuse(`${name} names ${path}, which does not exist`);
    else loop.write(2, `${path} not found. Continuing without it.\n`);
  }
}

export function readMainOptions(execArgv: string[]): NodeOption[] {
  const accept = (options: NodeOption[] | string, source: string) =>
    typeof options === 'string' ? loop.refuse(`in ${source}, ${options}`) : options;
  const given = accept(readWords(false, ...execArgv), 'the command line');
  loadEnvFiles(given);
  return [...accept(readText(process.env.NODE_OPTIONS ?? ''), 'NODE_OPTIONS'), ...given];
}

/** A worker that is given neither an environment nor options has those of its parent. */
export function readWorkerOptions(env: Record<string, string> | undefined, execArgv: string[] | undefined) {
  function accept(options: NodeOption[] | string, source: string): NodeOption[] {
    if (typeof options !== 'string') return options;
    throw codedError(Error, 'ERR_WORKER_INVALID_EXEC_ARGV', `Initiated Worker with invalid ${source}: ${options}`);
  }
  const inherited = nodeOptions.filter(([name]) => !execArgv || name === '--expose-gc' || name === '--tls-cipher-list');
  const text = (env ?? (execArgv && process.env))?.NODE_OPTIONS ?? '';
  const own = accept(readWords(true, ...(execArgv ?? [])), 'execArgv flags');
  const all = [...accept(readText(text), 'NODE_OPTIONS env variable'), ...inherited, ...own];
  return all.filter(([name]) => name !== '--print');
}

/** `process.allowedNodeEnvironmentFlags`, which takes a name in any spelling. */
export function allowedFlags(): Set<string> {
  const names = allowedInEnvironment();
  const has = (flag: unknown) =>
    typeof flag === 'string' && names.includes(flag.replaceAll('_', '-').replace(/^(?:--)?([^=]*).*/s, '--$1'));
  const flags = new Set(names);
  const fixed = { has, add: () => flags, delete: () => false, clear() {} };
  for (const [name, value] of Object.entries(fixed)) Object.defineProperty(flags, name, { value });
  return Object.freeze(flags);
}
