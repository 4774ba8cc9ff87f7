/** The Element interface. What is only declared here is written in C. */
import { defineInterface } from '../../../web/webidl';
import type { Timing } from '../style/effects';
import type { Attr, NamedNodeMap } from '../tree/attributes';
import { Finder } from '../tree/collections';
import type { DOMRect } from '../style/geometry';
import { CLOSED, dom, domError, IN_XML, include, TEXT, XML, XMLNS } from '../tree/native';
import { Node, Slottable } from '../tree/node';
import { parseFor, shadowRootOf } from '../tree/facts';
import { hooks } from '../tree/reactions';
import { reflect } from '../tree/reflect';
import type { ShadowInit, ShadowRoot } from './shadow';
import type { DOMTokenList } from '../tree/token-list';

const attributes = () => require<typeof import('../tree/attributes')>('../tree/attributes');
const capture = () => require<typeof import('../interaction/pointer-capture')>('../interaction/pointer-capture');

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

/** @global window */
export class Element extends Node {
  declare readonly tagName: string;
  declare readonly localName: string;
  declare readonly prefix: string | null;
  declare readonly namespaceURI: string | null;
  declare readonly classList: DOMTokenList;
  declare readonly nextElementSibling: Element | null;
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
      ? require<typeof import('../markup/xml')>('../markup/xml').serializeXml(this)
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

  hasPointerCapture(id: number): boolean {
    return capture().hasCapture(this, id);
  }

  setPointerCapture(id: number): void {
    capture().setCapture(this, id);
  }

  releasePointerCapture(id: number): void {
    capture().releaseCapture(this, id);
  }

  animate(_keyframes: unknown, timing: Timing | undefined = undefined): object {
    return require<typeof import('../style/animations')>('../style/animations').animate(this, timing);
  }

  getAnimations(options: { subtree?: boolean } | undefined = undefined): object[] {
    hooks.flushStyles?.();
    const { animationsOf }: typeof import('../style/animations') = require('../style/animations');
    return [this, ...(options?.subtree ? dom.selectAll(this, '*') : [])].flatMap(animationsOf);
  }

  getBoundingClientRect(): DOMRect {
    return measure(this);
  }

  getClientRects(): DOMRect[] {
    return [measure(this)].filter(({ width }) => width > 0);
  }

  checkVisibility(options: Record<string, unknown> | undefined = undefined): boolean {
    return require<typeof import('../style/computed')>('../style/computed').isVisible(this, options ?? {});
  }
}

function measure(element: Element): DOMRect {
  hooks.flushStyles?.();
  return require<typeof import('../style/geometry')>('../style/geometry').boxOf(element);
}

export function defineWithoutLayout(prototype: object, measures: string, actions = ''): void {
  for (const name of measures.split(' ')) {
    const side = name.endsWith('Width') ? 'width' : name.endsWith('Height') ? 'height' : undefined;
    function get(this: Element): number {
      return side ? measure(this)[side] : (hooks.flushStyles?.() ?? 0);
    }
    Object.defineProperty(prototype, name, { get, set() {}, enumerable: true, configurable: true });
  }
  if (actions) Object.assign(prototype, Object.fromEntries(actions.split(' ').map((name) => [name, () => {}])));
}

/** Each is a property with `aria` before it. */
export const ARIA = `Atomic AutoComplete Busy Checked ColCount ColIndex ColSpan Current Description Disabled Expanded HasPopup
  Hidden Invalid KeyShortcuts Label Level Live Modal MultiLine MultiSelectable Orientation Placeholder PosInSet Pressed
  ReadOnly Required RoleDescription RowCount RowIndex RowSpan Selected SetSize Sort ValueMax ValueMin ValueNow ValueText`;

defineInterface(Element);
for (const group of ['Element', 'Markup', 'ParentNode', 'ChildNode', 'Query', 'Match'] as const)
  dom.install(Element.prototype, group);
include(Finder, Element);
include(Slottable, Element);
reflect(Element, `classList=class:tokens part:tokens role:nullable ${ARIA.replace(/\w+/g, 'aria$&=aria-$&:nullable')}`);
defineWithoutLayout(
  Element.prototype,
  'clientTop clientLeft clientWidth clientHeight scrollTop scrollLeft scrollWidth scrollHeight',
  'scroll scrollTo scrollBy scrollIntoView',
);
