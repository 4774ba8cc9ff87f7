/** What the code that ./rewrite inserts calls. tests/cases/node/ticks/await-forms.js has the turns that each form takes. */
import { isObject } from '../../../base/values';

type Result = IteratorResult<unknown>;
type Step = (...args: unknown[]) => unknown;
type Source = { next: Step; return?: Step; throw?: Step };

const { rules, queueMicrotask } = binding('loop');
const native = binding('compile');
const { then } = Promise.prototype;
const promiseOf = Promise.resolve.bind(Promise);

/** What the engine's await must be given to take the host's turns. */
const wrap: (value: unknown) => unknown = rules.awaitWrapsPromises
  ? (value) => (isObject(value) ? new Promise((resolve) => resolve(value)) : value)
  : (value) => value;

function check(result: unknown): Result {
  if (!isObject(result)) throw new TypeError(`Iterator result ${String(result)} is not an object`);
  return result as Result;
}

/** https://tc39.es/ecma262/#sec-async-from-sync-iterator-objects */
function fromSync(iterator: Source): Source {
  const { next } = iterator;
  const step = (take: () => unknown, closesOnRejection: boolean) =>
    new Promise((resolve, reject) => {
      const { done, value } = check(take());
      const fail = (error: unknown) => {
        try {
          if (closesOnRejection && !done && !rules.awaitWrapsPromises) iterator.return?.();
        } finally {
          reject(error);
        }
      };
      then.call(promiseOf(wrap(value)), (settled) => resolve({ value: settled, done: Boolean(done) }), fail);
    });
  return {
    next: (...args) => step(() => next.apply(iterator, args), true),
    return: (value) =>
      iterator.return ? step(() => iterator.return?.(value), false) : promiseOf({ value, done: true }),
    throw: (error) => (iterator.throw ? step(() => iterator.throw?.(error), true) : Promise.reject(error)),
  };
}

function iteratorOf(iterable: unknown): Source {
  const source = iterable as Record<symbol, (() => Source) | undefined>;
  const openAsync = source[Symbol.asyncIterator];
  const open = openAsync ?? source[Symbol.iterator];
  if (typeof open !== 'function') throw new TypeError('value is not async iterable');
  const iterator = open.call(source);
  if (!isObject(iterator)) throw new TypeError('Result of the Symbol.asyncIterator method is not an object');
  return openAsync ? iterator : fromSync(iterator);
}

/** One `for await`. The engine sees an iterator with no `return`, and the code around the loop closes the real one. */
class Loop {
  /** The loop's body is running, so leaving now is leaving early. */
  isOpen = false;
  closing: unknown;
  #iterator!: Source;
  #next!: Step;

  open(iterable: unknown): this {
    this.#iterator = iteratorOf(iterable);
    this.#next = this.#iterator.next;
    return this;
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  next(): unknown {
    this.isOpen = false;
    return wrap(this.#next.call(this.#iterator));
  }

  /** Whether there is a `closing` to wait for. */
  close(): boolean {
    if (!this.isOpen) return false;
    this.isOpen = false;
    const close = this.#iterator.return;
    if (close == null) return false;
    this.closing = wrap(close.call(this.#iterator));
    return true;
  }

  check(result: unknown): void {
    check(result);
  }
}

/** Calls back in the very turn in which `wrap(value)` would settle. */
function adopt(value: unknown, fulfil: (value: unknown) => void, reject: (error: unknown) => void): void {
  const guarded = (step: () => void) => () => {
    try {
      step();
    } catch (error) {
      reject(error);
    }
  };
  guarded(() => {
    const subscribe = isObject(value) && (value as PromiseLike<unknown>).then;
    if (typeof subscribe !== 'function') fulfil(value);
    else queueMicrotask(guarded(() => subscribe.call(value, (inner) => adopt(inner, fulfil, reject), reject)));
  })();
}

/** Node 10's `yield*` awaits each result, and then the value in it. */
function delegate(iterable: unknown): object {
  const iterator = iteratorOf(iterable);
  const slow = (step: Step | undefined) =>
    step &&
    ((argument: unknown) => {
      const pending = step.call(iterator, argument);
      return new Promise((resolve, reject) => {
        const yielded = (value: unknown) => resolve({ value, done: false });
        const received = (result: unknown) => {
          if (check(result).done) resolve(result);
          else queueMicrotask(() => adopt((result as Result).value, yielded, reject));
        };
        adopt(pending, received, reject);
      });
    });
  const slowed = { next: slow(iterator.next), return: slow(iterator.return), throw: slow(iterator.throw) };
  return { [Symbol.asyncIterator]: () => slowed };
}

if (rules.awaitWrapsPromises) {
  const generators = Object.getPrototypeOf(async function* () {}).prototype;
  const finish = generators.return;
  generators.return = {
    return(value: unknown) {
      return finish.call(this, wrap(value));
    },
  }.return;
}

/** A global `const`, which unlike a property of the global object cannot be listed. */
export const HELPERS = '__rondoAwaits';
const helpers = native.runCode(native.compileScript(`const ${HELPERS} = {}; ${HELPERS}`, 'rondo:awaits'));
Object.assign(helpers as object, { wrap, delegate, Loop });
