/** The keys of `--type` and `--press`, with what each does by default. */
import { fire } from '../../../web/events';
import type { Element } from '../elements/element';
import type { HTMLOptionElement } from '../elements/select';
import { click } from '../interaction/activation';
import { closeTopmost } from '../interaction/dismissal';
import { focusedElement, focusTargetOf, moveFocus } from '../interaction/focus';
import { KeyboardEvent } from '../interaction/ui-events';
import { isHtml, shadowRootOf } from '../tree/facts';
import { dom, pageDocument } from '../tree/native';
import {
  deleteText,
  insertText,
  isEditable,
  isTextField,
  moveCaret,
  selectAll,
  submitImplicitly,
  TRAVELS,
} from './editing';
import { type Key, keyFor, type Modifier, parseChord } from './keys';
import { pickOption } from './pointer';

type Held = Partial<Record<Modifier['flag'], boolean>>;

const target = (): Element => focusedElement() ?? pageDocument().body ?? (pageDocument().documentElement as Element);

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
  else insertText(element, character);
}

/** The elements under `parent` as they are drawn: through shadow trees and slots. */
function drawnIn(parent: Element): Element[] {
  const assigned = isHtml(parent, 'slot')
    ? (parent as Element & { assignedElements(): Element[] }).assignedElements()
    : [];
  const children = assigned.length > 0 ? assigned : ([...(shadowRootOf(parent) ?? parent).children] as Element[]);
  return children.flatMap((child) => [child, ...drawnIn(child)]);
}

/** What takes the keys of a person who types into the element. A component's field lies inside it. */
export function fieldOf(element: Element): Element {
  if (focusTargetOf(element)) return element;
  return drawnIn(element).find((each) => isEditable(each) && focusTargetOf(each)) ?? element;
}

const tabIndexOf = (element: Element) => (element as Element & { tabIndex: number }).tabIndex;

/** Past the last stop the focus leaves the page. https://html.spec.whatwg.org/#sequential-focus-navigation */
function tab(isBackward: boolean): void {
  const from = focusedElement();
  const rank = (element: Element) => Math.max(tabIndexOf(element), 0) || Number.MAX_SAFE_INTEGER;
  const isStop = (element: Element) =>
    focusTargetOf(element) === element &&
    (tabIndexOf(element) >= 0 || element.matches('[contenteditable]:not([tabindex])'));
  const stops = drawnIn(pageDocument().documentElement as Element)
    .filter((element) => element === from || isStop(element))
    .sort((first, second) => rank(first) - rank(second));
  const next = from ? stops[stops.indexOf(from) + (isBackward ? -1 : 1)] : stops.at(isBackward ? -1 : 0);
  if (next && isHtml(next, 'input') && isTextField(next)) selectAll(next);
  moveFocus(next ?? null);
}

function stepThroughOptions(select: Element, isForward: boolean): void {
  const options = dom.selectAll<HTMLOptionElement>(select, 'option:enabled');
  const next = options[options.findIndex((option) => option.selected) + (isForward ? 1 : -1)];
  if (next) pickOption(next);
}

/** What a key does that gives no character. */
function actOnCommand(key: string, held: Held): void {
  const element = target();
  const field = isTextField(element) ? element : undefined;
  if (key === 'Tab') tab(held.shiftKey === true);
  else if (key === 'Escape') closeTopmost();
  else if (key === 'Backspace' || key === 'Delete') deleteText(element, key === 'Delete');
  else if (field && held.ctrlKey && key === 'a') selectAll(field);
  else if (field && /^(?:ArrowLeft|ArrowRight|Home|End)$/.test(key)) moveCaret(field, key, held.shiftKey === true);
  else if (isHtml(element, 'select') && key.startsWith('Arrow')) stepThroughOptions(element, /Down|Right/.test(key));
}

const fireKey = (type: string, init: object) => fire(target(), new KeyboardEvent(type, { ...TRAVELS, ...init }));

function pressKey(pressed: Key, held: Held): void {
  const { key, keyCode } = pressed;
  const init = { ...pressed, ...held };
  const isCommand = (key.length > 1 && key !== 'Enter') || held.ctrlKey || held.altKey || held.metaKey;
  const charCode = key === 'Enter' ? keyCode : key.charCodeAt(0);
  const isPressed = fireKey('keydown', init);
  if (isPressed && isCommand) actOnCommand(key, held);
  else if (isPressed && fireKey('keypress', { ...init, charCode, keyCode: charCode }))
    actOnPress(key === 'Enter' ? '\n' : key);
  const element = target();
  const isReleased = fireKey('keyup', init);
  if (key === ' ' && isPressed && isReleased && element.matches(`${BUTTONS}, [type=checkbox], [type=radio]`))
    click(element, true);
}

export function typeCharacter(character: string): void {
  const key = keyFor(character);
  // What is on no key arrives as it does from an input method.
  if (key) pressKey(key, {});
  else insertText(target(), character);
}

export function pressChord(chord: string): void {
  const { modifiers, key } = parseChord(chord);
  const held: Held = {};
  for (const modifier of modifiers)
    fireKey('keydown', { ...modifier, ...Object.assign(held, { [modifier.flag]: true }) });
  pressKey(key, held);
  for (const modifier of modifiers.toReversed())
    fireKey('keyup', { ...modifier, ...Object.assign(held, { [modifier.flag]: false }) });
}
