/** https://dom.spec.whatwg.org/#interface-shadowroot */
import { defineEventHandlers } from '../../../web/events';
import { defineInterface, illegalConstructor } from '../../../web/webidl';
import { TreeScope } from './tree-scope';
import type { Element } from './element';
import { isCustomName } from './interfaces';
import { CLOSED, dom, domError, HTML, include, SHADOW_ROOT, WATCH_CHILDREN } from '../tree/native';
import { DocumentFragment, type Node } from '../tree/node';

export interface ShadowInit {
  mode: 'open' | 'closed';
  delegatesFocus?: boolean;
}

/** @global window */
export class ShadowRoot extends DocumentFragment {
  constructor() {
    super();
    throw illegalConstructor();
  }

  get host(): Element {
    return dom.hostOf(this) as Element;
  }

  get mode(): string {
    return dom.flagsOf(this) & CLOSED ? 'closed' : 'open';
  }

  get delegatesFocus(): boolean {
    return dom.stateOf<ShadowInit>(this).delegatesFocus ?? false;
  }

  get slotAssignment(): string {
    return 'named';
  }
}
defineInterface(ShadowRoot);
dom.install(ShadowRoot.prototype, 'Markup');
include(TreeScope, ShadowRoot);
defineEventHandlers(ShadowRoot.prototype, ['slotchange']);

const HOSTS = /^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;

export function attachShadow(host: Element, init: ShadowInit): ShadowRoot {
  if (init?.mode !== 'open' && init?.mode !== 'closed') throw new TypeError("The mode must be 'open' or 'closed'.");
  if (host.namespaceURI !== HTML || !(HOSTS.test(host.localName) || isCustomName(host.localName))) {
    throw domError('NotSupportedError', 'This element does not support attachShadow');
  }
  const root = dom.attachShadow(host, ShadowRoot.prototype, init.mode === 'closed');
  dom.stateOf<ShadowInit>(root).delegatesFocus = Boolean(init.delegatesFocus);
  dom.changeFlags(host, WATCH_CHILDREN);
  return root;
}

/** The host of the shadow tree that a node is in. */
export function hostAround(node: Node): Element | null {
  const root = node.getRootNode();
  return dom.flagsOf(root) & SHADOW_ROOT ? dom.hostOf(root) : null;
}
