/** https://fetch.spec.whatwg.org/#headers-class */
import { isToken, normalValue } from './fields';
import type { Field } from './types';
import { defineInterface, INSPECT, invalidThis } from '../webidl';

export type HeadersInit = Iterable<Iterable<unknown>> | Record<string, unknown>;

/** The first spelling of the name, and each of its values. */
type Entry = [name: string, ...values: string[]];

/** For sending: names as they were spelled, in the order that they were added. */
export let listFields: (headers: Headers) => Field[];
/** Headers that have come from the network, and so need no check. */
export let immutableHeaders: (fields: Field[]) => Headers;
export let cloneHeaders: (headers: Headers) => Headers;

function keyOf(method: string, name: unknown): string {
  const text = `${name}`;
  if (!isToken(text)) throw new TypeError(`Headers.${method}: "${text}" is an invalid header name.`);
  return text.toLowerCase();
}

function checkedValue(method: string, value: unknown, count: number): string {
  if (count < 2) throw new TypeError(`Headers.${method}: 2 arguments required, but only ${count} found.`);
  const normal = normalValue(`${value}`);
  if (normal === undefined) throw new TypeError(`Headers.${method}: "${value}" is an invalid header value.`);
  return normal;
}

const joined = (key: string, entry: Entry) =>
  entry.length === 2 ? entry[1] : entry.slice(1).join(key === 'cookie' ? '; ' : ', ');

/** @global node window worker */
export class Headers {
  #entries = new Map<string, Entry>();
  #sorted: Field[] | undefined;
  #isImmutable = false;

  constructor(init: HeadersInit | undefined = undefined) {
    if (init === undefined) return;
    if (Object(init) !== init)
      throw new TypeError('Headers constructor: the argument must be an object or a list of pairs.');
    if (#entries in init) {
      for (const [key, entry] of (init as Headers).#entries) this.#entries.set(key, [...entry]);
      return;
    }
    if (!(Symbol.iterator in init)) {
      for (const name of Object.keys(init))
        this.#add(keyOf('append', name), name, checkedValue('append', (init as Record<string, unknown>)[name], 2));
      return;
    }
    for (const pair of init as Iterable<Iterable<unknown>>) {
      const items = typeof pair === 'object' ? [...pair] : [];
      if (items.length !== 2)
        throw new TypeError(`Headers constructor: expected name/value pair to be length 2, found ${items.length}.`);
      this.#add(keyOf('append', items[0]), `${items[0]}`, checkedValue('append', items[1], 2));
    }
  }

  #add(key: string, name: string, value: string): void {
    const entry = this.#entries.get(key);
    if (entry) entry.push(value);
    else this.#entries.set(key, [name, value]);
  }

  static #keyFor(self: Headers, method: string, name: unknown, count: number): string {
    if (Object(self) !== self || !(#entries in self)) throw invalidThis('Headers');
    if (count === 0) throw new TypeError(`Headers.${method}: 1 argument required, but 0 found.`);
    return keyOf(method, name);
  }

  #willChange(): void {
    if (this.#isImmutable) throw new TypeError('immutable');
    this.#sorted = undefined;
  }

  append(name: string, value: string): void {
    const key = Headers.#keyFor(this, 'append', name, arguments.length);
    const normal = checkedValue('append', value, arguments.length);
    this.#willChange();
    this.#add(key, `${name}`, normal);
  }

  set(name: string, value: string): void {
    const key = Headers.#keyFor(this, 'set', name, arguments.length);
    const normal = checkedValue('set', value, arguments.length);
    this.#willChange();
    this.#entries.set(key, [`${name}`, normal]);
  }

  delete(name: string): void {
    const key = Headers.#keyFor(this, 'delete', name, arguments.length);
    this.#willChange();
    this.#entries.delete(key);
  }

  get(name: string): string | null {
    const key = Headers.#keyFor(this, 'get', name, arguments.length);
    const entry = this.#entries.get(key);
    return entry ? joined(key, entry) : null;
  }

  has(name: string): boolean {
    const key = Headers.#keyFor(this, 'has', name, arguments.length);
    return this.#entries.has(key);
  }

  getSetCookie(): string[] {
    return this.#entries.get('set-cookie')?.slice(1) ?? [];
  }

  #list(): Field[] {
    return (this.#sorted ??= [...this.#entries.keys()].sort().flatMap((key): Field[] => {
      const entry = this.#entries.get(key) as Entry;
      return key === 'set-cookie' ? entry.slice(1).map((value) => [key, value]) : [[key, joined(key, entry)]];
    }));
  }

  /** Sees the changes that are made along the way. */
  *entries(): Generator<Field> {
    for (let index = 0; index < this.#list().length; index++) yield [...this.#list()[index]];
  }

  keys(): Iterator<string> {
    return this.entries().map(([name]) => name);
  }

  values(): Iterator<string> {
    return this.entries().map(([, value]) => value);
  }

  forEach(callback: (value: string, name: string, headers: Headers) => void, self: unknown = undefined): void {
    for (const [name, value] of this.entries()) callback.call(self, value, name, this);
  }

  [INSPECT](_depth: number, options: object, inspect: (value: unknown, options: object) => string): string {
    return `Headers ${inspect(Object.fromEntries([...this.#entries].map(([key, entry]) => [entry[0], joined(key, entry)])), options)}`;
  }

  static {
    listFields = (headers) => {
      const fields: Field[] = [];
      headers.#entries.forEach((entry, key) => void fields.push([entry[0], joined(key, entry)]));
      return fields;
    };
    immutableHeaders = (fields) => {
      const headers = new Headers();
      for (const field of fields) headers.#add(field[0], field[0], field[1]);
      headers.#isImmutable = true;
      return headers;
    };
    cloneHeaders = (headers) => {
      const copy = new Headers(headers as never);
      copy.#isImmutable = headers.#isImmutable;
      return copy;
    };
  }
}

Object.defineProperty(Headers.prototype, Symbol.iterator, {
  value: Headers.prototype.entries,
  writable: true,
  configurable: true,
});
defineInterface(Headers);
