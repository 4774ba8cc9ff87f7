/** What can be asked of any node without loading its interface. */
import type { Event } from '../../../web/events';
import type { Document, DOMImplementation } from '../document';
import type { Control } from '../elements/controls';
import type { Element } from '../elements/element';
import { DOCUMENT, dom, domError, escapeName, HTML, SHADOW_ROOT } from './native';
import { type DocumentFragment, isElement, type Node, parentOrHost } from './node';
import type { ShadowRoot } from '../elements/shadow';

export const isHtml = (node: Node | null | undefined, name: string): boolean =>
  (node as Element | null)?.localName === name && (node as Element).namespaceURI === HTML;

/** Open or closed. */
export function shadowRootOf(node: Node): ShadowRoot | null {
  const inner = dom.innerOf(node);
  return inner && dom.flagsOf(inner) & SHADOW_ROOT ? (inner as ShadowRoot) : null;
}

/** The element that it is displayed in: through slots and shadow roots. */
export function drawnParentOf(element: Element): Element | null {
  let node: Node | null = element;
  do node = dom.slotOf(node) ?? parentOrHost(node);
  while (node && !isElement(node));
  return node as Element | null;
}

/** The element and its ancestors as they are displayed, from the inside out. */
export function pathOf(element: Element | null): Element[] {
  const path: Element[] = [];
  for (let node = element; node; node = drawnParentOf(node)) path.push(node);
  return path;
}

export function checkElement(value: unknown): void {
  if (!dom.isNode(value) || !isElement(value)) throw new TypeError("The argument is not of type 'Element'.");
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

/** Parses markup that is to go into `parent`. */
export function parseFor(parent: Node | null, markup: unknown): DocumentFragment {
  if (!parent || parent.nodeType === DOCUMENT)
    throw domError('NoModificationAllowedError', 'The element has no parent element.');
  const isContext = isElement(parent) && !isHtml(parent, 'html');
  return dom.parseMarkup(isContext ? parent : dom.createElement(parent, HTML, 'body'), markup);
}

const CAN_BE_DISABLED = new Set(['button', 'fieldset', 'input', 'optgroup', 'option', 'select', 'textarea']);

/** The names of the custom elements that take part in forms. */
export const customControls: string[] = [];

export const orCustomControls = (selectors: string): string =>
  customControls.length > 0
    ? [selectors, ...customControls.map((name) => `${escapeName(name)}:defined`)].join()
    : selectors;

type Validated = Pick<Control, 'willValidate' | 'validity'>;

/** A custom control has these on its ElementInternals. */
export function validatedOf(control: Element): Validated {
  if (!customControls.includes(control.localName)) return control as Control;
  return dom.stateOf<{ internals: Validated }>(control).internals ?? ({ willValidate: false } as Validated);
}

export function isDisabled(element: Element): boolean {
  const { localName } = element;
  if (!CAN_BE_DISABLED.has(localName) && !customControls.includes(localName)) return false;
  if (dom.hasAttribute(element, 'disabled')) return true;
  if (localName === 'option' || localName === 'optgroup')
    return dom.specificity(element, 'optgroup[disabled] > *') >= 0;
  return (
    dom.specificity(
      element,
      'fieldset[disabled] > :not(legend:first-of-type), fieldset[disabled] > :not(legend:first-of-type) *',
    ) >= 0
  );
}

export interface DocumentState {
  contentType: string;
  /** As parse5 names it. */
  mode: string;
  currentScript: Element | null;
  implementation: DOMImplementation;
}

export const documentState = dom.stateOf as (document: Document) => Partial<DocumentState>;

/** Each of these runs just after the change, and may change the tree in turn. */
export interface Behaviour<Self = never> {
  connected?(element: Self): void;
  disconnected?(element: Self): void;
  attributeChanged?(element: Self, name: string, value: string | null, old: string | null): void;
  childrenChanged?(element: Self): void;
  cloned?(copy: Self, original: Self): void;
  /** Runs ahead of a click's listeners, and returns what to do after them. */
  activate?(element: Self, event: Event): (() => void) | undefined;
}

export const BEHAVIOUR = Symbol('behaviour');

export const behaviourOf = (element: object) => (element as { [BEHAVIOUR]?: Behaviour<Node> })[BEHAVIOUR];
