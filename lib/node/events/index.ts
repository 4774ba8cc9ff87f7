import { exportLate } from '../../base/late';

// biome-ignore lint/suspicious/noExplicitAny: each event has arguments of its own
type Listener = ((...args: any[]) => unknown) & { listener?: Listener };
type EventName = string | symbol;
type Listeners = Listener[] & { warned?: boolean };
/** Packages read this layout: a lone listener is stored bare. */
type Events = Record<EventName, Listener | Listeners | undefined>;
type Helpers = typeof import('./helpers');

interface EventEmitter {
  _events: Events;
  _eventsCount: number;
  _maxListeners: number | undefined;
  addListener(type: EventName, listener: Listener): this;
  on(type: EventName, listener: Listener): this;
  once(type: EventName, listener: Listener): this;
  prependListener(type: EventName, listener: Listener): this;
  prependOnceListener(type: EventName, listener: Listener): this;
  removeListener(type: EventName, listener: Listener): this;
  off(type: EventName, listener: Listener): this;
  removeAllListeners(type?: EventName): this;
  emit(type: EventName, ...args: unknown[]): boolean;
  listeners(type: EventName): Listener[];
  rawListeners(type: EventName): Listener[];
  listenerCount(type: EventName, listener?: Listener): number;
  eventNames(): EventName[];
  setMaxListeners(count: number): this;
  getMaxListeners(): number;
}

interface Options {
  captureRejections?: boolean;
}

interface EventEmitterConstructor extends Helpers {
  new (options?: Options): EventEmitter;
  (this: EventEmitter, options?: Options): void;
  prototype: EventEmitter;
  EventEmitter: EventEmitterConstructor;
  init(this: EventEmitter, options?: Options): void;
  readonly errorMonitor: symbol;
  readonly captureRejectionSymbol: symbol;
  captureRejections: boolean;
  defaultMaxListeners: number;
}

const kCapture = Symbol('kCapture');
const errorMonitor = Symbol('events.errorMonitor');
type Emitter = EventEmitter & { [kCapture]?: boolean };

const validate = (): typeof import('../../base/validate') => require('../../base/validate');
const faults = (): typeof import('./faults') => require('./faults');
const { apply, getPrototypeOf, ownKeys } = Reflect;

let defaultMaxListeners = 10;
/** Only these can be in a list under another function's identity. */
const everWrapped = new WeakSet<Listener>();

// Not a class: old packages call it as `EventEmitter.call(this)`.
const EventEmitter = function EventEmitter(this: EventEmitter, options?: Options) {
  (EventEmitter as EventEmitterConstructor).init.call(this, options);
} as EventEmitterConstructor;

const prototype: Emitter = EventEmitter.prototype;

function init(this: Emitter, options?: Options): void {
  if (this._events === undefined || this._events === (getPrototypeOf(this) as Emitter)._events) clear(this);
  this._maxListeners = this._maxListeners || undefined;
  if (options?.captureRejections) {
    checked(options.captureRejections, 'boolean', 'options.captureRejections');
    this[kCapture] = true;
  } else {
    this[kCapture] = prototype[kCapture];
  }
}

function checked(value: unknown, type: 'boolean' | 'function', name: string): void {
  if (typeof value === type) return;
  const { invalidArgType }: typeof import('../../base/errors') = require('../../base/errors');
  throw invalidArgType(name, type, value);
}

function checkLimit(count: unknown, name: string): void {
  if (typeof count === 'number' && count >= 0) return;
  const check: (value: unknown, name: string, min: number) => void = validate().validateNumber;
  check(count, name, 0);
}

function refuseListener(listener: unknown): void {
  checked(listener, 'function', 'listener');
}

function addToList(
  this: Emitter,
  type: EventName,
  listener: Listener,
  present: Listener | Listeners,
  prepend: boolean,
): void {
  if (typeof present === 'function') {
    if (typeof present.listener === 'function') everWrapped.add(present.listener);
    present = this._events[type] = [present];
  }
  if (typeof listener.listener === 'function') everWrapped.add(listener.listener);
  if (prepend) present.unshift(listener);
  else present.push(listener);

  const limit = this._maxListeners ?? defaultMaxListeners;
  if (limit > 0 && present.length > limit && !present.warned) {
    present.warned = true;
    faults().warnOfLeak(this, type, present.length, limit);
  }
}

function wrapOnce(emitter: Emitter, type: EventName, listener: Listener): Listener {
  if (typeof listener !== 'function') refuseListener(listener);
  // Once it has fired it lets go of itself, so that it is freed at once.
  let unfired: Listener | undefined;
  const onceWrapper: Listener = (...args) => {
    const wrapper = unfired;
    if (!wrapper) return undefined;
    unfired = undefined;
    emitter.removeListener(type, wrapper);
    return apply(listener, emitter, args);
  };
  onceWrapper.listener = listener;
  unfired = onceWrapper;
  return onceWrapper;
}

/** Where it can, this leaves the search to the engine, since a list may be long. */
function lastPlaceOf(list: Listeners, listener: Listener): number {
  // A wrapper is there only once, and mostly first.
  if (listener.listener !== undefined && list[0] === listener) return 0;
  const at = everWrapped.has(listener) ? -1 : list.lastIndexOf(listener);
  return at >= 0 ? at : list.findLastIndex((each) => each === listener || each.listener === listener);
}

function removeFromList(this: Emitter, type: EventName, listener: Listener, list: Listeners): boolean {
  const at = lastPlaceOf(list, listener);
  if (at < 0) return false;
  if (at === list.length - 1) list.pop();
  else if (at === 0) list.shift();
  else list.splice(at, 1);
  if (list.length === 1) this._events[type] = list[0];
  return true;
}

function rawListeners(emitter: Emitter, type: EventName): Listener[] {
  const present = emitter._events?.[type];
  return present === undefined ? [] : typeof present === 'function' ? [present] : present.slice();
}

function announceError(this: Emitter, _: undefined, [, ...args]: unknown[]): void {
  if (this._events?.[errorMonitor] !== undefined) this.emit(errorMonitor, ...args);
  if (this._events?.error === undefined) throw faults().unhandledError(args[0]);
}

function watchResult(this: Emitter, result: unknown, [type, ...args]: [EventName, ...unknown[]]): void {
  faults().captureRejection(this, result, type, args, kCapture);
}

const { emit, addListener, prependListener, removeListener, clear } = binding('emitter').connect(
  kCapture,
  announceError,
  watchResult,
  refuseListener,
  addToList,
  removeFromList,
);

Object.assign(prototype, {
  _events: undefined,
  _eventsCount: 0,
  _maxListeners: undefined,

  setMaxListeners(this: Emitter, count: number) {
    checkLimit(count, 'setMaxListeners');
    this._maxListeners = count;
    return this;
  },

  getMaxListeners(this: Emitter) {
    return this._maxListeners ?? defaultMaxListeners;
  },

  emit,
  addListener,
  prependListener,

  once(this: Emitter, type: EventName, listener: Listener) {
    this.on(type, wrapOnce(this, type, listener));
    return this;
  },

  prependOnceListener(this: Emitter, type: EventName, listener: Listener) {
    this.prependListener(type, wrapOnce(this, type, listener));
    return this;
  },

  removeListener,

  removeAllListeners(this: Emitter, type?: EventName) {
    const events = this._events;
    if (events === undefined) return this;
    const isWatched = events.removeListener !== undefined;
    if (arguments.length === 0) {
      if (isWatched) {
        for (const name of ownKeys(events)) if (name !== 'removeListener') this.removeAllListeners(name);
        this.removeAllListeners('removeListener');
      }
      clear(this);
    } else if (isWatched) {
      const name = type as EventName;
      for (const listener of rawListeners(this, name).reverse()) this.removeListener(name, listener);
    } else if (events[type as EventName] !== undefined) {
      delete events[type as EventName];
      this._eventsCount--;
    }
    return this;
  },

  listeners(this: Emitter, type: EventName) {
    return rawListeners(this, type).map((listener) => listener.listener ?? listener);
  },

  rawListeners(this: Emitter, type: EventName) {
    return rawListeners(this, type);
  },

  listenerCount(this: Emitter, type: EventName, listener?: Listener) {
    const present = this._events?.[type];
    if (present === undefined) return 0;
    if (listener === undefined || listener === null) return typeof present === 'function' ? 1 : present.length;
    return rawListeners(this, type).filter((each) => each === listener || each.listener === listener).length;
  },

  eventNames(this: Emitter) {
    return this._eventsCount > 0 ? ownKeys(this._events).filter((name) => this._events[name] !== undefined) : [];
  },
});
prototype.on = prototype.addListener;
prototype.off = prototype.removeListener;
Object.defineProperty(prototype, kCapture, { value: false, writable: true });

Object.assign(EventEmitter, {
  EventEmitter,
  usingDomains: false,
  captureRejectionSymbol: Symbol.for('nodejs.rejection'),
  errorMonitor,
  init,
});

Object.defineProperties(EventEmitter, {
  captureRejections: {
    enumerable: true,
    get: () => prototype[kCapture],
    set(value: boolean) {
      checked(value, 'boolean', 'EventEmitter.captureRejections');
      prototype[kCapture] = value;
    },
  },
  defaultMaxListeners: {
    enumerable: true,
    get: () => defaultMaxListeners,
    set(count: number) {
      checkLimit(count, 'defaultMaxListeners');
      if (count < defaultMaxListeners) binding('events').watchForLeaks(count);
      defaultMaxListeners = count;
    },
  },
});

exportLate(EventEmitter, (): Helpers => require('./helpers'), [
  'addAbortListener',
  'once',
  'on',
  'getEventListeners',
  'getMaxListeners',
  'setMaxListeners',
  'listenerCount',
]);
exportLate(EventEmitter, (): typeof import('./async-resource') => require('./async-resource'), [
  'EventEmitterAsyncResource',
]);

export = EventEmitter;
