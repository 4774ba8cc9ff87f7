/** The global object of a page. Nothing here loads the DOM. */
import { defineEventHandlers, EventTarget } from '../web/events';
import { setUpGlobalScope } from './global-scope';
import { GLOBAL_HANDLERS, WINDOW_HANDLERS } from './handler-names';
import { currentSite } from '../web/url/site';
import { page, VIEWPORT } from './page-state';
import { defineInterface, illegalConstructor } from '../web/webidl';

/** @global window */
export class Window extends EventTarget {
  constructor() {
    super();
    throw illegalConstructor();
  }
}
defineInterface(Window);

function defineReplaceable(name: string, get: () => unknown): void {
  const set = (value: unknown) =>
    Object.defineProperty(globalThis, name, { value, writable: true, enumerable: true, configurable: true });
  Object.defineProperty(globalThis, name, { get, set, enumerable: true, configurable: true });
}

export function setUpWindow(): void {
  Object.setPrototypeOf(Window.prototype, binding('window').createNamedProperties(EventTarget.prototype));
  setUpGlobalScope(Window.prototype);
  defineEventHandlers(globalThis, GLOBAL_HANDLERS);
  defineEventHandlers(globalThis, WINDOW_HANDLERS);
  Object.defineProperty(globalThis, 'window', { value: globalThis, enumerable: true });
  defineReplaceable('event', binding('events').currentEvent);
  const address = () => require<typeof import('./address')>('./address').location;
  Object.defineProperty(globalThis, 'location', {
    get: address,
    set: (href) => address().assign(href),
    enumerable: true,
  });
  Object.assign(globalThis, {
    self: globalThis,
    top: globalThis,
    parent: globalThis,
    frames: globalThis,
    opener: null,
    frameElement: null,
    name: '',
    length: 0,
    closed: false,
    origin: currentSite().origin,
    isSecureContext: true,
    innerWidth: VIEWPORT.width,
    innerHeight: VIEWPORT.height,
    outerWidth: VIEWPORT.width,
    outerHeight: VIEWPORT.height,
    devicePixelRatio: 1,
    scrollX: 0,
    scrollY: 0,
    pageXOffset: 0,
    pageYOffset: 0,
  });
}

/** A name that the global object lacks may be an element's id, or one of the many interfaces of elements. */
export function lookUpName(name: string): unknown {
  if (name.endsWith('Element') && (name.startsWith('HTML') || name.startsWith('SVG'))) {
    const found = require<typeof import('./dom/elements/interfaces')>('./dom/elements/interfaces').interfaceNamed(name);
    if (found) return found;
  }
  return page.findNamed?.(name);
}
