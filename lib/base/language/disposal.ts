/** The objects of https://tc39.es/proposal-explicit-resource-management/. The engine cannot parse `using`. */

type Cleanup = () => unknown;
type Resource = Partial<Disposable & AsyncDisposable> | null | undefined;

const hidden = (value: unknown) => ({ value, writable: true, configurable: true });

/** @global node window worker */
export class SuppressedError extends Error {
  constructor(error: unknown, suppressed: unknown, message?: string) {
    super(message);
    Object.defineProperties(this, { error: hidden(error), suppressed: hidden(suppressed) });
  }
}

function checked<Action>(action: Action): Action & AnyFunction {
  if (typeof action !== 'function') throw new TypeError(`${String(action)} is not a function`);
  return action as Action & AnyFunction;
}

/** What the two stacks share. */
class Cleanups {
  isDisposed = false;
  readonly #owner: string;
  #list: Cleanup[] = [];
  #failure: { error: unknown } | undefined;

  constructor(owner: string) {
    this.#owner = owner;
  }

  check(method: string): void {
    if (!this.isDisposed) return;
    throw new ReferenceError(`Cannot call ${this.#owner}.prototype.${method} on an already-disposed ${this.#owner}`);
  }

  add(method: string, action: unknown, self?: unknown, ...args: unknown[]): void {
    this.check(method);
    const run = checked(action);
    this.#list.push(() => Reflect.apply(run, self, args));
  }

  /** Newest first. A second call gets none. */
  take(): Cleanup[] {
    this.isDisposed = true;
    return this.#list.splice(0).reverse();
  }

  moveTo(other: Cleanups): void {
    this.check('move');
    other.#list = this.take().reverse();
  }

  fail(error: unknown): void {
    const earlier = this.#failure;
    this.#failure = {
      error: earlier ? new SuppressedError(error, earlier.error, 'An error was suppressed during disposal') : error,
    };
  }

  rethrow(): void {
    const failure = this.#failure;
    this.#failure = undefined;
    if (failure) throw failure.error;
  }
}

/** @global node window worker */
export class DisposableStack {
  readonly #cleanups = new Cleanups('DisposableStack');

  get disposed(): boolean {
    return this.#cleanups.isDisposed;
  }

  use<Value extends Resource>(value: Value): Value {
    if (value === null || value === undefined) this.#cleanups.check('use');
    else this.#cleanups.add('use', value[Symbol.dispose], value);
    return value;
  }

  adopt<Value>(value: Value, release: (value: Value) => void): Value {
    this.#cleanups.add('adopt', release, undefined, value);
    return value;
  }

  defer(cleanup: Cleanup): void {
    this.#cleanups.add('defer', cleanup);
  }

  move(): DisposableStack {
    const heir = new DisposableStack();
    this.#cleanups.moveTo(heir.#cleanups);
    return heir;
  }

  dispose(): void {
    for (const cleanup of this.#cleanups.take()) {
      try {
        cleanup();
      } catch (error) {
        this.#cleanups.fail(error);
      }
    }
    this.#cleanups.rethrow();
  }
}

/** @global node window worker */
export class AsyncDisposableStack {
  readonly #cleanups = new Cleanups('AsyncDisposableStack');

  get disposed(): boolean {
    return this.#cleanups.isDisposed;
  }

  use<Value extends Resource>(value: Value): Value {
    const release = value === null || value === undefined ? () => {} : value[Symbol.asyncDispose];
    const releaseNow = release ? undefined : checked(value?.[Symbol.dispose]);
    // What a synchronous `dispose` returns is not awaited.
    this.#cleanups.add('use', release ?? (() => void releaseNow?.call(value)), value);
    return value;
  }

  adopt<Value>(value: Value, release: (value: Value) => unknown): Value {
    this.#cleanups.add('adopt', release, undefined, value);
    return value;
  }

  defer(cleanup: Cleanup): void {
    this.#cleanups.add('defer', cleanup);
  }

  move(): AsyncDisposableStack {
    const heir = new AsyncDisposableStack();
    this.#cleanups.moveTo(heir.#cleanups);
    return heir;
  }

  async disposeAsync(): Promise<void> {
    for (const cleanup of this.#cleanups.take()) {
      try {
        await cleanup();
      } catch (error) {
        this.#cleanups.fail(error);
      }
    }
    this.#cleanups.rethrow();
  }
}

Object.defineProperties(SuppressedError.prototype, { name: hidden('SuppressedError'), message: hidden('') });
Object.defineProperties(DisposableStack.prototype, {
  [Symbol.dispose]: hidden(DisposableStack.prototype.dispose),
  [Symbol.toStringTag]: { value: 'DisposableStack', configurable: true },
});
Object.defineProperties(AsyncDisposableStack.prototype, {
  [Symbol.asyncDispose]: hidden(AsyncDisposableStack.prototype.disposeAsync),
  [Symbol.toStringTag]: { value: 'AsyncDisposableStack', configurable: true },
});
