/** Vitest's worker runs in the simulation. The project's own Vite serves it from on-node/vitest.mjs. */
import { applyNodeOptions, optionsIn } from './node-options';
import { commandOf, folderOfPackage, importFrom } from './packages';
import { allBut, passedInJson } from './real-runs';
import type { Identity, Project, Runner, Unit } from './runner';
import type { Running } from './session';
import { lendTimers, nowWithoutDelays, startWatchdog } from './watchdog';

interface Task {
  type: string;
  name: string;
  mode: string;
  suite?: Task;
  tasks?: Task[];
  filepath?: string;
  concurrent?: boolean;
  result?: { state: string; errors?: unknown[] };
}

interface TestRunner {
  onBeforeCollect?(): unknown;
  onBeforeRunFiles?(files: Task[]): unknown;
  onBeforeRunTask?(test: Task): unknown;
  onAfterRunTask?(test: Task): unknown;
  onBeforeRunSuite?(suite: Task): unknown;
  onAfterRunSuite?(suite: Task): unknown;
  onAfterRunFiles?(files: Task[]): unknown;
}

interface Environment {
  name: string;
  options?: Record<string, { url?: string; html?: string }>;
}

/** What the helper has caught of the messages that start a worker. Vitest 3 has only a `run`. */
interface Start {
  env: Record<string, string>;
  execArgv: string[];
  start?: { context: { environment: Environment; config: { environmentOptions?: Environment['options'] } } };
  run: { context: { environment: Environment; config: { environmentOptions?: Environment['options'] } } };
}

interface Message {
  type?: string;
  error?: unknown;
  /** A call: its method, its arguments and its number. */
  m?: string;
  a?: unknown[];
  i?: string;
}

const timers = binding('timers');
const session = () => require<typeof import('./session')>('./session');

const FOR_VITE = /^(fetch|resolve|resolveId|transform|getSourceMap)$/;

function titlesOf(task?: Task): string[] {
  return task && !task.filepath ? [...titlesOf(task.suite), task.name] : [];
}

const tasksIn = (task: Task): Task[] => [task, ...(task.tasks?.flatMap(tasksIn) ?? [])];

function watch(prototype: TestRunner, file: string, beforeCollect: () => void): void {
  const { begin, end, fail, skipped, collected, note, finish } = session();
  const identify = (test: Task): Identity => ({ file, titles: titlesOf(test) });
  const seen = new Set<Task>();
  let current: { test: Task; running: Running } | undefined;
  // A test that skips itself is not followed by `onAfterRunTask`.
  const settle = () => {
    if (!current) return undefined;
    const { test, running } = current;
    current = undefined;
    if (test.result?.state === 'fail') for (const error of test.result.errors ?? ['It failed.']) fail(error, running);
    return end(running, test.result?.state === 'skip');
  };
  const hooks: TestRunner = {
    onBeforeCollect: beforeCollect,
    onBeforeRunFiles(files) {
      const tasks = files.flatMap(tasksIn);
      if (tasks.some((task) => task.concurrent)) note('concurrent');
      for (const task of tasks) Object.assign(task, { concurrent: false, retry: 0, repeats: 0 });
      if (!files.some((task) => task.result?.errors))
        collected(tasks.filter((task) => task.type === 'test').map(identify));
    },
    onBeforeRunSuite: settle,
    onBeforeRunTask(test) {
      const pause = settle();
      if (pause || (test.mode !== 'run' && test.mode !== 'queued')) return pause;
      seen.add(test);
      const running = begin(identify(test));
      if (running) current = { test, running };
      else test.mode = 'skip';
      return undefined;
    },
    onAfterRunTask: settle,
    onAfterRunSuite: settle,
    onAfterRunFiles(files) {
      for (const task of files.flatMap(tasksIn)) {
        if (task.type !== 'test') for (const error of task.result?.errors ?? []) fail(error);
        else if (!seen.has(task)) skipped(identify(task));
      }
      // Rejections that nothing handles are reported before then.
      timers.setImmediate(finish);
    },
  };
  for (const [name, hook] of Object.entries(hooks) as [keyof TestRunner, (task: unknown) => unknown][]) {
    const original = prototype[name] as ((task: unknown) => unknown) | undefined;
    prototype[name] = function (this: TestRunner, task?: unknown) {
      return hook(task) ?? original?.call(this, task);
    };
  }
}

/** Stands where the channel to Vitest's main process would. */
function openChannel(unit: Unit, onNotice: (message: Message) => void) {
  const listeners = new Set<(message: unknown) => void>();
  const send = (message: unknown) => {
    for (const listener of listeners) listener(message);
  };
  const answer = ({ m: method, a: args = [], i }: Message) => {
    try {
      const isForNode = FOR_VITE.test(method as string) || method === 'resolveSnapshotPath';
      send({ t: 's', i, r: isForNode ? session().ask('call', unit.index, method, args) : null });
    } catch (error) {
      send({ t: 's', i, e: error });
    }
  };
  const post = (message: Message) => {
    if (message.m === 'onUnhandledError') session().fail(message.a?.[0]);
    if (!message.m) onNotice(message);
    // A module takes a trip to another process, so it never comes within the same turn of the loop.
    else if (FOR_VITE.test(message.m)) timers.setImmediate(() => answer(message));
    else if (message.i) binding('loop').queueMicrotask(() => answer(message));
  };
  const on = (listener: (message: unknown) => void) => void listeners.add(listener);
  return { send, ends: { post, on, off: (listener: (message: unknown) => void) => void listeners.delete(listener) } };
}

/** Time-outs and the batching of reports share their `setTimeout` with `vi.waitFor`, which belongs to the test. */
function startTimer(callback: () => void, delay: number, ...rest: unknown[]): unknown {
  const source = `${callback}`;
  if (source.includes('rejectTimeoutError')) return startWatchdog(callback, delay);
  return /\bcall\.(apply|bind)\(this\b/.test(source)
    ? undefined
    : (timers.setTimeout as typeof startWatchdog)(callback, delay, ...rest);
}

/** Has Vitest load `rondo-dom` as it would an environment of the project's. The helper makes that module. */
function standIn({ start, run }: Start): void {
  const { environment, config } = (start ?? run).context;
  const { name } = environment;
  const options = (environment.options ?? config.environmentOptions)?.[name === 'jsdom' ? name : 'happyDOM'];
  const setup = () => {
    const { openWindow }: typeof import('./window') = require('./window');
    openWindow({ like: name, from: session().plan.project.root, url: 'http://localhost:3000/', ...options });
    return { teardown() {} };
  };
  Object.defineProperty(globalThis, Symbol.for('rondo.environment'), { value: { name, setup } });
  environment.name = `${session().plan.folder}/vitest-environment.mjs`;
}

async function run({ root, major, nodeArgs }: Project, unit: Unit): Promise<void> {
  const { ask, plan, fail } = session();
  const process = require<NodeProcess>('../node/process');
  const folder = folderOfPackage('vitest', root) as string;
  const messages = ask<Start>('start', unit.index);
  Object.assign(process.env, messages.env);
  // Vitest's own preload only hides warnings.
  const forNode = optionsIn(messages.execArgv).filter((option) => !option.includes('/node_modules/vitest/'));
  await applyNodeOptions([...nodeArgs, ...forNode]);
  if (unit.hasStandIn && !plan.isReal) standIn(messages);

  const takeBack = lendTimers(startTimer);
  const { send, ends } = openChannel(unit, ({ type, error }) => {
    if (error) fail(error);
    if (error || type === 'testfileFinished') session().finish();
    else if (type === 'started') send(messages.run);
  });
  type Exports = Record<string, (...args: unknown[]) => unknown>;
  // It keeps the `performance.now` that it finds, to time each test.
  const load = (specifier: string) => {
    const { performance } = globalThis as unknown as { performance: { now?: unknown } };
    Object.defineProperty(performance, 'now', { value: nowWithoutDelays, configurable: true });
    return importFrom<Exports>(folder, specifier).finally(() => delete performance.now);
  };
  if (major === 3) {
    // Its pool's module, which the worker imports for a number, would run a command to count the cores.
    Object.assign(process, { __tinypool_state__: { workerId: 1 } });
    const children = require<{ execSync: unknown }>('../node/child_process');
    const { execSync } = children;
    children.execSync = () => '1';
    const { runVitestWorker, runBaseTests, provideWorkerState } = await load('vitest/workers');
    children.execSync = execSync;
    require<typeof import('../node/module')>('../node/module').syncBuiltinESMExports();
    const runTests = async (state: unknown) => {
      provideWorkerState(globalThis, state);
      watch((await load('vitest/runners')).VitestTestRunner.prototype, unit.file as string, takeBack);
      await runBaseTests('run', state);
    };
    const worker = { getRpcOptions: () => ends, runTests };
    Object.defineProperty(globalThis, Symbol.for('rondo.worker'), { value: worker });
    await runVitestWorker({ ...messages.run.context, worker: `${plan.folder}/vitest-worker.mjs` });
    return;
  }
  const { init, runBaseTests, setupEnvironment } = await load('vitest/worker');
  const runner = (await load('vitest')).TestRunner ?? (await load('vitest/runners')).VitestTestRunner;
  watch(runner.prototype, unit.file as string, takeBack);
  init({ ...ends, setup: setupEnvironment, runTests: (...args: unknown[]) => runBaseTests('run', ...args) });
  send(messages.start);
}

export const vitest: Runner = {
  majors: [3, 4, 5],
  scratch: ['node_modules/.vite-temp'],
  packages: ['vitest', '@vitest/runner', 'vite-node'],
  run,
  onNode({ root, major, args }, { file, project }, { titles: without }, report) {
    const config = args.flatMap((word, at) =>
      /^(-c|-r|--config|--root|--dir|--environment|--mode)$/.test(word)
        ? [word, args[at + 1]]
        : /^--(config|root|dir|environment|mode)=|^--(dom|globals)$/.test(word)
          ? [word]
          : [],
    );
    const quiet = [
      '--reporter=json',
      `--outputFile=${report}`,
      '--no-cache',
      '--coverage.enabled=false',
      '--allowOnly',
    ];
    if (major > 3) quiet.push(major === 4 ? '--experimental.fsModuleCache=false' : '--fsModuleCache=false');
    const selection = [...allBut('--testNamePattern', without), ...(project ? [`--project=${project}`] : [])];
    return { args: [commandOf('vitest', root), 'run', file, ...config, ...quiet, ...selection], passed: passedInJson };
  },
};
