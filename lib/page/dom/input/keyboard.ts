/** One key of `--type`, on a US keyboard, with what it does by default. */
import { fire } from '../../../web/events';
import { click } from '../interaction/activation';
import type { Element } from '../elements/element';
import { formOf } from '../elements/controls';
import type { HTMLOptionElement } from '../elements/select';
import { RAW_VALUE, selectionOf, type TextField, textState } from '../elements/text-controls';
import { commitEdit, focusedElement, noteEdit } from '../interaction/focus';
import type { HTMLElement } from '../elements/html-element';
import { dom, pageDocument } from '../tree/native';
import { isText } from '../tree/node';
import { parseInteger } from '../tree/reflect';
import { InputEvent, KeyboardEvent, TextEvent } from '../interaction/ui-events';
import { pickOption } from './user-input';
import { isHtml, isDisabled } from '../tree/facts';

/** The keys that are no letter or digit: their characters, their `code` and their `keyCode`. */
const KEYS: [characters: string, code: string, keyCode: number][] = [
  ['\n\r', 'Enter', 13],
  [' ', 'Space', 32],
  [';:', 'Semicolon', 186],
  ['=+', 'Equal', 187],
  [',<', 'Comma', 188],
  ['-_', 'Minus', 189],
  ['.>', 'Period', 190],
  ['/?', 'Slash', 191],
  ['`~', 'Backquote', 192],
  ['[{', 'BracketLeft', 219],
  ['\\|', 'Backslash', 220],
  [']}', 'BracketRight', 221],
  ['\'"', 'Quote', 222],
];

function keyFor(character: string): { code: string; keyCode: number } | undefined {
  const digit = Math.max('0123456789'.indexOf(character), ')!@#$%^&*('.indexOf(character));
  if (digit >= 0) return { code: `Digit${digit}`, keyCode: 48 + digit };
  if (/^[a-z]$/i.test(character))
    return { code: `Key${character.toUpperCase()}`, keyCode: character.toUpperCase().charCodeAt(0) };
  const found = KEYS.find(([characters]) => characters.includes(character));
  return found && { code: found[1], keyCode: found[2] };
}

const TRAVELS = { bubbles: true, cancelable: true, composed: true, view: globalThis };
const target = (): Element => focusedElement() ?? pageDocument().body ?? (pageDocument().documentElement as Element);

function isTextField(element: Element): element is TextField {
  if (isHtml(element, 'textarea')) return true;
  return (
    isHtml(element, 'input') &&
    require<typeof import('../elements/input')>('../elements/input').typeOf(element).isText === true
  );
}

/** Returns false if there is no room. */
function insertInField(field: TextField, text: string): boolean {
  const [start, end] = selectionOf(field);
  const old = field[RAW_VALUE]();
  const value = old.slice(0, start) + text + old.slice(end);
  const most = field.type === 'number' ? -1 : (parseInteger(dom.getAttribute(field, 'maxlength')) ?? -1);
  if ((most >= 0 && value.length > most) || (field.type === 'number' && !/[\d.eE+-]/.test(text))) return false;
  noteEdit(field);
  Object.assign(textState(field), {
    value,
    isEditedByUser: true,
    start: start + text.length,
    end: start + text.length,
  });
  return true;
}

function insertText(text: string): void {
  const element = target();
  const isField = isTextField(element);
  if (
    isField ? dom.hasAttribute(element, 'readonly') || isDisabled(element) : !(element as HTMLElement).isContentEditable
  )
    return;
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
function submitImplicitly(input: Element): void {
  const form = formOf(input);
  if (!form) return;
  const { isSubmitButton, ownedBy, submitForm }: typeof import('../elements/form') = require('../elements/form');
  const button = ownedBy(form, 'button, input').find(isSubmitButton);
  if (button) click(button, true);
  else if (ownedBy(form, 'input').filter(isTextField).length <= 1) submitForm(form, null);
}

/** What has been typed at a list, which picks the first option that starts with it. */
let search = { select: null as Element | null, text: '' };

function typeAhead(select: Element, character: string): void {
  search = { select, text: (search.select === select ? search.text : '') + character.toLowerCase() };
  const options = dom.selectAll<HTMLOptionElement>(select, 'option:enabled');
  const found = options.find((option) => option.label.toLowerCase().startsWith(search.text));
  if (found) pickOption(found);
}

const BUTTONS = 'button, summary, input:is([type=submit], [type=reset], [type=button], [type=image])';

function actOnPress(character: string): void {
  const element = target();
  if (character === '\n' && element.matches(`${BUTTONS}, a[href]`)) click(element, true);
  else if (character === '\n' && isHtml(element, 'input') && !isTextField(element)) submitImplicitly(element);
  else if (isHtml(element, 'select')) typeAhead(element, character);
  else insertText(character);
}

export function pressKey(typed: string): void {
  const known = keyFor(typed);
  // What is on no key arrives as it does from an input method.
  if (!known) {
    insertText(typed);
    return;
  }
  const isEnter = known.code === 'Enter';
  const init = { ...TRAVELS, ...known, key: isEnter ? 'Enter' : typed };
  const charCode = isEnter ? known.keyCode : typed.charCodeAt(0);
  const isPressed = fire(target(), new KeyboardEvent('keydown', init));
  if (isPressed && fire(target(), new KeyboardEvent('keypress', { ...init, charCode, keyCode: charCode })))
    actOnPress(isEnter ? '\n' : typed);
  const element = target();
  const isReleased = fire(element, new KeyboardEvent('keyup', init));
  if (typed === ' ' && isPressed && isReleased && element.matches(`${BUTTONS}, [type=checkbox], [type=radio]`))
    click(element, true);
}
