/** https://dom.spec.whatwg.org/#finding-slots-and-slotables */
import type { Element } from './element';
import { defineElement, HTMLElement } from './html-element';
import { signalSlotChange } from '../tree/mutation-observer';
import { dom } from '../tree/native';
import { isElement, isText, type Node } from '../tree/node';
import { hooks } from '../tree/reactions';
import { hostAround } from './shadow';
import { isHtml, shadowRootOf } from '../tree/facts';

const assignedTo = (slot: Node): Node[] =>
  [...(hostAround(slot)?.childNodes ?? [])].filter((node) => dom.slotOf(node) === slot);

function flatten(slot: Node): Node[] {
  if (!hostAround(slot)) return [];
  const assigned = assignedTo(slot);
  const shown = assigned.length > 0 ? assigned : [...slot.childNodes].filter((node) => isElement(node) || isText(node));
  return shown.flatMap((node) => (isHtml(node, 'slot') && hostAround(node) ? flatten(node) : [node]));
}

export class HTMLSlotElement extends HTMLElement {
  assignedNodes(options: { flatten?: boolean } | undefined = undefined): Node[] {
    return options?.flatten ? flatten(this) : assignedTo(this);
  }

  assignedElements(options: { flatten?: boolean } | undefined = undefined): Node[] {
    return this.assignedNodes(options).filter(isElement);
  }
}

/** Comparing waits for the microtask that would fire the event, so that filling a host takes linear time. */
function check(slot: Element): void {
  signalSlotChange(slot, () => {
    const state = dom.stateOf<{ assigned: Node[] }>(slot);
    const [old, now] = [state.assigned ?? [], assignedTo(slot)];
    state.assigned = now;
    return old.length !== now.length || old.some((node, index) => node !== now[index]);
  });
}

hooks.hostChanged = (host) => {
  const root = shadowRootOf(host);
  if (root) dom.selectAll(root, 'slot').forEach(check);
};

defineElement(HTMLSlotElement, 'name', { connected: check, disconnected: check, attributeChanged: check });
