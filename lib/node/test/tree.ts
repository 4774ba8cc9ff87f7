/** The tests and suites of `node:test`: when each runs, with which hooks, and how it ends. */
import { AsyncLocalStorage } from '../async_hooks';
import type { Frame } from '../../loader/stack';
import { TestContext } from './context';

export type Body = (this: TestContext, context: TestContext, done?: (error?: unknown) => void) => unknown;
export type HookName = 'before' | 'after' | 'beforeEach' | 'afterEach';
export type Failure = Error & { code: string; failureType: string; cause: unknown };

type Signal = { aborted: boolean; reason: unknown; addEventListener(type: string, listener: () => void): void };

export interface Options {
  concurrency?: number | boolean;
  only?: boolean;
  plan?: number;
  signal?: Signal;
  skip?: boolean | string;
  timeout?: number;
  todo?: boolean | string;
}

/** What a tree tells the harness that owns it. */
export interface Watcher {
  isSelected(test: Test): boolean;
  emit(type: string, test: Test): void;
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
}

export const observer: { current?: Observer } = {};

const { now } = binding('loop');
const timers = binding('timers');

/** The test whose code is running, however many callbacks later. */
export const current = new AsyncLocalStorage();

export function failure(failureType: string, cause: unknown): Failure {
  const message = Error.isError(cause) ? cause.message : typeof cause === 'string' ? cause : 'test failed';
  return Object.assign(new Error(message), { code: 'ERR_TEST_FAILURE', failureType, cause });
}

interface Hook {
  body: Body;
  timeout?: number;
}

export class Test {
  readonly children: Test[] = [];
  readonly diagnostics: string[] = [];
  readonly context: TestContext = new TestContext(this);
  /** Called once it has ended, hooks and all. */
  readonly cleanups: (() => void)[] = [];
  readonly ended: Promise<void>;
  readonly depth: number;
  state: 'waiting' | 'running' | 'ended' = 'waiting';
  /** A filter has left it out, so it is neither run nor reported. */
  isLeftOut = false;
  runsOnlyMarked = false;
  error: Failure | undefined;
  duration = 0;
  assertions = 0;

  readonly #hooks: Record<HookName, Hook[]> = { before: [], after: [], beforeEach: [], afterEach: [] };
  readonly #end: () => void;
  /** Rejects if the test fails from outside its own promise. */
  readonly #interruption = Promise.withResolvers<never>();
  /** The `before` hooks that have been started, and for a suite its body. */
  #prepared: Promise<unknown> | undefined;
  #isOpen = false;
  #started = 0;
  #active = 0;

  constructor(
    readonly watcher: Watcher,
    readonly parent: Test | undefined,
    readonly kind: 'test' | 'suite',
    readonly name: string,
    readonly options: Options,
    readonly body?: Body,
    readonly place?: Frame,
  ) {
    ({ promise: this.ended, resolve: this.#end } = Promise.withResolvers<void>());
    this.#interruption.promise.catch(() => {});
    this.depth = parent ? parent.depth + 1 : -1;
    options.timeout ??= parent?.options.timeout;
    options.concurrency ??= parent?.options.concurrency;
    if (parent?.kind === 'suite') options.todo ??= parent.options.todo;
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
    this.watcher.emit('test:enqueue', child);
    if (child.kind === 'suite' && !child.options.skip) child.#build();
    this.#startChildren();
    // A suite that waited for its own test would wait for ever.
    return this.kind === 'suite' && this.parent ? Promise.resolve() : child.ended;
  }

  addHook(name: HookName, hook: Hook): void {
    if (name !== 'before' || this.state === 'waiting') {
      this.#hooks[name].push(hook);
      return;
    }
    const run = () => this.#callHook(hook, this);
    this.#prepared = this.#prepared ? this.#prepared.then(run) : run();
    this.#prepared.catch(() => {});
  }

  /** Lets its children start. */
  open(): void {
    this.#isOpen = true;
    this.#startChildren();
  }

  /** Ends it now, whatever its code is waiting for. */
  interrupt(error: Failure): void {
    this.error ??= error;
    this.#interruption.reject(error);
  }

  async runHooks(name: HookName, target: Test): Promise<void> {
    for (const hook of this.#hooks[name]) await this.#callHook(hook, target);
  }

  #build(): void {
    try {
      const built = current.run(this, () => this.body?.call(this.context, this.context));
      if (built instanceof Promise) this.#prepared = built.catch((error) => this.#fail('testCodeFailure', error));
    } catch (error) {
      this.#fail('testCodeFailure', error);
    }
  }

  #fail(type: string, error: unknown): void {
    this.error ??=
      (error as Failure | undefined)?.code === 'ERR_TEST_FAILURE' ? (error as Failure) : failure(type, error);
  }

  #startChildren(): void {
    const { concurrency } = this.options;
    const most = concurrency === true ? Number.POSITIVE_INFINITY : concurrency || 1;
    while (this.#isOpen && this.#active < most && this.#started < this.children.length) {
      const child = this.children[this.#started++];
      this.#active++;
      current.run(child, () => child.#run());
    }
  }

  /** Settles as the body does, or as its callback says, unless time runs out or the test is interrupted first. */
  #call(body: Body, timeout: number | undefined, interruption?: Promise<never>): Promise<void> {
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    let timer: Timeout | undefined;
    if (timeout !== undefined && timeout < 2 ** 31) {
      timer = timers.startTimer(
        () => reject(failure('testTimeoutFailure', `test timed out after ${timeout}ms`)),
        timeout,
      );
    }
    interruption?.catch(reject);
    try {
      const takesCallback = body.length > 1;
      const done = (error?: unknown) => (error ? reject(error) : resolve());
      const result = takesCallback
        ? body.call(this.context, this.context, done)
        : body.call(this.context, this.context);
      if (!takesCallback) Promise.resolve(result).then(() => resolve(), reject);
      else if (result instanceof Promise) {
        reject(failure('callbackAndPromisePresent', 'passed a callback but also returned a Promise'));
      }
    } catch (error) {
      reject(error);
    }
    return timer ? promise.finally(() => timers.clearTimeout(timer)) : promise;
  }

  async #callHook({ body, timeout }: Hook, target: Test): Promise<void> {
    try {
      await target.#call(body, timeout, target.error ? undefined : target.#interruption.promise);
    } catch (error) {
      throw failure(
        'hookFailed',
        (error as Failure | undefined)?.code === 'ERR_TEST_FAILURE' ? (error as Failure).cause : error,
      );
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
    const { signal, timeout } = this.options;
    const abort = () => this.interrupt(failure('testAborted', signal?.reason));
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort);
    const parentPrepared = (this.parent as Test).#prepared;
    if (parentPrepared) await parentPrepared;
    for (const ancestor of this.#ancestorsWith('beforeEach')) await ancestor.runHooks('beforeEach', this);
    if (this.kind === 'suite' && !this.error) await this.runHooks('before', this);
    if (this.error) return;
    this.open();
    if (this.kind === 'test' && this.body) await this.#call(this.body, timeout, this.#interruption.promise);
    // Assertions that are made in the next few microtasks still count for the plan, as on Node.
    for (let turns = (this.body?.length ?? 0) > 1 ? 3 : 2; turns > 0; turns--) await undefined;
    if (!this.isIdle) await this.#call(() => this.#awaitChildren(), timeout, this.#interruption.promise);
    if (this.#prepared) await this.#prepared;
    const { plan } = this.options;
    if (plan !== undefined && plan !== this.assertions) {
      throw failure('testCodeFailure', `plan expected ${plan} assertions but received ${this.assertions}`);
    }
  }

  async #run(): Promise<void> {
    if (this.kind === 'suite' && this.#prepared) await this.#prepared;
    this.isLeftOut = !this.watcher.isSelected(this);
    if (!this.isLeftOut && observer.current?.begins(this) === false) this.options.skip ||= true;
    const start = now();
    if (!this.isLeftOut) this.watcher.emit('test:dequeue', this);
    if (!this.isLeftOut && !this.options.skip) {
      this.state = 'running';
      const fail = (error: unknown) => this.#fail('testCodeFailure', error);
      try {
        await this.#runBody();
      } catch (error) {
        fail(error);
      }
      this.#cancelChildren();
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
    if (this.parent) {
      this.parent.#active--;
      this.parent.#startChildren();
    }
    this.watcher.finished(this);
  }

  #cancelChildren(): void {
    this.#isOpen = false;
    for (const child of this.children) {
      if (child.state === 'ended') continue;
      child.interrupt(failure('cancelledByParent', 'test did not finish before its parent and was cancelled'));
      child.#cancelChildren();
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

/** `test([name][, options][, body])`, under `parent`. `shorthand` is what `.skip`, `.todo` or `.only` adds. */
export function declare(parent: Test, kind: Test['kind'], args: unknown[], shorthand?: Options): Promise<void> {
  const body = args.find((arg) => typeof arg === 'function') as Body | undefined;
  const options: Options = { ...(args.find((arg) => typeof arg === 'object') as Options), ...shorthand };
  const name = (typeof args[0] === 'string' && args[0]) || body?.name || '<anonymous>';
  const { placeOf }: typeof import('../../loader/failure') = require('../../loader/failure');
  let owner = parent;
  while (owner.state === 'ended' && owner.parent) owner = owner.parent;
  const test = new Test(parent.watcher, owner, kind, name, options, body, placeOf(new Error()));
  if (owner !== parent)
    test.interrupt(failure('parentAlreadyFinished', 'test could not be started because its parent finished'));
  return owner.add(test);
}
