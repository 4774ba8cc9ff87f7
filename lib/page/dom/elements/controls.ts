/** What form controls have in common: their form, their labels and their validation. */
import { fire } from '../../../web/events';
import { defineInterface, illegalConstructor } from '../../../web/webidl';
import { liveCollection, NodeList } from '../tree/collections';
import type { Element } from './element';
import { isDisabled, isHtml, orCustomControls, validatedOf } from '../tree/facts';
import { HTMLElement } from './html-element';
import { dom, ON_ATTRIBUTES } from '../tree/native';
import type { HTMLFormElement } from './form';

const LABELABLE = 'button, input:not([type=hidden]), meter, output, progress, select, textarea';

export function formOf(control: Element): HTMLFormElement | null {
  const id = control.isConnected ? dom.getAttribute(control, 'form') : null;
  if (id === null) return control.parentElement && dom.closest(control.parentElement, 'form');
  const form = dom.getElementById.call(control.getRootNode(), id);
  return isHtml(form, 'form') ? (form as HTMLFormElement) : null;
}

export function controlOf(label: Element): Element | null {
  const id = dom.getAttribute(label, 'for');
  if (id === null) return dom.selectFirst(label, orCustomControls(LABELABLE));
  const control = dom.getElementById.call(label.getRootNode(), id);
  return control?.matches(orCustomControls(LABELABLE)) ? control : null;
}

/** The flags of a ValidityState, with what is said of each. */
export const MESSAGES = {
  customError: '',
  valueMissing: 'Please fill out this field.',
  typeMismatch: 'Please enter a value of the right type.',
  patternMismatch: 'Please match the requested format.',
  tooLong: 'Please shorten this text.',
  tooShort: 'Please lengthen this text.',
  rangeUnderflow: 'The value is too low.',
  rangeOverflow: 'The value is too high.',
  stepMismatch: 'Please enter a valid value.',
  badInput: 'Please enter a number.',
};

export type Problems = Partial<Record<keyof typeof MESSAGES, boolean>>;

/** Keys of the methods by which a control takes part in its form. */
export const PROBLEMS = Symbol('problems');
export const RESET = Symbol('reset');
export const ENTRIES = Symbol('entries');

const CONTROL = Symbol('control');
const stateOf = dom.stateOf as (control: Element) => {
  customMessage?: string;
  validity?: ValidityState;
};

export function isWrong(control: Element): boolean {
  const validated = validatedOf(control);
  return validated.willValidate && !validated.validity.valid;
}

const problemsOf = (control: Control): Problems => ({
  customError: Boolean(stateOf(control).customMessage),
  ...control[PROBLEMS]?.(),
});

/** @global window */
export class ValidityState {
  declare [CONTROL]: Control;
  declare readonly rangeOverflow: boolean;
  declare readonly rangeUnderflow: boolean;

  constructor() {
    throw illegalConstructor();
  }

  get valid(): boolean {
    return !Object.values(problemsOf(this[CONTROL])).includes(true);
  }
}
for (const name of Object.keys(MESSAGES) as (keyof Problems)[]) {
  function get(this: ValidityState) {
    return problemsOf(this[CONTROL])[name] === true;
  }
  Object.defineProperty(ValidityState.prototype, name, { get, configurable: true });
}
defineInterface(ValidityState);

/** Returns false, after firing `invalid`, if the control is not valid. */
export function validate(control: Control): boolean {
  if (!isWrong(control)) return true;
  fire(control, 'invalid', { cancelable: true });
  return false;
}

/** A mixin. */
export class Control extends HTMLElement {
  [PROBLEMS]?(): Problems;
  [RESET]?(): void;
  [ENTRIES]?(): [string, string][];

  get form(): HTMLFormElement | null {
    return formOf(this);
  }

  get labels(): object {
    const find = () => dom.selectAll(this.getRootNode(), 'label').filter((label) => controlOf(label) === this);
    return liveCollection(this, 'labels', ON_ATTRIBUTES, find, NodeList.prototype);
  }

  get willValidate(): boolean {
    const barred =
      'fieldset, output, [type=hidden], [type=reset], [type=button], :is(input, textarea)[readonly], datalist *';
    return !isDisabled(this) && dom.specificity(this, barred) < 0;
  }

  get validity(): ValidityState {
    return (stateOf(this).validity ??= Object.create(ValidityState.prototype, { [CONTROL]: { value: this } }));
  }

  get validationMessage(): string {
    const problems = this.willValidate ? problemsOf(this) : {};
    const first = (Object.keys(MESSAGES) as (keyof Problems)[]).find((name) => problems[name]);
    return first ? MESSAGES[first] || (stateOf(this).customMessage as string) : '';
  }

  setCustomValidity(message: string): void {
    stateOf(this).customMessage = `${message}`;
  }

  checkValidity(): boolean {
    return validate(this);
  }

  reportValidity(): boolean {
    return validate(this);
  }
}

/** What the library reads of any control. */
export type Field = Control & { type: string; name: string; value: string };

export function fireInputAndChange(control: Element): void {
  fire(control, 'input', { bubbles: true, composed: true });
  fire(control, 'change', { bubbles: true });
}
