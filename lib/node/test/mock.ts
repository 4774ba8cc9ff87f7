/** `mock` of `node:test`: functions, methods and properties that record their use. */
import { invalidArgType, invalidArgValue, unsupported } from '../../base/errors';
import { validateFunction, validateInteger, validateObject } from '../../base/validate';
import type { MockTimers } from './mock-timers';

type Callable = (...args: unknown[]) => unknown;
type Options = { times?: number; getter?: boolean; setter?: boolean };

interface Call {
  arguments: unknown[];
  error: unknown;
  result: unknown;
  stack: Error;
  target: unknown;
  this: unknown;
}

class MockFunctionContext {
  #calls: Call[] = [];
  #implementation: Callable;
  readonly #once = new Map<number, Callable>();
  readonly #original: Callable;
  readonly #times: number;
  readonly #putBack: (() => void) | undefined;

  private constructor(original: Callable, implementation: Callable, times: number, putBack?: () => void) {
    this.#original = original;
    this.#implementation = implementation;
    this.#times = times;
    this.#putBack = putBack;
  }

  static wrap(original: Callable, implementation: Callable, { times }: Options, putBack?: () => void) {
    validateFunction(original, 'original');
    validateFunction(implementation, 'implementation');
    if (times !== undefined && times !== Number.POSITIVE_INFINITY) validateInteger(times, 'options.times', 1);
    const context = new MockFunctionContext(original, implementation, times ?? Number.POSITIVE_INFINITY, putBack);
    return new Proxy(original, {
      apply: (_, self, args) => context.#record(args, undefined, self, (run) => Reflect.apply(run, self, args)),
      construct: (target, args, newTarget) =>
        context.#record(args, target, undefined, (run) => Reflect.construct(run, args, newTarget)) as object,
      get: (target, key, receiver) => (key === 'mock' ? context : Reflect.get(target, key, receiver)),
    }) as Callable & { mock: MockFunctionContext };
  }

  #record(args: unknown[], target: unknown, self: unknown, invoke: (run: Callable) => unknown): unknown {
    const index = this.#calls.length;
    const run = this.#once.get(index) ?? this.#implementation;
    this.#once.delete(index);
    if (index + 1 === this.#times) this.restore();
    const call: Call = { arguments: args, error: undefined, result: undefined, stack: new Error(), target, this: self };
    try {
      call.result = invoke(run);
      if (target) call.this = call.result;
      return call.result;
    } catch (error) {
      call.error = error;
      throw error;
    } finally {
      this.#calls.push(call);
    }
  }

  get calls(): Call[] {
    return [...this.#calls];
  }

  callCount(): number {
    return this.#calls.length;
  }

  mockImplementation(implementation: Callable): void {
    validateFunction(implementation, 'implementation');
    this.#implementation = implementation;
  }

  mockImplementationOnce(implementation: Callable, onCall = this.#calls.length): void {
    validateFunction(implementation, 'implementation');
    validateInteger(onCall, 'onCall', this.#calls.length);
    this.#once.set(onCall, implementation);
  }

  resetCalls(): void {
    this.#calls = [];
  }

  restore(): void {
    if (this.#putBack) this.#putBack();
    else this.#implementation = this.#original;
  }
}

/** Returns the property as it is, own or inherited, and the function that brings it back. */
function borrow(object: object, key: PropertyKey): [PropertyDescriptor | undefined, () => void] {
  const own = Object.getOwnPropertyDescriptor(object, key);
  let found = own;
  for (let holder = Object.getPrototypeOf(object); !found && holder; holder = Object.getPrototypeOf(holder)) {
    found = Object.getOwnPropertyDescriptor(holder, key);
  }
  return [found, () => void (own ? Object.defineProperty(object, key, own) : Reflect.deleteProperty(object, key))];
}

/** Tells the optional functions of a call from the options that may follow them. */
function splitArguments(args: unknown[]): [Callable[], Options] {
  return [
    args.filter((arg) => typeof arg === 'function') as Callable[],
    args.find((arg) => typeof arg === 'object') ?? {},
  ];
}

export class MockTracker {
  #mocks: { restore(): void }[] = [];
  #timers: MockTimers | undefined;

  get timers(): MockTimers {
    return (this.#timers ??= new (require<typeof import('./mock-timers')>('./mock-timers').MockTimers)());
  }

  fn(...args: unknown[]) {
    const [[original = function () {}, implementation = original], options] = splitArguments(args);
    const mocked = MockFunctionContext.wrap(original, implementation, options);
    this.#mocks.push(mocked.mock);
    return mocked;
  }

  method(object: object, name: PropertyKey, ...args: unknown[]) {
    const [[implementation], options] = splitArguments(args);
    if (typeof object !== 'function') validateObject(object, 'object');
    if (typeof name !== 'string' && typeof name !== 'symbol')
      throw invalidArgType('methodName', ['string', 'symbol'], name);
    if (options.getter && options.setter) {
      throw invalidArgValue('options.setter', options.setter, "cannot be used with 'options.getter'");
    }
    const slot = options.getter ? 'get' : options.setter ? 'set' : 'value';
    // Reading it first turns a built-in's late export into a plain property.
    if (slot === 'value') Reflect.get(object, name);
    const [descriptor, putBack] = borrow(object, name);
    const original = descriptor?.[slot];
    if (typeof original !== 'function') throw invalidArgValue('methodName', original, 'must be a method');
    const mocked = MockFunctionContext.wrap(original, implementation ?? original, options, putBack);
    Object.defineProperty(object, name, { ...descriptor, [slot]: mocked });
    this.#mocks.push(mocked.mock);
    return mocked;
  }

  getter(object: object, name: PropertyKey, ...args: unknown[]) {
    const [implementation, options] = splitArguments(args);
    return this.method(object, name, ...implementation, { getter: true, ...options });
  }

  setter(object: object, name: PropertyKey, ...args: unknown[]) {
    const [implementation, options] = splitArguments(args);
    return this.method(object, name, ...implementation, { setter: true, ...options });
  }

  property(object: object, name: PropertyKey, ...given: unknown[]): object {
    let value = given.length > 0 ? given[0] : Reflect.get(object, name);
    const [descriptor, restore] = borrow(object, name);
    if (!descriptor) throw invalidArgValue('propertyName', name, 'is not a property of the object');
    const accesses: { type: string; value: unknown; stack: Error }[] = [];
    const access = (type: string, next: unknown) => {
      accesses.push({ type, value: next, stack: new Error() });
      return (value = next);
    };
    const mock = {
      accesses,
      accessCount: () => accesses.length,
      mockImplementation: (next: unknown) => void access('set', next),
      resetAccesses: () => void accesses.splice(0),
      restore,
    };
    const accessors = { get: () => access('get', value), set: mock.mockImplementation };
    Object.defineProperty(object, name, { ...accessors, enumerable: descriptor.enumerable, configurable: true });
    this.#mocks.push(mock);
    return new Proxy(object, { get: (target, key) => (key === 'mock' ? mock : Reflect.get(target, key)) });
  }

  module(): never {
    throw unsupported('mock.module');
  }

  restoreAll(): void {
    for (const mock of this.#mocks.toReversed()) mock.restore();
  }

  reset(): void {
    this.restoreAll();
    this.#timers?.reset();
    this.#mocks = [];
  }
}
