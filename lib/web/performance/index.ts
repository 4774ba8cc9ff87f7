/** https://w3c.github.io/hr-time/ Marks and measures load when first used. */
import { EventTarget } from '../events';

const { readClock: now } = binding('loop');

const errors = (): typeof import('../../base/errors') => require('../../base/errors');
const timeline = (): typeof import('./performance-timeline') => require('./performance-timeline');
const userTiming = (): typeof import('./user-timing') => require('./user-timing');

let isBuilt = false;

/** @global node window worker */
export class Performance extends EventTarget {
  #timeOrigin: number | undefined;

  constructor() {
    if (isBuilt) throw errors().illegalConstructor();
    super();
    isBuilt = true;
  }

  now(): number {
    return now();
  }

  get timeOrigin(): number {
    return (this.#timeOrigin ??= binding('system').timeOrigin());
  }

  mark(...args: [name: string, options?: object]) {
    return userTiming().mark(...args);
  }

  measure(...args: [name: string, startOrOptions?: string | object, end?: string]) {
    return userTiming().measure(...args);
  }

  clearMarks(name?: string): void {
    timeline().clear('mark', name);
  }

  clearMeasures(name?: string): void {
    timeline().clear('measure', name);
  }

  getEntries() {
    return timeline().recorded().getEntries();
  }

  getEntriesByType(type: string) {
    if (arguments.length === 0) throw errors().missingArgs('type');
    return timeline().recorded().getEntriesByType(type);
  }

  getEntriesByName(name: string, type?: string) {
    if (arguments.length === 0) throw errors().missingArgs('name');
    return timeline().recorded().getEntriesByName(name, type);
  }

  toJSON() {
    return { timeOrigin: this.timeOrigin };
  }

  get [Symbol.toStringTag]() {
    return 'Performance';
  }
}

if (binding('loop').scope === 'node') {
  const timerify = (...args: [AnyFunction, object?]) => binding('loop').node.timerify(...args);
  const resources = (): typeof import('./resource-timing') => require('./resource-timing');
  const markResourceTiming = (...args: unknown[]) => Reflect.apply(resources().markResourceTiming, undefined, args);
  const clearResourceTimings = (name?: string) => timeline().clear('resource', name);
  Object.assign(Performance.prototype, { timerify, markResourceTiming, clearResourceTimings });
}

/** @global node window worker enumerable */
export const performance = new Performance();
