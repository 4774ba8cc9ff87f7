/** One run of `node:test`: picks the tests, turns their results into events in order of declaration, and ends the run. */
import { noteFailedTest } from './filter';
import { current, failure, observer, Test, type Watcher } from './tree';

export interface TestEvent {
  type: string;
  data: {
    name: string;
    nesting: number;
    testNumber?: number;
    file?: string;
    line?: number;
    column?: number;
    skip?: boolean | string;
    todo?: boolean | string;
    details?: { duration_ms: number; type: string; passed?: boolean; error?: Error & { failureType: string } };
    count?: number;
    message?: string;
  };
}

export interface Settings {
  patterns: RegExp[];
  skipPatterns: RegExp[];
  /** Gets each event, and then null. */
  send(event: TestEvent | null): void;
  /** A failure sets the exit status. Not so under `run()`, whose caller judges. */
  ownsProcess: boolean;
}

interface Process {
  exitCode?: number;
  on(name: string, listener: (value: unknown) => void): void;
  off(name: string, listener: (value: unknown) => void): void;
}

const loop = binding('loop');
const findings = binding('findings');
const process = require<Process>('../process');

const CONSEQUENCES = new Set(['cancelledByParent', 'subtestsFailed']);
const CANCELLATIONS = new Set(['cancelledByParent', 'testTimeoutFailure', 'testAborted']);

/** How far the report of a test has got. */
interface Progress {
  isAnnounced: boolean;
  next: number;
  reported: number;
}

function matches(test: Test, patterns: RegExp[]): boolean {
  return patterns.some((pattern) => test.name.search(pattern) >= 0 || test.path.join(' ').search(pattern) >= 0);
}

const isInside = (test: Test | undefined, holds: (test: Test) => boolean): boolean =>
  test?.parent !== undefined && (holds(test) || isInside(test.parent, holds));

const contains = (test: Test, holds: (test: Test) => boolean): boolean =>
  holds(test) || (test.kind === 'suite' && test.children.some((child) => contains(child, holds)));

const isMarked = (test: Test) => Boolean(test.options.only);

export class Harness implements Watcher {
  readonly root: Test = new Test(this, undefined, 'suite', '<root>', {});
  readonly #settings: Settings;
  readonly #start = loop.now();
  readonly #progress = new Map<Test, Progress>();
  readonly #counts = { tests: 0, suites: 0, pass: 0, fail: 0, cancelled: 0, skipped: 0, todo: 0 };
  readonly #strayErrors: string[] = [];
  readonly #listeners = Object.entries({
    uncaughtException: (error: unknown) => this.#blame('uncaughtException', error),
    unhandledRejection: (error: unknown) => this.#blame('unhandledRejection', error),
    beforeExit: () => this.#onIdleLoop(),
  });
  #hasMarks = false;
  #hasFailed = false;
  #afterHooks: Promise<void> | undefined;
  #isOver = false;

  constructor(settings: Settings) {
    this.#settings = settings;
    for (const [name, listener] of this.#listeners) process.on(name, listener);
  }

  isSelected(test: Test): boolean {
    const { patterns, skipPatterns } = this.#settings;
    const parent = test.parent as Test;
    const wantsMark =
      parent.kind === 'suite'
        ? this.#hasMarks && contains(parent, (t) => t !== parent && isMarked(t))
        : parent.runsOnlyMarked;
    if ((wantsMark && !contains(test, isMarked)) || matches(test, skipPatterns)) return false;
    const isNamed = (candidate: Test) => matches(candidate, patterns);
    return patterns.length === 0 || isInside(test, isNamed) || contains(test, isNamed);
  }

  emit(type: string, test: Test, more?: object): void {
    this.#hasMarks ||= isMarked(test);
    if (type === 'test:dequeue') this.#noteUnfinished(test);
    const { name, depth, place, kind } = test;
    const where = { file: test.context.filePath, line: place?.line, column: place?.column };
    this.#settings.send({ type, data: { name, nesting: depth, type: kind, ...where, ...more } as TestEvent['data'] });
  }

  finished(): void {
    this.#report(this.root);
    this.#noteUnfinished(this.#firstUnreported(this.root));
    if (!this.root.isIdle) return;
    // A module that awaits each test declares the next one a few microtasks later.
    binding('timers').setImmediate(() => this.root.isIdle && this.#runAfterHooks().then(() => this.#endUnlessOwner()));
  }

  #firstUnreported(parent: Test): Test | undefined {
    const child = parent.children[this.#progressOf(parent).next];
    return child && (this.#firstUnreported(child) ?? child);
  }

  #noteUnfinished(test: Test | undefined): void {
    if (this.#settings.ownsProcess) findings.noteUnfinished(test?.path.join(' > '));
  }

  #endUnlessOwner(): void {
    if (!this.#settings.ownsProcess && this.root.isIdle) this.#end();
  }

  #runAfterHooks(): Promise<void> {
    this.#afterHooks ??= this.root
      .runHooks('after', this.root)
      .catch((error) => this.#noteStray('an "after" hook', error.cause));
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

  /** Reports as much as can be in order. Returns whether the test is done with. */
  #report(test: Test): boolean {
    if (test.isLeftOut) return true;
    const progress = this.#progressOf(test);
    while (progress.next < test.children.length && this.#report(test.children[progress.next])) progress.next++;
    if (test.state !== 'ended' || !test.parent) return false;
    this.#announce(test);
    if (progress.reported > 0) this.emit('test:plan', test, { nesting: test.depth + 1, count: progress.reported });
    const { error, kind, options, duration } = test;
    const result = {
      testNumber: ++this.#progressOf(test.parent).reported,
      details: { duration_ms: duration, type: kind, ...(error && { error }) },
      ...(options.skip ? { skip: options.skip } : options.todo && { todo: options.todo }),
    };
    this.emit('test:complete', test, { ...result, details: { ...result.details, passed: !error } });
    this.emit(error ? 'test:fail' : 'test:pass', test, result);
    for (const message of test.diagnostics) this.emit('test:diagnostic', test, { message });
    this.#count(test);
    return true;
  }

  #count(test: Test): void {
    const { error, kind, options } = test;
    const counts = this.#counts;
    if (error && !options.todo) this.#fail(test.path.join(' > '), error.cause, CONSEQUENCES.has(error.failureType));
    counts[kind === 'suite' ? 'suites' : 'tests']++;
    if (kind === 'suite') return;
    if (!options.skip && test.body) findings.countTest(!error);
    if (options.skip) counts.skipped++;
    else if (options.todo) counts.todo++;
    else if (!error) counts.pass++;
    else counts[CANCELLATIONS.has(error.failureType) ? 'cancelled' : 'fail']++;
  }

  #fail(name: string, error: unknown, isConsequence = false): void {
    this.#hasFailed = true;
    if (!isConsequence && this.#settings.ownsProcess) noteFailedTest(name, error);
    if (this.#settings.ownsProcess) process.exitCode = 1;
  }

  #noteStray(source: string, error: unknown): void {
    this.#strayErrors.push(`Error: ${source} failed outside any running test: ${String(error)}`);
    observer.current?.strayed(error);
    this.#fail(source, error);
  }

  #blame(type: string, error: unknown): void {
    const test = current.getStore() as Test | undefined;
    if (test?.parent && test.state !== 'ended') test.interrupt(failure(type, error));
    else this.#noteStray(test?.parent ? `"${test.name}"` : 'the file', error);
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
    stuck.interrupt(
      failure('testAborted', 'Promise resolution is still pending but the event loop has already resolved'),
    );
    // One more turn, so that `beforeExit` comes again.
    binding('timers').setImmediate(() => {});
  }

  #end(): void {
    if (this.#isOver) return;
    this.#isOver = true;
    for (const [name, listener] of this.#listeners) process.off(name, listener);
    const unfinished = this.root.children.find(({ state }) => state !== 'ended');
    if (unfinished) this.#noteStray(`"${unfinished.name}"`, 'it never finished');
    const send = (type: string, data: object) =>
      this.#settings.send({ type, data: { nesting: 0, ...data } as TestEvent['data'] });
    const { pass, fail, ...others } = this.#counts;
    const duration = loop.now() - this.#start;
    const topLevel = this.#progressOf(this.root).reported;
    send('test:plan', { count: topLevel });
    const totals = Object.entries({ ...this.#counts, duration_ms: Number(duration.toFixed(6)) });
    for (const message of [...this.#strayErrors, ...totals.map((total) => total.join(' '))])
      send('test:diagnostic', { message });
    const counts = { ...others, passed: pass, failed: fail, topLevel };
    send('test:summary', { counts, duration_ms: duration, success: !this.#hasFailed });
    this.#settings.send(null);
  }
}
