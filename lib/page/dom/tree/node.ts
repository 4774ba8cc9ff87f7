/** Node, and its kinds other than elements, attributes and documents. What is only declared here is written in C. */
import { EventTarget } from '../../../web/events';
import { baseUrl } from '../../../web/url/site';
import { defineInterface, illegalConstructor, INSPECT } from '../../../web/webidl';
import type { HTMLCollection, NodeList } from './collections';
import './collections';
import type { Document } from '../document';
import type { Element } from '../elements/element';
import {
  CDATA,
  CLOSED,
  COMMENT,
  checkNode,
  DOCTYPE,
  dom,
  domError,
  ELEMENT,
  FRAGMENT,
  INSTRUCTION,
  include,
  pageDocument,
  TEXT,
  XMLNS,
} from './native';

/** A constructor passes this to Node's, with the node that it has made. */
export const MADE = Symbol('made');

type Content = Node | string;

/** @global window */
export class Node extends EventTarget {
  declare readonly nodeType: number;
  declare readonly nodeName: string;
  declare readonly ownerDocument: Document;
  declare readonly isConnected: boolean;
  declare readonly parentNode: Node | null;
  declare readonly parentElement: Element | null;
  declare readonly firstChild: Node | null;
  declare readonly lastChild: Node | null;
  declare readonly previousSibling: Node | null;
  declare readonly nextSibling: Node | null;
  declare readonly childNodes: NodeList;
  declare nodeValue: string | null;
  declare textContent: string;
  declare getRootNode: (options?: { composed?: boolean }) => Node;
  declare contains: (other: Node | null) => boolean;
  declare compareDocumentPosition: (other: Node) => number;
  declare cloneNode: (deep?: boolean) => this;
  declare appendChild: <Child extends Node>(node: Child) => Child;
  declare insertBefore: <Child extends Node>(node: Child, before: Node | null) => Child;
  declare replaceChild: (node: Node, old: Node) => Node;
  declare removeChild: (node: Node) => Node;

  // Of ParentNode and ChildNode, which only some kinds of node have.
  declare readonly children: HTMLCollection;
  declare readonly firstElementChild: Element | null;
  declare append: (...nodes: Content[]) => void;
  declare prepend: (...nodes: Content[]) => void;
  declare replaceChildren: (...nodes: Content[]) => void;
  declare before: (...nodes: Content[]) => void;
  declare after: (...nodes: Content[]) => void;
  declare replaceWith: (...nodes: Content[]) => void;
  declare remove: () => void;

  constructor(...[key, made]: [key?: symbol, made?: Node]) {
    super();
    if (key !== MADE) throw illegalConstructor();
    // biome-ignore lint/correctness/noConstructorReturn: nodes are made in C.
    return Object.setPrototypeOf(made, new.target.prototype);
  }

  get baseURI(): string {
    return baseUrl();
  }

  isSameNode(other: Node | null): boolean {
    return this === other;
  }

  isEqualNode(other: Node | null): boolean {
    let theirs = other ?? null;
    for (let ours: Node | null = this; ours; ours = dom.following(ours, this)) {
      if (!theirs || identityOf(ours) !== identityOf(theirs)) return false;
      theirs = dom.following(theirs, other);
    }
    return true;
  }

  normalize(): void {
    for (let node = dom.following(this, this); node; ) {
      while (node.nodeType === TEXT && node.nodeValue && node.nextSibling?.nodeType === TEXT) {
        const next = node.nextSibling;
        const { length } = node.nodeValue;
        if (next.nodeValue) (node as Text).appendData(next.nodeValue);
        for (const boundary of dom.boundariesIn(next)) boundary.moveTo(node, length + boundary.point[1]);
        for (const boundary of boundariesBefore(next)) boundary.moveTo(node, length);
        next.remove();
      }
      const done: Node = node;
      node = dom.following(node, this);
      if (done.nodeType === TEXT && !done.nodeValue) done.remove();
    }
  }

  lookupNamespaceURI(prefix: string | null): string | null {
    return bindingsAt(this).find(([bound]) => bound === (prefix || null))?.[1] || null;
  }

  lookupPrefix(namespace: string | null): string | null {
    return bindingsAt(this).find(([prefix, bound]) => prefix && bound === namespace)?.[0] ?? null;
  }

  isDefaultNamespace(namespace: string | null): boolean {
    return this.lookupNamespaceURI(null) === (namespace || null);
  }

  /** A console shows an element as its start tag. */
  [INSPECT](): unknown {
    if (!dom.isNode(this)) return this;
    if (this.nodeType === ELEMENT) return dom.outerMarkup(this).replace(/>.+(<\/[^<]+)$/s, '>…$1');
    return this.nodeValue === null ? this.nodeName : `${this.nodeName} ${JSON.stringify(this.nodeValue)}`;
  }
}
defineInterface(Node, {
  ELEMENT_NODE: 1,
  ATTRIBUTE_NODE: 2,
  TEXT_NODE: 3,
  CDATA_SECTION_NODE: 4,
  ENTITY_REFERENCE_NODE: 5,
  ENTITY_NODE: 6,
  PROCESSING_INSTRUCTION_NODE: 7,
  COMMENT_NODE: 8,
  DOCUMENT_NODE: 9,
  DOCUMENT_TYPE_NODE: 10,
  DOCUMENT_FRAGMENT_NODE: 11,
  NOTATION_NODE: 12,
  DOCUMENT_POSITION_DISCONNECTED: 1,
  DOCUMENT_POSITION_PRECEDING: 2,
  DOCUMENT_POSITION_FOLLOWING: 4,
  DOCUMENT_POSITION_CONTAINS: 8,
  DOCUMENT_POSITION_CONTAINED_BY: 16,
  DOCUMENT_POSITION_IMPLEMENTATION_SPECIFIC: 32,
});
dom.install(Node.prototype, 'Node');

export const isElement = (node: Node | null | undefined): node is Element => node?.nodeType === ELEMENT;
export const isText = (node: Node | null | undefined): node is Text =>
  node?.nodeType === TEXT || node?.nodeType === CDATA;

/** The text of the children alone. */
export function childText(parent: Node): string {
  let text = '';
  for (let child = parent.firstChild; child; child = child.nextSibling) if (isText(child)) text += child.data;
  return text;
}

/** The parent, or a shadow root's host. */
export const parentOrHost = (node: Node): Node | null =>
  node.parentNode ?? (node.isConnected ? dom.hostOf(node) : null);

export interface AttributeFacts {
  name: string;
  localName: string;
  namespace: string | null;
  value: string;
}

export function attributesOf(element: Element): AttributeFacts[] {
  const names = dom.listAttributes(element);
  const all: AttributeFacts[] = [];
  for (let i = 0; i < names.length; i += 3) {
    const value = dom.getAttributeIn(element, names[i + 2], names[i + 1]) as string;
    all.push({ name: names[i], localName: names[i + 1], namespace: names[i + 2], value });
  }
  return all;
}

/** Equal for two nodes that are alike, but for what their children hold. */
function identityOf(node: Node): string {
  checkNode(node);
  const attributes = isElement(node)
    ? attributesOf(node).map((each) => [each.namespace, each.localName, each.value])
    : [];
  const { namespaceURI, publicId, systemId } = node as Element & DocumentType;
  return JSON.stringify([
    node.nodeType,
    node.nodeName,
    node.nodeValue,
    node.childNodes.length,
    namespaceURI,
    publicId,
    systemId,
    attributes.sort(),
  ]);
}

/** The prefixes in scope, with their namespaces, from the innermost out. */
function bindingsAt(node: Node): [prefix: string | null, namespace: string][] {
  const bindings: [string | null, string][] = [];
  const start = isElement(node) ? node : ((node as Document).documentElement ?? node.parentElement);
  for (let element = start as Element | null; element; element = element.parentElement) {
    if (element.namespaceURI) bindings.push([element.prefix, element.namespaceURI]);
    for (const { name, localName, namespace, value } of attributesOf(element)) {
      if (namespace === XMLNS) bindings.push([name === 'xmlns' ? null : localName, value]);
    }
  }
  return bindings;
}

export class Slottable {
  get assignedSlot(): Element | null {
    const slot = dom.slotOf(this as unknown as Node);
    return slot && !(dom.flagsOf(slot.getRootNode()) & CLOSED) ? slot : null;
  }
}

/** @global window */
export class CharacterData extends Node {
  declare data: string;

  get length(): number {
    return this.data.length;
  }

  substringData(offset: number, count: number): string {
    const start = checkOffset(this, offset);
    return this.data.slice(start, start + (count >>> 0));
  }

  replaceData(offset: number, count: number, data: string): void {
    const start = checkOffset(this, offset);
    const added = `${data}`;
    const end = Math.min(start + (count >>> 0), this.data.length);
    const points = dom.boundariesIn(this).map((boundary) => [boundary, boundary.point[1]] as const);
    this.data = this.data.slice(0, start) + added + this.data.slice(end);
    for (const [boundary, at] of points)
      boundary.moveTo(this, at > end ? at + added.length - (end - start) : Math.min(at, start));
  }

  appendData(data: string): void {
    this.replaceData(this.data.length, 0, data);
  }

  insertData(offset: number, data: string): void {
    this.replaceData(offset, 0, data);
  }

  deleteData(offset: number, count: number): void {
    this.replaceData(offset, count, '');
  }
}
dom.install(CharacterData.prototype, 'CharacterData');
dom.install(CharacterData.prototype, 'ChildNode');
defineInterface(CharacterData);

/** The ends of ranges that lie in the parent, just ahead of the node. */
function boundariesBefore(node: Node): DomBoundary[] {
  const { parentNode: parent } = node;
  return parent ? dom.boundariesIn(parent).filter(({ point }) => parent.childNodes[point[1]] === node) : [];
}

function checkOffset(node: CharacterData, offset: number): number {
  if (offset >>> 0 <= node.data.length) return offset >>> 0;
  throw domError(
    'IndexSizeError',
    `The offset ${offset >>> 0} is greater than the node's length (${node.data.length}).`,
  );
}

/** @global window */
export class Text extends CharacterData {
  constructor(data: unknown = '') {
    super(MADE, dom.createNode(pageDocument(), TEXT, data));
  }

  get wholeText(): string {
    let first: Node = this;
    while (isText(first.previousSibling)) first = first.previousSibling;
    let text = '';
    for (let node: Node | null = first; isText(node); node = node.nextSibling) text += node.data;
    return text;
  }

  splitText(offset: number): Text {
    const start = checkOffset(this, offset);
    const rest = dom.createNode<Text>(this, this.nodeType, this.data.slice(start));
    // DEVIATION: the standard inserts first. Observers in Chromium hear of it in this order.
    const later = this.parentNode ? dom.boundariesIn(this).filter(({ point }) => point[1] > start) : [];
    for (const boundary of later) boundary.moveTo(rest, boundary.point[1] - start);
    this.deleteData(start, -1);
    this.after(rest);
    for (const boundary of boundariesBefore(rest)) boundary.moveTo(boundary.point[0], boundary.point[1] + 1);
    return rest;
  }
}
include(Slottable, Text);

/** @global window */
export class CDATASection extends Text {}

/** @global window */
export class Comment extends CharacterData {
  constructor(data: unknown = '') {
    super(MADE, dom.createNode(pageDocument(), COMMENT, data));
  }
}

/** @global window */
export class ProcessingInstruction extends CharacterData {
  get target(): string {
    return this.nodeName;
  }
}

/** @global window */
export class DocumentType extends Node {
  get name(): string {
    return this.nodeName;
  }

  get publicId(): string {
    return dom.stateOf<DocumentType>(this).publicId ?? '';
  }

  get systemId(): string {
    return dom.stateOf<DocumentType>(this).systemId ?? '';
  }
}
dom.install(DocumentType.prototype, 'ChildNode');

export function createDoctype(owner: Node, name: string, publicId: string, systemId: string): DocumentType {
  const doctype = dom.createNode<DocumentType>(owner, DOCTYPE, '', name);
  Object.assign(dom.stateOf(doctype), { publicId, systemId });
  return doctype;
}

/** @global window */
export class DocumentFragment extends Node {
  constructor() {
    super(MADE, dom.createNode(pageDocument(), FRAGMENT, ''));
  }
}
dom.install(DocumentFragment.prototype, 'ParentNode');
dom.install(DocumentFragment.prototype, 'Query');
Object.assign(DocumentFragment.prototype, { getElementById: dom.getElementById });

for (const [type, Interface] of [
  [TEXT, Text],
  [CDATA, CDATASection],
  [COMMENT, Comment],
  [INSTRUCTION, ProcessingInstruction],
  [DOCTYPE, DocumentType],
  [FRAGMENT, DocumentFragment],
] as const) {
  defineInterface(Interface);
  dom.setPrototype(type, Interface.prototype);
}
