import { codedError, unsupported } from '../base/errors';
import { validateFunction, validateObject, validateString } from '../base/validate';

/** Each callback holds on to the one that it was queued under, so setting a store makes a new one. */
type Context = Map<object, unknown> | undefined;
type Callable = (this: unknown, ...args: unknown[]) => unknown;

const loop = binding('loop');
const { apply } = Reflect;

function runIn(context: unknown, callback: Callable, self: unknown, args: unknown[]): unknown {
  const outer = loop.context;
  if (outer !== context) loop.context = context;
  try {
    return apply(callback, self, args);
  } finally {
    if (loop.context !== outer) loop.context = outer;
  }
}

export class AsyncLocalStorage {
  readonly #defaultValue: unknown;
  readonly #name: string;

  constructor(options: { defaultValue?: unknown; name?: string } = {}) {
    validateObject(options, 'options');
    this.#defaultValue = options.defaultValue;
    this.#name = `${options.name ?? ''}`;
  }

  static bind(callback: Callable): Callable {
    return AsyncResource.bind(callback);
  }

  static snapshot(): (callback: Callable, ...args: unknown[]) => unknown {
    const { context } = loop;
    return (callback, ...args) => runIn(context, callback, undefined, args);
  }

  get name(): string {
    return this.#name;
  }

  getStore(): unknown {
    const context = loop.context as Context;
    return context?.has(this) ? context.get(this) : this.#defaultValue;
  }

  run(store: unknown, callback: Callable, ...args: unknown[]): unknown {
    const outer = this.getStore();
    if (Object.is(outer, store)) return apply(callback, null, args);
    this.enterWith(store);
    try {
      return apply(callback, null, args);
    } finally {
      this.enterWith(outer);
    }
  }

  exit(callback: Callable, ...args: unknown[]): unknown {
    return this.run(undefined, callback, ...args);
  }

  enterWith(store: unknown): void {
    loop.context = new Map(loop.context as Context).set(this, store);
  }

  /** Sets the store until the result is disposed of. */
  withScope(store: unknown) {
    const outer = this.getStore();
    let isOpen = true;
    const dispose = () => {
      if (isOpen) this.enterWith(outer);
      isOpen = false;
    };
    this.enterWith(store);
    return { dispose, [Symbol.dispose]: dispose };
  }

  disable(): void {
    (loop.context as Context)?.delete(this);
  }
}

// Only resources have ids. Timers, promises and I/O have none, and run under the id of the main script.
const MAIN_ID = 1;
let lastId = MAIN_ID;
let running: AsyncResource | undefined;
const mainResource = {};

export class AsyncResource {
  readonly #context = loop.context;
  readonly #id = ++lastId;
  readonly #triggerId: number;

  constructor(type: string, options: number | { triggerAsyncId?: number } = {}) {
    validateString(type, 'type');
    this.#triggerId = (typeof options === 'number' ? options : options.triggerAsyncId) ?? executionAsyncId();
    if (!Number.isSafeInteger(this.#triggerId) || this.#triggerId < -1) {
      throw codedError(RangeError, 'ERR_INVALID_ASYNC_ID', `Invalid triggerAsyncId value: ${this.#triggerId}`);
    }
  }

  static bind(callback: Callable, type?: string, self?: unknown): Callable {
    validateFunction(callback, 'fn');
    return new AsyncResource(type || callback.name || 'bound-anonymous-fn').bind(callback, self);
  }

  runInAsyncScope(callback: Callable, self?: unknown, ...args: unknown[]): unknown {
    const outer = running;
    running = this;
    try {
      return runIn(this.#context, callback, self, args);
    } finally {
      running = outer;
    }
  }

  bind(callback: Callable, self?: unknown): Callable {
    validateFunction(callback, 'fn');
    const resource = this;
    function bound(this: unknown, ...args: unknown[]) {
      return resource.runInAsyncScope(callback, self === undefined ? this : self, ...args);
    }
    return Object.defineProperty(bound, 'length', { value: callback.length });
  }

  emitDestroy(): this {
    return this;
  }

  asyncId(): number {
    return this.#id;
  }

  triggerAsyncId(): number {
    return this.#triggerId;
  }
}

export function executionAsyncId(): number {
  return running?.asyncId() ?? MAIN_ID;
}

export function triggerAsyncId(): number {
  return running?.triggerAsyncId() ?? 0;
}

export function executionAsyncResource(): object {
  return running ?? mainResource;
}

/** Packages make a hook as they load and may never turn it on, so only `enable` fails. */
export function createHook(callbacks: object) {
  validateObject(callbacks, 'callbacks');
  return {
    enable(): never {
      throw unsupported('async_hooks.createHook().enable');
    },
    disable() {
      return this;
    },
  };
}
