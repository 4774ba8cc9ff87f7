/** Under `--network slow`, the answer of a `fetch` that the tests have replaced may be late, as a server's may. */
import { fetch as ownFetch } from '../web/fetch';

type Fetch = (input: { url?: string; signal?: Signal }, init?: { signal?: Signal }) => unknown;
type Signal = { aborted: boolean; reason: unknown; addEventListener(type: string, listener: () => void): void };

const native = binding('walk');
const timers = binding('timers');
const { defineProperty } = Object;

const watched = new WeakSet<object>();
/** A replacement may call the one before it, and only the outer answer is the network's. */
let depth = 0;

function call(fetch: Fetch, self: unknown, args: Parameters<Fetch>): unknown {
  const [input, init] = args;
  const delay = depth === 0 ? native.chooseLateness(`${input?.url ?? input}`) : 0;
  let answer: unknown;
  try {
    depth++;
    answer = Reflect.apply(fetch, self, args);
  } finally {
    depth--;
  }
  if (delay === 0 || !(answer instanceof Promise)) return answer;
  const signal = init?.signal ?? input?.signal;
  return new Promise((resolve, reject) => {
    const timer = timers.startTimer(() => resolve(answer), delay);
    answer.catch(() => {});
    signal?.addEventListener('abort', () => {
      timer.close();
      reject(signal.reason);
    });
  });
}

function watch(value: unknown): unknown {
  if (typeof value !== 'function' || value === ownFetch || watched.has(value)) return value;
  const proxy = new Proxy(value as Fetch, { apply: call });
  watched.add(proxy);
  return proxy;
}

/** The same property, but one that watches whatever is put in it. */
function watching({ value, get, set, enumerable = true }: PropertyDescriptor): PropertyDescriptor {
  let current = watch(value);
  return {
    get: get ? () => watch(get.call(globalThis)) : () => current,
    set: set ?? ((next) => (current = watch(next))),
    enumerable,
    configurable: true,
  };
}

export function watchFetch(): void {
  defineProperty(globalThis, 'fetch', watching({ value: ownFetch }));
  for (const owner of [Object, Reflect] as { defineProperty: AnyFunction }[]) {
    owner.defineProperty = new Proxy(owner.defineProperty, {
      apply: (define, self, [target, key, descriptor]) =>
        Reflect.apply(define, self, [
          target,
          key,
          key === 'fetch' && target === globalThis ? watching(descriptor) : descriptor,
        ]),
    });
  }
}
