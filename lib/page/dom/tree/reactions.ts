/** What follows a change to the tree. C queues the reactions, and hands them over as the call that made them returns. */
import type { Element } from '../elements/element';
import type { Node } from './node';
import { behaviourOf } from './facts';

export const CREATED = 0;
export const CONNECTED = 1;
export const DISCONNECTED = 2;
export const ADOPTED = 3;
export const ATTRIBUTE_CHANGED = 4;
const CHILDREN_CHANGED = 5;
const CLONED = 6;
const PAGE_CHANGED = 7;
/** The kind, the node and four details. An attribute's are its old value, name, namespace and new value. */
export const REACTION_SIZE = 6;

/** Set by the modules that have something to do, so that a page which does not use them never loads them. */
export const hooks: {
  /** Queues the callbacks of custom elements, and returns what runs them. */
  custom?: (reactions: unknown[]) => () => void;
  formWasReset?: (control: Element) => void;
  fieldsetChanged?: (fieldset: Element) => void;
  upgradeAll?: (root: Node) => void;
  disconnected?: (element: Element) => void;
  cloned?: (copy: Element, original: Element) => void;
  /** For any element that asks for such reactions. */
  attributeChanged?: (element: Element, name: string) => void;
  pageChanged?: (element: Element, name: string | undefined, old: string | null) => void;
  /** These pseudo-classes of the element may be about to change. */
  statesWillChange?: (element: Element, ...names: string[]) => void;
  /** Set while styles are computed as they were: the earlier value of such a state, if it has changed. */
  pastState?: (element: Element, name: string) => boolean | undefined;
  popoverChanged?: (element: Element) => void;
  /** For whatever reads a style or a size, which makes a browser bring styles up to date. */
  flushStyles?: () => void;
  hostChanged?: (element: Element) => void;
} = {};

export function react(reactions: unknown[]): void {
  const runCustom = hooks.custom?.(reactions);
  for (let i = 0; i < reactions.length; i += REACTION_SIZE) {
    const kind = reactions[i];
    const element = reactions[i + 1] as Element;
    if (kind === PAGE_CHANGED) {
      hooks.pageChanged?.(element, reactions[i + 3] as string | undefined, reactions[i + 2] as string | null);
      continue;
    }
    const behaviour = behaviourOf(element);
    if (kind === ATTRIBUTE_CHANGED) {
      if (reactions[i + 4] !== null) continue;
      const name = reactions[i + 3] as string;
      const value = reactions[i + 5] as string | null;
      if (name[0] === 'o' && name[1] === 'n')
        require<typeof import('./inline-handlers')>('./inline-handlers').setInlineHandler(element, name, value);
      behaviour?.attributeChanged?.(element, name, value, reactions[i + 2] as string | null);
      hooks.attributeChanged?.(element, name);
      if (name === 'popover') hooks.popoverChanged?.(element);
    } else if (kind === CONNECTED) {
      behaviour?.connected?.(element);
    } else if (kind === DISCONNECTED) {
      hooks.disconnected?.(element);
      hooks.popoverChanged?.(element);
      behaviour?.disconnected?.(element);
    } else if (kind === CHILDREN_CHANGED) {
      hooks.hostChanged?.(element);
      behaviour?.childrenChanged?.(element);
    } else if (kind === CLONED) {
      hooks.cloned?.(element, reactions[i + 2] as Element);
      behaviour?.cloned?.(element, reactions[i + 2] as Element);
    }
  }
  runCustom?.();
}
