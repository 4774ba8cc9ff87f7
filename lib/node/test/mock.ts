/** `mock` of `node:test`: functions, methods and properties that record their use. */
import { invalidArgType, invalidArgValue } from '../../base/errors';
import { validateBoolean, validateFunction, validateInteger, validateObject } from '../../base/validate';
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

/** The property as it is, own or inherited. */
function findProperty(object: object | null, key: PropertyKey): PropertyDescriptor | undefined {
  return object
    ? (Object.getOwnPropertyDescriptor(object, key) ?? findProperty(Object.getPrototypeOf(object), key))
    : undefined;
}

/** Options may stand in the place of the functions before them. */
function splitArguments(args: unknown[], most: number): [(Callable | undefined)[], Options] {
  const at = args.slice(0, most).findIndex((arg) => typeof arg === 'object' && arg !== null);
  const options = at < 0 && args[most] === undefined ? {} : args[at < 0 ? most : at];
  validateObject(options, 'options');
  return [args.slice(0, at < 0 ? most : at) as Callable[], options];
}

class MockPropertyContext {
  #accesses: { type: string; value: unknown; stack: Error }[] = [];
  readonly #once = new Map<number, unknown>();
  readonly #name: PropertyKey;
  readonly #isWritable: boolean | undefined;
  readonly restore: () => void;
  #value: unknown;

  constructor(object: object, name: PropertyKey, ...given: unknown[]) {
    const original = Reflect.get(object, name);
    const descriptor = Object.getOwnPropertyDescriptor(object, name);
    if (!descriptor) throw invalidArgValue('propertyName', name, 'is not a property of the object');
    this.#name = name;
    this.#isWritable = descriptor.writable;
    this.#value = given.length > 0 ? given[0] : original;
    this.restore = () => void Object.defineProperty(object, name, descriptor);
    Object.defineProperty(object, name, {
      get: () => this.#access('get', this.#value),
      set: (value) => this.mockImplementation(value),
    });
  }

  #access(type: string, usual: unknown): unknown {
    const index = this.#accesses.length;
    const value = this.#once.has(index) ? this.#once.get(index) : usual;
    this.#once.delete(index);
    this.#accesses.push({ type, value, stack: new Error() });
    return value;
  }

  get accesses(): object[] {
    return [...this.#accesses];
  }

  accessCount(): number {
    return this.#accesses.length;
  }

  mockImplementation(value: unknown): void {
    if (!this.#isWritable) throw invalidArgValue('propertyName', this.#name, 'cannot be set');
    this.#value = this.#access('set', value);
  }

  mockImplementationOnce(value: unknown, onAccess = this.#accesses.length): void {
    validateInteger(onAccess, 'onAccess', this.#accesses.length);
    this.#once.set(onAccess, value);
  }

  resetAccesses(): void {
    this.#accesses = [];
  }
}

function checkKey(key: unknown, name: string): void {
  if (typeof key !== 'string' && typeof key !== 'symbol') throw invalidArgType(name, ['string', 'symbol'], key);
}

export class MockTracker {
  #mocks: { restore(): void }[] = [];
  #timers: MockTimers | undefined;

  get timers(): MockTimers {
    return (this.#timers ??= new (require<typeof import('./mock-timers')>('./mock-timers').MockTimers)());
  }

  fn(...args: unknown[]) {
    const [[original = function () {}, implementation = original], options] = splitArguments(args, 2);
    const mocked = MockFunctionContext.wrap(original, implementation, options);
    this.#mocks.push(mocked.mock);
    return mocked;
  }

  method(object: object, name: PropertyKey, ...args: unknown[]) {
    const [[implementation], options] = splitArguments(args, 1);
    if (typeof object !== 'function') validateObject(object, 'object');
    checkKey(name, 'methodName');
    if (implementation !== undefined) validateFunction(implementation, 'implementation');
    for (const kind of ['getter', 'setter'] as const) validateBoolean(options[kind] ?? false, `options.${kind}`);
    if (options.getter && options.setter) {
      throw invalidArgValue('options.setter', options.setter, "cannot be used with 'options.getter'");
    }
    const slot = options.getter ? 'get' : options.setter ? 'set' : 'value';
    // Reading it first turns a built-in's late export into a plain property.
    if (slot === 'value') Reflect.get(object, name);
    const descriptor = findProperty(object, name);
    const putBack = () => void Object.defineProperty(object, name, descriptor as PropertyDescriptor);
    const original = descriptor?.[slot];
    if (typeof original !== 'function') throw invalidArgValue('methodName', original, 'must be a method');
    const mocked = MockFunctionContext.wrap(original, implementation ?? original, options, putBack);
    Object.defineProperty(object, name, { ...descriptor, [slot]: mocked });
    this.#mocks.push(mocked.mock);
    return mocked;
  }

  #accessor(kind: 'getter' | 'setter', object: object, name: PropertyKey, args: unknown[]) {
    const [[implementation], options] = splitArguments(args, 1);
    if (options[kind] === false) throw invalidArgValue(`options.${kind}`, false, 'cannot be false');
    return this.method(object, name, implementation, { ...options, [kind]: options[kind] ?? true });
  }

  getter(object: object, name: PropertyKey, ...args: unknown[]) {
    return this.#accessor('getter', object, name, args);
  }

  setter(object: object, name: PropertyKey, ...args: unknown[]) {
    return this.#accessor('setter', object, name, args);
  }

  property(object: object, name: PropertyKey, ...given: unknown[]): object {
    validateObject(object, 'object');
    checkKey(name, 'propertyName');
    const mock = new MockPropertyContext(object, name, ...given);
    this.#mocks.push(mock);
    return new Proxy(object, { get: (target, key) => (key === 'mock' ? mock : Reflect.get(target, key)) });
  }

  module(specifier: unknown, options?: object): object {
    const mock = require<typeof import('./mock-module')>('./mock-module').mockModule(specifier, options);
    this.#mocks.push(mock);
    return mock;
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
