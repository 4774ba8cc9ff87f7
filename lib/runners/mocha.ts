/** Mocha's own command line runs in the simulation, so the configuration and the files are as it finds them. */
import { kindOf, readText } from '../base/files';
import { detachedModule, Module } from '../loader/modules/commonjs';
import { takeOverLoader } from '../loader/modules/packages';
import { applyNodeOptions } from './node-options';
import { commandOf, folderOfPackage, importFrom, requireFrom } from './packages';
import { allBut, passedInTap, writeScript } from './real-runs';
import type { Identity, Project, Runner } from './runner';
import { nowWithoutDelays, withWatchdogs } from './watchdog';

interface Runnable {
  file?: string;
  parent?: Runnable;
  pending: boolean;
  titlePath(): string[];
  isPending(): boolean;
  retries(count: number): void;
}

interface Suite extends Runnable {
  suites: Suite[];
  tests: Runnable[];
  bail(bails: boolean): void;
}

interface MochaRunner {
  suite: Suite;
  run(...args: unknown[]): unknown;
  hook(name: string, next: () => void): void;
  on(event: string, listener: (runnable: Runnable, error: unknown) => void): void;
}

interface Mocha {
  files: string[];
  suite: { on(event: 'pre-require', listener: (scope: unknown, file?: string) => void): void };
  loadFilesAsync(...args: unknown[]): Promise<void>;
}

interface Options extends Record<string, unknown> {
  _: string[];
  require?: string[];
  'node-option'?: string[];
}

function watch(runner: MochaRunner): void {
  const session: typeof import('./session') = require('./session');
  const fileOf = (runnable?: Runnable): string | undefined =>
    runnable && (runnable.file ? session.fromRoot(runnable.file) : fileOf(runnable.parent));
  const identify = (test: Runnable): Identity => ({ file: fileOf(test) ?? '', titles: test.titlePath() });
  const prune = (suite: Suite): Runnable[] => {
    suite.bail(false);
    suite.tests = suite.tests.filter((test) => session.isNamed(identify(test).file));
    return [...suite.tests, ...suite.suites.flatMap(prune)];
  };
  session.collected(prune(runner.suite).map(identify));

  // A test has no event for the end of its hooks, so it ends with whatever comes next.
  let current: { test: Runnable; running: ReturnType<typeof session.begin> } | undefined;
  const settle = () => {
    if (current?.running) session.end(current.running, current.test.isPending());
    current = undefined;
  };
  const { hook } = runner;
  runner.hook = (name, next) => {
    if (name.endsWith('All')) {
      settle();
      session.enter(fileOf(runner.suite));
    }
    if (session.hasEnded()) return;
    if (current && !current.running) next();
    else hook.call(runner, name, next);
  };
  runner.on('test', (test) => {
    settle();
    test.retries(0);
    test.retries = () => 0;
    current = { test, running: session.begin(identify(test)) };
    test.pending ||= !current.running;
  });
  runner.on('pending', (test) => {
    if (test === current?.test) return;
    settle();
    session.skipped(identify(test));
  });
  runner.on('fail', (runnable, error) => (current ? session.fail(error) : session.faultIn(fileOf(runnable), error)));
  runner.on('end', () => {
    settle();
    session.finish();
  });
}

/** Some of its modules have become `.cjs`. */
const moduleIn = (folder: string, name: string) =>
  `./lib/cli/${name}${kindOf(`${folder}/lib/cli/${name}.cjs`) ? '.cjs' : ''}`;

function optionsOf({ args, paths }: Project, folder: string): Options {
  const { loadOptions } = requireFrom<{ loadOptions(args: string[]): Options }>(folder, moduleIn(folder, 'options'));
  const options = loadOptions(args);
  // A folder only narrows the files that the project names, since it may hold helpers and fixtures too.
  const added = options._.length > 0 ? paths.filter((path) => kindOf(path) === 'file') : paths;
  options._ = [...options._, ...added.map((path) => path || '.')];
  return options;
}

function watchLoading(folder: string): void {
  const session: typeof import('./session') = require('./session');
  const exports = requireFrom<{ default?: unknown }>(folder, folder);
  const { prototype } = (exports.default ?? exports) as { prototype: Mocha };
  const { loadFilesAsync } = prototype;
  prototype.loadFilesAsync = async function (...args) {
    prototype.loadFilesAsync = loadFilesAsync;
    this.files = this.files.filter((file) => !session.plan.skip.includes(session.fromRoot(file)));
    this.suite.on('pre-require', (_, file) => session.enter(file ? session.fromRoot(file) : undefined));
    await loadFilesAsync.apply(this, args);
    session.enter(undefined);
  };
}

/** Before 11, Mocha needs this file to be CommonJS, as it was to Node 24. The project then runs on such a Node. */
function loadOldYargs(folder: string): void {
  const file = `${folderOfPackage('yargs', folder)}/yargs`;
  if (kindOf(file) !== 'file') return;
  const module = detachedModule(file);
  module._compile(readText(file), file, 'commonjs');
  Module._cache[file] = Object.assign(module, { loaded: true });
}

/** It keeps the `Date` that it finds, to time each test. */
function loadRunnable(folder: string): void {
  globalThis.Date = class extends Date {
    constructor() {
      super(nowWithoutDelays());
    }
  } as DateConstructor;
  withWatchdogs(() => requireFrom(folder, './lib/runnable.js'));
  globalThis.Date = Date;
}

async function run(project: Project): Promise<void> {
  const folder = folderOfPackage('mocha', project.root) as string;
  require<NodeProcess>('../node/process').argv.splice(1, Infinity, commandOf('mocha', project.root), ...project.args);
  loadRunnable(folder);
  if (project.major < 11) loadOldYargs(folder);
  watchLoading(folder);
  const exports = requireFrom<{ Runner?: unknown }>(folder, './lib/runner.js');
  const { prototype } = (exports.Runner ?? exports) as { prototype: MochaRunner };
  const { run: runSuite } = prototype;
  prototype.run = function (...args) {
    prototype.run = runSuite;
    watch(this);
    return runSuite.apply(this, args);
  };

  const { 'node-option': forNode = [], ...options } = optionsOf(project, folder);
  const { isNodeFlag } = requireFrom<{ isNodeFlag(name: string): boolean }>(folder, moduleIn(folder, 'node-flags'));
  for (const name of Object.keys(options).filter((key) => isNodeFlag(key))) {
    forNode.push(...[options[name]].flat().map((value) => (value === true ? name : `${name}=${value}`)));
    delete options[name];
  }
  await applyNodeOptions([...project.nodeArgs, ...forNode.map((option) => `--${option}`)]);
  options.require = options.require?.filter((id) => !takeOverLoader(id)) ?? [];
  Object.assign(options, { parallel: false, watch: false, reporter: 'base', R: 'base' });
  const { main } = await importFrom<{ main(args: string[], options: object): void }>(folder, './lib/cli/cli.js');
  main([], options);
}

export const mocha: Runner = {
  majors: [8, 9, 10, 11, 12],
  packages: ['mocha'],
  sharesProcess: true,
  units: () => [{}],
  run,
  onNode({ root, args }, { file }, without, report) {
    const hooks = `${report}.cjs`;
    writeScript('mocha.cjs', hooks);
    const selection = [
      `--require=${hooks}`,
      ...without.files.map((each) => `--ignore=${each}`),
      ...allBut('--grep', without.titles),
    ];
    return {
      args: [commandOf('mocha', root), ...args, ...selection, '--no-parallel', '--reporter=tap', file],
      env: { RONDO_TEST_FILE: `${root}/${file}` },
      passed: passedInTap,
    };
  },
};
