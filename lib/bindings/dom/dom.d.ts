type DomNode = import('../../page/dom/tree/node').Node;
type DomElement = import('../../page/dom/elements/element').Element;

/** An end of a range. It follows insertions and removals, and goes to 0 when its node's data is set. */
interface DomBoundary {
  readonly point: readonly [node: DomNode, offset: number];
  moveTo(node: DomNode, offset: number): void;
}

interface Bindings {
  /** The tree, from src/api/dom/. Attributes are those with no namespace, unless one is given. */
  dom: {
    /** Defines a group of members that are written in C. */
    install(
      prototype: object,
      group:
        | 'Node'
        | 'CharacterData'
        | 'ParentNode'
        | 'ChildNode'
        | 'Element'
        | 'Markup'
        | 'Document'
        | 'Query'
        | 'Match'
        | 'List',
    ): void;
    /** `kind` is a node type, or -1 for NodeList, or -2 for HTMLCollection. */
    setPrototype(kind: number, prototype: object): void;
    /** The page's document, while it is empty, and the one that owns the contents of templates. */
    setDocuments(page: DomNode, inert: DomNode): void;

    createDocument<Made>(prototype: Made, isXml: boolean): Made;
    /** `owner` is any node of the document. */
    createNode<Made = DomNode>(owner: DomNode, type: number, data: unknown, name?: string): Made;
    createElement(owner: DomNode, namespace: string | null, name: string, hasPrefix?: boolean): DomElement;
    attachShadow<Made>(host: DomElement, prototype: Made, isClosed: boolean): Made;
    /** Throws an InvalidCharacterError. */
    checkName(name: string, isElement: boolean): void;

    isNode(value: unknown): value is DomNode;
    /** The library's own record of a node, which starts empty. */
    stateOf<State>(node: DomNode): Partial<State>;
    /** A shadow root, or a template's content. */
    innerOf(node: DomNode): import('../../page/dom/tree/node').DocumentFragment | null;
    hostOf(node: DomNode): DomElement | null;
    slotOf(node: DomNode): DomElement | null;
    flagsOf(node: DomNode): number;
    changeFlags(node: DomNode, set: number, clear?: number): void;
    enableCustomElements(): void;
    /** From now on, each change to a connected element has a reaction. */
    watchPage(): void;
    /** While it is on, a change to an attribute has no reaction and no record. */
    setQuiet(isQuiet: boolean): void;
    /** The next node in tree order, within `root`. */
    following(node: DomNode, root: DomNode | null): DomNode | null;

    getAttribute(element: DomElement, name: string): string | null;
    hasAttribute(element: DomElement, name: string): boolean;
    setAttribute(element: DomElement, name: string, value: unknown): void;
    setPresence(element: DomElement, name: string, isPresent: unknown): void;
    getAttributeIn(element: DomElement, namespace: string | null, localName: string): string | null;
    setAttributeIn(
      element: DomElement,
      namespace: string | null,
      localName: string,
      value: unknown,
      name: string,
    ): void;
    removeAttributeIn(element: DomElement, namespace: string | null, localName: string): void;
    /** The qualified name, the local name and the namespace (or null) of each in turn. */
    listAttributes(element: DomElement): string[];
    stringGetter(name: string): () => string;
    stringSetter(name: string): (value: unknown) => void;
    booleanGetter(name: string): () => boolean;
    booleanSetter(name: string): (value: unknown) => void;

    getElementById(this: DomNode, id: string): DomElement | null;
    selectFirst<Found = DomElement>(root: DomNode, selector: string): Found | null;
    selectAll<Found = DomElement>(root: DomNode, selector: string): Found[];
    closest<Found = DomElement>(element: DomElement, selector: string): Found | null;
    /** Of the most specific selector in the list that matches, or -1. */
    specificity(element: DomElement, selector: string): number;

    newBoundary(node: DomNode): DomBoundary;
    boundariesIn(node: DomNode): DomBoundary[];

    fixedList<List>(prototype: List, items: DomNode[]): List;
    /** `compute` is called again after a change of the kind `version`, or of a kind ahead of it. */
    liveList<List>(prototype: List, compute: () => DomNode[], version: number): List;

    outerMarkup(node: DomNode): string;
    /** See markup_append in src/api/dom/dom.h. */
    appendPlainMarkup(context: DomElement, markup: string): number;
    parseMarkup(context: DomElement, markup: unknown): import('../../page/dom/tree/node').DocumentFragment;
  };
}
