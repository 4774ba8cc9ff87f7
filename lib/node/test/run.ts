/** `run()`, and the command line's `--test`: many files as one run. */
import { invalidArgType, invalidArgValue, unsupported } from '../../base/errors';
import { kindOf } from '../../base/files';
import {
  validateArray,
  validateBoolean,
  validateFunction,
  validateInteger,
  validateObject,
  validateOneOf,
  validateString,
  validateUint32,
} from '../../base/validate';
import { importFromHere } from '../../loader/modules/import';
import { urlOfPath } from '../../loader/modules/paths';
import { preload, requireFirst } from '../../loader/modules/preload';
import { resolve } from '../path';
import type { Send } from './events';
import { USUAL_NAMES } from './file-names';
import { toPattern } from './filter';
import { Harness } from './harness';
import { checkOptions } from './options';
import { openEventStream, openOutput } from './output';
import { commandLineSettings, isChild, lastValue, newSeed, type Settings } from './settings';
import { inScope, Test } from './tree';

interface RunOptions extends Partial<Omit<Settings, 'testNamePatterns' | 'testSkipPatterns' | 'testTagFilters'>> {
  files?: string[];
  globPatterns?: string[];
  cwd?: string;
  isolation?: string;
  shard?: { index: number; total: number };
  argv?: string[];
  execArgv?: string[];
  env?: object;
  randomize?: boolean;
  setup?(events: object): unknown;
  [other: string]: unknown;
}

const loop = binding('loop');
const process = loop.node.process();

function validateStrings(value: unknown, name: string): void {
  validateArray(value, name);
  for (const [at, item] of value.entries()) validateString(item, `${name}[${at}]`);
}

const validateGlobs = (value: unknown, name: string) => validateStrings([value].flat(), name);
const validatePercent = (value: unknown, name: string) => validateInteger(value, name, 0, 100);

const CHECKS: Record<string, (value: unknown, name: string) => void> = {
  ...Object.fromEntries(['watch', 'forceExit', 'only', 'randomize', 'coverage'].map((name) => [name, validateBoolean])),
  ...Object.fromEntries(['line', 'branch', 'function'].map((kind) => [`${kind}Coverage`, validatePercent])),
  files: validateArray,
  globPatterns: validateArray,
  randomSeed: validateUint32,
  cwd: validateString,
  globalSetupPath: validateString,
  setup: validateFunction,
  isolation: (value, name) => validateOneOf(value, name, ['process', 'none']),
  coverageExcludeGlobs: validateGlobs,
  coverageIncludeGlobs: validateGlobs,
  argv: validateStrings,
  execArgv: validateStrings,
  env: validateObject,
  shard(shard, name) {
    validateObject(shard, name);
    const { index, total } = shard as { index: number; total: number };
    validateInteger(total, `${name}.total`, 1);
    validateInteger(index, `${name}.index`, 1, total);
  },
};

function check(options: RunOptions): void {
  validateObject(options, 'options');
  checkOptions(options);
  for (const name in CHECKS)
    if ((options[name] ?? undefined) !== undefined) CHECKS[name](options[name], `options.${name}`);
  const { files, globPatterns, env, isolation } = options;
  if (files?.length && globPatterns?.length)
    throw invalidArgValue('options.globPatterns', globPatterns, "is not supported when specifying 'options.files'");
  if (env && isolation === 'none') throw invalidArgValue('options.env', env, "is not supported with isolation='none'");
  for (const name of ['watch', 'coverage', 'inspectPort', 'rerunFailuresFilePath'])
    if (options[name]) throw unsupported(`The option "${name}" of test.run`);
}

function readPatterns(given: unknown, name: string): RegExp[] {
  return [given].flat().map((pattern, at) => {
    if (typeof pattern === 'string' || pattern instanceof RegExp) return toPattern(pattern);
    throw invalidArgType(`options.${name}[${at}]`, ['string', 'RegExp'], pattern);
  });
}

function settingsOf(options: RunOptions): Settings {
  const settings = commandLineSettings();
  for (const name of ['concurrency', 'signal', 'timeout', 'only', 'forceExit', 'randomSeed'] as const)
    Object.assign(settings, { [name]: options[name] ?? settings[name] });
  for (const name of ['testNamePatterns', 'testSkipPatterns'] as const)
    if (options[name]) settings[name] = readPatterns(options[name], name);
  if ((options.testTagFilters ?? undefined) !== undefined)
    settings.testTagFilters = [options.testTagFilters as string].flat();
  if (options.randomize) settings.randomSeed ??= newSeed();
  if (options.globalSetupPath) settings.globalSetupPath = resolve(options.cwd ?? '', options.globalSetupPath);
  if (settings.concurrency === true) settings.concurrency = Math.max(binding('system').parallelism() - 1, 1);
  return settings;
}

function findFiles(patterns: string[], cwd: string): string[] {
  const { globSync } = require<{ globSync(patterns: string[], options: object): string[] }>('../fs');
  const isFolder = (pattern: string) => kindOf(resolve(cwd, pattern)) === 'directory';
  const wanted = (patterns.length > 0 ? patterns : ['.']).flatMap((pattern) =>
    isFolder(pattern) ? USUAL_NAMES.map((name) => `${pattern}/${name}`) : pattern,
  );
  const files = globSync(wanted, { cwd, exclude: (path: string) => /(?:^|\/)node_modules$/.test(path) }).sort();
  if (files.length > 0 || patterns.length === 0 || wanted.some((pattern) => /[*?[{(]/.test(pattern))) return files;
  loop.write(2, `Could not find '${patterns.join(', ')}'\n`);
  return process.exit(1);
}

/** A file that fails to load, or that has no tests, is a test itself. */
async function loadHere(harness: Harness, file: string, path: string): Promise<void> {
  const { root } = harness;
  const before = root.children.length;
  harness.entryFile = path;
  const loaded = importFromHere(urlOfPath(path));
  const hasFailed = await loaded.then(
    () => false,
    () => true,
  );
  if (hasFailed || root.children.length === before)
    root.add(new Test(harness, root, 'test', file, {}, () => loaded, { file: path, line: 1, column: 1 }));
}

function start(options: RunOptions, send: Send, prepare: () => unknown): Harness {
  const { cwd = process.cwd(), shard = { index: 1, total: 1 }, argv = [], execArgv = [], env } = options;
  const isIsolated = options.isolation !== 'none';
  const settings = settingsOf(options);
  const harness = new Harness(settings, send, false);
  let files = options.files ?? findFiles(options.globPatterns ?? [], cwd);
  files = files.filter((_, at) => at % shard.total === shard.index - 1);
  if (isIsolated && isChild()) {
    process.emitWarning('node:test run() is being called recursively within a test file. skipping running files.');
    files = [];
  }
  if (settings.randomSeed !== undefined)
    harness.root.diagnostics.push(`Randomized test order seed: ${settings.randomSeed}`);
  if (!isIsolated) process.env.NODE_TEST_WORKER_ID = '1';

  async function load(): Promise<void> {
    await harness.setUp();
    await prepare();
    for (const [at, file] of files.entries()) {
      const child = { argv, execArgv, cwd, env, workerId: (at % Number(settings.concurrency || 1)) + 1 };
      if (!isIsolated) await loadHere(harness, file, resolve(cwd, file));
      else require<typeof import('./file-process')>('./file-process').addFile(harness, file, resolve(cwd, file), child);
    }
    await harness.root.openOnceBuilt();
    if (files.length === 0) harness.finished(harness.root);
  }
  inScope({ test: harness.root }, load).catch((error) => harness.abandon(error));
  return harness;
}

export function run(options: RunOptions = {}): object {
  check(options);
  const [events, send] = openEventStream();
  start(options, send, () => options.setup?.(events));
  return events;
}

function readShard(): RunOptions['shard'] {
  const given = lastValue('--test-shard');
  if (given === undefined) return undefined;
  if (!/^\d+\/\d+$/.test(given)) throw invalidArgValue('--test-shard', given, 'must be in the form of <index>/<total>');
  const [index, total] = given.split('/').map(Number);
  return { index, total };
}

export function runCommandLine(globPatterns: string[]): void {
  const isolation = lastValue('--test-isolation') ?? lastValue('--experimental-test-isolation');
  const concurrency = isolation !== 'none' && (Number(lastValue('--test-concurrency')) || true);
  const options = { globPatterns, isolation, concurrency, shard: readShard() };
  check(options);
  const output = openOutput((error) => harness.abandon(error));
  const send: Send = (event) => {
    if (event?.type === 'test:summary' && !event.data.success) process.exitCode = 1;
    output.send(event);
  };
  // With isolation, `--import` is only for each file's own process.
  if (isolation !== 'none') requireFirst();
  const loadFirst = () => isolation === 'none' && new Promise<void>(preload);
  const harness: Harness = start(options, send, loadFirst);
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => harness.interrupt());
  harness.flushed = output.flushed;
  harness.endsEarly = isolation !== 'none';
}
