/** The chain of operations that led to the one that was clicked, or else to the one that is running. */
import { byId, html, note, show } from '../elements';
import { callbackLabel, kindLabel, operandLabel, placeLabel, queuedPlace, threadName, withoutArrow } from '../labels';
import { type Operation, originOf } from '../model';
import { laneOf } from '../moment';
import type { View } from '../view';
import { words } from '../words';

const MOST_LINKS = 30;

function link(view: View, operation: Operation): HTMLElement {
  const { run, step, index } = view.moment;
  const origin = originOf(operation, index);
  const place = placeLabel(run, queuedPlace(origin));
  const isSent = operation.receipt?.isMessage && place !== placeLabel(run, queuedPlace(operation.receipt.waiting));
  return html(
    'button.link',
    {
      id: `link-${operation.thread.number}-${operation.number}`,
      'data-lane': laneOf(operation.queue),
      onclick: () => view.go(origin.originAt),
    },
    html('span.tag', {}, kindLabel(operation)),
    html('b', {}, [operandLabel(operation, index), withoutArrow(callbackLabel(operation))].filter(Boolean).join(' · ')),
    operation.thread !== step.thread && html('em', {}, threadName(operation.thread)),
    html('small', {}, place && words()[isSent ? 'sentAt' : 'queuedAt'](place)),
  );
}

export function drawChain(view: View): void {
  const { step, index } = view.moment;
  const links: HTMLElement[] = [];
  let earlier = 0;
  for (
    let operation = view.selected ?? step.operation ?? step.subject;
    operation;
    operation = originOf(operation, index).parent
  ) {
    if (links.length < MOST_LINKS) links.unshift(link(view, operation));
    else earlier++;
  }
  show('chain', earlier > 0 && note(words().earlier(earlier)), ...links, links.length === 0 && note(words().noChain));
  byId('chain').scrollTop = byId('chain').scrollHeight;
}
