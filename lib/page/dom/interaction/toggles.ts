/** The events of what opens and closes: details, dialogs and popovers. */
import { fire } from '../../../web/events';
import type { Element } from '../elements/element';
import { dom } from '../tree/native';

const stateName = (isOpen: boolean) => (isOpen ? 'open' : 'closed');

function fireToggle(element: Element, type: string, init: Record<string, unknown>): boolean {
  const { ToggleEvent }: typeof import('./ui-events') = require('./ui-events');
  return fire(element, new ToggleEvent(type, init));
}

/** False if a listener has kept it from opening. */
export const askToToggle = (element: Element, opens: boolean, source: Element | null = null): boolean =>
  fireToggle(element, 'beforetoggle', {
    oldState: stateName(!opens),
    newState: stateName(opens),
    source,
    cancelable: opens,
  });

/** Changes in one task make one event. */
export function queueToggle(element: Element, isOpen: boolean, source: Element | null = null): void {
  const state = dom.stateOf<{ toggle: { newState: string; source: Element | null } }>(element);
  const isQueued = state.toggle !== undefined;
  state.toggle = { newState: stateName(isOpen), source };
  if (isQueued) return;
  binding('loop').queueTask('dom', 'toggle', () => {
    const { toggle } = state;
    state.toggle = undefined;
    fireToggle(element, 'toggle', { oldState: stateName(!isOpen), ...toggle });
  });
}
