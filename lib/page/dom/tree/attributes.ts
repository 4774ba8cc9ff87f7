/** Attributes as nodes. An element keeps only names and values; a node is made when the program asks for one. */
import { defineInterface, illegalConstructor } from '../../../web/webidl';
import { indexed, makeIterable } from './collections';
import type { Element } from '../elements/element';
import { ATTRIBUTE, dom, domError, HTML, IN_XML } from './native';
import { Node } from './node';

interface AttrState {
  namespace: string | null;
  localName: string;
  owner: Element | null;
  /** The last that was seen, which stays once it has no owner. */
  value: string;
}

const stateOf = (attribute: Attr) => dom.stateOf<AttrState>(attribute) as AttrState;

/** The state, after noticing whether the owner has dropped the attribute. */
function refresh(attribute: Attr): AttrState {
  const state = stateOf(attribute);
  const value = state.owner && dom.getAttributeIn(state.owner, state.namespace, state.localName);
  if (value === null) state.owner = null;
  else state.value = value;
  return state;
}

/** @global window */
export class Attr extends Node {
  get name(): string {
    return this.nodeName;
  }

  get localName(): string {
    return stateOf(this).localName;
  }

  get prefix(): string | null {
    return this.nodeName.slice(0, -this.localName.length - 1) || null;
  }

  get namespaceURI(): string | null {
    return stateOf(this).namespace;
  }

  get ownerElement(): Element | null {
    return refresh(this).owner;
  }

  get specified(): boolean {
    return true;
  }

  get value(): string {
    return refresh(this).value;
  }

  set value(value: string) {
    const state = refresh(this);
    state.value = `${value}`;
    if (state.owner) dom.setAttributeIn(state.owner, state.namespace, state.localName, state.value, this.nodeName);
  }
}
const valueProperty = Object.getOwnPropertyDescriptor(Attr.prototype, 'value') as PropertyDescriptor;
Object.defineProperties(Attr.prototype, { nodeValue: valueProperty, textContent: valueProperty });
Attr.prototype.cloneNode = function () {
  return createAttr(this, this.namespaceURI, this.localName, this.name, this.value);
};
defineInterface(Attr);
dom.setPrototype(ATTRIBUTE, Attr.prototype);

export function createAttr(owner: Node, namespace: string | null, localName: string, name: string, value = ''): Attr {
  const attribute = dom.createNode<Attr>(owner, ATTRIBUTE, '', name);
  Object.assign(stateOf(attribute), { namespace, localName, value, owner: null });
  return attribute;
}

const nodesOf = (element: Element) => (dom.stateOf<{ attrs: Map<string, Attr> }>(element).attrs ??= new Map());
const keyOf = (namespace: string | null, localName: string) => `${localName} ${namespace ?? ''}`;

/** The node of the first attribute that passes the test. */
function findAttr(
  element: Element,
  test: (name: string, localName: string, namespace: string | null, index: number) => boolean,
) {
  const names = dom.listAttributes(element);
  for (let i = 0; i < names.length; i += 3) {
    const [name, localName, namespace] = [names[i], names[i + 1], names[i + 2]];
    if (!test(name, localName, namespace, i / 3)) continue;
    let attribute: Attr | undefined = nodesOf(element).get(keyOf(namespace, localName));
    if (!attribute || stateOf(attribute).owner !== element) {
      attribute = createAttr(element, namespace, localName, name);
      stateOf(attribute).owner = element;
      nodesOf(element).set(keyOf(namespace, localName), attribute);
    }
    refresh(attribute);
    return attribute;
  }
  return null;
}

export function removeAttr(attribute: Attr | null): Attr {
  const state = attribute && refresh(attribute);
  if (!attribute || !state?.owner) throw domError('NotFoundError', 'The element has no such attribute.');
  const { owner } = state;
  state.owner = null;
  dom.removeAttributeIn(owner, state.namespace, state.localName);
  return attribute;
}

const ELEMENT = Symbol('element');

/** @global window */
export class NamedNodeMap {
  declare [ELEMENT]: Element;

  constructor() {
    throw illegalConstructor();
  }

  get length(): number {
    return dom.listAttributes(this[ELEMENT]).length / 3;
  }

  item(wanted: number): Attr | null {
    return findAttr(this[ELEMENT], (_name, _local, _namespace, index) => index === wanted >>> 0);
  }

  getNamedItem(given: string): Attr | null {
    const element = this[ELEMENT];
    const wanted =
      element.namespaceURI === HTML && !(dom.flagsOf(element) & IN_XML) ? `${given}`.toLowerCase() : `${given}`;
    return findAttr(element, (name) => name === wanted);
  }

  getNamedItemNS(namespace: string | null, localName: string): Attr | null {
    return findAttr(this[ELEMENT], (_, local, space) => local === localName && space === (namespace || null));
  }

  setNamedItem(attribute: Attr): Attr | null {
    if (!(attribute instanceof Attr)) throw new TypeError("The argument is not of type 'Attr'.");
    const element = this[ELEMENT];
    const state = refresh(attribute);
    if (state.owner === element) return attribute;
    if (state.owner) throw domError('InUseAttributeError', 'The attribute belongs to another element.');
    const old = this.getNamedItemNS(state.namespace, state.localName);
    if (old) stateOf(old).owner = null;
    state.owner = element;
    nodesOf(element).set(keyOf(state.namespace, state.localName), attribute);
    dom.setAttributeIn(element, state.namespace, state.localName, state.value, attribute.name);
    return old;
  }

  setNamedItemNS(attribute: Attr): Attr | null {
    return this.setNamedItem(attribute);
  }

  removeNamedItem(name: string): Attr {
    return removeAttr(this.getNamedItem(name));
  }

  removeNamedItemNS(namespace: string | null, localName: string): Attr {
    return removeAttr(this.getNamedItemNS(namespace, localName));
  }
}
defineInterface(NamedNodeMap);
makeIterable(NamedNodeMap, false);

export function mapOf(element: Element): NamedNodeMap {
  const state = dom.stateOf<{ attributes: NamedNodeMap }>(element);
  if (!state.attributes) {
    const map: NamedNodeMap = Object.assign(Object.create(NamedNodeMap.prototype), { [ELEMENT]: element });
    state.attributes = indexed(map, (name) => map.getNamedItem(name));
  }
  return state.attributes;
}
