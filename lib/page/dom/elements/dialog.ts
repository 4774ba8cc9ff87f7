/** https://html.spec.whatwg.org/multipage/interactive-elements.html#the-dialog-element */
import { fire } from '../../../web/events';
import { closeWatchers } from '../interaction/dismissal';
import { checkFocus, firstFocusableIn, focusedElement, focusOn, modals } from '../interaction/focus';
import { askToToggle, queueToggle } from '../interaction/toggles';
import { pathOf } from '../tree/facts';
import { dom, domError } from '../tree/native';
import type { Element } from './element';
import { defineElement, HTMLElement } from './html-element';

const stateOf = dom.stateOf as (dialog: Element) => { returnValue?: string; focusedBefore?: Element | null };
const isOpen = (dialog: Element) => dom.hasAttribute(dialog, 'open');

function show(dialog: HTMLDialogElement, isModal: boolean): void {
  if (isOpen(dialog) && modals.includes(dialog) === isModal) return;
  if (isOpen(dialog)) throw domError('InvalidStateError', 'The dialog is already open in the other mode.');
  if (isModal && !dialog.isConnected) throw domError('InvalidStateError', 'The dialog is not in a document.');
  if (!askToToggle(dialog, true) || isOpen(dialog) || (isModal && !dialog.isConnected)) return;
  queueToggle(dialog, true);
  stateOf(dialog).focusedBefore = focusedElement();
  if (isModal) modals.push(dialog);
  dom.setPresence(dialog, 'open', true);
  if (closeWatchers.size > 0) {
    const { hideOthers, popoverAround }: typeof import('../interaction/popovers') = require('../interaction/popovers');
    hideOthers(popoverAround(dialog));
  }
  if (isModal || dialog.closedBy !== 'none')
    closeWatchers.set(dialog, () => dialog.closedBy !== 'none' && dialog.requestClose());
  focusOn(dom.hasAttribute(dialog, 'autofocus') ? dialog : (firstFocusableIn(dialog) ?? dialog));
  checkFocus();
}

function leaveTopLayer(dialog: Element): void {
  if (modals.includes(dialog)) modals.splice(modals.indexOf(dialog), 1);
  closeWatchers.delete(dialog);
}

export class HTMLDialogElement extends HTMLElement {
  get returnValue(): string {
    return stateOf(this).returnValue ?? '';
  }

  set returnValue(value: string) {
    stateOf(this).returnValue = `${value}`;
  }

  get closedBy(): string {
    const value = dom.getAttribute(this, 'closedby')?.toLowerCase() ?? '';
    return /^(any|closerequest|none)$/.test(value) ? value : modals.includes(this) ? 'closerequest' : 'none';
  }

  set closedBy(value: string) {
    dom.setAttribute(this, 'closedby', value);
  }

  show(): void {
    show(this, false);
  }

  showModal(): void {
    show(this, true);
  }

  close(result: string | undefined = undefined): void {
    if (isOpen(this)) askToToggle(this, false);
    if (!isOpen(this)) return;
    queueToggle(this, false);
    const { focusedBefore } = stateOf(this);
    const hadFocus = modals.includes(this) || pathOf(focusedElement()).includes(this);
    leaveTopLayer(this);
    if (result !== undefined) this.returnValue = result;
    dom.setPresence(this, 'open', false);
    if (focusedBefore && hadFocus) focusOn(focusedBefore);
    binding('loop').queueTask('dom', 'close', () => fire(this, 'close'));
  }

  requestClose(result: string | undefined = undefined): void {
    if (isOpen(this) && fire(this, 'cancel', { cancelable: true })) this.close(result);
  }
}
defineElement(HTMLDialogElement, 'open?', { disconnected: leaveTopLayer });
