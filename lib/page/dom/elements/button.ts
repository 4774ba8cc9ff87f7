/** Buttons and labels: the controls that pass a click on. */
import type { Event } from '../../../web/events';
import type { Element } from './element';
import { defineElement, HTMLElement } from './html-element';
import { dom, include } from '../tree/native';
import { isElement, type Node } from '../tree/node';
import { Control, controlOf, formOf } from './controls';
import { isDisabled } from '../tree/facts';

export const SUBMITTER_ATTRIBUTES =
  'formAction:url formEnctype formMethod:keyword:|get|post|dialog formNoValidate? formTarget';

export function activateButton(button: Element, event: Event): () => void {
  return () => {
    const form = formOf(button);
    if (event.defaultPrevented || !form || isDisabled(button)) return;
    const { isSubmitButton, resetForm, submitForm }: typeof import('./form') = require('./form');
    if (isSubmitButton(button)) submitForm(form, button);
    else if (button.matches('[type=reset]')) resetForm(form);
  };
}

export class HTMLButtonElement extends HTMLElement {}
defineElement(HTMLButtonElement, `${SUBMITTER_ATTRIBUTES} name value disabled? type:keyword:submit|reset|button`, {
  activate: activateButton,
});
include(Control, HTMLButtonElement);

export class HTMLLabelElement extends HTMLElement {
  get control(): Element | null {
    return controlOf(this);
  }

  get form(): Element | null {
    const control = controlOf(this);
    return control && formOf(control);
  }
}
defineElement(HTMLLabelElement, 'htmlFor=for', {
  activate: (label, event) => () => {
    const control = controlOf(label);
    const target = event.target as Node | null;
    if (event.defaultPrevented || !control || control.contains(target)) return;
    const interactive = isElement(target) ? dom.closest(target, 'select, textarea, label') : null;
    if (interactive && interactive !== label && label.contains(interactive)) return;
    if (event.isTrusted) require<typeof import('../interaction/focus')>('../interaction/focus').focusOn(control);
    require<typeof import('../interaction/activation')>('../interaction/activation').click(control, event.isTrusted);
  },
});
