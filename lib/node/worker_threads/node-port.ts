/** What Node adds to a port: `ref` and `unref`, and the methods of an EventEmitter. */
import { CustomEvent, countListeners, listen, listListeners, MessageEvent, ONCE, TAKES_DATA } from '../../web/events';
import { INSPECT } from '../../web/webidl';

const native = binding('ports');

/** What each port has been given listeners for, since an event target cannot be asked. */
const knownTypes = new WeakMap<object, Set<string>>();
const limits = (): typeof import('../events/target-limits') => require('../events/target-limits');

function add(port: NativePort, type: string, listener: AnyFunction, flags: number): NativePort {
  if (typeof listener !== 'function') port.addEventListener(type, listener);
  if (type === 'close') flags &= ~TAKES_DATA;
  else if (type !== 'message') knownTypes.set(port, (knownTypes.get(port) ?? new Set<string>()).add(type));
  listen(port, type, listener, flags);
  return port;
}

const typesOf = (port: NativePort) =>
  ['message', 'close', ...(knownTypes.get(port) ?? [])].filter((type) => countListeners(port, type) > 0);

const emitter: ThisType<NativePort> & Record<string, AnyFunction> = {
  on(type: string, listener: AnyFunction) {
    return add(this, type, listener, TAKES_DATA);
  },
  once(type: string, listener: AnyFunction) {
    return add(this, type, listener, TAKES_DATA | ONCE);
  },
  off(type: string, listener: AnyFunction) {
    this.removeEventListener(type, listener);
    return this;
  },
  removeAllListeners(only?: string) {
    for (const type of only === undefined ? typesOf(this) : [only]) {
      for (const listener of listListeners(this, type)) this.removeEventListener(type, listener);
    }
    return this;
  },
  emit(type: string, value: unknown) {
    const hadListeners = countListeners(this, type) > 0;
    const isMessage = type === 'message' || type === 'messageerror';
    this.dispatchEvent(isMessage ? new MessageEvent(type, { data: value }) : new CustomEvent(type, { detail: value }));
    return hadListeners;
  },
  eventNames() {
    return typesOf(this);
  },
  listenerCount(type: string) {
    return countListeners(this, type);
  },
  setMaxListeners(count: number) {
    limits().setLimit(this, count);
  },
  getMaxListeners() {
    return limits().limitOf(this);
  },
};

function show(this: NativePort, depth: number, options: object, inspect: (value: object, options: object) => string) {
  if (depth < 0) return this;
  const fields = native.isOpen.call(this) ? { active: true, refed: this.hasRef() } : { active: false };
  return `MessagePort [EventTarget] ${inspect(fields, options)}`;
}

function close(this: NativePort, callback?: unknown): void {
  if (typeof callback === 'function') add(this, 'close', callback as AnyFunction, ONCE);
  native.close.call(this);
}

export function extend(prototype: object): void {
  const { ref, unref, hasRef } = native;
  const base = Object.create(Object.getPrototypeOf(prototype));
  Object.assign(base, emitter, { addListener: emitter.on, removeListener: emitter.off });
  Object.assign(Object.setPrototypeOf(prototype, base), { close, ref, unref, hasRef });
  Object.defineProperty(prototype, INSPECT, { value: show, configurable: true, writable: true });
}
