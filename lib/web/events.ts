/** Event, EventTarget and the kinds of event that every host has. Listeners and dispatch are C. */
import { defineConstants, defineInterface, inspectFields } from './webidl';

const native = binding('events');
const { nextTick } = binding('loop');
const { create, defineProperty } = Object;
const { detailsOf, fill } = native;

/** @global node window worker */
export const Event = native.Event;
export type Event = NativeEvent;
defineConstants(Event, { NONE: 0, CAPTURING_PHASE: 1, AT_TARGET: 2, BUBBLING_PHASE: 3 });
inspectFields(Event, ['type', 'defaultPrevented', 'cancelable', 'timeStamp']);

/** @global node window worker */
export const EventTarget = native.EventTarget;
export type EventTarget = NativeEventTarget;
if (!binding('loop').rules.followsWebIdl) inspectFields(EventTarget, []);

/** Dispatches an event as trusted, and returns false if it was cancelled. A string makes a plain event. */
export function fire(target: object, event: Event | string, init?: EventInit): boolean {
  return native.fire(target, typeof event === 'string' ? new Event(event, init) : event);
}

const handlerProperties = new Map<string, PropertyDescriptor>();

/** Defines `onTYPE` for each type, on a prototype or on the global object. */
export function defineEventHandlers(holder: object, types: readonly string[]): void {
  for (const type of types) {
    let property = handlerProperties.get(type);
    if (!property) {
      property = {
        get: native.handlerGetter(type),
        set: native.handlerSetter(type),
        enumerable: true,
        configurable: true,
      };
      handlerProperties.set(type, property);
    }
    defineProperty(holder, `on${type}`, property);
  }
}

export const { countListeners, isEventTarget, listListeners, watchListeners } = native;

/** Flags for `listen`, as in src/api/events/listeners.h. */
export const ONCE = 4;
export const TAKES_DATA = 16;

/** Adds a listener without going through a method that the program may have replaced. */
export const listen = native.listen;

/** A field's default. Its type says how a given value is converted: as a number, string or boolean, or not at all. */
export type EventFields = Record<string, unknown>;

/** The fields that C keeps, because it sets them or retargets them. `data` is whichever field a class names as such. */
export interface EventKind {
  /** Throws for an init dictionary that will not do, or returns the one to use. */
  check?(init: Record<string, unknown>): Record<string, unknown>;
  data?: string;
  isMouse?: boolean;
  isError?: boolean;
}

interface Description extends EventKind {
  fields: EventFields;
  names: string[];
}

const EVENT_IS_MOUSE = 16;
const EVENT_IS_ERROR = 32;
const DESCRIPTION = Symbol('description');

/** The base of a class that `describeEvent` gives fields to. Its constructor reads them from the init dictionary. */
export interface EventClass<Fields, Base = Event> {
  new (type: string, init?: EventInit & Partial<Fields> & Record<string, unknown>): Base & Readonly<Fields>;
  prototype: Base & Readonly<Fields>;
}

function convert(value: unknown, fallback: unknown): unknown {
  if (typeof fallback === 'number') return Number(value);
  if (typeof fallback === 'string') return `${value}`;
  if (Array.isArray(fallback)) return Object.freeze([...(value as unknown[])]);
  return typeof fallback === 'boolean' ? Boolean(value) : value;
}

/** Sets an event's fields, those of its base classes included. */
function fillEvent(event: Event, init: Record<string, unknown> | null | undefined): void {
  const { fields, names, data, isMouse, isError, check } = (event as unknown as Record<symbol, Description>)[
    DESCRIPTION
  ];
  const details: EventFields = create(fields);
  if (init && check) init = check(init);
  for (let i = 0; init && i < names.length; i++) {
    const value = init[names[i]];
    if (value !== undefined) details[names[i]] = convert(value, fields[names[i]]);
  }
  const kind = (isMouse ? EVENT_IS_MOUSE : 0) | (isError ? EVENT_IS_ERROR : 0);
  fill(event, details, data ? details[data] : null, details.relatedTarget ?? null, kind);
}

/** Makes a subclass of Event from a table of its fields. */
export function describeEvent<Fields extends EventFields, Base extends Event = Event>(
  name: string,
  Parent: { new (type: string, init?: never): Base; prototype: Base },
  fields: Fields,
  kind: EventKind = {},
): EventClass<Fields, Base> {
  const inherited = (Parent.prototype as unknown as Record<symbol, Description | undefined>)[DESCRIPTION];
  const Subclass = class extends (Parent as unknown as typeof Event) {
    constructor(_type: string, init: EventFields | undefined = undefined) {
      super(...(arguments as unknown as [string]));
      if (!inherited) fillEvent(this, init);
    }
  };
  defineProperty(Subclass, 'name', { value: name });
  const { prototype } = Subclass;
  for (const field of Object.keys(fields)) {
    const fallback = fields[field];
    let get = function (this: Event): unknown {
      const details = detailsOf(this);
      return field in details ? details[field] : fallback;
    };
    if (field === kind.data) get = native.getData;
    if (field === 'relatedTarget') get = native.getRelatedTarget;
    defineProperty(prototype, field, { get, configurable: true });
  }
  const all = { ...inherited?.fields, ...fields };
  const value = { ...inherited, ...kind, fields: all, names: Object.keys(all) };
  defineProperty(prototype, DESCRIPTION, { value });
  defineInterface(Subclass);
  return Subclass as unknown as EventClass<Fields, Base>;
}

/** Defines an old `initNAME(type, bubbles, cancelable, ...fields)`. */
export function defineLegacyInit(Interface: { name: string; prototype: object }, fields: string[]): void {
  function init(this: Event, ...args: [type: string, bubbles?: boolean, cancelable?: boolean]): void {
    if (this.eventPhase !== 0) return;
    this.initEvent(...args);
    fillEvent(this, Object.fromEntries(fields.map((field, i) => [field, (args as unknown[])[i + 3]])));
  }
  Object.assign(Interface.prototype, { [`init${Interface.name}`]: init });
}

/** @global node window worker */
export const CustomEvent = describeEvent('CustomEvent', Event, { detail: null as unknown }, { data: 'detail' });
defineLegacyInit(CustomEvent, ['detail']);

const MESSAGE_FIELDS = {
  data: null as unknown,
  origin: '',
  lastEventId: '',
  source: null as unknown,
  ports: Object.freeze([]) as readonly object[],
};
/** @global node window worker */
export const MessageEvent = describeEvent('MessageEvent', Event, MESSAGE_FIELDS, {
  data: 'data',
  check: (init) =>
    init.source != null || init.ports !== undefined
      ? require<typeof import('./message-init')>('./message-init').checked(init)
      : init,
});
export type MessageEvent = InstanceType<typeof MessageEvent>;
defineLegacyInit(MessageEvent, Object.keys(MESSAGE_FIELDS));

const ERROR_FIELDS = { message: '', filename: '', lineno: 0, colno: 0, error: undefined as unknown };
/** @global node window worker */
export const ErrorEvent = describeEvent('ErrorEvent', Event, ERROR_FIELDS, { isError: true });
export type ErrorEvent = InstanceType<typeof ErrorEvent>;

const CLOSE_FIELDS = { wasClean: false, code: 0, reason: '' };
/** @global node window worker */
export const CloseEvent = describeEvent('CloseEvent', Event, CLOSE_FIELDS, {
  check: (init) => Object.create(init, { code: { value: Number(init.code) & 0xffff } }),
});

/** @global window worker */
export const ProgressEvent = describeEvent('ProgressEvent', Event, { lengthComputable: false, loaded: 0, total: 0 });

const REJECTION_FIELDS = { promise: undefined as unknown, reason: undefined as unknown };
/** @global window worker */
export const PromiseRejectionEvent = describeEvent('PromiseRejectionEvent', Event, REJECTION_FIELDS);

// src/api/events/event_dispatch.c calls the rest.

export const messagePrototype = (): object => MessageEvent.prototype;

function throwInTick(error: unknown): void {
  nextTick(() => {
    throw error;
  });
}

/** What becomes of an error that a listener throws, under `rethrows_listener_errors`. */
export const listenerErrors = { report: throwInTick };

export const rethrow = (error: unknown): void => listenerErrors.report(error);

export function watchRejection(result: Partial<PromiseLike<unknown>>): void {
  if (typeof result.then === 'function') result.then(undefined, throwInTick);
}
