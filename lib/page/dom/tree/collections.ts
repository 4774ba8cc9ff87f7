/** NodeList and HTMLCollection, and what other lists need to be indexed like them. */
import { defineInterface, illegalConstructor } from '../../../web/webidl';
import type { Element } from '../elements/element';
import { dom, escapeName, ON_ATTRIBUTES, ON_CLASSES, ON_ELEMENTS, splitOnSpace } from './native';
import type { Node } from './node';

/** Gives a class with a length and indices the iteration of an array. */
export function makeIterable({ prototype }: { prototype: object }, withMethods: boolean): void {
  const { entries, forEach, keys, values } = Array.prototype;
  Object.defineProperty(prototype, Symbol.iterator, { value: values, writable: true, configurable: true });
  if (withMethods) Object.assign(prototype, { entries, forEach, keys, values });
}

/** What is not a member of the class, nor of its bases, is looked up with `find`. */
export function lookUpMissing<Self>(
  { prototype }: { prototype: Self },
  find: (self: Self, name: string) => unknown,
): void {
  const base = Object.getPrototypeOf(prototype);
  const get = (target: object, name: string | symbol, self: object) =>
    typeof name === 'symbol' || name in target || Object.hasOwn(self, 'constructor')
      ? Reflect.get(target, name, self)
      : (find(self as Self, name) ?? undefined);
  // The proxy stands in for the base itself, so that the chain of prototypes is as long as ever.
  Object.setPrototypeOf(prototype, new Proxy(base, { get, getPrototypeOf: () => base }));
}

export const isIndex = (name: string): boolean => `${Number(name) >>> 0}` === name;

/** An object with a length and `item`, which is then indexed through that. */
export function indexed<List extends { length: number; item(index: number): unknown }>(
  list: List,
  named?: (name: string) => unknown,
): List {
  const find = (name: string | symbol) => {
    if (typeof name === 'symbol') return undefined;
    return (isIndex(name) ? list.item(Number(name)) : name in list ? undefined : named?.(name)) ?? undefined;
  };
  return new Proxy(list, {
    get: (target, name, self) => find(name) ?? Reflect.get(target, name, self),
    has: (target, name) => name in target || find(name) !== undefined,
    ownKeys: () => Array.from({ length: list.length }, (_, index) => `${index}`),
    getOwnPropertyDescriptor(target, name) {
      const value = find(name);
      return value === undefined
        ? Reflect.getOwnPropertyDescriptor(target, name)
        : { value, enumerable: true, configurable: true };
    },
  });
}

declare class List<Item> {
  readonly length: number;
  readonly [index: number]: Item;
  item(index: number): Item | null;
  [Symbol.iterator](): Iterator<Item>;
}

const listClass = (name: string) =>
  ({
    [name]: class {
      constructor() {
        throw illegalConstructor();
      }
    },
  })[name];

/** @global window */
export const NodeList = listClass('NodeList') as unknown as typeof List<Node>;
export type NodeList = List<Node>;

/** @global window */
export const HTMLCollection = listClass('HTMLCollection') as unknown as typeof List<Element>;
export type HTMLCollection<Item = Element> = List<Item>;

export function namedItem<Item extends Element>(list: Iterable<Item>, name: string): Item | null {
  const wanted = `${name}`;
  for (const item of list) {
    if (wanted && (dom.getAttribute(item, 'id') === wanted || dom.getAttribute(item, 'name') === wanted)) return item;
  }
  return null;
}

Object.assign(HTMLCollection.prototype, {
  namedItem(this: HTMLCollection, name: string) {
    return namedItem(this, name);
  },
});
[NodeList, HTMLCollection].forEach((Interface, index) => {
  defineInterface(Interface);
  dom.install(Interface.prototype, 'List');
  dom.setPrototype(-1 - index, Interface.prototype);
  makeIterable(Interface, Interface === NodeList);
});

/** The same live collection each time for one root and key. */
export function liveCollection<Item extends Node = Element>(
  root: Node,
  key: string,
  version: number,
  compute: () => Item[],
  prototype: object = HTMLCollection.prototype,
): HTMLCollection<Item> {
  const collections = (dom.stateOf<{ collections: Map<string, object> }>(root).collections ??= new Map());
  if (!collections.has(key)) collections.set(key, dom.liveList(prototype, compute, version));
  return collections.get(key) as HTMLCollection<Item>;
}

export function liveSelection<Item extends Element = Element>(root: Node, selector: string, version = ON_ATTRIBUTES) {
  return liveCollection(root, selector, version, () => dom.selectAll<Item>(root, selector));
}

/** What documents and elements have in common. */
export class Finder {
  getElementsByTagName(this: Node, name: string): HTMLCollection {
    const wanted = `${name}`;
    if (wanted === '*' || /^[^:]+$/.test(wanted))
      return liveSelection(this, wanted === '*' ? '*' : escapeName(wanted), ON_ELEMENTS);
    const matches = ({ tagName }: Element) => tagName.toLowerCase() === wanted.toLowerCase();
    return liveCollection(this, `<${wanted}`, ON_ELEMENTS, () => dom.selectAll(this, '*').filter(matches));
  }

  getElementsByTagNameNS(this: Node, namespace: string | null, name: string): HTMLCollection {
    const matches = ({ namespaceURI, localName }: Element) =>
      (namespace === '*' || namespaceURI === (namespace || null)) && (name === '*' || localName === name);
    return liveCollection(this, `<${namespace || ''} ${name}`, ON_ELEMENTS, () =>
      dom.selectAll(this, '*').filter(matches),
    );
  }

  getElementsByClassName(this: Node, names: string): HTMLCollection {
    const selector = splitOnSpace(`${names}`).map((name) => `.${escapeName(name)}`);
    return liveSelection(this, selector.join('') || ':not(*)', ON_CLASSES);
  }
}
