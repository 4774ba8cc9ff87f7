/** tape's own command line runs in the simulation. */
import { kindOf } from '../base/files';
import { Module } from '../loader/modules/commonjs';
import { framesIn } from './errors';
import { findFiles } from './files';
import { applyNodeOptions } from './node-options';
import { commandOf, folderOfPackage, requireFrom } from './packages';
import { lettersOf } from './real-runs';
import { type Identity, type Project, type Runner, splitArguments } from './runner';
import type { Running } from './session';
import { withWatchdogs } from './watchdog';

interface Assertion {
  ok: boolean;
  todo?: boolean;
  name?: string;
  at?: string;
  error?: { stack?: string };
  expected?: unknown;
  actual?: unknown;
}

interface Test {
  name: string;
  _skip: boolean;
  _cb?: unknown;
  run(): void;
  on(event: 'test', listener: (subtest: Test) => void): void;
  on(event: 'result', listener: (result: Assertion | string) => void): void;
  prependOnceListener(event: 'end', listener: () => void): void;
}

const WITH_VALUE = /^(-r|--require|--import|-i|--ignore|--ignore-pattern)$/;
const SCRIPTS = '**/*.{js,cjs,mjs}';

function filesOf({ args, paths }: Project): string[] {
  const patterns = splitArguments(args, WITH_VALUE)[1];
  return findFiles(patterns.length > 0 ? patterns : [`{test,tests}/${SCRIPTS}`, 'test.{js,cjs,mjs}'], paths, SCRIPTS);
}

function describe({ name, error, ...compared }: Assertion): string {
  const { show }: typeof import('../loader/failure') = require('../loader/failure');
  const values = (['expected', 'actual'] as const).filter((key) => key in compared);
  return [
    `not ok: ${name}`,
    ...values.map((key) => `  ${key}: ${show(compared[key])}`),
    ...framesIn(error?.stack),
  ].join('\n');
}

async function run(project: Project): Promise<void> {
  await applyNodeOptions(project.nodeArgs);
  const session: typeof import('./session') = require('./session');
  const { runningFrames }: typeof import('../loader/stack') = require('../loader/stack');
  const files = filesOf(project).filter((file) => !session.plan.skip.includes(file));
  const folder = folderOfPackage('tape', project.root) as string;
  const { prototype } = withWatchdogs(() => requireFrom<{ prototype: Test }>(folder, './lib/test'));
  const results = requireFrom<{ prototype: { push(test: Test): void; close(): void } }>(folder, './lib/results');
  const origins = new WeakMap<Test, Identity & { parent?: Running }>();

  const { push, close } = results.prototype;
  results.prototype.push = function (test) {
    const callers = runningFrames().map(({ file }) => session.fromRoot(decodeURI(file.replace('file://', ''))));
    // A file may load others that declare tests, or declare its own through a helper.
    const own = callers.filter((file) => kindOf(file) && !file.includes('node_modules/'));
    origins.set(test, { file: own.find((file) => files.includes(file)) ?? own[0] ?? '', titles: [test.name] });
    push.call(this, test);
  };
  results.prototype.close = function () {
    close.call(this);
    session.caughtUp();
  };

  const { run: runTest } = prototype;
  prototype.run = function () {
    if (session.hasEnded()) return;
    const { parent, ...identity } = origins.get(this) ?? { file: '', titles: [this.name] };
    session.enter(undefined);
    if (this._skip || !this._cb) session.skipped(identity, parent);
    const running = !this._skip && this._cb ? session.begin(identity, parent) : undefined;
    this._skip = !running;
    if (running) {
      this.on('test', (subtest) =>
        origins.set(subtest, { ...identity, titles: [...identity.titles, subtest.name], parent: running }),
      );
      this.on('result', (result) => {
        if (typeof result !== 'string' && !result.ok && !result.todo)
          session.fail(result.actual, running, describe(result));
      });
      this.prependOnceListener('end', () => session.end(running));
    }
    runTest.call(this);
  };

  const { load } = Module.prototype;
  Module.prototype.load = function (file) {
    if (files.includes(session.fromRoot(file))) session.enter(session.fromRoot(file));
    load.call(this, file);
  };
  // tape may end the process before an uncaught error has been printed.
  require<NodeProcess>('../node/process').on('uncaughtExceptionMonitor', (error) => session.fail(error));
  const command = commandOf('tape', project.root);
  require<NodeProcess>('../node/process').argv.splice(
    1,
    Infinity,
    command,
    ...splitArguments(project.args, WITH_VALUE)[0],
    ...files,
  );
  requireFrom(folder, command);
}

/** A test's title is a comment, and its assertions follow. */
function passed({ titles }: Identity, tap: string): boolean {
  const parts = tap.split(/^# /m);
  const at = parts.findIndex((part) => lettersOf(part.split('\n', 1)[0]) === lettersOf(titles.at(-1) as string));
  return at > 0 && at < parts.length - 1 && !/^not ok (?!.*# TODO)/m.test(parts[at]);
}

export const tape: Runner = {
  majors: [4, 5],
  packages: ['tape', '@ljharb/now'],
  sharesProcess: true,
  units: (project) => (filesOf(project).length > 0 ? [{}] : []),
  run,
  onNode: ({ root, args }, { file }, { titles: without }) =>
    without.length > 0
      ? undefined
      : { args: [commandOf('tape', root), ...splitArguments(args, WITH_VALUE)[0], file], passed },
};
