/** `mock.timers` of `node:test`: timers and a `Date` that move only when the test says. */
import { aborted, invalidArgValue, invalidState } from '../../base/errors';
import { validateAbortSignal, validateArray, validateNumber, validateString } from '../../base/validate';
import type { Signal } from './options';

type Callback = (...args: unknown[]) => void;

const APIS = ['setTimeout', 'setInterval', 'setImmediate', 'Date', 'scheduler.wait', 'AbortSignal.timeout'];

/** An immediate runs ahead of the timers that are due. */
const IMMEDIATE = -1;

function checkedTime(time: unknown, name: string): number {
  validateNumber(time, name);
  if (time >= 0) return time;
  throw invalidArgValue(name, time, 'must be a positive integer');
}

class MockTimeout {
  due: number;

  constructor(
    readonly clock: MockTimers,
    readonly id: number,
    readonly run: () => void,
    readonly delay: number,
    readonly repeats: boolean,
  ) {
    this.due = clock.now + delay;
  }

  hasRef(): boolean {
    return true;
  }
  ref(): this {
    return this;
  }
  unref(): this {
    return this;
  }
  refresh(): this {
    return this;
  }
  close(): this {
    this.clock.clear(this);
    return this;
  }
  [Symbol.dispose](): void {
    this.close();
  }
  [Symbol.toPrimitive](): number {
    return this.id;
  }
}

export class MockTimers {
  now = 0;
  readonly #waiting = new Map<number, MockTimeout>();
  /** Undefined unless enabled. */
  #undo: (() => void)[] | undefined;
  #lastId = 0;

  enable({ apis = APIS, now = 0 }: { apis?: string[]; now?: number | Date } = {}): void {
    if (this.#undo) throw invalidState('MockTimers is already enabled!');
    validateArray(apis, 'options.apis');
    for (const [at, api] of apis.entries()) validateString(api, `options.apis[${at}]`);
    const unknown = apis.find((api) => !APIS.includes(api));
    if (unknown !== undefined) throw invalidArgValue('options.apis', unknown, `option ${unknown} is not supported`);
    this.now = now instanceof Date ? now.getTime() : checkedTime(now, 'now');
    this.#undo = [];
    for (const api of apis) this.#mock(api);
  }

  reset(): void {
    for (const undo of this.#undo ?? []) undo();
    this.#undo = undefined;
    this.#waiting.clear();
  }

  [Symbol.dispose](): void {
    this.reset();
  }

  tick(milliseconds = 1): void {
    this.#checkEnabled();
    if (!(milliseconds >= 0)) throw invalidArgValue('time', milliseconds, 'must be a positive integer');
    this.now += milliseconds;
    for (let timer = this.#earliest(); timer && timer.due <= this.now; timer = this.#earliest()) {
      if (timer.repeats) timer.due += Math.max(1, timer.delay);
      else this.clear(timer);
      timer.run();
    }
  }

  runAll(): void {
    this.#checkEnabled();
    this.tick([...this.#waiting.values()].reduce((most, { due }) => Math.max(most, due - this.now), 0));
  }

  setTime(time = 0): void {
    this.#checkEnabled();
    this.now = checkedTime(time, 'time');
  }

  clear(timer: unknown): void {
    this.#waiting.delete(Number(timer));
  }

  #checkEnabled(): void {
    if (!this.#undo) throw invalidState('You should enable MockTimers first by calling the .enable function');
  }

  #earliest(): MockTimeout | undefined {
    let earliest: MockTimeout | undefined;
    for (const timer of this.#waiting.values()) if (!earliest || timer.due < earliest.due) earliest = timer;
    return earliest;
  }

  #start(run: () => void, delay: unknown, repeats = false): MockTimeout {
    const timer = new MockTimeout(
      this,
      ++this.#lastId,
      run,
      Number(delay) > 2 ** 31 - 1 ? 1 : Number(delay) || 0,
      repeats,
    );
    this.#waiting.set(timer.id, timer);
    return timer;
  }

  async #wait(delay: unknown, value: unknown, { signal }: { signal?: Signal } = {}): Promise<unknown> {
    validateAbortSignal(signal, 'options.signal');
    if (signal?.aborted) throw aborted(signal);
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const onAbort = () => reject(aborted(signal));
    const timer = this.#start(resolve, delay);
    signal?.addEventListener('abort', onAbort);
    try {
      await promise;
      return value;
    } finally {
      this.clear(timer);
      signal?.removeEventListener('abort', onAbort);
    }
  }

  /** Yields once for each time that its timer has come due, also while nobody was waiting. */
  async *#repeat(delay: unknown, value: unknown, { signal }: { signal?: Signal } = {}) {
    validateAbortSignal(signal, 'options.signal');
    let owed = 0;
    let wake = () => {};
    const onAbort = () => wake();
    const onDue = () => {
      if (!signal?.aborted) owed++;
      wake();
    };
    const timer = this.#start(onDue, delay, true);
    signal?.addEventListener('abort', onAbort);
    try {
      for (; ; owed--) {
        if (owed === 0 && !signal?.aborted) await new Promise<void>((resolve) => (wake = resolve));
        if (owed === 0) throw aborted(signal);
        yield value;
      }
    } finally {
      this.clear(timer);
      signal?.removeEventListener('abort', onAbort);
    }
  }

  #replace(holder: object, replacements: object): void {
    const originals = Object.fromEntries(Object.keys(replacements).map((key) => [key, Reflect.get(holder, key)]));
    this.#undo?.push(() => Object.assign(holder, originals));
    Object.assign(holder, replacements);
  }

  #mockDate(): DateConstructor {
    if (Reflect.get(globalThis.Date, 'isMock')) throw invalidState('Date is already being mocked!');
    const now = () => this.now;
    const own: Record<PropertyKey, unknown> = { __proto__: null, now, isMock: true, toString: () => `${Date}` };
    return new Proxy(Date, {
      apply: (Real) => new Real(now()).toString(),
      construct: (Real, args, newTarget) => Reflect.construct(Real, args.length > 0 ? args : [now()], newTarget),
      get: (Real, key) => own[key] ?? Reflect.get(Real, key),
    });
  }

  #mock(api: string): void {
    const promises = require<{ scheduler: object }>('../timers/promises');
    if (api === 'Date') {
      this.#replace(globalThis, { Date: this.#mockDate() });
    } else if (api === 'AbortSignal.timeout') {
      const { AbortController, AbortSignal }: typeof import('../../web/abort') = require('../../web/abort');
      const { domException }: typeof import('../../web/webidl') = require('../../web/webidl');
      const timeout = (delay: number) => {
        const controller = new AbortController();
        this.#start(
          () => controller.abort(domException('The operation was aborted due to timeout', 'TimeoutError')),
          delay,
        );
        return controller.signal;
      };
      this.#replace(AbortSignal, { timeout });
    } else if (api === 'scheduler.wait') {
      this.#replace(promises.scheduler, {
        wait: (delay: number, options?: object) => this.#wait(delay, undefined, options),
      });
    } else {
      const start = (callback: Callback, ...args: unknown[]) => {
        const delay = api === 'setImmediate' ? IMMEDIATE : args.shift();
        return this.#start(() => callback(...args), delay, api === 'setInterval');
      };
      const pair = { [api]: start, [api.replace('set', 'clear')]: (timer: unknown) => this.clear(timer) };
      this.#replace(globalThis, pair);
      this.#replace(require('../timers'), pair);
      const waits = {
        setTimeout: this.#wait.bind(this),
        setImmediate: this.#wait.bind(this, IMMEDIATE),
        setInterval: this.#repeat.bind(this),
      };
      this.#replace(promises, { [api]: waits[api as keyof typeof waits] });
    }
  }
}
