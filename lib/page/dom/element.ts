/** The Element interface. What is only declared here is written in C. */
import { defineInterface } from '../../web/webidl';
import type { Timing } from './style/animations';
import type { Attr, NamedNodeMap } from './attributes';
import { Finder } from './collections';
import type { DOMRect } from './style/geometry';
import { CLOSED, DOCUMENT, dom, domError, HTML, IN_XML, include, SHADOW_ROOT, TEXT, XML, XMLNS } from './native';
import { type DocumentFragment, isElement, Node, Slottable } from './node';
import { reflect } from './reflect';
import type { ShadowInit, ShadowRoot } from './shadow';
import type { DOMTokenList } from './token-list';

const attributes = () => require<typeof import('./attributes')>('./attributes');

/** Checks a qualified name against its namespace, and returns its local part. */
export function localPartOf(namespace: string | null, name: string, isElement: boolean): string {
  const colon = name.indexOf(':');
  const prefix = colon < 0 ? null : name.slice(0, colon);
  if (prefix !== null) dom.checkName(prefix, false);
  dom.checkName(name.slice(colon + 1), isElement);
  if (
    (prefix && !namespace) ||
    (prefix === 'xml' && namespace !== XML) ||
    ((prefix ?? name) === 'xmlns') !== (namespace === XMLNS)
  ) {
    throw domError('NamespaceError', `The name '${name}' does not fit the namespace '${namespace}'.`);
  }
  return name.slice(colon + 1);
}

/** Returns null if there is no such place. */
function insertAdjacent(element: Element, where: string, node: Node): Node | null {
  const { parentNode } = element;
  switch (`${where}`.toLowerCase()) {
    case 'beforebegin':
      return parentNode?.insertBefore(node, element) ?? null;
    case 'afterbegin':
      return element.insertBefore(node, element.firstChild);
    case 'beforeend':
      return element.appendChild(node);
    case 'afterend':
      return parentNode?.insertBefore(node, element.nextSibling) ?? null;
    default:
      throw domError('SyntaxError', `'${where}' is not one of 'beforebegin', 'afterbegin', 'beforeend' or 'afterend'.`);
  }
}

/** Parses markup that is to go into `parent`. */
export function parseFor(parent: Node | null, markup: unknown): DocumentFragment {
  if (!parent || parent.nodeType === DOCUMENT)
    throw domError('NoModificationAllowedError', 'The element has no parent element.');
  const isContext = isElement(parent) && !isHtml(parent, 'html');
  return dom.parseMarkup(isContext ? parent : dom.createElement(parent, HTML, 'body'), markup);
}

export const isHtml = (node: Node | null | undefined, name: string): boolean =>
  (node as Element | null)?.localName === name && (node as Element).namespaceURI === HTML;

/** @global window */
export class Element extends Node {
  declare readonly tagName: string;
  declare readonly localName: string;
  declare readonly prefix: string | null;
  declare readonly namespaceURI: string | null;
  declare readonly classList: DOMTokenList;
  declare id: string;
  declare innerHTML: string;
  declare getAttribute: (name: string) => string | null;
  declare hasAttribute: (name: string) => boolean;
  declare setAttribute: (name: string, value: unknown) => void;
  declare removeAttribute: (name: string) => void;
  declare matches: (selector: string) => boolean;

  get attributes(): NamedNodeMap {
    return attributes().mapOf(this);
  }

  getAttributeNames(): string[] {
    return dom.listAttributes(this).filter((_, index) => index % 3 === 0);
  }

  toggleAttribute(name: string, force: boolean | undefined = undefined): boolean {
    dom.checkName(name, false);
    const has = this.hasAttribute(name);
    const wanted = force === undefined ? !has : Boolean(force);
    if (wanted && !has) this.setAttribute(name, '');
    else if (!wanted) this.removeAttribute(name);
    return wanted;
  }

  getAttributeNS(namespace: string | null, localName: string): string | null {
    return dom.getAttributeIn(this, namespace, localName);
  }

  hasAttributeNS(namespace: string | null, localName: string): boolean {
    return dom.getAttributeIn(this, namespace, localName) !== null;
  }

  setAttributeNS(namespace: string | null, name: string, value: unknown): void {
    dom.setAttributeIn(this, namespace, localPartOf(namespace, `${name}`, false), value, name);
  }

  removeAttributeNS(namespace: string | null, localName: string): void {
    dom.removeAttributeIn(this, namespace, localName);
  }

  getAttributeNode(name: string): Attr | null {
    return this.attributes.getNamedItem(name);
  }

  getAttributeNodeNS(namespace: string | null, localName: string): Attr | null {
    return this.attributes.getNamedItemNS(namespace, localName);
  }

  setAttributeNode(attribute: Attr): Attr | null {
    return this.attributes.setNamedItem(attribute);
  }

  setAttributeNodeNS(attribute: Attr): Attr | null {
    return this.attributes.setNamedItem(attribute);
  }

  removeAttributeNode(attribute: Attr): Attr {
    return attributes().removeAttr(attribute.ownerElement === this ? attribute : null);
  }

  get outerHTML(): string {
    return dom.flagsOf(this) & IN_XML
      ? require<typeof import('./markup/xml')>('./markup/xml').serializeXml(this)
      : dom.outerMarkup(this);
  }

  set outerHTML(markup: string) {
    this.parentNode?.replaceChild(parseFor(this.parentNode, markup), this);
  }

  insertAdjacentElement(where: string, element: Element): Node | null {
    return insertAdjacent(this, where, element);
  }

  insertAdjacentText(where: string, text: string): void {
    insertAdjacent(this, where, dom.createNode(this, TEXT, text));
  }

  insertAdjacentHTML(where: string, markup: string): void {
    insertAdjacent(
      this,
      where,
      parseFor(/^(beforebegin|afterend)$/i.test(where) ? this.parentNode : this, `${markup}`),
    );
  }

  attachShadow(init: ShadowInit): ShadowRoot {
    return require<typeof import('./shadow')>('./shadow').attachShadow(this, init);
  }

  get shadowRoot(): ShadowRoot | null {
    const root = shadowRootOf(this);
    return root && !(dom.flagsOf(root) & CLOSED) ? root : null;
  }

  animate(_keyframes: unknown, timing: Timing | undefined = undefined): object {
    return require<typeof import('./style/animations')>('./style/animations').animate(this, timing);
  }

  getAnimations(): object[] {
    return require<typeof import('./style/animations')>('./style/animations').animationsOf(this);
  }

  // With no layout, each element measures and scrolls as one that is not displayed does.

  getBoundingClientRect(): DOMRect {
    return new (require<typeof import('./style/geometry')>('./style/geometry').DOMRect)();
  }

  getClientRects(): DOMRect[] {
    return [];
  }

  checkVisibility(): boolean {
    return require<typeof import('./style/computed')>('./style/computed').isDisplayed(this);
  }
}

/** Open or closed. */
export function shadowRootOf(node: Node): ShadowRoot | null {
  const inner = dom.innerOf(node);
  return inner && dom.flagsOf(inner) & SHADOW_ROOT ? (inner as ShadowRoot) : null;
}

/** Visits each element from `root` down, in shadow-including order. */
export function eachElement(root: Node, visit: (element: Element) => void): void {
  const resume: [node: Node | null, top: Node][] = [[root, root]];
  for (let place = resume.pop(); place; place = resume.pop()) {
    for (let [node, top] = place; node; node = dom.following(node, top)) {
      if (isElement(node)) visit(node);
      const shadow = shadowRootOf(node);
      if (!shadow) continue;
      resume.push([dom.following(node, top), top]);
      node = top = shadow;
    }
  }
}

export function defineWithoutLayout(prototype: object, measures: string, actions = ''): void {
  const zero = { get: () => 0, set() {}, enumerable: true, configurable: true };
  for (const name of measures.split(' ')) Object.defineProperty(prototype, name, zero);
  if (actions) Object.assign(prototype, Object.fromEntries(actions.split(' ').map((name) => [name, () => {}])));
}

defineInterface(Element);
for (const group of ['Element', 'Markup', 'ParentNode', 'ChildNode', 'Query', 'Match'] as const)
  dom.install(Element.prototype, group);
include(Finder, Element);
include(Slottable, Element);
reflect(
  Element,
  `classList=class:tokens part:tokens role:nullable ${'Atomic Busy Checked Current Description Disabled Expanded HasPopup Hidden Invalid Label Level Live Modal Pressed ReadOnly Required Selected Sort ValueMax ValueMin ValueNow ValueText'.replace(/\w+/g, 'aria$&=aria-$&:nullable')}`,
);
defineWithoutLayout(
  Element.prototype,
  'clientTop clientLeft clientWidth clientHeight scrollTop scrollLeft scrollWidth scrollHeight',
  'scroll scrollTo scrollBy scrollIntoView',
);
