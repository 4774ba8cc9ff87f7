/** https://url.spec.whatwg.org/#interface-urlsearchparams */
import { defineInterface, INSPECT, invalidThis } from '../webidl';
import { percentDecode } from './percent';

const { cutQuery, formEncode } = binding('url');

type Pair = [name: string, value: string];
export type SearchInit = string | Iterable<Iterable<string>> | Record<string, string>;

const errors = (): typeof import('../../base/errors') => require('../../base/errors');
const asText = (value: unknown) => `${value}`.toWellFormed();

type Inspect = (value: unknown, options: object) => string;

let isParams: (value: object) => boolean;

/** Checks a method's receiver, and that `count` arguments are enough for these names. */
function need(self: object, count = 0, ...names: string[]): void {
  if (Object(self) !== self || !isParams(self)) throw invalidThis('URLSearchParams');
  if (count < names.length) throw errors().missingArgs(...names);
}

function parseQuery(query: string): Pair[] {
  const pairs = cutQuery(query.includes('+') ? query.replaceAll('+', ' ') : query);
  if (!query.includes('%')) return pairs;
  for (let i = 0; i < pairs.length; i++) {
    const pair = pairs[i];
    pair[0] = percentDecode(pair[0]);
    pair[1] = percentDecode(pair[1]);
  }
  return pairs;
}

function toPair(item: unknown): Pair {
  const pair =
    Object(item) === item && typeof (item as unknown[])[Symbol.iterator] === 'function' ? [...(item as unknown[])] : [];
  if (pair.length === 2) return [asText(pair[0]), asText(pair[1])];
  throw errors().codedError(TypeError, 'ERR_INVALID_TUPLE', 'Each query pair must be an iterable [name, value] tuple');
}

function pairsOf(init: unknown): Pair[] {
  if (init === undefined) return [];
  if (Object(init) !== init) {
    const text = asText(init);
    return parseQuery(text[0] === '?' ? text.slice(1) : text);
  }
  const iterate = (init as Iterable<unknown>)[Symbol.iterator];
  if (iterate === undefined || iterate === null) {
    const pairs = Object.entries(init as Record<string, string>);
    // An enumerable symbol is a key too, which cannot be converted.
    for (const key of Object.getOwnPropertySymbols(init))
      if (Object.prototype.propertyIsEnumerable.call(init, key)) asText(key);
    let mayRepeat = false;
    for (let i = 0; i < pairs.length; i++) {
      const pair = pairs[i];
      mayRepeat ||= !pair[0].isWellFormed();
      pair[0] = pair[0].toWellFormed();
      pair[1] = asText(pair[1]);
    }
    return mayRepeat ? [...new Map(pairs)] : pairs;
  }
  if (typeof iterate === 'function') return Array.from(init as Iterable<unknown>, toPair);
  throw errors().codedError(TypeError, 'ERR_ARG_NOT_ITERABLE', 'Query pairs must be iterable');
}

class SearchIterator<Item> {
  readonly #itemAt: (index: number) => Item | undefined;
  #index = 0;

  constructor(itemAt: (index: number) => Item | undefined) {
    this.#itemAt = itemAt;
  }

  next(): IteratorResult<Item> {
    if (Object(this) !== this || !(#index in (this as object))) throw invalidThis('URLSearchParamsIterator');
    const value = this.#itemAt(this.#index);
    if (value === undefined) return { value: undefined, done: true };
    this.#index++;
    return { value, done: false };
  }

  [INSPECT](depth: number | null, options: { breakLength: number }, inspect: Inspect) {
    if (depth !== null && depth < 0) return '[Object]';
    const shown = [];
    for (let at = this.#index; this.#itemAt(at) !== undefined; at++) shown.push(inspect(this.#itemAt(at), options));
    const line = shown.join(', ');
    return `URLSearchParams Iterator {${line.length > options.breakLength ? `\n  ${shown.join(',\n  ')}` : ` ${line}`} }`;
  }

  declare [Symbol.iterator]: () => this;
}
Object.setPrototypeOf(SearchIterator.prototype, Iterator.prototype);
Object.defineProperty(SearchIterator.prototype, Symbol.toStringTag, {
  value: 'URLSearchParams Iterator',
  configurable: true,
});

/** Makes the parameters those of a URL's query. `changed` is called when the program changes them. */
export let bindToQuery: (params: URLSearchParams, query: string, changed: () => void) => void;

/** @global node window worker */
export class URLSearchParams {
  #pairs: Pair[];
  #changed: (() => void) | undefined;

  static {
    isParams = (value) => #pairs in value;
    bindToQuery = (params, query, changed) => {
      params.#pairs = parseQuery(query);
      params.#changed = changed;
    };
  }

  constructor(init?: SearchInit) {
    this.#pairs = pairsOf(init);
  }

  get size(): number {
    need(this);
    return this.#pairs.length;
  }

  append(name: string, value: string): void {
    need(this, arguments.length, 'name', 'value');
    this.#pairs.push([asText(name), asText(value)]);
    this.#changed?.();
  }

  delete(name: string, value?: string): void {
    need(this, arguments.length, 'name');
    const matches = matcher(name, value);
    this.#pairs = this.#pairs.filter((pair) => !matches(pair));
    this.#changed?.();
  }

  get(name: string): string | null {
    need(this, arguments.length, 'name');
    return this.#pairs.find(matcher(name))?.[1] ?? null;
  }

  getAll(name: string): string[] {
    need(this, arguments.length, 'name');
    return this.#pairs.filter(matcher(name)).map((pair) => pair[1]);
  }

  has(name: string, value?: string): boolean {
    need(this, arguments.length, 'name');
    return this.#pairs.some(matcher(name, value));
  }

  set(name: string, value: string): void {
    need(this, arguments.length, 'name', 'value');
    const pair: Pair = [asText(name), asText(value)];
    const first = this.#pairs.findIndex(matcher(pair[0]));
    if (first < 0) this.#pairs.push(pair);
    else this.#pairs = this.#pairs.with(first, pair).filter((each, at) => at <= first || each[0] !== pair[0]);
    this.#changed?.();
  }

  sort(): void {
    need(this);
    this.#pairs.sort(([left], [right]) => (left < right ? -1 : left > right ? 1 : 0));
    this.#changed?.();
  }

  entries(): IterableIterator<Pair> {
    need(this);
    return new SearchIterator((index) => this.#pairs[index]?.slice() as Pair | undefined);
  }

  forEach(visit: (value: string, name: string, params: this) => void, self?: unknown): void {
    need(this);
    if (typeof visit !== 'function') throw errors().invalidArgType('callback', 'function', visit);
    for (let at = 0; at < this.#pairs.length; at++) visit.call(self, this.#pairs[at][1], this.#pairs[at][0], this);
  }

  keys(): IterableIterator<string> {
    need(this);
    return new SearchIterator((index) => this.#pairs[index]?.[0]);
  }

  values(): IterableIterator<string> {
    need(this);
    return new SearchIterator((index) => this.#pairs[index]?.[1]);
  }

  toString(): string {
    need(this);
    return this.#pairs.map((pair) => `${formEncode(pair[0])}=${formEncode(pair[1])}`).join('&');
  }

  declare [Symbol.iterator]: () => IterableIterator<Pair>;

  [INSPECT](depth: number | null, options: { breakLength: number }, inspect: Inspect) {
    need(this);
    if (depth !== null && depth < 0) return '[Object]';
    const { name } = this.constructor;
    const entries = this.#pairs.map((pair) => pair.map((text) => inspect(text, options)).join(' => '));
    const line = entries.join(', ');
    if (line.length > options.breakLength) return `${name} {\n  ${entries.join(',\n  ')} }`;
    return line ? `${name} { ${line} }` : `${name} {}`;
  }
}

function matcher(name: unknown, value?: unknown): (pair: Pair) => boolean {
  const wantedName = asText(name);
  const wantedValue = value === undefined ? undefined : asText(value);
  return (pair) => pair[0] === wantedName && (wantedValue === undefined || pair[1] === wantedValue);
}

defineInterface(URLSearchParams);
Object.defineProperty(URLSearchParams.prototype, Symbol.iterator, {
  value: URLSearchParams.prototype.entries,
  writable: true,
  configurable: true,
});
