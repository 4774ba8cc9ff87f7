/** AVA finds its configuration and files on Node. Its worker runs in the simulation, as if it were a child process. */
import { applyNodeOptions } from './node-options';
import { commandOf, folderOfPackage, importFrom } from './packages';
import { passedInTap } from './real-runs';
import type { Project, Runner, Unit } from './runner';

interface Task {
  title: string;
  metadata: { serial: boolean };
}

interface Change {
  type: string;
  title: string;
  skip?: boolean;
  todo?: boolean;
  err?: { name?: string; message?: string; stack?: string; originalError?: unknown; formattedDetails?: Detail[] };
}

interface Detail {
  label: string;
  formatted: string;
}

interface AvaRunner {
  runTest(task: Task, context: unknown): Promise<boolean>;
  emit(event: string, change: Change): unknown;
}

interface Options {
  environmentVariables: Record<string, string>;
  nodeArguments: string[];
  serial?: boolean;
}

const FAILURES = /^(test-failed|hook-failed|uncaught-exception|internal-error|process-exit|missing-ava-import)$/;

async function run({ root, nodeArgs }: Project, unit: Unit): Promise<void> {
  const session: typeof import('./session') = require('./session');
  const { describeError }: typeof import('./errors') = require('./errors');
  const process = require<NodeProcess>('../node/process');
  const folder = folderOfPackage('ava', root) as string;
  const options = session.ask<Options>('options', unit.index);
  const identify = (title: string) => ({ file: unit.file as string, titles: [title] });

  const hear = ({ type, title, skip, todo, err = { message: type } }: Change) => {
    if (type === 'selected-test' && (skip || todo)) session.skipped(identify(title));
    if (!FAILURES.test(type)) return;
    const details = err.formattedDetails?.map(({ label, formatted }) => `\n${label}\n${formatted}`) ?? [];
    const text = describeError({ ...err, message: [err.message, ...details].join('').trim() });
    session.fail(err.originalError ?? err, undefined, text);
  };
  const send = ({ ava: change }: { ava: Change }, sent?: (error: null) => void) => {
    if (change.type === 'ready-for-options') process.emit('message', { ava: { type: 'options', options: serial } });
    if (change.type === 'worker-finished') session.finish();
    if (!/^(test|hook)-|^selected-test$/.test(change.type)) hear(change);
    sent?.(null);
    return true;
  };
  const serial = { ...options, serial: true };
  Object.assign(process.env, { NODE_ENV: process.env.NODE_ENV ?? 'test' }, options.environmentVariables);
  Object.assign(process, { send, connected: true, channel: { ref() {}, unref() {} } });
  await applyNodeOptions([...nodeArgs, ...options.nodeArguments]);
  process.on('unhandledRejection', (error) => session.fail(error));

  const { prototype } = (await importFrom<{ default: { prototype: AvaRunner } }>(folder, './lib/runner.js')).default;
  const { runTest, emit } = prototype;
  let concurrent = 0;
  // Its listeners hear of a failure some turns later, when the test may be over.
  Object.defineProperty(prototype, 'emit', {
    value(this: AvaRunner, event: string, change: Change) {
      if (event === 'stateChange') hear(change);
      else return emit.call(this, event, change);
    },
  });
  prototype.runTest = async function (task, context) {
    if (!options.serial && !task.metadata.serial && ++concurrent === 2) session.note('concurrent');
    const running = session.begin(identify(task.title));
    if (!running) return true;
    const passed = await runTest.call(this, task, context);
    await session.end(running);
    return passed;
  };
  await importFrom(folder, './lib/worker/base.js');
}

export const ava: Runner = {
  majors: [6, 7, 8],
  scratch: ['node_modules/.cache/ava'],
  packages: ['ava'],
  run,
  onNode: ({ root }, { file }, { titles: without }) => ({
    args: [commandOf('ava', root), '--tap', ...without.map((title) => `--match=!${title}`), file],
    passed: passedInTap,
  }),
};
