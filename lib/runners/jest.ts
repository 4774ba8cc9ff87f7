/** Jest's runtime and jest-circus run in the simulation. The project's Jest resolves and transforms in on-node/jest.mjs. */
import { readText } from '../base/files';
import { applyNodeOptions } from './node-options';
import { commandOf, folderOfPackage, requireFrom } from './packages';
import { allBut, passedInJson } from './real-runs';
import type { Identity, Project, Runner, Unit } from './runner';
import type { Running } from './session';
import { withWatchdogs } from './watchdog';

/** What the helper knows of a test file. */
export interface Start {
  path: string;
  /** Of jest-runner, whose packages are the ones to load. */
  folder: string;
  env: Record<string, string>;
  globalConfig: object;
  docblockPragmas: object;
  /** `node` or `jsdom`, if the environment is one of Jest's own. */
  kind?: string;
  config: {
    testRunner: string;
    testEnvironment: string;
    setupFiles: string[];
    transformIgnorePatterns: string[];
    globals: object;
    testEnvironmentOptions: { url?: string; html?: string; customExportConditions?: string[] };
  };
}

interface Block {
  name: string;
  parent?: Block;
  children?: Block[];
  mode?: string;
  concurrent?: boolean;
  errors: unknown[];
}

interface CircusEvent {
  name: string;
  test: Block;
  error?: unknown;
}

interface CircusState {
  rootDescribeBlock: Block;
  unhandledErrors: unknown[];
  hasFocusedTests: boolean;
  testNamePattern?: RegExp | null;
}

export interface Environment {
  global: Record<string | symbol, unknown>;
  setup?(): unknown;
  handleTestEvent?(event: CircusEvent, state: CircusState): unknown;
}

interface Runtime {
  requireModule(path: string): unknown;
  requireInternalModule(path: string, ...rest: unknown[]): unknown;
  unstable_shouldLoadAsEsm(path: string): boolean;
  unstable_importModule(path: string): Promise<unknown>;
}

interface RuntimeClass {
  new (...args: unknown[]): Runtime;
  createResolver(config: object, moduleMap: unknown): unknown;
}

const session = () => require<typeof import('./session')>('./session');

const titlesOf = (block: Block): string[] => (block.parent ? [...titlesOf(block.parent), block.name] : []);
const testsIn = (block: Block): Block[] => block.children?.flatMap(testsIn) ?? [block];

/** Circus keeps an error beside one that has the stack of the test's declaration. */
function report(errors: unknown[], running?: Running): void {
  for (const entry of errors) {
    const [error, origin] = Array.isArray(entry) ? entry : [entry];
    const placed = typeof error === 'string' ? { message: error.split('\n')[0], stack: origin?.stack } : error;
    session().fail(placed ?? origin, running);
  }
}

function watch(environment: Environment, file: string): void {
  const { begin, end, skipped, collected, note } = session();
  const identify = (test: Block): Identity => ({ file, titles: titlesOf(test) });
  const isSkipped = (block?: Block): boolean =>
    block !== undefined && (block.mode === 'skip' || isSkipped(block.parent));
  const own = environment.handleTestEvent?.bind(environment);
  let running: Running | undefined;
  environment.handleTestEvent = async (event, state) => {
    const { name, test } = event;
    if (own) await own(event, state);
    if (name === 'run_start') {
      const tests = testsIn(state.rootDescribeBlock);
      if (tests.length === 0) session().fail('The file has no test.');
      if (tests.some(({ concurrent }) => concurrent)) note('concurrent');
      for (const each of tests) each.concurrent = false;
      delete environment.global[Symbol.for('RETRY_TIMES')];
      collected(tests.map(identify));
    } else if (name === 'test_start') {
      const isLeftOut =
        isSkipped(test) ||
        test.mode === 'todo' ||
        (state.hasFocusedTests && !test.mode) ||
        state.testNamePattern?.test(titlesOf(test).join(' ')) === false;
      if (isLeftOut) skipped(identify(test));
      else if (!(running = begin(identify(test)))) test.mode = 'skip';
    } else if ((name === 'test_done' || name === 'test_skip') && running) {
      const ended = running;
      running = undefined;
      report(test.errors, ended);
      await end(ended, name === 'test_skip');
    } else if (name === 'error' && session().hasEnded()) {
      session().fail(event.error);
    } else if (name === 'run_finish') {
      report(state.unhandledErrors);
    }
  };
}

/** The last step of resolving needs a native add-on in Jest 30, and may be the project's own. So Node takes it. */
function resolveOnNode(resolver: Record<string, unknown>): void {
  resolver.findNodeModule = (...args: unknown[]) => session().ask('resolve', 'findNodeModule', args);
  resolver.findNodeModuleAsync = async (...args: unknown[]) => session().ask('resolve', 'findNodeModuleAsync', args);
}

function remoteTransformer(unit: Unit, { transformIgnorePatterns }: Start['config']): object {
  const ignored = transformIgnorePatterns.map((pattern) => new RegExp(pattern));
  const call = (method: string, file: string, options?: object) =>
    session().ask<string | null>('transform', unit.project, method, file, options);
  const change = (method: string, file: string, options: { isInternalModule?: boolean }) =>
    options.isInternalModule || ignored.some((pattern) => pattern.test(file)) ? null : call(method, file, options);
  const transform =
    (method: string) =>
    (file: string, options: object, source = readText(file)) => ({
      code: change(method, file, options) ?? source.replace(/^#!.*/, ''),
      originalCode: source,
      sourceMapPath: null,
    });
  return {
    transform: transform('transform'),
    transformAsync: async (file: string, options: object, source?: string) =>
      transform('transformAsync')(file, options, source),
    transformJson: (file: string, options: object, source: string) => change('transformJson', file, options) ?? source,
    canTransformSync: (file: string) => call('canTransformSync', file),
  };
}

async function run({ nodeArgs }: Project, unit: Unit): Promise<void> {
  const { ask, plan, finish } = session();
  const start = ask<Start>('start', unit.index);
  const { path, folder, config, globalConfig } = start;
  Object.assign(require<NodeProcess>('../node/process').env, start.env);
  await applyNodeOptions(nodeArgs);
  const load = <Exports>(id: string) => {
    const exports = requireFrom<Exports & { default?: Exports }>(folder, id);
    return exports.default ?? exports;
  };
  if (!config.testRunner.includes('jest-circus')) binding('loop').refuse('only jest-circus can run the tests of Jest.');
  const framework = load<(...args: unknown[]) => Promise<unknown>>(config.testRunner);
  const JestRuntime = load<RuntimeClass>('jest-runtime');
  resolveOnNode(load('jest-resolve'));
  const maps = load<{ getModuleMapFromJSON(json: unknown): unknown }>('jest-haste-map');
  const resolver = JestRuntime.createResolver(config, maps.getModuleMapFromJSON(ask('moduleMap', unit.project)));
  const environments: typeof import('./jest-environment') = require('./jest-environment');
  const environment = unit.hasStandIn && !plan.isReal ? environments.standIn(start) : environments.real(start);
  const transformer = remoteTransformer(unit, config);
  // In Jest 29 this file loads Babel for each test file, to write snapshots, which never happens here.
  // Jest would take an empty text for none.
  const sources = new Map([[`${folderOfPackage('jest-snapshot', folder)}/build/InlineSnapshots.js`, ';']]);
  const coverage = { collectCoverage: false, collectCoverageFrom: [], coverageProvider: 'babel' };
  const runtime = new JestRuntime(config, environment, resolver, transformer, sources, coverage, path, globalConfig);

  for (const file of config.setupFiles) {
    const exports = runtime.unstable_shouldLoadAsEsm(file)
      ? await runtime.unstable_importModule(file)
      : runtime.requireModule(file);
    if (typeof exports === 'function') await exports();
  }
  await environment.setup?.();
  watch(environment, unit.file as string);
  // The first of Jest's own modules to be asked for is circus.
  const { requireInternalModule } = runtime;
  runtime.requireInternalModule = (...args) => {
    runtime.requireInternalModule = requireInternalModule;
    return withWatchdogs(() => runtime.requireInternalModule(...args), environment.global);
  };
  await framework(globalConfig, config, environment, runtime, path);
  finish();
}

export const jest: Runner = {
  majors: [29, 30],
  packages: ['jest-circus'],
  run,
  onNode({ root, args }, { file }, { titles: without }, report) {
    const quiet = ['--json', `--outputFile=${report}`, '--ci', '--coverage=false', '--watch=false', '--watchAll=false'];
    const kept = args.filter((word) => !/^(-u|--updateSnapshot|--coverage|--watch|--watchAll|--ci)$/.test(word));
    const selection = [...allBut('--testNamePattern', without), '--runTestsByPath', file];
    return { args: [commandOf('jest', root), ...kept, ...quiet, ...selection], passed: passedInJson };
  },
};
