/** The `t` that a test, a suite or a hook is given. */
import { validateFunction, validateInteger } from '../../base/validate';
import type { MockTracker } from './mock';
import type { Body, HookName, Test } from './tree';

type Assertions = Record<string, (...args: unknown[]) => unknown>;

const timers = binding('timers');

export function addHook(test: Test, name: HookName, body: Body, options?: { timeout?: number }): void {
  validateFunction(body, 'fn');
  test.addHook(name, { body, timeout: options?.timeout });
}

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
    const file = this.#test.place?.file;
    return file?.startsWith('file:')
      ? require<typeof import('../../loader/modules/paths')>('../../loader/modules/paths').pathOfUrl(file)
      : file;
  }

  get error(): unknown {
    return this.#test.error ?? null;
  }

  get passed(): boolean {
    return !this.#test.error;
  }

  /** Aborts when the test ends. */
  get signal(): unknown {
    if (this.#signal) return this.#signal;
    const controller = new (require<typeof import('../../web/abort')>('../../web/abort').AbortController)();
    if (this.#test.state === 'ended') controller.abort();
    else this.#test.cleanups.push(() => controller.abort());
    return (this.#signal = controller.signal);
  }

  /** Its mocks are undone when the test ends. */
  get mock(): MockTracker {
    if (this.#mock) return this.#mock;
    const mock = new (require<typeof import('./mock')>('./mock').MockTracker)();
    this.#test.cleanups.push(() => mock.reset());
    return (this.#mock = mock);
  }

  /** `node:assert`, with each call counted for `plan`. */
  get assert(): Assertions {
    if (this.#assert) return this.#assert;
    const assert = require<Assertions>('../assert');
    const counted: Assertions = {};
    for (const name of Object.keys(assert)) {
      if (!/^[a-z]/.test(name) || name === 'strict') continue;
      counted[name] = (...args) => {
        this.#test.assertions++;
        return assert[name](...args);
      };
    }
    return (this.#assert = counted);
  }

  test(...args: unknown[]): Promise<void> {
    this.#test.assertions++;
    return require<typeof import('./tree')>('./tree').declare(this.#test, 'test', args);
  }

  plan(count: number): void {
    validateInteger(count, 'count', 0);
    this.#test.options.plan = count;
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
    addHook(this.#test, 'before', body, options);
  }

  after(body: Body, options?: object): void {
    addHook(this.#test, 'after', body, options);
  }

  beforeEach(body: Body, options?: object): void {
    addHook(this.#test, 'beforeEach', body, options);
  }

  afterEach(body: Body, options?: object): void {
    addHook(this.#test, 'afterEach', body, options);
  }

  /** Calls `condition` until it does not throw. */
  waitFor(condition: () => unknown, { interval = 50, timeout = 1000 } = {}): Promise<unknown> {
    validateFunction(condition, 'condition');
    return new Promise((resolve, reject) => {
      let cause: unknown;
      let isOver = false;
      let retry: Timeout | undefined;
      const limit = timers.startTimer(() => {
        isOver = true;
        timers.clearTimeout(retry);
        reject(new Error('waitFor() timed out', { cause }));
      }, timeout);
      const attempt = async () => {
        try {
          resolve(await condition());
          timers.clearTimeout(limit);
        } catch (error) {
          cause = error;
          if (!isOver) retry = timers.startTimer(attempt, interval);
        }
      };
      attempt();
    });
  }
}
