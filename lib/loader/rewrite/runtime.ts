/** What inserted code calls. Each realm has its copy. tests/cases/node/ticks/await-forms.js counts the turns. */
import { isObject } from '../../base/values';

type Result = IteratorResult<unknown>;
type Step = (...args: unknown[]) => unknown;
type Source = { next: Step; return?: Step; throw?: Step };

const { rules } = binding('loop');
const { then } = Promise.prototype;
const promiseOf = Promise.resolve.bind(Promise);

/** The promise that the host's `await` waits for. */
const awaited = (value: unknown) =>
  rules.awaitWrapsPromises ? new Promise((resolve) => resolve(value)) : promiseOf(value);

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
      then.call(awaited(value), (settled) => resolve({ value: settled, done: Boolean(done) }), fail);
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
  if (typeof open !== 'function')
    throw new TypeError(`${isObject(iterable) ? 'object' : String(iterable)} is not async iterable`);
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
    return this.#next.call(this.#iterator);
  }

  /** Whether there is a `closing` to wait for. */
  close(): boolean {
    if (!this.isOpen) return false;
    this.isOpen = false;
    const close = this.#iterator.return;
    if (close == null) return false;
    this.closing = close.call(this.#iterator);
    return true;
  }

  check(result: unknown): void {
    check(result);
  }
}

/** The resources of one block. https://tc39.es/proposal-explicit-resource-management/#sec-disposeresources */
class Scope {
  pending: unknown;
  readonly #disposers: { isAsync: boolean; dispose?: () => unknown }[] = [];
  #failure: { error: unknown } | undefined;
  #owesTurn = false;
  #hasWaited = false;

  use(isAsync: boolean, resource: unknown): unknown {
    if (resource === null || resource === undefined) {
      this.#disposers.push({ isAsync });
      return resource;
    }
    if (!isObject(resource)) throw new TypeError('An object is expected with `using` declarations');
    const methods = resource as Record<symbol, unknown>;
    const waiting = isAsync ? methods[Symbol.asyncDispose] : undefined;
    const method = waiting ?? methods[Symbol.dispose];
    if (typeof method !== 'function') throw new TypeError('Symbol(Symbol.dispose) is not a function');
    const dispose = waiting || !isAsync ? () => method.call(resource) : async () => void method.call(resource);
    this.#disposers.push({ isAsync, dispose });
    return resource;
  }

  fail(error: unknown): void {
    const { SuppressedError }: typeof import('../../base/language/disposal') = require('../../base/language/disposal');
    const message = 'An error was suppressed during disposal';
    this.#failure = { error: this.#failure ? new SuppressedError(error, this.#failure.error, message) : error };
  }

  /** Disposes until there is a `pending` to wait for. At the end it throws what has failed, or returns false. */
  step(): boolean {
    for (;;) {
      const next = this.#disposers.at(-1);
      // An `await using` of nothing still takes one turn.
      if (this.#owesTurn && !this.#hasWaited && !next?.isAsync) {
        this.#owesTurn = false;
        this.pending = undefined;
        return true;
      }
      if (!next) break;
      this.#disposers.pop();
      this.#owesTurn ||= next.isAsync && !next.dispose;
      try {
        this.pending = next.dispose?.();
        if (next.isAsync && next.dispose) return (this.#hasWaited = true);
      } catch (error) {
        this.fail(error);
      }
    }
    if (this.#failure) throw this.#failure.error;
    return false;
  }
}

/** A global `const`, which unlike a property of the global object cannot be listed. */
export const HELPERS = '__rondoHelpers';
let isDeclared = false;

/** `realm` is the one that this copy was loaded in. */
export function declareIn(realm: Realm): void {
  if (isDeclared) return;
  isDeclared = true;
  const helpers = binding('realms').compileScript(realm, `const ${HELPERS} = {}; ${HELPERS}`, 'rondo:helpers')();
  Object.assign(helpers as object, { Loop, Scope });
}
