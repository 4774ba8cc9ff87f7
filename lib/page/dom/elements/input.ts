/** https://html.spec.whatwg.org/multipage/input.html */
import { hooks } from '../tree/reactions';
import type { Event } from '../../../web/events';
import type { Element } from './element';
import { defineElement, HTMLElement } from './html-element';
import { dom, domError, include, quote } from '../tree/native';
import { activateButton, reflectTarget, SUBMITTER_ATTRIBUTES } from './button';
import { Control, fireInputAndChange, formOf, PROBLEMS, type Problems, RESET } from './controls';
import { type InputType, limitsOf, TYPES, tidy, valueProblems } from './input-types';
import {
  lengthProblems,
  RAW_VALUE,
  resetValue,
  storeValue,
  TEXT_ATTRIBUTES,
  TextControl,
  textState,
} from './text-controls';
import { isHtml, isDisabled } from '../tree/facts';

interface CheckState {
  checked: boolean;
  /** The program or the user has set it, so the attribute no longer does. */
  isDirty: boolean;
  indeterminate: boolean;
}

const checkState = dom.stateOf as (input: Element) => Partial<CheckState>;

function nameOfType(attribute: string | null): string {
  const name = attribute?.toLowerCase() ?? 'text';
  return name in TYPES ? name : 'text';
}

const typeNameOf = (input: Element) => nameOfType(dom.getAttribute(input, 'type'));
export const typeOf = (input: Element): InputType => TYPES[typeNameOf(input)];

/** It includes the radio button itself. */
function groupOf(radio: Element): Element[] {
  const name = dom.getAttribute(radio, 'name');
  const root = radio.getRootNode();
  if (!name || root === radio) return [radio];
  const form = formOf(radio);
  return dom.selectAll(root, `input[name=${quote(name)}][type=radio]`).filter((other) => formOf(other) === form);
}

const checkedIn = (group: Element[]) => group.find((radio) => checkState(radio).checked);

/** By name, so that checking one costs no search of the page. */
const checkedRadios = new Map<string, WeakRef<Element>[]>();

function storeChecked(input: Element, checked: boolean): void {
  const state = checkState(input);
  if (checked !== Boolean(state.checked) && input.isConnected) hooks.statesWillChange?.(input, 'checked');
  state.checked = checked;
}

function keepGroupExclusive(input: Element): void {
  if (!checkState(input).checked || typeNameOf(input) !== 'radio') return;
  const name = dom.getAttribute(input, 'name');
  if (!name) return;
  const [root, form] = [input.getRootNode(), formOf(input)];
  const others = (checkedRadios.get(name) ?? []).filter((reference) => {
    const other = reference.deref();
    if (!other || other === input || dom.getAttribute(other, 'name') !== name || typeNameOf(other) !== 'radio')
      return false;
    if (other.getRootNode() === root && formOf(other) === form) storeChecked(other, false);
    return checkState(other).checked;
  });
  checkedRadios.set(name, [...others, new WeakRef(input)]);
}

function setChecked(input: Element, checked: boolean, isDirty: boolean): void {
  storeChecked(input, checked);
  checkState(input).isDirty = isDirty;
  keepGroupExclusive(input);
}

function readValue(input: HTMLInputElement): string {
  const type = typeOf(input);
  if (type.sanitize) return type.sanitize(input[RAW_VALUE](), input);
  return dom.getAttribute(input, 'value') ?? (type.attributeDefault as string);
}

function numericTypeOf(input: Element): Required<InputType> {
  const type = typeOf(input);
  if (!type.toNumber)
    throw domError('InvalidStateError', `An input of type '${typeNameOf(input)}' has no numeric value.`);
  return type as Required<InputType>;
}

function stepBy(input: HTMLInputElement, steps: number): void {
  const type = numericTypeOf(input);
  const { min, max, step, base } = limitsOf(input, type);
  if (Number.isNaN(step)) throw domError('InvalidStateError', 'This input has no step.');
  const position = tidy(((type.toNumber(readValue(input)) || 0) - base) / step);
  let next = (steps > 0 ? Math.floor(position) : Math.ceil(position)) + steps;
  if (base + next * step < min) next = Math.ceil(tidy((min - base) / step));
  if (base + next * step > max) next = Math.floor(tidy((max - base) / step));
  storeValue(input, type.toText(tidy(base + next * step)));
}

export class HTMLInputElement extends HTMLElement {
  get type(): string {
    return typeNameOf(this);
  }

  set type(type: string) {
    dom.setAttribute(this, 'type', type);
  }

  get value(): string {
    return readValue(this);
  }

  set value(given: string | null) {
    const value = `${given === null ? '' : given}`;
    const type = typeOf(this);
    if (type === TYPES.file && value) throw domError('InvalidStateError', 'A file input can only be emptied.');
    if (type.sanitize) storeValue(this, type.sanitize(value, this));
    else dom.setAttribute(this, 'value', value);
  }

  get valueAsNumber(): number {
    return typeOf(this).toNumber?.(readValue(this)) ?? Number.NaN;
  }

  set valueAsNumber(value: number) {
    storeValue(this, Number.isNaN(+value) ? '' : numericTypeOf(this).toText(+value));
  }

  get valueAsDate(): Date | null {
    return ['date', 'time'].includes(typeNameOf(this)) && readValue(this) ? new Date(this.valueAsNumber) : null;
  }

  set valueAsDate(date: Date | null) {
    this.valueAsNumber = date?.getTime() ?? Number.NaN;
  }

  stepUp(steps = 1): void {
    stepBy(this, steps | 0);
  }

  stepDown(steps = 1): void {
    stepBy(this, -(steps | 0));
  }

  get checked(): boolean {
    return checkState(this).checked ?? false;
  }

  set checked(checked: boolean) {
    setChecked(this, Boolean(checked), true);
  }

  get indeterminate(): boolean {
    return checkState(this).indeterminate ?? false;
  }

  set indeterminate(value: boolean) {
    checkState(this).indeterminate = Boolean(value);
  }

  /** No file is ever chosen. */
  get files(): unknown[] | null {
    return typeOf(this) === TYPES.file ? [] : null;
  }

  get list(): Element | null {
    const list = this.parentNode && dom.getElementById.call(this.getRootNode(), dom.getAttribute(this, 'list') ?? '');
    return isHtml(list, 'datalist') ? list : null;
  }

  [RAW_VALUE](): string {
    return textState(this).value ?? dom.getAttribute(this, 'value') ?? '';
  }

  [RESET](): void {
    resetValue(this);
    setChecked(this, dom.hasAttribute(this, 'checked'), false);
  }

  [PROBLEMS](): Problems {
    const type = typeOf(this);
    const isRequired = (input: Element) => dom.hasAttribute(input, 'required');
    if (type === TYPES.checkbox) return { valueMissing: isRequired(this) && !checkState(this).checked };
    if (type === TYPES.radio) return { valueMissing: groupOf(this).some(isRequired) && !checkedIn(groupOf(this)) };
    if (!type.sanitize) return {};
    const value = readValue(this);
    if (value) return { ...lengthProblems(this), ...valueProblems(this, type, value) };
    const badInput = type === TYPES.number && textState(this).isEditedByUser && this[RAW_VALUE]() !== '';
    return { valueMissing: isRequired(this) && !isDisabled(this), badInput };
  }
}

/** The value moves between the attribute and the element's own state. */
function changeType(input: HTMLInputElement, old: InputType): void {
  const type = typeOf(input);
  const { value } = textState(input);
  if (old.sanitize && !type.sanitize && value) dom.setAttribute(input, 'value', value);
  if (!old.sanitize || !type.sanitize) resetValue(input);
  else if (value !== undefined) textState(input).value = type.sanitize(value, input);
}

/** A checkbox or a radio button changes ahead of the click's listeners, and changes back if they cancel it. */
function activateCheck(input: HTMLInputElement, event: Event, isRadio: boolean): () => void {
  const state = checkState(input);
  const { checked = false, indeterminate } = state;
  const previous = isRadio ? checkedIn(groupOf(input)) : undefined;
  setChecked(input, isRadio || !checked, true);
  if (!isRadio) state.indeterminate = false;
  return () => {
    if (event.defaultPrevented) {
      storeChecked(input, checked);
      state.indeterminate = indeterminate;
      if (previous) setChecked(previous, true, true);
    } else if (input.isConnected && state.checked !== checked) {
      fireInputAndChange(input);
    }
  };
}

defineElement<HTMLInputElement>(
  HTMLInputElement,
  `${TEXT_ATTRIBUTES} ${SUBMITTER_ATTRIBUTES} accept alt max min step pattern multiple? src:url size:integer:20
  width:integer height:integer defaultValue=value defaultChecked=checked?`,
  {
    connected: keepGroupExclusive,
    attributeChanged(input, name, value, old) {
      if (name === 'checked' && !checkState(input).isDirty) setChecked(input, value !== null, false);
      if (name === 'type') changeType(input, TYPES[nameOfType(old)]);
      if (name === 'type' || name === 'name') keepGroupExclusive(input);
    },
    cloned(copy, original) {
      const { checked, isDirty, indeterminate } = checkState(original);
      Object.assign(checkState(copy), { checked, isDirty, indeterminate, value: textState(original).value });
      keepGroupExclusive(copy);
    },
    activate(input, event) {
      const type = typeNameOf(input);
      return type === 'checkbox' || type === 'radio'
        ? activateCheck(input, event, type === 'radio')
        : activateButton(input, event);
    },
  },
);
include(Control, HTMLInputElement);
include(TextControl, HTMLInputElement);
reflectTarget(HTMLInputElement, 'popoverTargetElement', 'popovertarget');
