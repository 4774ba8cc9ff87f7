// Starts the project's Vitest with a pool that runs nothing, and only keeps the messages that would start each worker.
import { EventEmitter } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';

const HAS_STAND_IN = /^(jsdom|happy-dom)$/;

/** Vitest takes these by their paths. The first two are loaded in the simulation. */
const MODULES = {
  'vitest-environment.mjs': `export default {
    ...globalThis[Symbol.for('rondo.environment')],
    [globalThis[Symbol.for('rondo.worker')] ? 'transformMode' : 'viteEnvironment']:
      globalThis[Symbol.for('rondo.worker')] ? 'web' : 'client',
  };`,
  'vitest-worker.mjs': "export default globalThis[Symbol.for('rondo.worker')];",
  'vitest-pool.mjs': "export default () => globalThis[Symbol.for('rondo.pool')];",
};

function poolSince4(keep) {
  const createPoolWorker = ({ project, env, execArgv }) => {
    const events = new EventEmitter();
    const reply = (type) => setImmediate(() => events.emit('message', { type, __vitest_worker_response__: true }));
    let start;
    return {
      name: 'rondo',
      on: (event, listener) => events.on(event, listener),
      off: (event, listener) => events.off(event, listener),
      deserialize: (data) => data,
      async start() {},
      async stop() {},
      send(message) {
        if (message.type === 'start') start = message;
        for (const file of message.type === 'run' ? message.context.files : []) {
          keep(project, { env, execArgv, start, run: { ...message, context: { ...message.context, files: [file] } } });
        }
        if (message.type) reply({ start: 'started', run: 'testfileFinished', stop: 'stopped' }[message.type]);
      },
    };
  };
  return { name: 'rondo', createPoolWorker };
}

/** Vitest 3 leaves a file's environment for the pool to find. */
function environmentOf({ moduleId, project: { config } }) {
  const source = fs.readFileSync(moduleId, 'utf8');
  const byGlob = config.environmentMatchGlobs?.find(([glob]) =>
    path.matchesGlob(moduleId, path.resolve(config.root, glob)),
  );
  const name = /@(?:vitest|jest)-environment\s+([\w-]+)\b/.exec(source)?.[1] ?? byGlob?.[1] ?? config.environment;
  const options = /@(?:vitest|jest)-environment-options\s+(\{.*\})/.exec(source)?.[1];
  return { name, options: options ? { [name === 'happy-dom' ? 'happyDOM' : name]: JSON.parse(options) } : null };
}

function poolOf3(keep, folder) {
  const runTests = async (specs) => {
    for (const spec of specs) {
      const { project, moduleId: filepath } = spec;
      const context = {
        pool: 'forks',
        config: project.serializedConfig,
        files: [{ filepath }],
        environment: environmentOf(spec),
        workerId: 1,
        projectName: project.name,
        providedContext: project.getProvidedContext(),
      };
      const env = { TEST: 'true', VITEST: 'true', VITEST_MODE: 'RUN', ...process.env, ...project.config.env };
      const mode = project.vite.config.isProduction ? 'production' : 'development';
      const conditions = project.vite.config.ssr.resolve?.conditions ?? [mode];
      const execArgv = conditions.map((name) => `--conditions=${name.replace('development|production', mode)}`);
      keep(project, { env, execArgv, run: { context } });
    }
  };
  globalThis[Symbol.for('rondo.pool')] = { name: 'rondo', runTests, collectTests: runTests };
  return `${folder}/vitest-pool.mjs`;
}

/** Vitest 5 sends a module's map apart from its code. */
function withInlineMap(result) {
  if (!result?.sourceMap || !result.code) return result;
  const map = typeof result.sourceMap === 'string' ? result.sourceMap : JSON.stringify(result.sourceMap);
  const comment = `//# sourceMappingURL=data:application/json;base64,${Buffer.from(map).toString('base64')}`;
  return { ...result, code: `${result.code}\n${comment}\n` };
}

export async function start({ root, major, args, paths, folder, importFrom }) {
  for (const [name, text] of Object.entries(MODULES)) fs.writeFileSync(`${folder}/${name}`, text);
  Object.assign(process.env, { TEST: 'true', VITEST: 'true', NODE_ENV: process.env.NODE_ENV ?? 'test' });
  const { createVitest, createMethodsRPC, parseCLI } = await importFrom(root, 'vitest/node');
  const { filter, options: given } = parseCLI(['vitest', ...args]);
  const kept = [];
  const keep = (project, messages) => kept.push({ project, messages });
  const pool = major === 3 ? poolOf3(keep, folder) : poolSince4(keep);
  const options = {
    ...given,
    ...(given.dom && { environment: 'happy-dom' }),
    ...{ run: true, watch: false, ui: false, api: false, update: false, cache: false, passWithNoTests: true },
    ...(major > 4 ? { fsModuleCache: false } : { experimental: { ...given.experimental, fsModuleCache: false } }),
    ...{ reporters: [{}], coverage: { enabled: false }, typecheck: { enabled: false } },
  };
  const vitest = await createVitest(...(major < 5 ? ['test'] : []), options, { cacheDir: `${folder}/vite` });
  for (const { config, name } of vitest.projects) {
    if (config.browser?.enabled) throw new Error(`${name || 'it'} runs in a real browser, which rondo does not drive`);
    Object.assign(config, major === 3 ? { pool, poolMatchGlobs: [] } : { pool: 'rondo', poolRunner: pool });
  }
  const filters = paths.map((each) => path.resolve(root, each));
  if ((await vitest.globTestSpecifications(paths.length > 0 ? filters : filter)).length > 0) {
    const { unhandledErrors } = await vitest.start(paths.length > 0 ? filters : filter);
    if (unhandledErrors.length > 0) throw unhandledErrors[0];
  }

  const fileOf = ({ messages }) => path.relative(root, messages.run.context.files[0].filepath);
  const contextOf = ({ messages }) => (messages.start ?? messages.run).context;
  for (const each of kept) {
    const { config } = contextOf(each);
    Object.assign(config, { bail: 0, disableConsoleIntercept: true, allowOnly: true, detectAsyncLeaks: false });
    config.snapshotOptions.updateSnapshot = 'none';
    config.sequence.seed = vitest.config.sequence.shuffle ? (given.sequence?.seed ?? 1) : 1;
    each.methods = createMethodsRPC(each.project, { cacheFs: false });
  }
  const standIn = `${folder}/vitest-environment.mjs`;
  return {
    units: kept.map((each, index) => ({
      index,
      file: fileOf(each),
      project: each.project.name || undefined,
      hasStandIn: HAS_STAND_IN.test(contextOf(each).environment.name),
    })),
    start: (index) => kept[index].messages,
    async call(index, method, args) {
      if (method === 'fetch' && args[0].endsWith(standIn)) {
        return { externalize: major === 3 ? standIn : `${pathToFileURL(standIn)}`, type: 'module' };
      }
      return withInlineMap(await kept[index].methods[method](...args.map((arg) => arg ?? undefined)));
    },
    close: () => vitest.close(),
  };
}
