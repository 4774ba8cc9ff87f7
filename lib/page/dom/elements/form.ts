/** Forms, and the elements that group or show their values. https://html.spec.whatwg.org/multipage/forms.html */
import { fire } from '../../../web/events';
import { currentSite, resolveUrl } from '../../../web/url/site';
import { page } from '../../page-state';
import { defineInterface } from '../../../web/webidl';
import {
  HTMLCollection,
  isIndex,
  liveCollection,
  liveSelection,
  lookUpMissing,
  makeIterable,
  NodeList,
} from '../tree/collections';
import { Element } from './element';
import { defineElement, HTMLElement } from './html-element';
import { dom, domError, include, ON_ATTRIBUTES, quote } from '../tree/native';
import { hooks } from '../tree/reactions';
import { Control, ENTRIES, type Field, formOf, isWrong, RESET, validate } from './controls';
import type { HTMLDialogElement } from './dialog';
import type { HTMLSelectElement } from './select';
import { customControls, isHtml, isDisabled, orCustomControls } from '../tree/facts';

const listed = () => orCustomControls('button, fieldset, input:not([type=image]), object, output, select, textarea');

export const isSubmitButton = (element: Element): boolean =>
  dom.specificity(element, 'button:not([type=button], [type=reset]), input:is([type=submit], [type=image])') >= 0;

/** The elements of this kind that belong to the form. */
export const ownedBy = (form: Element, selector = listed()): Field[] =>
  dom
    .selectAll<Field>(form.isConnected && dom.hasAttribute(form, 'id') ? form.getRootNode() : form, selector)
    .filter((control) => formOf(control) === form);

/** @global window */
export class RadioNodeList extends NodeList {
  get value(): string {
    return ([...this] as Field[]).find((radio) => radio.matches('[type=radio]:checked'))?.value ?? '';
  }

  set value(value: string) {
    const wanted = ([...this] as Field[]).find((radio) => radio.type === 'radio' && radio.value === `${value}`);
    if (wanted) Object.assign(wanted, { checked: true });
  }
}
defineInterface(RadioNodeList);

const FORM = Symbol('form');

function controlNamed(form: HTMLFormElement, name: string): object | null {
  const find = () => ownedBy(form, `:is([id=${quote(name)}], [name=${quote(name)}]):is(${listed()})`);
  const found = name ? find() : [];
  return found.length > 1
    ? liveCollection(form, `#${name}`, ON_ATTRIBUTES, find, RadioNodeList.prototype)
    : (found[0] ?? null);
}

/** @global window */
export class HTMLFormControlsCollection extends HTMLCollection {
  declare [FORM]: HTMLFormElement;

  namedItem(name: string): object | null {
    return controlNamed(this[FORM], `${name}`);
  }
}
defineInterface(HTMLFormControlsCollection);

function elementsOf(form: HTMLFormElement): HTMLCollection<Field> {
  const elements = liveCollection(
    form,
    'elements',
    ON_ATTRIBUTES,
    () => ownedBy(form),
    HTMLFormControlsCollection.prototype,
  );
  return Object.defineProperty(elements, FORM, { value: form });
}

/** https://html.spec.whatwg.org/multipage/form-control-infrastructure.html#constructing-the-form-data-set */
function entriesOf(form: HTMLFormElement, submitter: unknown): [string, string][] {
  return ownedBy(form, orCustomControls(':is(button, input, select, textarea)[name]')).flatMap(
    (field): [string, string][] => {
      if (customControls.includes(field.localName)) return (!isDisabled(field) && field[ENTRIES]?.()) || [];
      const { name, type } = field;
      const isButton = field.matches('button, [type=submit], [type=image], [type=reset], [type=button]');
      if (!name || isDisabled(field) || (isButton && field !== submitter)) return [];
      if ((type === 'checkbox' || type === 'radio') && !field.matches(':checked')) return [];
      if (!isHtml(field, 'select')) return [[name, field.value]];
      const chosen = [...(field as unknown as HTMLSelectElement).selectedOptions].filter(
        (option) => !isDisabled(option),
      );
      return chosen.map((option) => [name, option.value]);
    },
  );
}

function leave(form: HTMLFormElement, submitter: Element | null): void {
  if (!form.isConnected) return;
  const setting = (name: string) =>
    (submitter && dom.getAttribute(submitter, `form${name}`)) ?? dom.getAttribute(form, name) ?? '';
  if (setting('method').toLowerCase() === 'dialog') {
    dom.closest<HTMLDialogElement>(form, 'dialog')?.close(submitter ? (submitter as Field).value : undefined);
    return;
  }
  const url = resolveUrl(setting('action') || currentSite().url.split('#')[0]);
  if (url) require<typeof import('../../address')>('../../address').navigate(url);
}

const stateOf = dom.stateOf as (form: Element) => { isSubmitting?: boolean; isResetting?: boolean };
const invalidIn = (form: Element) => ownedBy(form).filter((control) => !validate(control));

/** Validates, and shows the user the first field that is wrong. */
function report(form: Element): boolean {
  const wrong = ownedBy(form).filter(isWrong);
  const [first] = wrong.filter((control) => fire(control, 'invalid', { cancelable: true }));
  if (first) require<typeof import('../interaction/focus')>('../interaction/focus').focusOn(first);
  return wrong.length === 0;
}

export function submitForm(form: HTMLFormElement, submitter: Element | null): void {
  const state = stateOf(form);
  if (state.isSubmitting || !form.isConnected) return;
  const { SubmitEvent }: typeof import('../interaction/ui-events') = require('../interaction/ui-events');
  const skipsChecks = dom.hasAttribute(form, 'novalidate') || submitter?.hasAttribute('formnovalidate');
  state.isSubmitting = true;
  const goesOn =
    (skipsChecks || report(form)) &&
    fire(form, new SubmitEvent('submit', { bubbles: true, cancelable: true, submitter }));
  state.isSubmitting = false;
  if (goesOn) leave(form, submitter);
}

export function resetForm(form: HTMLFormElement): void {
  const state = stateOf(form);
  if (state.isResetting) return;
  state.isResetting = true;
  if (fire(form, 'reset', { bubbles: true, cancelable: true }))
    for (const control of ownedBy(form)) {
      control[RESET]?.();
      hooks.formWasReset?.(control);
    }
  state.isResetting = false;
}

export class HTMLFormElement extends HTMLElement {
  get action(): string {
    const action = dom.getAttribute(this, 'action');
    return action ? (resolveUrl(action) ?? action) : currentSite().url;
  }

  set action(url: string) {
    dom.setAttribute(this, 'action', url);
  }

  get elements(): HTMLCollection<Field> {
    return elementsOf(this);
  }

  get length(): number {
    return elementsOf(this).length;
  }

  submit(): void {
    leave(this, null);
  }

  requestSubmit(submitter: Element | null = null): void {
    if (submitter && !isSubmitButton(submitter)) throw new TypeError('The element is not a submit button.');
    if (submitter && formOf(submitter) !== this)
      throw domError('NotFoundError', 'The button does not belong to this form.');
    submitForm(this, submitter);
  }

  reset(): void {
    resetForm(this);
  }

  checkValidity(): boolean {
    return invalidIn(this).length === 0;
  }

  reportValidity(): boolean {
    return report(this);
  }

  /** For lib/web/fetch/form-data.ts. */
  [Symbol.for('rondo.formEntries')](submitter: unknown): [string, string][] {
    return entriesOf(this, submitter);
  }
}
const ENCODINGS = 'keyword:application/x-www-form-urlencoded|multipart/form-data|text/plain';
defineElement(
  HTMLFormElement,
  `name target rel noValidate? acceptCharset=accept-charset autocomplete:keyword:on|off method:keyword:get|post|dialog
  enctype:${ENCODINGS} encoding=enctype:${ENCODINGS}`,
  {
    attributeChanged(_, name, value) {
      if (name === 'name') page.elementNames.add(value);
    },
  },
);
// In a browser a control's name hides any member of its form. Here it hides those that controls are often named like.
for (const name of ['action', 'id', 'method', 'name', 'role', 'target', 'title']) {
  const holder = [HTMLFormElement, HTMLElement, Element].find(({ prototype }) => Object.hasOwn(prototype, name));
  const member = Object.getOwnPropertyDescriptor(holder?.prototype, name);
  function get(this: HTMLFormElement) {
    return controlNamed(this, name) ?? member?.get?.call(this);
  }
  Object.defineProperty(HTMLFormElement.prototype, name, { ...member, get });
}
makeIterable(HTMLFormElement, false);
lookUpMissing(HTMLFormElement, (form, name) =>
  isIndex(name) ? elementsOf(form)[Number(name)] : controlNamed(form, name),
);

export class HTMLFieldSetElement extends HTMLElement {
  get type(): string {
    return 'fieldset';
  }

  get elements(): HTMLCollection {
    return liveSelection(this, listed());
  }
}
defineElement(HTMLFieldSetElement, 'name disabled?', {
  attributeChanged(fieldset, name) {
    if (name === 'disabled') hooks.fieldsetChanged?.(fieldset);
  },
});
include(Control, HTMLFieldSetElement);

const outputState = dom.stateOf as (output: Element) => { defaultValue?: string };

export class HTMLOutputElement extends HTMLElement {
  get type(): string {
    return 'output';
  }

  get defaultValue(): string {
    return outputState(this).defaultValue ?? this.textContent;
  }

  set defaultValue(text: string) {
    if (outputState(this).defaultValue === undefined) this.textContent = text;
    else outputState(this).defaultValue = `${text}`;
  }

  get value(): string {
    return this.textContent;
  }

  set value(text: string) {
    outputState(this).defaultValue = this.defaultValue;
    this.textContent = text;
  }

  [RESET](): void {
    this.textContent = this.defaultValue;
    outputState(this).defaultValue = undefined;
  }
}
defineElement(HTMLOutputElement, 'name htmlFor=for:tokens');
include(Control, HTMLOutputElement);
