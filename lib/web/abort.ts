/** https://dom.spec.whatwg.org/#aborting-ongoing-activities */
import { DOMException } from './dom-exception';
import { defineEventHandlers, EventTarget, fire, watchListeners } from './events';
import { defineInterface, illegalConstructor, inspectFields, invalidThis } from './webidl';

const errors = (): typeof import('../base/errors') => require('../base/errors');
const { listen, unlisten } = binding('events');
const { rules } = binding('loop');

const CREATE = Symbol('create');

const notOfType = (message: string) => Object.assign(new TypeError(message), { code: 'ERR_INVALID_ARG_TYPE' });

let abort: (signal: AbortSignal, reason: unknown) => void;
let algorithmsOf: (signal: AbortSignal) => Set<() => void>;
let hasBrand: (value: object) => boolean;

function checked(signal: AbortSignal): AbortSignal {
  if (isAbortSignal(signal)) return signal;
  throw invalidThis('AbortSignal');
}

/** @global node window worker */
export class AbortSignal extends EventTarget {
  #aborted = false;
  #reason: unknown;
  #algorithms: Set<() => void> | undefined;
  /** For a signal from `any`: those that can abort it, none of which is from `any` itself. */
  #sources: Set<AbortSignal> | undefined;
  /** A long-lived signal must not keep all that was ever made from it, so it holds only those that someone hears. */
  #dependents: Map<WeakRef<AbortSignal>, AbortSignal | undefined> | undefined;
  #dependentsAfterSweep = 0;
  #reference: WeakRef<AbortSignal> | undefined;
  #timer: Timeout | undefined;

  constructor(key: symbol | undefined = undefined) {
    if (key !== CREATE) throw illegalConstructor();
    super();
  }

  /** Someone waits for it to abort. In a page, a listener is also a reason to wait for a timeout. */
  #hold(isListener: boolean): void {
    if (this.#aborted) return;
    for (const source of this.#sources ?? [this]) {
      if (this.#reference) source.#dependents?.set(this.#reference, this);
      if (isListener && rules.deadlinesKeepAlive) source.#timer?.ref();
    }
  }

  #holdOnceHeard(): AbortSignal {
    watchListeners(this, () => this.#hold(true));
    return this;
  }

  #addDependent(reference: WeakRef<AbortSignal>): void {
    const dependents = (this.#dependents ??= new Map());
    if (dependents.size > 2 * this.#dependentsAfterSweep) {
      for (const each of dependents.keys()) if (!each.deref()) dependents.delete(each);
      this.#dependentsAfterSweep = dependents.size;
    }
    dependents.set(reference, undefined);
  }

  get aborted(): boolean {
    return checked(this).#aborted;
  }

  get reason(): unknown {
    return checked(this).#reason;
  }

  throwIfAborted(): void {
    if (checked(this).#aborted) throw this.#reason;
  }

  static abort(reason: unknown = undefined): AbortSignal {
    const signal = new AbortSignal(CREATE);
    abort(signal, reason);
    return signal;
  }

  static timeout(delay: number): AbortSignal {
    if (rules.followsWebIdl) {
      if (!Number.isFinite(+delay) || delay < 0)
        throw new TypeError('The delay must be a number that is not negative.');
    } else if (typeof delay !== 'number' || delay >>> 0 !== delay) {
      const check: (value: unknown, name: string) => void =
        require<typeof import('../base/validate')>('../base/validate').validateUint32;
      check(delay, 'delay');
    }
    const signal = new AbortSignal(CREATE);
    const message = rules.followsWebIdl ? 'signal timed out' : 'The operation was aborted due to timeout';
    const expire = () => abort(signal, new DOMException(message, 'TimeoutError'));
    signal.#timer = binding('timers').startTimer(expire, +delay).unref();
    return signal.#holdOnceHeard();
  }

  static any(signals: Iterable<AbortSignal>): AbortSignal {
    if (typeof signals?.[Symbol.iterator] !== 'function') throw notOfType('signals cannot be converted to sequence.');
    const given = [...signals];
    const wrong = given.findIndex((signal) => !isAbortSignal(signal));
    if (wrong >= 0) throw notOfType(`signals[${wrong}] is not of type AbortSignal.`);
    const first = given.find((signal) => signal.#aborted);
    const result = new AbortSignal(CREATE);
    if (first) {
      abort(result, first.#reason);
      return result;
    }
    result.#sources = new Set(given.flatMap((signal) => [...(signal.#sources ?? [signal])]));
    result.#reference = new WeakRef(result);
    for (const source of result.#sources) source.#addDependent(result.#reference);
    return result.#holdOnceHeard();
  }

  static {
    hasBrand = (value) => #aborted in value;
    algorithmsOf = (signal) => {
      signal.#hold(false);
      return (signal.#algorithms ??= new Set());
    };
    abort = (signal, given) => {
      if (signal.#aborted) return;
      const message = rules.followsWebIdl ? 'signal is aborted without reason' : 'This operation was aborted';
      const reason = given === undefined ? new DOMException(message, 'AbortError') : given;
      const all = [signal, ...[...(signal.#dependents?.keys() ?? [])].flatMap((each) => each.deref() ?? [])];
      for (const each of all) {
        each.#aborted = true;
        each.#reason = reason;
        for (const source of each.#sources ?? []) source.#dependents?.delete(each.#reference as WeakRef<AbortSignal>);
      }
      for (const each of all) {
        for (const algorithm of each.#algorithms ?? []) algorithm();
        each.#algorithms = undefined;
        fire(each, 'abort');
      }
    };
  }
}
defineEventHandlers(AbortSignal.prototype, ['abort']);
defineInterface(AbortSignal);
inspectFields(AbortSignal, ['aborted']);

/** @global node window worker */
export class AbortController {
  #signal = new AbortSignal(CREATE);

  get signal(): AbortSignal {
    return this.#signal;
  }

  abort(reason: unknown = undefined): void {
    abort(this.#signal, reason);
  }
}
defineInterface(AbortController);
inspectFields(AbortController, ['signal']);

export function isAbortSignal(value: unknown): value is AbortSignal {
  return typeof value === 'object' && value !== null && hasBrand(value);
}

/** Runs `algorithm` on abort, ahead of the signal's listeners. Returns a function that withdraws it. */
export function onAbort(signal: AbortSignal, algorithm: () => void): () => void {
  const algorithms = algorithmsOf(signal);
  algorithms.add(algorithm);
  return () => void algorithms.delete(algorithm);
}

/** `addEventListener` with a `signal`. */
export function listenUntilAborted(
  target: object,
  type: string,
  callback: EventCallback,
  flags: number,
  signal: unknown,
) {
  // Node also takes what only looks like a signal.
  const isAlike = !rules.followsWebIdl && typeof signal === 'object' && signal !== null && 'aborted' in signal;
  if (!isAbortSignal(signal) && !isAlike) throw errors().invalidArgType('options.signal', 'AbortSignal', signal);
  const serial = (signal as AbortSignal).aborted ? 0 : listen(target, type, callback, flags);
  const stop = () => unlisten(target, type, callback, flags, serial);
  if (serial && isAbortSignal(signal)) onAbort(signal, stop);
  else if (serial) (signal as EventTarget).addEventListener('abort', stop, { once: true });
}
