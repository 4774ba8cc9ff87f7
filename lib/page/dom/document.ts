/** Documents. What is only declared here is written in C. */
import { defineEventHandlers, type Event } from '../../web/events';
import { GLOBAL_HANDLERS } from '../handler-names';
import { currentSite } from '../../web/url/site';
import { page } from '../page-state';
import { defineInterface, illegalConstructor } from '../../web/webidl';
import type { Attr } from './tree/attributes';
import { Finder, liveCollection, liveSelection, NodeList } from './tree/collections';
import { type Element, localPartOf } from './elements/element';
import {
  CDATA,
  collapseSpace,
  DOCTYPE,
  dom,
  domError,
  HTML,
  IN_XML,
  INSTRUCTION,
  include,
  MAY_UPGRADE,
  ON_ATTRIBUTES,
  quote,
} from './tree/native';
import { TreeScope } from './elements/tree-scope';
import { documentState, isHtml } from './tree/facts';
import { childText, createDoctype, type DocumentType, MADE, Node } from './tree/node';

const childNamed = (parent: Node | null, name: string) =>
  [...(parent?.children ?? [])].find((child) => isHtml(child, name));
const attributes = () => require<typeof import('./tree/attributes')>('./tree/attributes');
const traversal = () => require<typeof import('./ranges/traversal')>('./ranges/traversal');
const xpath = () => require<typeof import('./ranges/xpath')>('./ranges/xpath');
const pageParser = () => require<typeof import('./page-parser')>('./page-parser');

/** @global window */
export class Document extends Node {
  declare createElement: (name: string) => Element;
  declare getElementById: (id: string) => Element | null;

  constructor() {
    super(MADE, dom.createDocument(Document.prototype, true));
  }

  get implementation(): DOMImplementation {
    return (documentState(this).implementation ??= Object.create(DOMImplementation.prototype));
  }

  get URL(): string {
    return this === page.document ? currentSite().url : 'about:blank';
  }

  get documentURI(): string {
    return this.URL;
  }

  get location(): object | null {
    return this === page.document ? require<typeof import('../address')>('../address').location : null;
  }

  set location(href: string) {
    (this.location as { assign(href: string): void } | null)?.assign(href);
  }

  get defaultView(): object | null {
    return this === page.document ? globalThis : null;
  }

  get readyState(): string {
    return this === page.document ? page.readyState : 'complete';
  }

  get currentScript(): Element | null {
    return documentState(this).currentScript ?? null;
  }

  get contentType(): string {
    return documentState(this).contentType ?? (dom.flagsOf(this) & IN_XML ? 'application/xml' : 'text/html');
  }

  get compatMode(): string {
    return documentState(this).mode === 'quirks' ? 'BackCompat' : 'CSS1Compat';
  }

  get characterSet(): string {
    return this === page.document ? page.characterSet : 'UTF-8';
  }

  get charset(): string {
    return this.characterSet;
  }

  get hidden(): boolean {
    return this !== page.document;
  }

  get visibilityState(): string {
    return this.hidden ? 'hidden' : 'visible';
  }

  get referrer(): string {
    return '';
  }

  get domain(): string {
    return 'localhost';
  }

  get cookie(): string {
    return require<typeof import('../cookies')>('../cookies').readCookies();
  }

  set cookie(text: string) {
    require<typeof import('../cookies')>('../cookies').writeCookie(`${text}`);
  }

  hasFocus(): boolean {
    return this === page.document;
  }

  get doctype(): DocumentType | null {
    return ([...this.childNodes].find((child) => child.nodeType === DOCTYPE) as DocumentType) ?? null;
  }

  get documentElement(): Element | null {
    return this.firstElementChild;
  }

  get scrollingElement(): Element | null {
    return this.firstElementChild;
  }

  get head(): Element | null {
    return childNamed(this.firstElementChild, 'head') ?? null;
  }

  get body(): Element | null {
    for (let child = this.firstElementChild?.firstChild; child; child = child.nextSibling) {
      if (isHtml(child, 'body') || isHtml(child, 'frameset')) return child as Element;
    }
    return null;
  }

  set body(body: Element) {
    if (!isHtml(body, 'body') || !this.firstElementChild)
      throw domError('HierarchyRequestError', 'This cannot be the body.');
    if (this.body) this.body.replaceWith(body);
    else this.firstElementChild.appendChild(body);
  }

  get title(): string {
    const title = dom.selectFirst(this, 'title:not(svg *)');
    return title ? collapseSpace(childText(title)) : '';
  }

  set title(text: string) {
    const title =
      dom.selectFirst(this, 'title:not(svg *)') ?? this.head?.appendChild(dom.createElement(this, HTML, 'title'));
    if (title) title.textContent = `${text}`;
  }

  get dir(): string {
    return this.firstElementChild?.getAttribute('dir') ?? '';
  }

  set dir(value: string) {
    this.firstElementChild?.setAttribute('dir', value);
  }

  getElementsByName(name: string): object {
    const selector = `[name=${quote(`${name}`)}]`;
    return liveCollection(this, selector, ON_ATTRIBUTES, () => dom.selectAll(this, selector), NodeList.prototype);
  }

  createElementNS(namespace: string | null, name: string, options: unknown = undefined): Element {
    const qualified = `${name}`;
    const hasPrefix = qualified.includes(':');
    if (hasPrefix || qualified === 'xmlns') localPartOf(namespace, qualified, true);
    else dom.checkName(qualified, true);
    const element = dom.createElement(this, namespace, qualified, hasPrefix);
    if (!options && !(dom.flagsOf(element) & MAY_UPGRADE)) return element;
    return require<typeof import('./elements/custom-elements')>('./elements/custom-elements').customize(
      element,
      options as object,
    );
  }

  createAttribute(name: string): Attr {
    dom.checkName(name, false);
    const localName = dom.flagsOf(this) & IN_XML ? `${name}` : `${name}`.toLowerCase();
    return attributes().createAttr(this, null, localName, localName);
  }

  createAttributeNS(namespace: string | null, name: string): Attr {
    return attributes().createAttr(this, namespace || null, localPartOf(namespace, `${name}`, false), name);
  }

  createCDATASection(data: string): Node {
    if (!(dom.flagsOf(this) & IN_XML)) throw domError('NotSupportedError', 'An HTML document has no CDATA sections.');
    if (`${data}`.includes(']]>')) throw domError('InvalidCharacterError', "The data holds ']]>'.");
    return dom.createNode(this, CDATA, data);
  }

  createProcessingInstruction(target: string, data: string): Node {
    dom.checkName(target, true);
    if (`${data}`.includes('?>')) throw domError('InvalidCharacterError', "The data holds '?>'.");
    return dom.createNode(this, INSTRUCTION, data, target);
  }

  createEvent(kind: string): Event {
    return require<typeof import('./interaction/ui-events')>('./interaction/ui-events').createLegacyEvent(`${kind}`);
  }

  createRange(): object {
    return require<typeof import('./ranges/range')>('./ranges/range').rangeIn(this);
  }

  getSelection(): object | null {
    return this === page.document
      ? require<typeof import('./ranges/selection')>('./ranges/selection').getSelection()
      : null;
  }

  createTreeWalker(root: Node, whatToShow = -1, filter = null): object {
    return traversal().createTreeWalker(root, whatToShow, filter);
  }

  createNodeIterator(root: Node, whatToShow = -1, filter = null): object {
    return traversal().createNodeIterator(root, whatToShow, filter);
  }

  createExpression(expression: string, resolver = null): object {
    return new (xpath().XPathEvaluator)().createExpression(expression, resolver);
  }

  evaluate(expression: string, context: Node, resolver = null, type = 0): object {
    return new (xpath().XPathEvaluator)().evaluate(expression, context, resolver, type);
  }

  write(...texts: string[]): void {
    pageParser().writeInto(this, texts.join(''));
  }

  writeln(...texts: string[]): void {
    pageParser().writeInto(this, `${texts.join('')}\n`);
  }
}

const COLLECTIONS = { forms: 'form', images: 'img', scripts: 'script', links: 'a[href], area[href]', embeds: 'embed' };
for (const [name, selector] of Object.entries(COLLECTIONS)) {
  function get(this: Document) {
    return liveSelection(this, selector);
  }
  Object.defineProperty(Document.prototype, name, { get, configurable: true });
}
defineInterface(Document);
for (const group of ['Document', 'ParentNode', 'Query'] as const) dom.install(Document.prototype, group);
Document.prototype.getElementById = dom.getElementById;
include(Finder, Document);
include(TreeScope, Document);
defineEventHandlers(Document.prototype, GLOBAL_HANDLERS);
defineEventHandlers(Document.prototype, ['readystatechange', 'visibilitychange']);

/** @global window */
export class HTMLDocument extends Document {}
defineInterface(HTMLDocument);

/** @global window */
export class XMLDocument extends Document {}
defineInterface(XMLDocument);

export const createHtmlDocument = (): Document => dom.createDocument(HTMLDocument.prototype, false);

/** Gives an empty document a doctype, a head and a body. */
export function addSkeleton(document: Document): void {
  const [html, head, body] = ['html', 'head', 'body'].map((name) => dom.createElement(document, HTML, name));
  html.append(head, body);
  document.appendChild(createDoctype(document, 'html', '', ''));
  document.appendChild(html);
}

/** @global window */
export class DOMImplementation {
  constructor() {
    throw illegalConstructor();
  }

  hasFeature(): boolean {
    return true;
  }

  createDocumentType(name: string, publicId: string, systemId: string): DocumentType {
    return createDoctype(createHtmlDocument(), name, `${publicId}`, `${systemId}`);
  }

  createHTMLDocument(title: string | undefined = undefined): Document {
    const document = createHtmlDocument();
    addSkeleton(document);
    if (title !== undefined) document.title = title;
    return document;
  }

  createDocument(namespace: string | null, name: string | null, doctype: DocumentType | null = null): Document {
    const document = dom.createDocument(XMLDocument.prototype, true);
    if (doctype) document.appendChild(doctype);
    if (name) document.appendChild(document.createElementNS(namespace, name));
    return document;
  }
}
defineInterface(DOMImplementation);
