/** The `t` that a test, a suite or a hook is given. */
import { validateFunction, validateNumber, validateObject, validateString } from '../../base/validate';
import { failure } from './events';
import type { MockTracker } from './mock';
import { LONGEST_TIMEOUT } from './options';
import type { Body, Test } from './tree';

type Assertions = Record<string, (...args: never[]) => unknown>;

const timers = binding('timers');

export class TestContext {
  readonly #test: Test;
  #mock: MockTracker | undefined;
  #assert: Assertions | undefined;
  #signal: unknown;

  constructor(test: Test) {
    this.#test = test;
  }

  get name(): string {
    return this.#test.name;
  }

  get fullName(): string {
    return this.#test.path.join(' > ') || this.name;
  }

  get filePath(): string | undefined {
    return this.#test.entryFile ?? this.#test.watcher.entryFile;
  }

  get tags(): readonly string[] {
    return this.#test.tags;
  }

  /** No test is tried again. */
  get attempt(): number {
    return 0;
  }

  get workerId(): number | undefined {
    return Number(binding('loop').node.process().env.NODE_TEST_WORKER_ID) || undefined;
  }

  get error(): unknown {
    return this.#test.error ?? null;
  }

  get passed(): boolean {
    return this.#test.isSettled && !this.#test.error;
  }

  /** Aborts when the test ends or is interrupted. */
  get signal(): unknown {
    if (this.#signal) return this.#signal;
    const controller = new (require<typeof import('../../web/abort')>('../../web/abort').AbortController)();
    const abort = () => controller.abort();
    if (this.#test.state === 'ended') abort();
    this.#test.onInterrupt = abort;
    this.#test.cleanups.push(abort);
    return (this.#signal = controller.signal);
  }

  /** Its mocks are undone when the test ends. */
  get mock(): MockTracker {
    if (this.#mock) return this.#mock;
    const mock = new (require<typeof import('./mock')>('./mock').MockTracker)();
    this.#test.cleanups.push(() => mock.reset());
    return (this.#mock = mock);
  }

  /** As on Node, its calls count only for a plan that was made before it was first read. */
  get assert(): Assertions {
    if (this.#assert) return this.#assert;
    const { plan } = this.#test;
    const { ok } = require<Assertions>('../assert');
    const { falsy }: typeof import('../assert/assertions') = require('../assert/assertions');
    const counted: Assertions = Object.create(null);
    for (const [name, assertion] of require<typeof import('./assertions')>('./assertions').assertions) {
      counted[name] = (...args) => {
        plan?.count();
        if (assertion !== ok || args[0]) return assertion.apply(this, args);
        // Its message quotes the program's call, which is one of this function.
        throw falsy(counted[name], args);
      };
    }
    return (this.#assert = counted);
  }

  test(...args: unknown[]): Promise<void> {
    this.#test.plan?.count();
    return require<typeof import('./tree')>('./tree').declare(this.#test, 'test', args);
  }

  plan(count: number, options?: object): void {
    if (this.#test.plan) throw failure('testCodeFailure', 'cannot set plan more than once');
    this.#test.plan = new (require<typeof import('./plan')>('./plan').Plan)(count, options);
  }

  log(message: string, data?: unknown): void {
    validateString(message, 'message');
    this.#test.watcher.emit('test:log', this.#test, { message, data });
  }

  diagnostic(message: string): void {
    this.#test.diagnostics.push(message);
  }

  skip(message?: string): void {
    this.#test.options.skip = message || true;
  }

  todo(message?: string): void {
    this.#test.options.todo = message || true;
  }

  runOnly(isOn: boolean): void {
    this.#test.runsOnlyMarked = Boolean(isOn);
  }

  before(body: Body, options?: object): void {
    this.#test.addHook('before', body, options);
  }

  after(body: Body, options?: object): void {
    this.#test.addHook('after', body, options);
  }

  beforeEach(body: Body, options?: object): void {
    this.#test.addHook('beforeEach', body, options);
  }

  afterEach(body: Body, options?: object): void {
    this.#test.addHook('afterEach', body, options);
  }

  /** Calls `condition` until it does not throw. */
  waitFor(condition: () => unknown, options: { interval?: number; timeout?: number } = {}): Promise<unknown> {
    validateFunction(condition, 'condition');
    validateObject(options, 'options');
    const { interval = 50, timeout = 1000 } = options;
    validateNumber(interval, 'options.interval', 0, LONGEST_TIMEOUT);
    validateNumber(timeout, 'options.timeout', 0, LONGEST_TIMEOUT);
    return new Promise((resolve, reject) => {
      let last: { cause: unknown } | undefined;
      let isOver = false;
      let retry: Timeout | undefined;
      const limit = timers.startTimer(() => {
        isOver = true;
        timers.clearTimeout(retry);
        reject(new Error('waitFor() timed out', last));
      }, timeout);
      const attempt = async () => {
        try {
          resolve(await condition());
          timers.clearTimeout(limit);
        } catch (error) {
          last = { cause: error };
          if (!isOver) retry = timers.startTimer(attempt, interval);
        }
      };
      attempt();
    });
  }
}
