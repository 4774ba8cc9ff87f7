/**
 * A mock of `XMLHttpRequest` does its work at once, and its events are held back. That is only so for those that follow
 * from `send` by themselves, as the async context shows: a test that answers by hand expects them there and then.
 */
import { Event } from '../../events';
import { afterDelay, Source } from '../../../base/lateness';

type Method = (...args: unknown[]) => unknown;
type Mock = Record<string | symbol, unknown>;

const loop = binding('loop');

const OPENED = 1;
const HANDLER = /^on(?:readystatechange|progress|load|loadend|error|timeout|abort)$/;

class HeldRequest implements ProxyHandler<Mock> {
  readonly standIn: Mock;
  #url = '';
  #isSending = false;
  /** Set while the answer is late. */
  #cancelDelay: (() => void) | undefined;
  #held: { type: string; listener: Method; deliver(): void }[] = [];
  /** By type, what the mock has been given in the place of each of the program's listeners. */
  readonly #gates = new Map<string, Map<Method, Method>>();
  readonly #handlers = new Map<string | symbol, unknown>();

  constructor(readonly mock: Mock) {
    this.standIn = new Proxy(mock, this);
  }

  get(mock: Mock, key: string | symbol): unknown {
    if (key === 'readyState' && this.#held.length > 0) return OPENED;
    if (this.#handlers.has(key)) return this.#handlers.get(key);
    const value = mock[key];
    if (typeof value !== 'function' || key === 'constructor') return value;
    return new Proxy(value as Method, { apply: (method, _, args) => this.#call(key, method, args) });
  }

  set(mock: Mock, key: string | symbol, value: unknown): boolean {
    if (typeof key !== 'string' || !HANDLER.test(key)) return Reflect.set(mock, key, value);
    this.#gatesOf(key.slice(2)).delete(this.#handlers.get(key) as Method);
    this.#handlers.set(key, value);
    return Reflect.set(mock, key, this.#gate(key.slice(2), value));
  }

  #gatesOf(type: string): Map<Method, Method> {
    if (!this.#gates.has(type)) this.#gates.set(type, new Map());
    return this.#gates.get(type) as Map<Method, Method>;
  }

  #gate(type: string, given: unknown): unknown {
    if (typeof given !== 'function') return given;
    const listener = given as Method;
    const gates = this.#gatesOf(type);
    const gate = (...args: unknown[]) => {
      const deliver = () => Reflect.apply(listener, this.standIn, args);
      if (!this.#cancelDelay || this.#isSending || !(loop.context as Map<object, true>)?.has(this)) return deliver();
      // The mock's state moves on meanwhile, so a listener can only hear of the last.
      if (type === 'readystatechange')
        this.#held = this.#held.filter((each) => each.type !== type || each.listener !== listener);
      this.#held.push({ type, listener, deliver });
      return undefined;
    };
    if (!gates.has(listener)) gates.set(listener, gate);
    return gates.get(listener);
  }

  #call(name: string | symbol, method: Method, args: unknown[]): unknown {
    const [type, listener] = args as [string, Method];
    const call = () => Reflect.apply(method, this.mock, args);
    if (name === 'send') return this.#send(call);
    if (name === 'addEventListener') args[1] = this.#gate(type, listener);
    if (name === 'removeEventListener') {
      args[1] = this.#gatesOf(type).get(listener) ?? listener;
      this.#gatesOf(type).delete(listener);
    }
    if (name === 'open') this.#url = `${args[1]}`;
    if (name !== 'open' && name !== 'abort') return call();
    const hadEnded = this.#release().length > 0 && this.mock.readyState === 4;
    const result = call();
    // The mock takes the request for over, and says nothing.
    if (name === 'abort' && hadEnded) for (const each of ['abort', 'loadend']) this.#announce(each);
    return result;
  }

  #send(send: () => unknown): unknown {
    const delay = binding('lateness').choose(`XMLHttpRequest of ${this.#url}`, Source.XHR);
    if (delay === 0) return send();
    this.#cancelDelay = afterDelay(delay, () => {
      for (const { type, listener, deliver } of this.#release())
        if (this.#gatesOf(type).has(listener)) loop.invoke(deliver);
    });
    const outer = loop.context as Map<object, unknown> | undefined;
    try {
      this.#isSending = true;
      loop.context = new Map(outer).set(this, true);
      return send();
    } finally {
      this.#isSending = false;
      loop.context = outer;
    }
  }

  #release() {
    this.#cancelDelay?.();
    this.#cancelDelay = undefined;
    return this.#held.splice(0);
  }

  #announce(type: string): void {
    for (const listener of [...this.#gatesOf(type).keys()]) loop.invoke(listener, this.standIn, new Event(type));
  }
}

/** A mock may build on the one before it, and only the outer answer is the network's. */
let depth = 0;

function construct(Class: AnyFunction, args: unknown[], newTarget: AnyFunction): object {
  try {
    depth++;
    const mock = Reflect.construct(Class, args, newTarget);
    return depth === 1 ? new HeldRequest(mock).standIn : mock;
  } finally {
    depth--;
  }
}

export const traps = { construct };
