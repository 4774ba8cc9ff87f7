/** parse5, building the C nodes. */
import { type html, Parser, type Token, type TreeAdapter, type TreeAdapterTypeMap } from 'parse5';
import type { Document } from '../document';
import type { Element } from '../elements/element';
import { withShortCuts } from './html-short-cuts';
import { COMMENT, DOCTYPE, dom, FRAGMENT, IN_XML, SVG, TEXT } from '../tree/native';
import {
  attributesOf,
  type Comment,
  createDoctype,
  type DocumentFragment,
  type DocumentType,
  isElement,
  isText,
  Node,
  type Text,
} from '../tree/node';
import { hooks } from '../tree/reactions';
import { documentState } from '../tree/facts';

type Types = TreeAdapterTypeMap<Node, Node, Node, Document, Node, Element, Comment, Text, Element, DocumentType>;

/** As in Chromium, what is nested deeper than this in markup becomes a sibling instead. */
const DEEPEST = 512;

const { appendChild, insertBefore, removeChild } = Node.prototype;

function addAttributes(element: Element, attributes: Token.Attribute[]): void {
  for (const { name, value, namespace, prefix } of attributes) {
    if (namespace) dom.setAttributeIn(element, namespace, name, value, prefix ? `${prefix}:${name}` : name);
    else dom.setAttribute(element, name, value);
  }
}

function insertText(parent: Node, text: string, before: Node | null): void {
  const previous = before ? before.previousSibling : parent.lastChild;
  if (isText(previous)) previous.data += text;
  else insertBefore.call(parent, dom.createNode(parent, TEXT, text), before);
}

/** The state of scripts, as elements/script.ts reads it. */
export type ScriptOrigin = { isFromParser: true } | { hasStarted: true };

class Builder implements TreeAdapter<Types> {
  #depth = 0;
  /** Text comes a word at a time, so it is gathered until something else happens. */
  #text = '';
  #textParent: Node | undefined;

  constructor(
    readonly document: Document,
    readonly scriptOrigin: ScriptOrigin,
    /** parse5 itself tells only of HTML's scripts. */
    readonly onSvgScript?: (script: Element) => void,
  ) {}

  flush(): void {
    const parent = this.#textParent;
    this.#textParent = undefined;
    if (parent) insertText(parent, this.#text, null);
  }

  insertText(parent: Node, text: string): void {
    if (parent !== this.#textParent) this.flush();
    this.#text = this.#textParent ? this.#text + text : text;
    this.#textParent = parent;
  }

  insertTextBefore(parent: Node, text: string, before: Node): void {
    this.flush();
    insertText(parent, text, before);
  }

  appendChild(parent: Node, node: Node): void {
    this.flush();
    appendChild.call(this.#depth > DEEPEST ? (parent.parentNode ?? parent) : parent, node);
  }

  insertBefore(parent: Node, node: Node, before: Node): void {
    this.flush();
    insertBefore.call(parent, node, before);
  }

  detachNode(node: Node): void {
    this.flush();
    if (node.parentNode) removeChild.call(node.parentNode, node);
  }

  createElement(name: string, namespace: html.NS, attributes: Token.Attribute[]): Element {
    const element = dom.createElement(this.document, namespace, name);
    if (name === 'script') Object.assign(dom.stateOf(element), this.scriptOrigin);
    addAttributes(element, attributes);
    return element;
  }

  adoptAttributes(element: Element, attributes: Token.Attribute[]): void {
    addAttributes(
      element,
      attributes.filter(({ name }) => !dom.hasAttribute(element, name)),
    );
  }

  setDocumentType(document: Document, name: string, publicId: string, systemId: string): void {
    this.appendChild(document, createDoctype(document, name, publicId, systemId));
  }

  setDocumentMode(document: Document, mode: html.DOCUMENT_MODE): void {
    documentState(document).mode = mode;
  }

  onItemPush(): void {
    this.#depth++;
  }

  onItemPop(node: Node): void {
    this.flush();
    const element = node as Element;
    if (element.localName === 'script' && element.namespaceURI === SVG) this.onSvgScript?.(element);
    this.#depth--;
  }

  getFirstChild(node: Node): Node | null {
    this.flush();
    return node.firstChild;
  }

  getChildNodes(node: Node): Node[] {
    this.flush();
    return [...node.childNodes];
  }

  createDocument = () => this.document;
  createDocumentFragment = () => dom.createNode(this.document, FRAGMENT, '');
  createCommentNode = (data: string) => dom.createNode<Comment>(this.document, COMMENT, data);
  createTextNode = (data: string) => dom.createNode<Text>(this.document, TEXT, data);
  getDocumentMode = () => (documentState(this.document).mode ?? 'no-quirks') as html.DOCUMENT_MODE;
  getTemplateContent = (template: Element) => dom.innerOf(template) as Node;
  getParentNode = (node: Node) => node.parentNode;
  getAttrList = (element: Element) => attributesOf(element).map(({ name, value }) => ({ name, value }));
  getTagName = (element: Element) => element.localName;
  getNamespaceURI = (element: Element) => element.namespaceURI as html.NS;
  getTextNodeContent = (node: Text) => node.data;
  getCommentNodeContent = (node: Comment) => node.data;
  getDocumentTypeNodeName = (node: DocumentType) => node.name;
  getDocumentTypeNodePublicId = (node: DocumentType) => node.publicId;
  getDocumentTypeNodeSystemId = (node: DocumentType) => node.systemId;
  isTextNode = isText;
  isElementNode = isElement;
  isCommentNode = (node: Node): node is Comment => node.nodeType === COMMENT;
  isDocumentTypeNode = (node: Node): node is DocumentType => node.nodeType === DOCTYPE;
  // A template comes with its content, and places in the source are not asked for.
  setTemplateContent() {}
  setNodeSourceCodeLocation() {}
  updateNodeSourceCodeLocation() {}
  getNodeSourceCodeLocation = () => null;
}

export type HtmlParser = Parser<Types> & { treeAdapter: Builder };

/** With `onScript`, which hears of each script's end tag, scripts may run. */
export function parserFor(document: Document, onScript?: (script: Element) => void): HtmlParser {
  const treeAdapter = new Builder(document, onScript ? { isFromParser: true } : { hasStarted: true }, onScript);
  return withShortCuts(
    new Parser<Types>({ treeAdapter, scriptingEnabled: Boolean(onScript) }, document, null, onScript) as HtmlParser,
  );
}

/** What src/api/dom/markup.c leaves. */
export function parseFragment(context: Element, markup: string): DocumentFragment {
  if (dom.flagsOf(context) & IN_XML) return require<typeof import('./xml')>('./xml').parseXmlFragment(context, markup);
  const owner = context.localName === 'template' ? (dom.innerOf(context) ?? context) : context;
  const treeAdapter = new Builder(owner.ownerDocument, { hasStarted: true });
  const parser = withShortCuts(Parser.getFragmentParser<Types>(context, { treeAdapter }) as HtmlParser);
  parser.tokenizer.write(markup, true);
  const fragment = parser.getFragment() as DocumentFragment;
  // In the page, custom elements are upgraded as they are inserted.
  if (!context.isConnected) hooks.upgradeAll?.(fragment);
  return fragment;
}
