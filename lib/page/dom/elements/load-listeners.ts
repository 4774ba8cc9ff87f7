/** Nothing here needs the bytes of an image or a preload, so they are fetched only if someone listens for the outcome. */
import { countListeners, watchListeners } from '../../../web/events';
import { pathOf } from '../tree/facts';
import { dom, pageDocument } from '../tree/native';
import type { Element } from './element';

const { countCapturing } = binding('events');

export function isLoadHeard(element: Element): boolean {
  if (countListeners(element, 'load') + countListeners(element, 'error') > 0) return true;
  const around = [...pathOf(element), ...(element.isConnected ? [element.getRootNode(), pageDocument()] : [])];
  if (around.some((each) => countCapturing(each, 'load') + countCapturing(each, 'error') > 0)) return true;
  return element.isConnected && countCapturing(globalThis, 'error') > 0;
}

/** Runs the action now, or when the element gets a listener of its own. A later call replaces it. */
export function whenLoadIsHeard(element: Element, action: () => void): void {
  const state = dom.stateOf<{ onHeard: (() => void) | null }>(element);
  const run = () => {
    const waiting = state.onHeard;
    state.onHeard = null;
    waiting?.();
  };
  if (state.onHeard === undefined) watchListeners(element, (type) => (type === 'load' || type === 'error') && run());
  state.onHeard = action;
  if (countListeners(element, 'load') + countListeners(element, 'error') > 0) run();
}
