/** One run of `node:test`: turns the results of its tests into events in order of declaration, and ends the run. */
import { type EventData, failure, isTotal, type Send, Tally, type TestEvent } from './events';
import { noteFailedTest } from './filter';
import { directiveOf } from './options';
import { selector } from './selection';
import type { Settings } from './settings';
import { currentScope, inScope, observer, Test, type Watcher } from './tree';

type Listener = (value: unknown) => void;
type GlobalHooks = { globalSetup?(): unknown; globalTeardown?(): unknown };

const loop = binding('loop');
const findings = binding('findings');
const timers = binding('timers');
const process = loop.node.process();

const CONSEQUENCES = new Set(['cancelledByParent', 'subtestsFailed']);

/** How far the report of a test has got. */
interface Progress {
  isAnnounced: boolean;
  next: number;
  reported: number;
}

/** The run that `test()` adds to. */
export const active: { harness?: Harness } = {};

export class Harness implements Watcher {
  readonly root: Test;
  readonly isSelected: (test: Test) => boolean;
  /** The file whose tests are being declared. */
  entryFile: string | undefined;
  /** Waits until the reporters have written everything. */
  flushed: Promise<unknown> | undefined;
  /** It ends with its last test, and does not wait to see what else goes wrong in the process. */
  endsEarly: boolean;
  readonly #start = loop.now();
  readonly #progress = new Map<Test, Progress>();
  readonly #tally = new Tally();
  readonly #listeners = Object.entries<Listener>({
    uncaughtException: (error) => this.#blame('uncaughtException', error),
    unhandledRejection: (error) => this.#blame('unhandledRejection', error),
    beforeExit: () => this.#onIdleLoop(),
  });
  #globalHooks: GlobalHooks = {};
  #afterHooks: Promise<unknown> = Promise.resolve();
  #isOver = false;

  /** If it `ownsProcess`, a failure sets the exit status. Not so under `run()`, whose caller judges. */
  constructor(
    readonly settings: Settings,
    readonly send: Send,
    readonly ownsProcess: boolean,
  ) {
    const { concurrency, signal } = settings;
    this.endsEarly = !ownsProcess;
    this.isSelected = selector(settings);
    this.root = new Test(this, undefined, 'suite', '<root>', { concurrency, signal });
    for (const [name, listener] of this.#listeners) process.on(name, listener);
    active.harness = this;
  }

  /** Runs the global set-up, if there is one. */
  setUp(): Promise<unknown> | undefined {
    const { globalSetupPath } = this.settings;
    if (globalSetupPath === undefined) return undefined;
    const { importFromHere }: typeof import('../../loader/modules/import') = require('../../loader/modules/import');
    const { validateFunction }: typeof import('../../base/validate') = require('../../base/validate');
    return importFromHere(loop.node.urls().pathToFileURL(globalSetupPath).href).then((hooks) => {
      this.#globalHooks = hooks as GlobalHooks;
      for (const [name, hook] of Object.entries(hooks as object))
        if (/^global(?:Setup|Teardown)$/.test(name))
          Reflect.apply(validateFunction, null, [hook, `globalSetupModule.${name}`]);
      return this.#globalHooks.globalSetup?.();
    });
  }

  /** For a failure of the run itself, such as a reporter's, which no test is to be blamed for. */
  abandon(error: unknown): void {
    inScope({ isReporter: true }, () => loop.reportException(error));
  }

  /** For a signal: says what was running, and ends the run at once. */
  interrupt(): void {
    const running = this.root.children.filter(({ state }) => state === 'running');
    this.#send('test:interrupted', {
      tests: running.map(({ name, depth, place }) => ({ name, nesting: depth, ...place })),
    });
    this.settings.forceExit = true;
    this.root.cancelChildren();
    this.report();
    this.#end();
  }

  emit(type: string, test: Test, more?: object): void {
    if (type === 'test:dequeue') this.#noteUnfinished(test);
    const { name, depth, place, kind, id, parent, tags } = test;
    const identity = { name, nesting: depth, type: kind, testId: id, parentId: parent?.id, tags: [...tags] };
    this.#send(type, { ...identity, ...place, ...more });
  }

  #send(type: string, data: object): void {
    this.send({ type, data: { nesting: 0, ...data } as EventData });
  }

  finished(test: Test): void {
    if (!test.isLeftOut && test.parent) {
      const result = this.#resultOf(test);
      this.emit('test:complete', test, { ...result, details: { ...result.details, passed: !test.error } });
    }
    this.report();
    if (!this.root.isIdle) return;
    // A module that awaits each test declares the next one a few microtasks later.
    timers.setImmediate(() => this.root.isIdle && this.#runAfterHooks().then(() => this.#endIfEarly()));
  }

  /** Sends as much as can be sent in order. */
  report(): void {
    this.#report(this.root);
    this.#noteUnfinished(this.#firstUnreported(this.root));
  }

  #firstUnreported(parent: Test): Test | undefined {
    const child = parent.children[this.#progressOf(parent).next];
    return child && (this.#firstUnreported(child) ?? child);
  }

  #noteUnfinished(test: Test | undefined): void {
    if (this.ownsProcess) findings.noteUnfinished(test?.path.join(' > '));
  }

  #endIfEarly(): void {
    if ((this.endsEarly || this.settings.forceExit) && this.root.isIdle) this.#end();
  }

  #runAfterHooks(): Promise<unknown> {
    const run = () => this.root.runHooks('after', this.root);
    this.#afterHooks = this.#afterHooks.then(run).catch((error) => {
      const details = { duration_ms: 0, error };
      this.#send('test:fail', {
        name: this.entryFile ?? '<root>',
        testNumber: this.#tally.counts.topLevel + 1,
        details,
      });
      this.#failOutside('an "after" hook', error.cause);
    });
    return this.#afterHooks;
  }

  #progressOf(test: Test): Progress {
    const progress = this.#progress.get(test) ?? { isAnnounced: false, next: 0, reported: 0 };
    this.#progress.set(test, progress);
    return progress;
  }

  #announce(test: Test): void {
    const progress = this.#progressOf(test);
    if (progress.isAnnounced || !test.parent) return;
    progress.isAnnounced = true;
    this.#announce(test.parent);
    this.emit('test:start', test);
  }

  #resultOf({ error, kind, options, duration, expectation, path, number }: Test) {
    const [skip, todo] = [directiveOf(options.skip), directiveOf(options.todo)];
    const expectFailure = expectation && (expectation.label ?? true);
    const directive = Object.entries({ skip, todo, expectFailure }).find(([, value]) => value !== undefined);
    const classname = path.length > 1 && { classname: path.slice(0, -1).join('.') };
    const details = { duration_ms: duration, type: kind, ...(error && { error }), ...classname };
    return { testNumber: number, details, ...classname, ...(directive && { [directive[0]]: directive[1] }) };
  }

  /** An event of the process that runs a file. Its tests count as this run's own. */
  #relay(file: Test, { type, data }: TestEvent): void {
    const isTop = data.nesting === 0;
    if (isTop && (type === 'test:plan' || (type === 'test:diagnostic' && isTotal(data.message)))) return;
    if (type === 'test:pass' || type === 'test:fail') {
      this.#tally.add(data);
      this.#progressOf(file).reported++;
      if (isTop) data.testNumber = this.#tally.counts.topLevel;
    }
    this.send({ type, data });
  }

  /** Returns whether the test is done with. */
  #report(test: Test): boolean {
    if (test.isLeftOut) return true;
    const progress = this.#progressOf(test);
    for (const event of test.relayed?.splice(0) ?? []) this.#relay(test, event);
    while (progress.next < test.children.length && this.#report(test.children[progress.next])) progress.next++;
    if (test.state !== 'ended' || !test.parent) return false;
    const { error, options } = test;
    // A file speaks through its tests, unless it has none or has failed by itself.
    if (test.relayed && progress.reported > 0 && (!error || error.failureType === 'subtestsFailed')) return true;
    this.#announce(test);
    if (progress.reported > 0 && !test.relayed)
      this.emit('test:plan', test, { nesting: test.depth + 1, count: progress.reported });
    const result = { ...this.#resultOf(test), nesting: test.depth, name: test.name };
    this.#tally.add(result);
    const position = ++this.#progressOf(test.parent).reported;
    result.testNumber ||= position;
    this.emit(error ? 'test:fail' : 'test:pass', test, result);
    for (const message of test.diagnostics) this.emit('test:diagnostic', test, { message, level: 'info' });
    if (test.kind === 'test' && !options.skip && test.body) findings.countTest(!error);
    if (error && !options.todo && directiveOf(options.skip) === undefined && this.ownsProcess) {
      if (!CONSEQUENCES.has(error.failureType)) noteFailedTest(test.path.join(' > '), error.cause ?? error);
      process.exitCode = 1;
    }
    return true;
  }

  #failOutside(source: string, error: unknown): void {
    this.#tally.success = false;
    observer.current?.strayed(error);
    if (this.ownsProcess) noteFailedTest(source, error);
    process.exitCode = 1;
  }

  #blame(type: string, error: unknown): void {
    const { test, hook, isReporter } = currentScope();
    if (isReporter) throw error;
    if (test?.parent && !hook && test.state !== 'ended') return void test.interrupt(failure(type, error));
    const { file = '', line, column } = (hook ?? test)?.place ?? {};
    const place = `${file.replace(`${process.cwd()}/`, '')}:${line}:${column}`;
    const created = `after the test ended. This activity created the error "${String(error)}"`;
    // Programs look for Node's words.
    this.root.diagnostics.push(
      test?.parent || hook
        ? `Error: ${hook ? `Test hook "${hook.name}"` : `Test "${test?.name}"`} at ${place} generated asynchronous activity ${created} ` +
            `and would have caused the test to fail, but instead triggered an ${type} event.`
        : `Error: A resource generated asynchronous activity ${created} ` +
            `which triggered an ${type} event, caught by the test runner.`,
    );
    this.#failOutside(test?.parent ? `"${test.name}"` : 'the file', error);
  }

  /** Nothing is left that could end a test that is still running. */
  #onIdleLoop(): void {
    let stuck = this.root;
    for (let inner: Test | undefined = stuck; inner; inner = inner.children.find(({ state }) => state === 'running')) {
      stuck = inner;
    }
    if (stuck === this.root || stuck.error) {
      this.#runAfterHooks().then(() => this.#end());
      return;
    }
    observer.current?.stuck();
    stuck.interrupt(
      failure('testAborted', 'Promise resolution is still pending but the event loop has already resolved'),
    );
    // One more turn, so that `beforeExit` comes again.
    timers.setImmediate(() => {});
  }

  #stopListening(): void {
    this.#isOver = true;
    for (const [name, listener] of this.#listeners) process.off(name, listener);
  }

  #end(): void {
    if (this.#isOver) return;
    this.#stopListening();
    const { diagnostics, children } = this.root;
    const unfinished = children.find(({ state }) => state !== 'ended');
    if (unfinished) {
      diagnostics.push(`Error: "${unfinished.name}" never finished`);
      this.#failOutside(`"${unfinished.name}"`, 'it never finished');
    }
    if (binding('library').isLoaded('node/test/snapshots'))
      require<typeof import('./snapshots')>('./snapshots').saveSnapshots();
    const { counts, success } = this.#tally;
    const duration_ms = Number((loop.now() - this.#start).toFixed(6));
    this.#send('test:plan', { count: counts.topLevel });
    for (const message of [...diagnostics, ...this.#tally.lines(duration_ms)])
      this.#send('test:diagnostic', { message, level: 'info' });
    this.#send('test:summary', { success, counts, duration_ms, file: this.ownsProcess ? this.entryFile : undefined });
    this.send(null);
    const tornDown = Promise.all([this.#globalHooks.globalTeardown?.(), this.flushed]);
    if (this.settings.forceExit) tornDown.then(() => process.exit());
  }
}
