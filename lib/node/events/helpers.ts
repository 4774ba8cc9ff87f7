/** The functions of `node:events`, which take an emitter or an EventTarget. */
import { aborted, invalidArgType } from '../../base/errors';
import {
  validateAbortSignal,
  validateFunction,
  validateInteger,
  validateNumber,
  validateObject,
} from '../../base/validate';

type EventName = string | symbol;
type Listener = (...args: unknown[]) => void;

interface Signal {
  aborted: boolean;
  reason?: unknown;
}

/** Either kind of source, as far as its methods show. */
interface Source {
  on?(type: EventName, listener: Listener): unknown;
  once?(type: EventName, listener: Listener): unknown;
  removeListener?(type: EventName, listener: Listener): unknown;
  listeners?(type: EventName): AnyFunction[];
  listenerCount?(type: EventName): number;
  getMaxListeners?(): number;
  setMaxListeners?(count: number): unknown;
  addEventListener?(type: EventName, listener: Listener, options: object): void;
  removeEventListener?(type: EventName, listener: Listener): void;
  pause?(): void;
  resume?(): void;
}

const { queueMicrotask } = binding('loop');
const emitters = (): { defaultMaxListeners: number } => require('../events');
const limits = (): typeof import('./target-limits') => require('./target-limits');

const isEmitter = (source: Source) => typeof source?.on === 'function';

/** ONCE and RESISTS, as in src/api/events/listeners.h. */
const ONCE_IN_ANY_CASE = 4 | 64;

const isTarget = (source: unknown) =>
  binding('library').isLoaded('web/events') && binding('events').isEventTarget(source);

function asTarget(source: Source, name: string): Source {
  if (isTarget(source)) return source;
  throw invalidArgType(name, ['EventEmitter', 'EventTarget'], source);
}

/** Returns the function that stops listening. Other listeners cannot keep an event from one that waits for it `once`. */
function listen(source: Source, type: EventName, listener: Listener, once = false): () => void {
  if (isEmitter(source)) {
    source[once ? 'once' : 'on']?.(type, listener);
    return () => source.removeListener?.(type, listener);
  }
  if (typeof source?.addEventListener !== 'function') throw invalidArgType('emitter', 'EventEmitter', source);
  const isPlain =
    once && isTarget(source) && source.addEventListener === binding('events').EventTarget.prototype.addEventListener;
  if (isPlain) binding('events').listen(source, type as string, listener, ONCE_IN_ANY_CASE);
  else source.addEventListener(type, listener, { once });
  return () => source.removeEventListener?.(type, listener);
}

export function addAbortListener(signal: Signal, listener: () => void): Disposable {
  if (signal === undefined) throw invalidArgType('signal', 'AbortSignal', signal);
  validateAbortSignal(signal, 'signal');
  validateFunction(listener, 'listener');
  if (!signal.aborted) return { [Symbol.dispose]: listen(signal as Source, 'abort', listener, true) };
  queueMicrotask(() => listener());
  return { [Symbol.dispose]() {} };
}

// It is async, and so settles two ticks after its inner promise, as Node's does.
export async function once(source: object, type: EventName, options: { signal?: Signal } = {}): Promise<unknown[]> {
  validateObject(options, 'options');
  const { signal } = options;
  validateAbortSignal(signal, 'options.signal');
  if (signal?.aborted) throw aborted(signal);
  return new Promise((resolve, reject) => {
    const stops: (() => void)[] = [];
    const watch = (target: Source, name: EventName, settle: (args: unknown[]) => void) => {
      const listener: Listener = (...args) => {
        for (const stop of stops) stop();
        settle(args);
      };
      stops.push(listen(target, name, listener, true));
    };
    watch(source, type, resolve);
    if (type !== 'error' && isEmitter(source)) watch(source, 'error', ([error]) => reject(error));
    if (signal) watch(signal as Source, 'abort', () => reject(aborted(signal)));
  });
}

interface OnOptions {
  signal?: Signal;
  close?: EventName[];
  highWaterMark?: number;
  highWatermark?: number;
  lowWaterMark?: number;
  lowWatermark?: number;
}

export function on(emitter: object, type: EventName, options: OnOptions = {}): AsyncIterableIterator<unknown[]> {
  validateObject(options, 'options');
  const source: Source = emitter;
  const { signal } = options;
  validateAbortSignal(signal, 'options.signal');
  if (signal?.aborted) throw aborted(signal);
  const high = options.highWaterMark ?? options.highWatermark ?? Number.MAX_SAFE_INTEGER;
  const low = options.lowWaterMark ?? options.lowWatermark ?? 1;
  validateInteger(high, 'options.highWaterMark', 1);
  validateInteger(low, 'options.lowWaterMark', 1);

  type Step = IteratorResult<unknown[]>;
  // A Map by serial number is a queue whose head leaves in constant time.
  const buffered = new Map<number, unknown[]>();
  let taken = 0;
  const readers: PromiseWithResolvers<Step>[] = [];
  const stops: (() => void)[] = [];
  let failure: { error: unknown } | undefined;
  let paused = false;
  let finished = false;

  function finish(): Promise<Step> {
    finished = true;
    paused = false;
    for (const stop of stops.splice(0).reverse()) stop();
    const end: Step = { value: undefined, done: true };
    for (const reader of readers.splice(0)) reader.resolve(end);
    return Promise.resolve(end);
  }

  function fail(error: unknown): void {
    if (readers.length > 0) readers.shift()?.reject(error);
    else failure = { error };
    finish();
  }

  function receive(...value: unknown[]): void {
    if (readers.length > 0) readers.shift()?.resolve({ value, done: false });
    else buffered.set(taken + buffered.size, value);
    if (!paused && buffered.size > high) {
      paused = true;
      source.pause?.();
    }
  }

  function next(): Promise<Step> {
    const value = buffered.get(taken);
    if (value) {
      buffered.delete(taken++);
      if (paused && buffered.size < low) {
        paused = false;
        source.resume?.();
      }
      return Promise.resolve({ value, done: false });
    }
    if (failure) {
      const { error } = failure;
      failure = undefined;
      return Promise.reject(error);
    }
    if (finished) return finish();
    const reader = Promise.withResolvers<Step>();
    readers.push(reader);
    return reader.promise;
  }

  stops.push(listen(source, type, receive));
  if (type !== 'error' && isEmitter(source)) stops.push(listen(source, 'error', fail));
  for (const name of options.close ?? []) stops.push(listen(source, name, finish));
  if (signal) stops.push(listen(signal as Source, 'abort', () => fail(aborted(signal)), true));

  const iterator = {
    next,
    return: finish,
    throw(error: unknown) {
      if (!(error instanceof Error)) throw invalidArgType('EventEmitter.AsyncIterator', 'Error', error);
      fail(error);
    },
    [Symbol.asyncIterator]() {
      return this;
    },
    get [Symbol.for('nodejs.watermarkData')]() {
      return { size: buffered.size, low, high, isPaused: paused };
    },
  };
  const asyncGenerators = Object.getPrototypeOf(async function* () {}).prototype;
  return Object.setPrototypeOf(iterator, Object.getPrototypeOf(asyncGenerators));
}

export function getEventListeners(emitter: object, type: EventName): AnyFunction[] {
  const source: Source = emitter;
  if (typeof source?.listeners === 'function') return source.listeners(type);
  const { listListeners }: typeof import('../../web/events') = require('../../web/events');
  return listListeners(asTarget(source, 'emitter') as never, String(type)) as AnyFunction[];
}

export function listenerCount(emitter: object, type: EventName): number {
  return (emitter as Source).listenerCount?.(type) ?? getEventListeners(emitter, type).length;
}

export function getMaxListeners(emitter: object): number {
  const source: Source = emitter;
  if (typeof source?.getMaxListeners === 'function') return source.getMaxListeners();
  return limits().limitOf(asTarget(source, 'emitter'));
}

export function setMaxListeners(count = emitters().defaultMaxListeners, ...sources: object[]): void {
  validateNumber(count, 'setMaxListeners', 0);
  if (sources.length === 0) emitters().defaultMaxListeners = count;
  for (const source of sources as Source[]) {
    if (typeof source?.setMaxListeners === 'function') source.setMaxListeners(count);
    else limits().setLimit(asTarget(source, 'eventTargets'), count);
  }
}
