/** What a button does to the element that its `popovertarget` or `commandfor` names. */
import { fire } from '../../../web/events';
import type { HTMLDialogElement } from '../elements/dialog';
import type { Element } from '../elements/element';
import { checkElement, isHtml } from '../tree/facts';
import { dom } from '../tree/native';
import { modals } from './focus';
import { kindOf, setPopover } from './popovers';
import { CommandEvent } from './ui-events';

/** By attribute, the element that a script has set in the place of an id. */
const givenTargets = dom.stateOf as (button: Element) => Record<string, Element | undefined>;

export function targetOf(button: Element, attribute: string): Element | null {
  const id = dom.getAttribute(button, attribute);
  if (id === null) return null;
  return id ? dom.getElementById.call(button.getRootNode(), id) : (givenTargets(button)[attribute] ?? null);
}

export function setTarget(button: Element, attribute: string, target: Element | null): void {
  if (target != null) checkElement(target);
  givenTargets(button)[attribute] = target ?? undefined;
  if (target) dom.setAttribute(button, attribute, '');
  else dom.setPresence(button, attribute, false);
}

function actOnPopover(popover: Element, action: string, button: Element): void {
  if (kindOf(popover) && popover.isConnected && !modals.includes(popover))
    setPopover(popover, action === 'toggle' ? undefined : action === 'show', button);
}

function runCommand(target: Element, given: string, button: Element): void {
  const command = given.startsWith('--') ? given : given.toLowerCase();
  const action = /^(toggle|show|hide)-popover$/.exec(command)?.[1];
  const isForDialog = isHtml(target, 'dialog') && /^(show-modal|close|request-close)$/.test(command);
  if (!action && !isForDialog && !command.startsWith('--')) return;
  const event = new CommandEvent('command', { command, source: button, cancelable: true });
  if (!fire(target, event) || !target.isConnected) return;
  const dialog = target as HTMLDialogElement;
  const result = dom.getAttribute(button, 'value') ?? undefined;
  if (action) actOnPopover(target, action, button);
  else if (command === 'close') dialog.close(result);
  else if (command === 'request-close') dialog.requestClose(result);
  else if (command === 'show-modal' && !dom.hasAttribute(dialog, 'open')) dialog.showModal();
}

export function invoke(button: Element & { popoverTargetAction?: string }): void {
  const commanded = targetOf(button, 'commandfor');
  const popover = targetOf(button, 'popovertarget');
  if (commanded) runCommand(commanded, dom.getAttribute(button, 'command') ?? '', button);
  else if (popover) actOnPopover(popover, button.popoverTargetAction as string, button);
}
