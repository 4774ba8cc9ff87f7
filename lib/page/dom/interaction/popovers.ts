/** https://html.spec.whatwg.org/multipage/popover.html */
import type { Element } from '../elements/element';
import { pathOf } from '../tree/facts';
import { dom, domError, WATCH_ATTRIBUTES, WATCH_CONNECTION } from '../tree/native';
import { hooks } from '../tree/reactions';
import { closeWatchers } from './dismissal';
import { autofocusIn, checkFocus, firstFocusableIn, focusedElement, focusOn, modals } from './focus';
import { askToToggle, queueToggle } from './toggles';

type Kind = 'auto' | 'hint' | 'manual';

interface PopoverState {
  isShowing: boolean;
  isHiding: boolean;
  shownAs: Kind | null;
  /** The popover that it is nested in, by the tree or by its button. */
  outer: Element;
  focusedBefore: Element | null;
}

const stateOf = dom.stateOf as (element: Element) => Partial<PopoverState>;

/** Those that close each other, oldest first. */
const stack: Element[] = [];

export function kindOf(element: Element): Kind | null {
  const value = dom.getAttribute(element, 'popover')?.toLowerCase();
  if (value === undefined) return null;
  return value === '' || value === 'auto' ? 'auto' : value === 'hint' ? 'hint' : 'manual';
}

/** The newest open popover that holds any of these. */
export function popoverAround(...elements: (Element | null)[]): Element | undefined {
  const around = elements.flatMap(pathOf);
  return stack.findLast((popover) => around.includes(popover));
}

function isNestedIn(inner: Element | undefined, popover: Element): boolean {
  let each = inner;
  while (each && each !== popover) each = stateOf(each).outer;
  return each !== undefined;
}

/** Hides all but `kept` and those that it is nested in. */
export function hideOthers(kept: Element | undefined, onlyHints = false): void {
  for (const popover of stack.toReversed())
    if (!isNestedIn(kept, popover) && !(onlyHints && stateOf(popover).shownAs !== 'hint')) hide(popover);
}

function noteToggled(popover: Element): void {
  hooks.pageChanged?.(popover, undefined, null);
  checkFocus();
}

function show(popover: Element, source: Element | null): void {
  const state = stateOf(popover);
  if (!askToToggle(popover, true, source) || state.isShowing || !popover.isConnected) return;
  const kind = kindOf(popover);
  if (kind !== 'manual') {
    state.outer = popoverAround(popover, source);
    hideOthers(state.outer, kind === 'hint');
    if (state.isShowing || !popover.isConnected) return;
    state.focusedBefore = stack.length === 0 ? focusedElement() : null;
    stack.push(popover);
    closeWatchers.set(popover, () => hide(popover, true));
  }
  Object.assign(state, { isShowing: true, shownAs: kind });
  dom.changeFlags(popover, WATCH_CONNECTION | WATCH_ATTRIBUTES);
  noteToggled(popover);
  const target = dom.hasAttribute(popover, 'autofocus')
    ? popover
    : (popover.localName === 'dialog' ? firstFocusableIn : autofocusIn)(popover);
  if (target) focusOn(target);
  queueToggle(popover, true, source);
}

/** One that has been removed goes with no events. */
function hide(popover: Element, returnsFocus = false, source: Element | null = null): void {
  const state = stateOf(popover);
  if (!state.isShowing || state.isHiding) return;
  state.isHiding = true;
  for (const inner of stack.toReversed()) if (stateOf(inner).outer === popover) hide(inner, returnsFocus);
  if (popover.isConnected) askToToggle(popover, false, source);
  const { focusedBefore } = state;
  Object.assign(state, { isShowing: false, isHiding: false, outer: undefined, focusedBefore: null });
  if (stack.includes(popover)) stack.splice(stack.indexOf(popover), 1);
  closeWatchers.delete(popover);
  if (!popover.isConnected) return;
  queueToggle(popover, false, source);
  if (returnsFocus && focusedBefore && pathOf(focusedElement()).includes(popover)) focusOn(focusedBefore);
  noteToggled(popover);
}

hooks.popoverChanged = (element) => {
  if (!element.isConnected || kindOf(element) !== stateOf(element).shownAs) hide(element, true);
};

/** Toggles it unless `shows` says which way. Returns whether it is showing. */
export function setPopover(popover: Element, shows: boolean | undefined, source: Element | null = null): boolean {
  const state = stateOf(popover);
  if (!kindOf(popover)) throw domError('NotSupportedError', 'The element has no popover attribute.');
  if (!(shows ?? !state.isShowing)) hide(popover, true, source);
  else if (!popover.isConnected) throw domError('InvalidStateError', 'The popover is not in a document.');
  else if (modals.includes(popover)) throw domError('InvalidStateError', 'The popover is open as a modal dialog.');
  else if (!state.isShowing) show(popover, source);
  return state.isShowing === true;
}
