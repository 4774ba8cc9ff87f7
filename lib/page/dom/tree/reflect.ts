/** Properties that mirror attributes. https://html.spec.whatwg.org/multipage/common-dom-interfaces.html#reflect */
import { resolveUrl } from '../../../web/url/site';
import type { Element } from '../elements/element';
import { dom } from './native';

const { getAttribute, setAttribute, setPresence } = dom;

type Accessors = Pick<PropertyDescriptor, 'get' | 'set'> & ThisType<Element>;

export function parseInteger(text: string | null): number | undefined {
  const value = Number.parseInt(text as string, 10);
  return Number.isNaN(value) ? undefined : value + 0;
}

/** By the name of each kind: its accessors for an attribute. `argument` is a default, or keywords with `|` between. */
const KINDS: Record<string, (name: string, argument: string) => Accessors> = {
  string: (name) => ({ get: dom.stringGetter(name), set: dom.stringSetter(name) }),
  flag: (name) => ({ get: dom.booleanGetter(name), set: dom.booleanSetter(name) }),
  nullable: (name) => ({
    get() {
      return getAttribute(this, name);
    },
    set(value) {
      if (value == null) setPresence(this, name, false);
      else setAttribute(this, name, value);
    },
  }),
  url: (name) => ({
    get() {
      const value = getAttribute(this, name);
      return value === null ? '' : (resolveUrl(value) ?? value);
    },
    set: dom.stringSetter(name),
  }),
  integer: (name, fallback = '0') => ({
    get() {
      return parseInteger(getAttribute(this, name)) ?? Number(fallback);
    },
    set(value) {
      setAttribute(this, name, value | 0);
    },
  }),
  number: (name, fallback = '0') => ({
    get() {
      const value = Number.parseFloat(getAttribute(this, name) as string);
      return Number.isFinite(value) ? value : Number(fallback);
    },
    set(value) {
      setAttribute(this, name, Number(value));
    },
  }),
  // The first keyword is the default.
  keyword: (name, keywords) => ({
    get() {
      const known = keywords.split('|');
      const value = getAttribute(this, name)?.toLowerCase() as string;
      return known.includes(value) ? value : known[0];
    },
    set: dom.stringSetter(name),
  }),
  // The keywords for true and for false, and then the default.
  switch: (name, keywords) => ({
    get() {
      const [on, off, fallback] = keywords.split('|');
      const value = getAttribute(this, name)?.toLowerCase();
      return value === on || (value !== off && fallback === on);
    },
    set(value) {
      setAttribute(this, name, keywords.split('|')[value ? 0 : 1]);
    },
  }),
  tokens: (name) => ({
    get() {
      return (dom.stateOf<Record<string, object>>(this)[`${name} tokens`] ??= require<
        typeof import('./token-list')
      >('./token-list').tokenListOf(this, name));
    },
    set: dom.stringSetter(name),
  }),
};

/**
 * Each word of the table is `PROPERTY[=ATTRIBUTE][:KIND[:ARGUMENT]]`. The attribute is the property in lower case, and
 * the kind is `string`, unless they are given. `PROPERTY?` is short for the kind `flag`.
 */
export function reflect({ prototype }: { prototype: object }, table: string): void {
  for (const word of table.replaceAll('?', ':flag').replaceAll('\n', ' ').split(' ')) {
    if (!word) continue;
    const [names, kind = 'string', argument] = word.split(':');
    const [property, attribute = property] = names.split('=');
    const { get, set } = KINDS[kind](attribute.toLowerCase(), argument);
    Object.defineProperty(prototype, property, { get, set, enumerable: true, configurable: true });
  }
}
