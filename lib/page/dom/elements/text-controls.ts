/** Text that can be selected and edited: `<textarea>`, and what `<input>` shares with it. */
import { fire } from '../../../web/events';
import { page } from '../../page-state';
import type { Element } from './element';
import { defineElement, HTMLElement } from './html-element';
import { dom, domError, include } from '../tree/native';
import { childText } from '../tree/node';
import { parseInteger } from '../tree/reflect';
import { Control, PROBLEMS, type Problems, RESET } from './controls';

export interface TextState {
  /** Set once the program or the user has given a value. Until then the markup decides. */
  value: string;
  isEditedByUser: boolean;
  start: number;
  end: number;
  direction: string;
  fireSelect: () => void;
}

export const textState = dom.stateOf as (field: Element) => Partial<TextState>;

/** The value as it is shown. The program may have put an accessor of its own on the element, which this passes by. */
export const RAW_VALUE = Symbol('raw value');

export type TextField = Element & { type: string; value: string; [RAW_VALUE](): string };

/** A new value puts the caret at its end. */
export function storeValue(field: TextField, value: string): void {
  const isNew = value !== field[RAW_VALUE]();
  const state = textState(field);
  state.value = value;
  state.isEditedByUser = false;
  if (isNew) state.start = state.end = value.length;
}

export function selectionOf(field: TextField): [start: number, end: number] {
  const { start = 0, end = 0 } = textState(field);
  const { length } = field[RAW_VALUE]();
  return [Math.min(start, length), Math.min(end, length)];
}

export function resetValue(field: Element): void {
  Object.assign(textState(field), { value: undefined, isEditedByUser: false });
}

export function lengthProblems(field: TextField): Problems {
  const { length } = field[RAW_VALUE]();
  if (!textState(field).isEditedByUser || length === 0) return {};
  const limit = (name: string) => parseInteger(dom.getAttribute(field, name)) ?? Number.NaN;
  return { tooLong: limit('maxlength') >= 0 && length > limit('maxlength'), tooShort: length < limit('minlength') };
}

const hasSelection = (field: TextField) =>
  ['textarea', 'text', 'search', 'url', 'tel', 'password'].includes(field.type);

function select(field: TextField, start: number, end: number, direction?: string): void {
  if (!hasSelection(field)) throw domError('InvalidStateError', `An input of type '${field.type}' has no selection.`);
  const last = Math.min(end >>> 0, field[RAW_VALUE]().length);
  moveSelection(field, Math.min(start >>> 0, last), last, direction);
}

/** The changes ahead of a frame make one event. */
function moveSelection(field: TextField, start: number, end: number, direction?: string): void {
  const state = textState(field);
  const [oldStart, oldEnd] = selectionOf(field);
  const isSame =
    start === oldStart && end === oldEnd && (direction === 'backward') === (state.direction === 'backward');
  Object.assign(state, { start, end, direction });
  if (isSame || !page.awaitsSelect) return;
  state.fireSelect ??= () => fire(field, 'select', { bubbles: true });
  require<typeof import('../../frames')>('../../frames').atStep('events', state.fireSelect);
}

/** A mixin. */
export abstract class TextControl extends HTMLElement {
  abstract type: string;
  abstract value: string;
  abstract [RAW_VALUE](): string;

  get selectionStart(): number | null {
    return hasSelection(this) ? selectionOf(this)[0] : null;
  }

  set selectionStart(start: number) {
    select(this, start, Math.max(start, selectionOf(this)[1]), textState(this).direction);
  }

  get selectionEnd(): number | null {
    return hasSelection(this) ? selectionOf(this)[1] : null;
  }

  set selectionEnd(end: number) {
    select(this, selectionOf(this)[0], end, textState(this).direction);
  }

  get selectionDirection(): string | null {
    return !hasSelection(this) ? null : textState(this).direction === 'backward' ? 'backward' : 'forward';
  }

  set selectionDirection(direction: string) {
    select(this, ...selectionOf(this), direction);
  }

  select(): void {
    moveSelection(this, 0, this[RAW_VALUE]().length);
  }

  setSelectionRange(start: number, end: number, direction: string | undefined = undefined): void {
    select(this, start, end, direction);
  }

  setRangeText(text: string, ...range: [start?: number, end?: number, mode?: string]): void {
    const [oldStart, oldEnd] = selectionOf(this);
    const [start = oldStart, end = oldEnd, mode = 'preserve'] = range;
    if (start > end) throw domError('IndexSizeError', 'The start of the range is after its end.');
    const old = this[RAW_VALUE]();
    const newEnd = Math.min(start, old.length) + `${text}`.length;
    const shift = (offset: number, inside: number) =>
      offset > end ? offset + newEnd - end : offset > start ? inside : offset;
    storeValue(this, `${old.slice(0, start)}${text}${old.slice(end)}`);
    if (mode === 'preserve') select(this, shift(oldStart, start), shift(oldEnd, newEnd));
    else select(this, mode === 'end' ? newEnd : start, mode === 'start' ? start : newEnd);
  }
}

export const TEXT_ATTRIBUTES =
  'name autocomplete dirName disabled? placeholder readOnly? required? maxLength:integer:-1 minLength:integer:-1';

const withLineFeeds = (text: string) => text.replace(/\r\n?/g, '\n');

export class HTMLTextAreaElement extends HTMLElement {
  get type(): string {
    return 'textarea';
  }

  get defaultValue(): string {
    return childText(this);
  }

  set defaultValue(text: string) {
    this.textContent = text;
  }

  get value(): string {
    return this[RAW_VALUE]();
  }

  set value(value: string | null) {
    storeValue(this, withLineFeeds(`${value === null ? '' : value}`));
  }

  get textLength(): number {
    return this[RAW_VALUE]().length;
  }

  [RAW_VALUE](): string {
    return textState(this).value ?? withLineFeeds(childText(this));
  }

  [RESET](): void {
    resetValue(this);
  }

  [PROBLEMS](): Problems {
    return { valueMissing: dom.hasAttribute(this, 'required') && this[RAW_VALUE]() === '', ...lengthProblems(this) };
  }
}
defineElement(HTMLTextAreaElement, `${TEXT_ATTRIBUTES} wrap cols:integer:20 rows:integer:2`, {
  cloned(copy, original) {
    textState(copy).value = textState(original).value;
  },
});
include(Control, HTMLTextAreaElement);
include(TextControl, HTMLTextAreaElement);
