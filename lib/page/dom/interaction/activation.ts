/** Clicks. https://html.spec.whatwg.org/multipage/interaction.html#activation */
import { type Event, fire } from '../../../web/events';
import type { Element } from '../elements/element';
import { dom } from '../tree/native';
import { PointerEvent } from './ui-events';
import { isHtml, isDisabled, behaviourOf } from '../tree/facts';

/** `element.click()`, and a click that a label or a key passes on. */
export function click(element: Element, isTrusted: boolean): void {
  const state = dom.stateOf<{ isBeingClicked: boolean }>(element);
  if (state.isBeingClicked || isDisabled(element)) return;
  const event = new PointerEvent('click', {
    bubbles: true,
    cancelable: true,
    composed: true,
    view: globalThis,
    pointerId: -1,
  });
  state.isBeingClicked = true;
  try {
    if (isTrusted) fire(element, event);
    else element.dispatchEvent(event);
  } finally {
    state.isBeingClicked = false;
  }
}

/** C calls this with the first element on a click's path that has something to do, and the result after the listeners. */
export function beginActivation(element: Element, event: Event): (() => void) | undefined {
  if (!isHtml(element, 'summary')) return behaviourOf(element)?.activate?.(element, event);
  return () => {
    const details = element.parentElement;
    if (event.defaultPrevented || !details || !isHtml(details, 'details')) return;
    if (dom.selectFirst(details, ':scope > summary') === element)
      dom.setPresence(details, 'open', !dom.hasAttribute(details, 'open'));
  };
}
