/** https://html.spec.whatwg.org/multipage/interaction.html#focus */
import { fire } from '../../../web/events';
import { page } from '../../page-state';
import type { Element } from '../elements/element';
import { DOCUMENT, dom, pageDocument, WATCH_CONNECTION } from '../tree/native';
import type { Node } from '../tree/node';
import { hooks } from '../tree/reactions';
import { isHtml, shadowRootOf } from '../tree/facts';

let focused: Element | null = null;

/** A text field whose value the user has changed since it got the focus, and what it held before. */
let edited: { field: Element & { value: string }; value: string } | undefined;

export const focusedElement = (): Element | null => focused;

hooks.disconnected = (element) => {
  if (element === focused) focused = null;
  if (element === edited?.field) edited = undefined;
};

export function activeElementIn(root: Node): Element | null {
  let element = focused;
  while (element && element.getRootNode() !== root) element = dom.hostOf(element.getRootNode());
  return element ?? (root.nodeType === DOCUMENT ? ((root as { body?: Element }).body ?? root.firstElementChild) : null);
}

const FOCUSABLE =
  ':is(a[href], area[href], button, iframe, input:not([type=hidden]), select, textarea, details > summary, dialog[open], [tabindex], [contenteditable]:not([contenteditable=false])):not(:disabled, [inert], [inert] *)';

function isFocusable(element: Element): boolean {
  if (element.ownerDocument !== page.document || dom.specificity(element, FOCUSABLE) < 0) return false;
  return require<typeof import('../style/computed')>('../style/computed').isDisplayed(element);
}

export const firstFocusableIn = (root: Node): Element | undefined =>
  [...dom.selectAll(root, '[autofocus]'), ...dom.selectAll(root, FOCUSABLE)].find(isFocusable);

/** Call it ahead of each edit by the user. */
export function noteEdit(field: Element & { value: string }): void {
  if (edited?.field !== field) edited = { field, value: field.value };
}

/** Fires `change` if the user has left a field with another value. */
export function commitEdit(): void {
  const last = edited;
  edited = undefined;
  if (last && last.field.value !== last.value) fire(last.field, 'change', { bubbles: true });
}

function fireFocus(target: Element, type: string, relatedTarget: Element | null, bubbles: boolean): void {
  const { FocusEvent }: typeof import('./ui-events') = require('./ui-events');
  fire(target, new FocusEvent(type, { relatedTarget, bubbles, composed: true, view: globalThis }));
}

/** A listener may move the focus elsewhere, which ends this move. */
export function moveFocus(next: Element | null): void {
  const old = focused;
  if (next === old) return;
  focused = null;
  if (old) {
    commitEdit();
    fireFocus(old, 'blur', next, false);
    fireFocus(old, 'focusout', focused ? null : next, true);
  }
  if (focused || !next?.isConnected) return;
  focused = next;
  dom.changeFlags(next, WATCH_CONNECTION);
  fireFocus(next, 'focus', old, false);
  if (focused === next) fireFocus(next, 'focusin', old, true);
}

/** The element itself if it takes the focus, or the one that its shadow tree passes it to. */
export function focusTargetOf(element: Element): Element | undefined {
  const shadow = shadowRootOf(element);
  return shadow?.delegatesFocus ? firstFocusableIn(shadow) : isFocusable(element) ? element : undefined;
}

export function focusOn(element: Element): void {
  const control = isHtml(element, 'label') ? (element as { control?: Element | null }).control : null;
  const target = focusTargetOf(element) ?? (control && focusTargetOf(control));
  if (target) moveFocus(target);
}

export function blur(element: Element): void {
  if (focused && activeElementIn(element.getRootNode()) === element) moveFocus(null);
}

export function queueAutofocus(): void {
  binding('loop').queueTask('dom', 'autofocus', () => {
    const target = dom.selectAll(pageDocument(), '[autofocus]').find(isFocusable);
    if (target && !focused) moveFocus(target);
  });
}
