/** https://drafts.csswg.org/cssom/#the-cssstyledeclaration-interface */
import { defineInterface, illegalConstructor } from '../../../web/webidl';
import { isIndex, makeIterable } from '../tree/collections';
import type { Element } from '../elements/element';
import { dom } from '../tree/native';
import { Block, canonicalName } from './block';
import { isProperty } from './values';

/** Where the declarations live. */
export interface StyleSource {
  /** The one longhand or shorthand that is wanted, if the caller needs no others. */
  read(name?: string): Block;
  /** After a change to what `read` gave, or with a new block. */
  write(block: Block): void;
}

const CREATE = Symbol('create');
let change: (style: CSSStyleDeclaration, name: string, value: unknown, isImportant: boolean) => void;

/** @global window */
export class CSSStyleDeclaration {
  #source: StyleSource;

  constructor(key: symbol, source: StyleSource) {
    if (key !== CREATE) throw illegalConstructor();
    this.#source = source;
  }

  get cssText(): string {
    return this.#source.read().toString();
  }

  set cssText(text: string | null) {
    this.#source.write(new Block(`${text ?? ''}`));
  }

  get length(): number {
    return this.#source.read().values.size;
  }

  item(index: number): string {
    return [...this.#source.read().values.keys()][index] ?? '';
  }

  getPropertyValue(given: string): string {
    const name = canonicalName(`${given}`);
    return this.#source.read(name).get(name);
  }

  getPropertyPriority(name: string): string {
    return this.#source.read().isImportant(canonicalName(`${name}`)) ? 'important' : '';
  }

  setProperty(name: string, value: unknown, priority: string | null = ''): void {
    if (!priority || `${priority}`.toLowerCase() === 'important')
      change(this, canonicalName(`${name}`), value, Boolean(priority));
  }

  removeProperty(name: string): string {
    const old = this.getPropertyValue(name);
    change(this, canonicalName(`${name}`), '', false);
    return old;
  }

  static {
    change = (style, name, value, isImportant) => {
      const block = style.#source.read();
      if (block.set(name, value === null ? '' : `${value}`, isImportant)) style.#source.write(block);
    };
  }
}
defineInterface(CSSStyleDeclaration);
makeIterable(CSSStyleDeclaration, false);

/** Defines the accessor of a property, such as `fontSize` or `font-size`. False if there is no such property. */
function defineAccessor(key: string | symbol): boolean {
  if (typeof key !== 'string' || key.startsWith('--')) return false;
  const name =
    key === 'cssFloat' ? 'float' : key.replace(/^webkit/, 'Webkit').replace(/[A-Z]/g, (c) => `-${c.toLowerCase()}`);
  if (!isProperty(name)) return false;
  const { getPropertyValue } = CSSStyleDeclaration.prototype;
  Object.defineProperty(CSSStyleDeclaration.prototype, key, {
    get(this: CSSStyleDeclaration) {
      return getPropertyValue.call(this, name);
    },
    set(this: CSSStyleDeclaration, value: unknown) {
      change(this, name, value, false);
    },
    enumerable: true,
    configurable: true,
  });
  return true;
}

// There are over a thousand accessors, so each is defined when a look-up first gets past the prototype without it.
const missing: ProxyHandler<object> = {
  has: (target, key) => key in target || defineAccessor(key),
  get(target, key, self) {
    if (typeof key === 'string' && isIndex(key)) return self.item(Number(key)) || undefined;
    return Reflect.get(defineAccessor(key) ? CSSStyleDeclaration.prototype : target, key, self);
  },
  set: (target, key, value, self) =>
    Reflect.set(defineAccessor(key) ? CSSStyleDeclaration.prototype : target, key, value, self),
};
Object.setPrototypeOf(CSSStyleDeclaration.prototype, new Proxy({}, missing));

export const declarationOver = (source: StyleSource): CSSStyleDeclaration => new CSSStyleDeclaration(CREATE, source);

/** The `style` attribute. It is parsed again when it is found to have changed. */
class InlineSource implements StyleSource {
  #element: Element;
  #text: string | null | undefined;
  #block: Block | undefined;

  constructor(element: Element) {
    this.#element = element;
  }

  read(): Block {
    const text = dom.getAttribute(this.#element, 'style');
    if (text !== this.#text) this.#block = new Block(text ?? '');
    this.#text = text;
    return this.#block as Block;
  }

  write(block: Block): void {
    this.#block = block;
    dom.setAttribute(this.#element, 'style', (this.#text = block.toString()));
  }
}

export const inlineSourceOf = (element: Element): InlineSource =>
  (dom.stateOf<{ inline: InlineSource }>(element).inline ??= new InlineSource(element));

export const inlineStyleOf = (element: Element): CSSStyleDeclaration => declarationOver(inlineSourceOf(element));
