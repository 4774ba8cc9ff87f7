/** How many listeners of one type an EventTarget may have before Node warns of a leak, and its other warning. */
import { show } from '../../base/errors';
import EventEmitter = require('../events');

const limits = new WeakMap<object, number>();
const warned = new WeakSet<object>();

function warn(name: string, message: string, details: object): void {
  binding('loop')
    .node.process()
    .emitWarning(Object.assign(new Error(message), { name }, details));
}

export function limitOf(target: object): number {
  return (
    limits.get(target) ??
    (Reflect.get(target, Symbol.toStringTag) === 'AbortSignal' ? 0 : EventEmitter.defaultMaxListeners)
  );
}

export function setLimit(target: object, limit: number): void {
  limits.set(target, limit);
  warned.delete(target);
  binding('events').watchForLeaks(limit);
}

// src/api/events calls the rest.

export function checkForLeak(target: object, type: string, count: number): void {
  const limit = limitOf(target);
  if (limit === 0 || count <= limit || warned.has(target)) return;
  warned.add(target);
  const message =
    `Possible EventTarget memory leak detected. ${count} ${type} listeners added to ${show(target, -1)}. ` +
    `MaxListeners is ${limit}. Use events.setMaxListeners() to increase limit`;
  warn('MaxListenersExceededWarning', message, { target, type, count });
}

export function warnOfNoListener(target: object, type: unknown, listener: null | undefined): void {
  warn('AddEventListenerArgumentTypeWarning', `addEventListener called with ${listener} which has no effect.`, {
    target,
    type,
  });
}
