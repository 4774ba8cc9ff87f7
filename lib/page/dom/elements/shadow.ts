/** https://dom.spec.whatwg.org/#interface-shadowroot */
import { unsupported } from '../../../base/errors';
import { defineEventHandlers } from '../../../web/events';
import { defineInterface, illegalConstructor } from '../../../web/webidl';
import { page } from '../../page-state';
import { TreeScope } from './tree-scope';
import type { Element } from './element';
import { isCustomName } from './interfaces';
import { CLOSED, dom, domError, HTML, include, SHADOW_ROOT, WATCH_CHILDREN, WATCH_CLONING } from '../tree/native';
import { shadowRootOf } from '../tree/facts';
import { hooks } from '../tree/reactions';
import { DocumentFragment, type Node } from '../tree/node';

export interface ShadowInit {
  mode: 'open' | 'closed';
  delegatesFocus?: boolean;
  clonable?: boolean;
  serializable?: boolean;
  slotAssignment?: string;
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

  get clonable(): boolean {
    return dom.stateOf<ShadowInit>(this).clonable ?? false;
  }

  get serializable(): boolean {
    return dom.stateOf<ShadowInit>(this).serializable ?? false;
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
  const { slotAssignment = 'named' } = init;
  if (slotAssignment === 'manual') throw unsupported("slotAssignment: 'manual'");
  if (slotAssignment !== 'named') throw new TypeError("The slotAssignment must be 'named' or 'manual'.");
  const isDisabled = (host.constructor as { disabledFeatures?: string[] }).disabledFeatures?.includes('shadow');
  if (isDisabled || host.namespaceURI !== HTML || !(HOSTS.test(host.localName) || isCustomName(host.localName))) {
    throw domError('NotSupportedError', 'This element does not support attachShadow');
  }
  page.hasShadowTrees = true;
  const root = dom.attachShadow(host, ShadowRoot.prototype, init.mode === 'closed');
  for (const name of ['delegatesFocus', 'clonable', 'serializable'] as const)
    dom.stateOf<ShadowInit>(root)[name] = Boolean(init[name]);
  dom.changeFlags(host, WATCH_CHILDREN | (init.clonable ? WATCH_CLONING : 0));
  hooks.cloned = cloneShadow;
  return root;
}

function cloneShadow(copy: Element, original: Element): void {
  const root = shadowRootOf(original) as ShadowRoot | null;
  if (root?.clonable)
    attachShadow(copy, root as ShadowInit).append(...[...root.childNodes].map((child) => child.cloneNode(true)));
}

/** The host of the shadow tree that a node is in. */
export function hostAround(node: Node): Element | null {
  const root = node.getRootNode();
  return dom.flagsOf(root) & SHADOW_ROOT ? dom.hostOf(root) : null;
}
