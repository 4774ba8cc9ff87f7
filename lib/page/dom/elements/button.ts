/** Buttons and labels: the controls that pass a click on. */
import type { Event } from '../../../web/events';
import type { Element } from './element';
import { defineElement, HTMLElement } from './html-element';
import { dom, include } from '../tree/native';
import { isElement, type Node } from '../tree/node';
import { Control, controlOf, formOf } from './controls';
import { isDisabled } from '../tree/facts';

export const SUBMITTER_ATTRIBUTES =
  'formAction:url formEnctype formMethod:keyword:|get|post|dialog formNoValidate? formTarget popoverTargetAction:keyword:toggle|show|hide';

export function activateButton(button: Element, event: Event): () => void {
  return () => {
    const form = formOf(button);
    if (event.defaultPrevented || isDisabled(button)) return;
    const forms = () => require<typeof import('./form')>('./form');
    if (form && forms().isSubmitButton(button)) forms().submitForm(form, button);
    else if (form && button.matches('[type=reset]')) forms().resetForm(form);
    else if (button.matches('[popovertarget], button[commandfor]')) commands().invoke(button);
  };
}

const commands = () => require<typeof import('../interaction/commands')>('../interaction/commands');

/** Defines a member that reflects an attribute with an id as that element. */
export function reflectTarget({ prototype }: { prototype: object }, member: string, attribute: string): void {
  Object.defineProperty(prototype, member, {
    get(this: Element) {
      return commands().targetOf(this, attribute);
    },
    set(this: Element, target: Element | null) {
      commands().setTarget(this, attribute, target);
    },
    enumerable: true,
    configurable: true,
  });
}

export class HTMLButtonElement extends HTMLElement {}
defineElement(
  HTMLButtonElement,
  `${SUBMITTER_ATTRIBUTES} name value command disabled? type:keyword:submit|reset|button`,
  {
    activate: activateButton,
  },
);
include(Control, HTMLButtonElement);
reflectTarget(HTMLButtonElement, 'popoverTargetElement', 'popovertarget');
reflectTarget(HTMLButtonElement, 'commandForElement', 'commandfor');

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
