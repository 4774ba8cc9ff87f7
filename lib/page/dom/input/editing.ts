/** What keys do to text. */
import { fire } from '../../../web/events';
import { click } from '../interaction/activation';
import type { Element } from '../elements/element';
import { formOf } from '../elements/controls';
import { RAW_VALUE, selectionOf, type TextField, textState } from '../elements/text-controls';
import { commitEdit, noteEdit } from '../interaction/focus';
import type { HTMLElement } from '../elements/html-element';
import { dom } from '../tree/native';
import { isText } from '../tree/node';
import { parseInteger } from '../tree/reflect';
import { InputEvent, TextEvent } from '../interaction/ui-events';
import { isHtml, isDisabled } from '../tree/facts';

export const TRAVELS = { bubbles: true, cancelable: true, composed: true, view: globalThis };

export function isTextField(element: Element): element is TextField {
  if (isHtml(element, 'textarea')) return true;
  return (
    isHtml(element, 'input') &&
    require<typeof import('../elements/input')>('../elements/input').typeOf(element).isText === true
  );
}

function replaceRange(field: TextField, [start, end]: [number, number], text: string): void {
  const old = field[RAW_VALUE]();
  const caret = start + text.length;
  noteEdit(field);
  const value = old.slice(0, start) + text + old.slice(end);
  Object.assign(textState(field), { value, isEditedByUser: true, start: caret, end: caret });
}

/** Returns false if there is no room. */
function insertInField(field: TextField, text: string): boolean {
  const [start, end] = selectionOf(field);
  const length = field[RAW_VALUE]().length - (end - start) + text.length;
  const most = field.type === 'number' ? -1 : (parseInteger(dom.getAttribute(field, 'maxlength')) ?? -1);
  if ((most >= 0 && length > most) || (field.type === 'number' && !/[\d.eE+-]/.test(text))) return false;
  replaceRange(field, [start, end], text);
  return true;
}

export const isEditable = (element: Element): boolean =>
  isTextField(element)
    ? !dom.hasAttribute(element, 'readonly') && !isDisabled(element)
    : (element as HTMLElement).isContentEditable;

/** The place one character further on, or back. */
function step(value: string, from: number, isForward: boolean): number {
  const passed = isForward ? /^./su.exec(value.slice(from)) : /.$/su.exec(value.slice(0, from));
  return from + (passed?.[0].length ?? 0) * (isForward ? 1 : -1);
}

/** Outside a field the caret is at the end of the text. */
export function deleteText(element: Element, isForward: boolean): void {
  const edit = { ...TRAVELS, inputType: isForward ? 'deleteContentForward' : 'deleteContentBackward' };
  if (!isEditable(element) || !fire(element, new InputEvent('beforeinput', edit))) return;
  if (isTextField(element)) {
    const [start, end] = selectionOf(element);
    const other = start === end ? step(element[RAW_VALUE](), start, isForward) : end;
    if (other === start) return;
    replaceRange(element, [Math.min(start, other), Math.max(start, other)], '');
  } else {
    const last = element.lastChild;
    if (isForward || !isText(last) || !last.data) return;
    last.data = last.data.slice(0, step(last.data, last.data.length, false));
  }
  fire(element, new InputEvent('input', { ...edit, cancelable: false }));
}

export function selectAll(field: TextField): void {
  Object.assign(textState(field), { start: 0, end: field[RAW_VALUE]().length });
}

/** With Shift, the selection grows on the side that the key points to. */
export function moveCaret(field: TextField, key: string, extendsSelection: boolean): void {
  const value = field[RAW_VALUE]();
  const [start, end] = selectionOf(field);
  const isForward = key === 'ArrowRight' || key === 'End';
  let to = isForward ? end : start;
  if (key === 'Home') to = value.slice(0, start).lastIndexOf('\n') + 1;
  else if (key === 'End') to = `${value}\n`.indexOf('\n', end);
  else if (start === end || extendsSelection) to = step(value, to, isForward);
  Object.assign(textState(field), extendsSelection ? { [isForward ? 'end' : 'start']: to } : { start: to, end: to });
}

export function insertText(element: Element, text: string): void {
  const isField = isTextField(element);
  if (!isEditable(element)) return;
  const edit = text === '\n' ? { inputType: 'insertLineBreak' } : { inputType: 'insertText', data: text };
  if (!fire(element, new InputEvent('beforeinput', { ...TRAVELS, ...edit }))) return;
  if (text === '\n' && isHtml(element, 'input')) {
    commitEdit();
    submitImplicitly(element);
    return;
  }
  if (!fire(element, new TextEvent('textInput', { ...TRAVELS, data: text }))) return;
  if (isField && !insertInField(element, text)) return;
  if (!isField && isText(element.lastChild)) element.lastChild.data += text;
  else if (!isField) element.append(text);
  fire(element, new InputEvent('input', { ...TRAVELS, ...edit, cancelable: false }));
}

/** https://html.spec.whatwg.org/multipage/form-control-infrastructure.html#implicit-submission */
export function submitImplicitly(input: Element): void {
  const form = formOf(input);
  if (!form) return;
  const { isSubmitButton, ownedBy, submitForm }: typeof import('../elements/form') = require('../elements/form');
  const button = ownedBy(form, 'button, input').find(isSubmitButton);
  if (button) click(button, true);
  else if (ownedBy(form, 'input').filter(isTextField).length <= 1) submitForm(form, null);
}
