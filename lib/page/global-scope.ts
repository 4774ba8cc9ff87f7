/** What the global objects of a window and of a worker have in common. */
import { importHook } from '../loader/compile';
import { defineEventHandlers } from '../web/events';

/** `prototype` inherits from EventTarget's. */
export function setUpGlobalScope(prototype: object): void {
  Object.setPrototypeOf(globalThis, prototype);
  Reflect.deleteProperty(globalThis, Symbol.toStringTag);
  defineEventHandlers(globalThis, ['error', 'unhandledrejection', 'rejectionhandled']);
  importHook.load = (request) =>
    require<typeof import('./scripts/module-loader')>('./scripts/module-loader').importModule(request);
}
