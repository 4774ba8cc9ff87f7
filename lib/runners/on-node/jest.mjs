// Starts the project's Jest with a runner that runs nothing, and only keeps each test file's context.
import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';

/** Jest takes classes by their paths. */
const MODULES = {
  'jest-runner.cjs': "module.exports = globalThis[Symbol.for('rondo.runner')];",
  'jest-reporter.cjs': "module.exports = globalThis[Symbol.for('rondo.reporter')];",
};

const folderOf = (from, name) => path.dirname(createRequire(`${from}/`).resolve(`${name}/package.json`));

export async function start({ root, major, args, paths, folder }) {
  for (const [name, text] of Object.entries(MODULES)) fs.writeFileSync(`${folder}/${name}`, text);
  process.env.NODE_ENV ??= 'test';
  const cli = folderOf(folderOf(root, 'jest'), 'jest-cli');
  const core = folderOf(cli, '@jest/core');
  const runner = folderOf(core, 'jest-runner');
  const load = createRequire(`${runner}/`);

  const tests = [];
  let globalConfig;
  const events = new EventEmitter();
  globalThis[Symbol.for('rondo.runner')] = class {
    constructor(config) {
      globalConfig = config;
    }
    async runTests(more) {
      tests.push(...more);
    }
  };
  // The run goes on to its global teardown only when this helper is closed.
  globalThis[Symbol.for('rondo.reporter')] = class {
    onRunComplete() {
      events.emit('caught');
      return once(events, 'closed');
    }
  };
  const given = await load(major === 29 ? `${cli}/build/run` : cli).buildArgv(args);
  const argv = {
    ...given,
    ...(paths.length > 0 && { _: paths.map((each) => path.resolve(root, each).replace(/[^\w/]/g, '\\$&')) }),
    ...{ watch: false, watchAll: false, watchman: false, updateSnapshot: false, ci: true, passWithNoTests: true },
    ...{ coverage: false, collectCoverage: false, json: false, outputFile: undefined, onlyChanged: false },
    runner: `${folder}/jest-runner.cjs`,
    reporters: [`${folder}/jest-reporter.cjs`],
    cacheDirectory: path.join(os.tmpdir(), `jest_${process.getuid().toString(36)}`),
  };
  const finished = load(core).runCLI(argv, given.projects ?? [root]);
  await Promise.race([once(events, 'caught'), finished]);
  tests.sort((one, other) => (one.path < other.path ? -1 : 1));

  const contexts = [...new Set(tests.map(({ context }) => context))];
  const nameOf = (context) =>
    contexts.length > 1 ? (context.config.displayName?.name ?? `${contexts.indexOf(context) + 1}`) : undefined;
  const projects = new Map();
  for (const context of contexts) {
    // The configuration is part of each key of Jest's cache, and the path of this runner is new each time.
    const config = { ...context.config, runner: load.resolve('jest-runner') };
    const transformer = await load('@jest/transform').createScriptTransformer(config);
    projects.set(nameOf(context) ?? null, { moduleMap: context.moduleMap, transformer });
  }

  const starts = tests.map(({ path: file, context }) => {
    const { parse, extract } = load('jest-docblock');
    const docblockPragmas = parse(extract(fs.readFileSync(file, 'utf8')));
    const { 'jest-environment': name, 'jest-environment-options': options = '{}' } = docblockPragmas;
    const { config } = context;
    const testEnvironment = name
      ? load('jest-resolve').resolveTestEnvironment({
          ...config,
          testEnvironment: name,
          requireResolveFunction: load.resolve,
        })
      : config.testEnvironment;
    const testEnvironmentOptions = { ...config.testEnvironmentOptions, ...JSON.parse(options) };
    return {
      path: file,
      folder: runner,
      kind: /\/jest-environment-(node|jsdom)\//.exec(testEnvironment)?.[1],
      env: { ...process.env, JEST_WORKER_ID: '1' },
      config: { ...config, testEnvironment, testEnvironmentOptions },
      globalConfig: { ...globalConfig, seed: given.seed ?? 1 },
      docblockPragmas,
    };
  });
  return {
    units: tests.map((test, index) => ({
      index,
      file: path.relative(root, test.path),
      project: nameOf(test.context),
      hasStandIn: starts[index].kind !== undefined,
    })),
    start: (index) => starts[index],
    moduleMap: (project) => projects.get(project).moduleMap.toJSON(),
    resolve: (method, args) => load('jest-resolve').default[method](...args),
    /** Null if the file stays as it is. */
    async transform(project, method, file, options) {
      const source = fs.readFileSync(file, 'utf8');
      const result = await projects.get(project).transformer[method](file, options, source);
      const code = result.code ?? result;
      return code === source ? null : code;
    },
    close() {
      events.emit('closed');
      return finished;
    },
  };
}
