/** The tests and suites of `node:test`: when each runs, with which hooks, and how it ends. */
import { AsyncLocalStorage } from '../async_hooks';
import { TestContext } from './context';
import { type Failure, failure, isFailure, type TestEvent } from './events';
import {
  checkOptions,
  directiveOf,
  type Expectation,
  judgeExpected,
  LONGEST_TIMEOUT,
  type Options,
  toExpectation,
} from './options';
import { callersPlace, type Place } from './place';
import type { Plan } from './plan';
import { type Settings, seededRandom } from './settings';

export type Body = (this: TestContext, context: TestContext, done?: (error?: unknown) => void) => unknown;
export type HookName = 'before' | 'after' | 'beforeEach' | 'afterEach';

/** What a tree tells the harness that owns it. */
export interface Watcher {
  readonly settings: Settings;
  readonly entryFile: string | undefined;
  isSelected(test: Test): boolean;
  emit(type: string, test: Test, more?: object): void;
  finished(test: Test): void;
}

/** How `rondo test` follows the tests. */
export interface Observer {
  /** If it returns false, the test is skipped. */
  begins(test: Test): boolean;
  /** If it returns false, no other test starts. */
  ended(test: Test): boolean;
  /** An error outside any test that is running. */
  strayed(error: unknown): void;
  /** Nothing is left that could end the test that is running. */
  stuck(): void;
}

export const observer: { current?: Observer } = {};

const { now, queueMicrotask } = binding('loop');
const timers = binding('timers');

/** Whose code is running, however many callbacks later: a test's, one of its hooks', or a reporter's. */
export type Scope = { test?: Test; hook?: Hook; isReporter?: boolean };

const scopes = new AsyncLocalStorage();
export const currentScope = () => (scopes.getStore() ?? {}) as Scope;
export const inScope = <Result>(scope: Scope, run: () => Result) => scopes.run(scope, run) as Result;

/** The turns that Node takes after a test's body, within which an assertion still counts for its plan. */
const [TURNS_AFTER_PROMISE, TURNS_AFTER_CALLBACK] = [2, 3];

interface Hook extends Pick<Options, 'signal' | 'timeout'> {
  name: HookName;
  body: Body;
  place: Place | undefined;
}

/** Nobody can have subscribed to the channel `node.test` unless its module is loaded. */
const traced = (test: Test, body: Body): Body =>
  binding('library').isLoaded('node/diagnostics_channel')
    ? require<typeof import('./channel')>('./channel').traced(test, body)
    : body;

let lastId = -1;

export class Test {
  readonly id = ++lastId;
  readonly children: Test[] = [];
  readonly diagnostics: string[] = [];
  readonly context: TestContext = new TestContext(this);
  /** Called once it has ended, hooks and all. */
  readonly cleanups: (() => void)[] = [];
  readonly ended: Promise<void>;
  readonly depth: number;
  readonly entryFile: string | undefined;
  readonly tags: readonly string[];
  readonly expectation: Expectation | undefined;
  /** Its place among those of its siblings that have started. */
  number = 0;
  state: 'waiting' | 'running' | 'ended' = 'waiting';
  /** A filter has left it out, so it is neither run nor reported. */
  isLeftOut = false;
  runsOnlyMarked = false;
  /** Its body has ended, or it has been interrupted. */
  isSettled = false;
  onInterrupt: (() => void) | undefined;
  error: Failure | undefined;
  duration = 0;
  plan: Plan | undefined;
  /** If it stands for a file in another process: the events from there that wait to be reported. */
  relayed: TestEvent[] | undefined;

  readonly #hooks: Record<HookName, Hook[]> = { before: [], after: [], beforeEach: [], afterEach: [] };
  readonly #end: () => void;
  /** Rejects if the test fails from outside its own promise. */
  readonly #interruption = Promise.withResolvers<never>();
  readonly #random: (() => number) | undefined;
  /** The `before` hooks that have been started, and for a suite its body. */
  #prepared: Promise<unknown> | undefined;
  #isOpen = false;
  #isInterrupted = false;
  #started = 0;
  #numbered = 0;
  #active = 0;

  constructor(
    readonly watcher: Watcher,
    readonly parent: Test | undefined,
    readonly kind: 'test' | 'suite',
    readonly name: string,
    readonly options: Options,
    readonly body?: Body,
    readonly place?: Place,
  ) {
    checkOptions(options);
    const ownTags = options.tags === undefined ? [] : require<typeof import('./tags')>('./tags').readTags(options.tags);
    this.tags = Object.freeze([...new Set([...(parent?.tags ?? []), ...ownTags])]);
    this.expectation = toExpectation(options.expectFailure) ?? parent?.expectation;
    ({ promise: this.ended, resolve: this.#end } = Promise.withResolvers<void>());
    this.#interruption.promise.catch(() => {});
    this.depth = parent ? parent.depth + 1 : -1;
    this.entryFile = parent?.parent ? parent.entryFile : watcher.entryFile;
    const { timeout, randomSeed } = watcher.settings;
    this.#random = randomSeed === undefined ? undefined : seededRandom(randomSeed);
    if (kind === 'test') options.timeout ??= timeout ?? parent?.options.timeout;
    options.concurrency ??= parent?.options.concurrency;
    if (parent?.options.todo || directiveOf(options.todo) !== undefined) options.todo ||= true;
    if (!parent) this.state = 'running';
  }

  /** Its name, after those of the suites and tests around it. */
  get path(): string[] {
    return this.parent ? [...this.parent.path, this.name] : [];
  }

  get isIdle(): boolean {
    return this.#active === 0 && this.#started === this.children.length;
  }

  add(child: Test): Promise<void> {
    this.children.push(child);
    for (let at: Test | undefined = this; child.options.only && at; at = at.state === 'waiting' ? at.parent : undefined)
      at.runsOnlyMarked ||= this.watcher.settings.heedsMarks || this.watcher.settings.only;
    this.watcher.emit('test:enqueue', child);
    if (child.kind === 'suite' && !child.options.skip) child.#build();
    // A random order needs the siblings that are about to be declared.
    if (this.#random) queueMicrotask(() => this.#startChildren());
    else this.#startChildren();
    // A suite that waited for its own test would wait for ever.
    return this.kind === 'suite' && this.parent ? Promise.resolve() : child.ended;
  }

  addHook(name: HookName, body: Body, options?: Options): void {
    checkOptions({ ...options });
    const timeout = options?.timeout ?? this.watcher.settings.timeout;
    const hook = {
      name,
      body: typeof body === 'function' ? body : () => {},
      timeout,
      signal: options?.signal,
      place: callersPlace(),
    };
    if (name !== 'before' || this.state === 'waiting') {
      this.#hooks[name].push(hook);
      return;
    }
    this.#prepared = Promise.all([this.#prepared, this.#callHook(hook, this)]);
    this.#prepared.catch(() => {});
  }

  /** Lets its children start. */
  open(): void {
    this.#isOpen = true;
    this.#startChildren();
  }

  /** The same, once it is known which of them hold a mark of `only`. */
  openOnceBuilt(): Promise<void> | undefined {
    const builds = this.children.map((child) => child.#prepared).filter(Boolean);
    return builds.length > 0 ? Promise.all(builds).then(() => this.open()) : void this.open();
  }

  /** Ends it now, whatever its code is waiting for. */
  interrupt(error: Failure): void {
    this.error ??= error;
    this.isSettled = this.#isInterrupted = true;
    this.#interruption.reject(error);
    this.onInterrupt?.();
  }

  /** An `after` hook runs once, though the root may come to its end again and again. */
  async runHooks(name: HookName, target: Test): Promise<void> {
    const hooks = this.#hooks[name];
    for (let at = 0; at < hooks.length; )
      await this.#callHook(name === 'after' ? (hooks.shift() as Hook) : hooks[at++], target);
  }

  #build(): void {
    try {
      const built =
        this.body && inScope({ test: this }, () => traced(this, this.body as Body).call(this.context, this.context));
      if (built instanceof Promise) this.#prepared = built.catch((error) => this.#fail('testCodeFailure', error));
    } catch (error) {
      this.#fail('testCodeFailure', error);
    }
  }

  #fail(type: string, error: unknown): void {
    this.error ??= isFailure(error) ? error : failure(type, error);
  }

  #startChildren(): void {
    const { concurrency } = this.options;
    const most = concurrency === true ? Number.POSITIVE_INFINITY : concurrency || 1;
    while (this.#isOpen && this.#active < most && this.#started < this.children.length) {
      const waiting = this.children.length - this.#started;
      const skipped = this.#random && waiting > 1 ? Math.floor(this.#random() * waiting) : 0;
      if (skipped > 0) this.children.splice(this.#started, 0, ...this.children.splice(this.#started + skipped, 1));
      const child = this.children[this.#started++];
      this.#active++;
      inScope({ test: child }, () => child.#run());
    }
  }

  /** Settles as the body does, or as its callback says, unless time runs out or the test is interrupted first. */
  #call(body: Body, { timeout = Infinity, signal }: Options, interruption?: Promise<never>): Promise<void> {
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const timeOut = () => reject(failure('testTimeoutFailure', `test timed out after ${timeout}ms`));
    const timer = timeout !== null && timeout <= LONGEST_TIMEOUT ? timers.startTimer(timeOut, timeout) : undefined;
    const abort = () => reject(failure('testAborted', signal?.reason));
    signal?.addEventListener('abort', abort);
    interruption?.catch(reject);
    let calls = 0;
    let thrown: Promise<never> | undefined;
    function done(error?: unknown): void {
      if (++calls === 2) throw failure('multipleCallbackInvocations', 'callback invoked multiple times');
      if (error) reject(error);
      else resolve();
    }
    try {
      if (signal?.aborted) abort();
      else if (body.length !== 2) Promise.resolve(body.call(this.context, this.context)).then(() => resolve(), reject);
      else if (body.call(this.context, this.context, done) instanceof Promise)
        throw failure('callbackAndPromisePresent', 'passed a callback but also returned a Promise');
    } catch (error) {
      // It counts even if the body has called back by now.
      thrown = Promise.reject(error);
      promise.catch(() => {});
    }
    const release = () => {
      timers.clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    };
    (thrown ?? promise).then(release, release);
    return thrown ?? promise;
  }

  async #callHook(hook: Hook, target: Test): Promise<void> {
    try {
      const interruption = target.#isInterrupted ? undefined : target.#interruption.promise;
      await inScope({ test: this, hook }, () => target.#call(hook.body, hook, interruption));
    } catch (error) {
      const cause = isFailure(error) ? error.cause : error;
      throw Object.assign(failure('hookFailed', `failed running ${hook.name} hook`), { cause });
    }
  }

  /** Outermost first. */
  #ancestorsWith(name: HookName): Test[] {
    const found = [];
    for (let at = this.parent; at; at = at.parent) if (at.#hooks[name].length > 0) found.unshift(at);
    return this.kind === 'test' ? found : [];
  }

  async #awaitChildren(): Promise<void> {
    for (let i = 0; i < this.children.length; i++) await this.children[i].ended;
  }

  async #runBody(): Promise<void> {
    const { options, body } = this;
    if (options.signal?.aborted) throw failure('testAborted', options.signal.reason);
    if (options.plan) this.context.plan(options.plan);
    const parentPrepared = (this.parent as Test).#prepared;
    if (parentPrepared) await parentPrepared;
    for (const ancestor of this.#ancestorsWith('beforeEach')) await ancestor.runHooks('beforeEach', this);
    if (this.kind === 'suite' && !this.error) await this.runHooks('before', this);
    if (this.error) return;
    this.open();
    // One time-out covers the body, the subtests and the plan.
    const { promise: stop, resolve: release } = Promise.withResolvers<void>();
    const limit = this.#call(() => stop, options, this.#interruption.promise) as Promise<never>;
    limit.catch((error) => this.interrupt(error));
    try {
      if (this.kind === 'test' && body) await this.#call(traced(this, body), {}, limit);
      for (let turns = body?.length === 2 ? TURNS_AFTER_CALLBACK : TURNS_AFTER_PROMISE; turns > 0; turns--)
        await undefined;
      if (!this.isIdle) await this.#call(() => this.#awaitChildren(), {}, limit);
      if (this.#prepared) await this.#prepared;
      const planned = this.plan?.check();
      if (planned) await this.#call(() => planned, {}, limit);
    } finally {
      release();
    }
  }

  async #run(): Promise<void> {
    const parent = this.parent as Test;
    if (this.kind === 'suite' && this.#prepared) await this.#prepared;
    this.isLeftOut = !this.relayed && !this.error && !this.watcher.isSelected(this);
    if (!this.isLeftOut && observer.current?.begins(this) === false) this.options.skip ||= true;
    const start = now();
    if (!this.isLeftOut) {
      this.number = ++parent.#numbered;
      this.watcher.emit('test:dequeue', this);
    }
    if (!this.isLeftOut && !this.options.skip) {
      this.state = 'running';
      const fail = (error: unknown) => this.#fail('testCodeFailure', error);
      try {
        await this.#runBody();
      } catch (error) {
        fail(error);
      }
      this.isSettled = true;
      this.cancelChildren();
      if (this.expectation && this.kind === 'test' && !this.options.skip)
        this.error = judgeExpected(this.expectation, this.error);
      for (const ancestor of this.#ancestorsWith('afterEach').reverse()) {
        await ancestor.runHooks('afterEach', this).catch(fail);
      }
      await this.runHooks('after', this).catch(fail);
    } else {
      // Otherwise a long run of these would nest on the stack.
      await undefined;
    }
    this.duration = now() - start;
    this.#finish();
    if (observer.current?.ended(this) === false) return;
    parent.#active--;
    this.watcher.finished(this);
    parent.#startChildren();
  }

  cancelChildren(): void {
    this.#isOpen = false;
    for (const child of this.children) {
      if (child.state === 'ended') continue;
      child.interrupt(failure('cancelledByParent', 'test did not finish before its parent and was cancelled'));
      child.cancelChildren();
      child.#finish();
    }
  }

  #finish(): void {
    if (this.state === 'ended') return;
    this.state = 'ended';
    const failed = this.children.filter((child) => child.error && !child.options.todo && !child.isLeftOut).length;
    if (failed > 0) this.error ??= failure('subtestsFailed', `${failed} subtest${failed > 1 ? 's' : ''} failed`);
    for (const cleanup of this.cleanups) cleanup();
    this.#end();
  }
}

/** `test([name][, options][, body])`, under `parent`. `shorthand` is what `.skip` or its like adds. */
export function declare(parent: Test, kind: Test['kind'], args: unknown[], shorthand?: Options): Promise<void> {
  const options: Options & { name?: string; fn?: unknown } = {
    ...(args.find((arg) => arg && typeof arg === 'object') as Options),
    ...shorthand,
  };
  const body = [options.fn, ...args].find((arg) => typeof arg === 'function') as Body | undefined;
  const name = options.name || (typeof args[0] === 'string' && args[0]) || body?.name || '<anonymous>';
  let owner = parent;
  while (parent.state === 'ended' && owner.parent) owner = owner.parent;
  const test = new Test(parent.watcher, owner, kind, name, options, body, callersPlace());
  if (owner !== parent)
    test.interrupt(failure('parentAlreadyFinished', 'test could not be started because its parent finished'));
  return owner.add(test);
}
