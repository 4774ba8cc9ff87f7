/** The globals that schedule callbacks. They are C, and differ by the host's rules. @inert */
const timers = binding('timers');

/** @global node window worker enumerable */
export const setTimeout = timers.setTimeout;
/** @global node window worker enumerable */
export const setInterval = timers.setInterval;
/** @global node window worker enumerable */
export const clearTimeout = timers.clearTimeout;
/** @global node window worker enumerable */
export const clearInterval = timers.clearInterval;
/** @global node enumerable */
export const setImmediate = timers.setImmediate;
/** @global node enumerable */
export const clearImmediate = timers.clearImmediate;
/** @global node window worker enumerable */
export const queueMicrotask = binding('loop').queueMicrotask;

/** What they throw for a callback that is no function. */
export function badCallback(value: unknown): Error {
  const { badCallbackCode } = binding('loop').rules;
  if (!badCallbackCode) return new TypeError('The callback provided as parameter 1 is not a function.');
  const { invalidArgType }: typeof import('../base/errors') = require('../base/errors');
  return Object.assign(invalidArgType('callback', 'function', value), { code: badCallbackCode });
}
