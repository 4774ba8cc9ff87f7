/** https://html.spec.whatwg.org/multipage/interaction.html#focus */
import { fire } from '../../../web/events';
import { page } from '../../page-state';
import type { Element } from '../elements/element';
import { DOCUMENT, dom, pageDocument, WATCH_ATTRIBUTES, WATCH_CONNECTION } from '../tree/native';
import type { Node } from '../tree/node';
import { hooks } from '../tree/reactions';
import { isHtml, pathOf, shadowRootOf } from '../tree/facts';

let focused: Element | null = null;

/** A text field whose value the user has changed since it got the focus, and what it held before. */
let edited: { field: Element & { value: string }; value: string } | undefined;

export const focusedElement = (): Element | null => focused;

hooks.disconnected = (element) => {
  if (element === focused) focused = null;
  if (element === edited?.field) edited = undefined;
};

/** The open modal dialogs. The topmost is last. */
export const modals: Element[] = [];

/** Whether it is out of the user's reach: under `inert`, or outside the topmost modal dialog. */
export function isInert(element: Element): boolean {
  const modal = modals.at(-1);
  for (const each of pathOf(element)) {
    if (dom.hasAttribute(each, 'inert')) return true;
    if (each === modal) return false;
  }
  return modal !== undefined;
}

/** The focused element and its ancestors, whose attributes may take the focus from it. */
let watched: Element[] = [];

hooks.attributeChanged = (element, name) => {
  if (name !== 'value' && watched.includes(element)) checkFocus();
};

function fixUpFocus(): void {
  if (focused && !isFocusable(focused)) moveFocus(null);
}

/** An element that can no longer have the focus keeps it until the next frame. */
export function checkFocus(): void {
  if (focused && page.isRendered && !isFocusable(focused))
    require<typeof import('../../frames')>('../../frames').atStep('focus', fixUpFocus);
}

export function activeElementIn(root: Node): Element | null {
  let element = focused;
  while (element && element.getRootNode() !== root) element = dom.hostOf(element.getRootNode());
  return element ?? (root.nodeType === DOCUMENT ? ((root as { body?: Element }).body ?? root.firstElementChild) : null);
}

const FOCUSABLE =
  ':is(a[href], area[href], button, iframe, input:not([type=hidden]), select, textarea, details > summary, dialog[open], :is(audio, video)[controls], [tabindex], [contenteditable]:not([contenteditable=false])):not(:disabled)';

function isFocusable(element: Element): boolean {
  if (element.ownerDocument !== page.document || dom.specificity(element, FOCUSABLE) < 0) return false;
  const { isVisible }: typeof import('../style/computed') = require('../style/computed');
  return !isInert(element) && isVisible(element, { visibilityProperty: page.isRendered });
}

function firstTargetAmong(elements: Element[]): Element | undefined {
  for (const element of elements) {
    const target = focusTargetOf(element);
    if (target) return target;
  }
  return undefined;
}

export const autofocusIn = (root: Node): Element | undefined => firstTargetAmong(dom.selectAll(root, '[autofocus]'));

export const firstFocusableIn = (root: Node): Element | undefined =>
  autofocusIn(root) ?? firstTargetAmong(dom.selectAll(root, '*'));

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

function noteFocusChange(element: Element | null): void {
  if (!element || !hooks.statesWillChange) return;
  hooks.statesWillChange(element, 'focus', 'focus-visible');
  for (const each of pathOf(element)) hooks.statesWillChange(each, 'focus-within');
}

/** A listener may move the focus elsewhere, which ends this move. */
export function moveFocus(next: Element | null): void {
  const old = focused;
  if (next === old) return;
  noteFocusChange(old);
  focused = null;
  if (old) {
    commitEdit();
    fireFocus(old, 'blur', next, false);
    fireFocus(old, 'focusout', focused ? null : next, true);
  }
  if (focused || !next?.isConnected) return;
  noteFocusChange(next);
  focused = next;
  dom.changeFlags(next, WATCH_CONNECTION);
  watched = pathOf(next);
  for (const element of watched) dom.changeFlags(element, WATCH_ATTRIBUTES);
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
    const target = autofocusIn(pageDocument());
    if (target && !focused) moveFocus(target);
  });
}
