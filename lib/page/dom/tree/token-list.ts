/** https://dom.spec.whatwg.org/#interface-domtokenlist */
import { defineInterface, illegalConstructor } from '../../../web/webidl';
import { isIndex, lookUpMissing, makeIterable } from './collections';
import type { Element } from '../elements/element';
import { dom, domError, splitOnSpace } from './native';

const { getAttribute, setAttribute } = dom;
const CREATE = Symbol('create');

/** A page uses few tokens, and few combinations of them, over and over. */
const MOST_REMEMBERED = 2000;
const validTokens = new Set<string>();
const parsedValues = new Map<string | null, readonly string[]>();

function checkToken(given: unknown): string {
  const token = `${given}`;
  if (validTokens.has(token)) return token;
  if (token === '') throw domError('SyntaxError', 'The token must not be empty.');
  if (/[ \t\n\f\r]/.test(token)) throw domError('InvalidCharacterError', `The token '${token}' holds white space.`);
  if (validTokens.size >= MOST_REMEMBERED) validTokens.clear();
  validTokens.add(token);
  return token;
}

function parse(value: string | null): readonly string[] {
  const tokens = [...new Set(splitOnSpace(value ?? ''))];
  if (parsedValues.size >= MOST_REMEMBERED) parsedValues.clear();
  parsedValues.set(value, tokens);
  return tokens;
}

/** @global window */
export class DOMTokenList {
  #element: Element;
  #name: string;

  constructor(key: symbol, element: Element, name: string) {
    if (key !== CREATE) throw illegalConstructor();
    this.#element = element;
    this.#name = name;
  }

  #read(): readonly string[] {
    const value = getAttribute(this.#element, this.#name);
    return parsedValues.get(value) ?? parse(value);
  }

  #write(tokens: readonly string[]): void {
    if (tokens.length > 0 || dom.hasAttribute(this.#element, this.#name))
      setAttribute(this.#element, this.#name, tokens.join(' '));
  }

  get length(): number {
    return this.#read().length;
  }

  get value(): string {
    return getAttribute(this.#element, this.#name) ?? '';
  }

  set value(value: string) {
    setAttribute(this.#element, this.#name, value);
  }

  toString(): string {
    return this.value;
  }

  item(index: number): string | null {
    return this.#read()[index >>> 0] ?? null;
  }

  contains(token: string): boolean {
    return this.#read().includes(`${token}`);
  }

  add(...given: string[]): void {
    const tokens = this.#read().slice();
    for (let i = 0; i < given.length; i++) {
      const token = checkToken(given[i]);
      if (!tokens.includes(token)) tokens.push(token);
    }
    this.#write(tokens);
  }

  remove(...given: string[]): void {
    let tokens = this.#read();
    for (let i = 0; i < given.length; i++) {
      const index = tokens.indexOf(checkToken(given[i]));
      if (index >= 0) tokens = tokens.toSpliced(index, 1);
    }
    this.#write(tokens);
  }

  toggle(given: string, force: boolean | undefined = undefined): boolean {
    const token = checkToken(given);
    const tokens = this.#read();
    const index = tokens.indexOf(token);
    const wanted = force === undefined ? index < 0 : Boolean(force);
    if (wanted === index < 0) this.#write(wanted ? tokens.concat(token) : tokens.toSpliced(index, 1));
    return wanted;
  }

  replace(old: string, replacement: string): boolean {
    const [from, to] = [checkToken(old), checkToken(replacement)];
    const tokens = this.#read();
    if (tokens.includes(from)) this.#write([...new Set(tokens.map((token) => (token === from ? to : token)))]);
    return tokens.includes(from);
  }

  supports(token: string): boolean {
    if (this.#name !== 'rel') throw new TypeError(`The attribute '${this.#name}' has no supported tokens.`);
    return `${token}`.toLowerCase() === 'stylesheet';
  }

  forEach(visit: (token: string, index: number, list: this) => void, self: unknown = undefined): void {
    for (let i = 0; i < this.length; i++) visit.call(self, this.#read()[i], i, this);
  }
}
const { forEach } = DOMTokenList.prototype;
defineInterface(DOMTokenList);
makeIterable(DOMTokenList, true);
DOMTokenList.prototype.forEach = forEach;
lookUpMissing(DOMTokenList, (list, name) => (isIndex(name) ? list.item(Number(name)) : undefined));

export const tokenListOf = (element: Element, name: string) => new DOMTokenList(CREATE, element, name);
