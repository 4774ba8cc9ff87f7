/** How a user closes popovers and dialogs: with Escape, or with a click outside them. */
import type { HTMLDialogElement } from '../elements/dialog';
import type { Element } from '../elements/element';
import { isHtml, pathOf } from '../tree/facts';

/** What is open, oldest first, and what Escape does to each. */
export const closeWatchers = new Map<Element, () => void>();

/** The default action of Escape. */
export function closeTopmost(): void {
  [...closeWatchers.values()].at(-1)?.();
}

/** The default action of a press of the pointer, which comes ahead of its `pointerup`. */
export function lightDismiss(target: Element): void {
  if (closeWatchers.size === 0) return;
  const { hideOthers, popoverAround }: typeof import('./popovers') = require('./popovers');
  const { targetOf }: typeof import('./commands') = require('./commands');
  const path = pathOf(target);
  // A popover's own button leaves it open, for the click to toggle.
  const invoked = path.map((each) => targetOf(each, 'popovertarget') ?? targetOf(each, 'commandfor'));
  hideOthers(popoverAround(target, ...invoked));
  const dialog = [...closeWatchers.keys()].findLast((each) => isHtml(each, 'dialog')) as HTMLDialogElement | undefined;
  if (dialog?.closedBy === 'any' && !path.includes(dialog)) closeWatchers.get(dialog)?.();
}
