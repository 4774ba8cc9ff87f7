/** https://w3c.github.io/performance-timeline/ */
import { codedError, illegalConstructor, invalidArgType, invalidArgValue } from '../../base/errors';
import { validateFunction, validateObject } from '../../base/validate';
import { watchers } from '../../base/watchers';
import { DOMException } from '../dom-exception';

const loop = binding('loop');

/** Lets the library call the constructors that a program may not. */
export const INTERNAL = Symbol('internal');

/** @global node window worker */
export class PerformanceEntry {
  #fields: { name: string; entryType: string; startTime: number; duration: number };

  constructor(key: symbol, name: string, entryType: string, startTime: number, duration: number) {
    if (key !== INTERNAL) throw illegalConstructor();
    this.#fields = { name, entryType, startTime, duration };
  }

  get name() {
    return this.#fields.name;
  }

  get entryType() {
    return this.#fields.entryType;
  }

  get startTime() {
    return this.#fields.startTime;
  }

  get duration() {
    return this.#fields.duration;
  }

  toJSON(): object {
    return { ...this.#fields };
  }

  get [Symbol.toStringTag]() {
    return this.constructor.name;
  }

  [Symbol.for('nodejs.util.inspect.custom')](_depth: number, options: object, inspect: (...args: unknown[]) => string) {
    return `${this.constructor.name} ${inspect(this.toJSON(), options)}`;
  }
}

/** @global node window worker */
export class PerformanceObserverEntryList {
  #entries: PerformanceEntry[];

  constructor(key: symbol, entries: PerformanceEntry[]) {
    if (key !== INTERNAL) throw illegalConstructor();
    this.#entries = entries;
  }

  #select(matches: (entry: PerformanceEntry) => boolean): PerformanceEntry[] {
    return this.#entries.filter(matches).sort((a, b) => a.startTime - b.startTime);
  }

  getEntries() {
    return this.#select(() => true);
  }

  getEntriesByType(type: string) {
    return this.#select((entry) => entry.entryType === `${type}`);
  }

  getEntriesByName(name: string, type?: string) {
    return this.#select((entry) => entry.name === `${name}` && (type === undefined || entry.entryType === `${type}`));
  }
}

/** The entries that are kept, by type and then by name, so that clearing one name does not walk the others. */
const kept = {
  mark: new Map<string, PerformanceEntry[]>(),
  measure: new Map<string, PerformanceEntry[]>(),
  resource: new Map<string, PerformanceEntry[]>(),
};
type KeptType = keyof typeof kept;

/** Past this many, a resource's entry goes only to observers. */
const MOST_RESOURCES = 250;

const entriesOf = (type: KeptType) => [...kept[type].values()].flat();

export function recorded(): PerformanceObserverEntryList {
  return new PerformanceObserverEntryList(INTERNAL, (Object.keys(kept) as KeptType[]).flatMap(entriesOf));
}

export const latestMark = (name: string) => kept.mark.get(name)?.at(-1);

export function clear(type: KeptType, name: string | undefined): void {
  if (name === undefined) kept[type].clear();
  else kept[type].delete(`${name}`);
}

interface Registration {
  types: Set<string>;
  waiting: PerformanceEntry[];
  notify(): void;
}

const registrations = new Set<Registration>();
let isNotifyQueued = false;

function notifyAll(): void {
  isNotifyQueued = false;
  for (const registration of [...registrations]) if (registration.waiting.length > 0) registration.notify();
}

function offer(registration: Registration, entry: PerformanceEntry): void {
  registration.waiting.push(entry);
  if (isNotifyQueued) return;
  isNotifyQueued = true;
  if (loop.rules.resultsWaitAsTasks) loop.queueTask('dom', 'performance', notifyAll);
  else binding('timers').setImmediate(notifyAll);
}

export function record<Entry extends PerformanceEntry>(entry: Entry): Entry {
  const { name, entryType } = entry;
  for (const registration of registrations) if (registration.types.has(entryType)) offer(registration, entry);
  if (entryType === 'resource' && entriesOf(entryType).length >= MOST_RESOURCES) return entry;
  const byName = kept[entryType as KeptType];
  if (byName?.has(name)) byName.get(name)?.push(entry);
  else byName?.set(name, [entry]);
  return entry;
}

const ENTRY_TYPES = Object.freeze(
  loop.scope === 'node' ? ['dns', 'function', 'http', 'mark', 'measure', 'net', 'resource'] : ['mark', 'measure'],
);

const measure: typeof watchers.measure = (type, name, detail) => {
  const { DetailedEntry }: typeof import('./user-timing') = require('./user-timing');
  const start = loop.now();
  return (more) => record(new DetailedEntry(INTERNAL, name, type, start, loop.now() - start, { ...detail, ...more }));
};

/** @global node window worker */
export class PerformanceObserver {
  #registration: Registration;
  /** An observer is given either one list of types, or types one at a time. */
  #takesList: boolean | undefined;

  static get supportedEntryTypes() {
    return ENTRY_TYPES;
  }

  constructor(callback: (list: PerformanceObserverEntryList, observer: PerformanceObserver) => void) {
    validateFunction(callback, 'callback');
    const notify = () =>
      loop.invoke(callback, this, new PerformanceObserverEntryList(INTERNAL, this.takeRecords()), this);
    this.#registration = { types: new Set(), waiting: [], notify };
  }

  observe(options: { entryTypes?: string[]; type?: string; buffered?: boolean } = {}): void {
    validateObject(options, 'options');
    const { entryTypes, type, buffered } = options;
    const takesList = entryTypes !== undefined;
    if (!takesList && type === undefined) {
      throw codedError(
        TypeError,
        'ERR_MISSING_ARGS',
        'The "options.entryTypes" and "options.type" arguments must be specified',
      );
    }
    if (takesList && type !== undefined)
      throw invalidArgValue('options.entryTypes', entryTypes, 'cannot go with options.type');
    if (takesList && !Array.isArray(entryTypes)) throw invalidArgType('options.entryTypes', 'string[]', entryTypes);
    if ((this.#takesList ??= takesList) !== takesList) {
      throw new DOMException('An observer cannot take both `type` and `entryTypes`', 'InvalidModificationError');
    }

    const registration = this.#registration;
    if (takesList) registration.types.clear();
    for (const each of entryTypes ?? [type as string]) registration.types.add(each);
    registrations.add(registration);
    if (['dns', 'http', 'net'].some((each) => registration.types.has(each))) watchers.measure = measure;
    if (!buffered || type === undefined) return;
    for (const entry of recorded().getEntriesByType(type)) offer(registration, entry);
  }

  disconnect(): void {
    registrations.delete(this.#registration);
    this.#registration.types.clear();
    this.#registration.waiting = [];
    this.#takesList = undefined;
  }

  takeRecords(): PerformanceEntry[] {
    return this.#registration.waiting.splice(0);
  }
}
