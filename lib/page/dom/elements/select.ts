/** `<select>` and its options. https://html.spec.whatwg.org/multipage/form-elements.html#the-select-element */
import { defineInterface } from '../../../web/webidl';
import {
  HTMLCollection,
  isIndex,
  liveCollection,
  liveSelection,
  lookUpMissing,
  makeIterable,
  namedItem,
} from '../tree/collections';
import { Element } from './element';
import { defineElement, HTMLElement } from './html-element';
import { collapseSpace, dom, HTML, include, ON_ELEMENTS, pageDocument } from '../tree/native';
import type { Node } from '../tree/node';
import { parseInteger } from '../tree/reflect';
import { Control, formOf, PROBLEMS, type Problems, RESET } from './controls';
import { isHtml, isDisabled } from '../tree/facts';

interface OptionState {
  selected: boolean;
  /** The program or the user has set it, so the attribute no longer does. */
  isDirty: boolean;
  /** When it was last selected or inserted as such. Of several in a list that takes one, the latest stays. */
  order: number;
}

interface SelectState {
  /** Its options have changed, and the choice has not been checked since. */
  isStale: boolean;
}

const optionState = dom.stateOf as (option: Element) => Partial<OptionState>;
const selectState = dom.stateOf as (select: Element) => Partial<SelectState>;
let lastOrder = 0;

function selectAround(node: Element): HTMLSelectElement | null {
  const parent = isHtml(node.parentNode, 'optgroup') ? node.parentElement?.parentNode : node.parentNode;
  return isHtml(parent, 'select') ? (parent as HTMLSelectElement) : null;
}

const OPTIONS = ':scope > option, :scope > optgroup > option';
const optionsIn = (select: Element) => dom.selectAll<HTMLOptionElement>(select, OPTIONS);
const takesMany = (select: Element) => dom.hasAttribute(select, 'multiple');

function markStale(select: Element | null): void {
  if (select) selectState(select).isStale = true;
}

/** Makes the choice legal when it is next read, so that adding options one by one takes linear time. */
function settle(select: Element | null): void {
  if (!select || !selectState(select).isStale) return;
  selectState(select).isStale = false;
  if (takesMany(select)) return;
  const options = optionsIn(select);
  const orderOf = (option: Element) => optionState(option).order ?? 0;
  const latest = options
    .filter((option) => optionState(option).selected)
    .sort((a, b) => orderOf(a) - orderOf(b))
    .at(-1);
  const isDropDown = (parseInteger(dom.getAttribute(select, 'size')) ?? 1) <= 1;
  const chosen = latest ?? (isDropDown ? options.find((option) => !isDisabled(option)) : undefined);
  for (const option of options) optionState(option).selected = option === chosen;
}

function isSelected(option: Element): boolean {
  settle(selectAround(option));
  return optionState(option).selected ?? false;
}

function setSelected(option: Element, selected: boolean, isDirty: boolean): void {
  const state = optionState(option);
  if (selected || state.selected) markStale(selectAround(option));
  Object.assign(state, { selected, isDirty, order: ++lastOrder });
}

/** Selects one option, or none. */
export function choose(select: Element, wanted: Element | undefined): void {
  for (const option of optionsIn(select)) optionState(option).selected = false;
  if (wanted) setSelected(wanted, true, true);
  selectState(select).isStale = false;
}

export class HTMLOptionElement extends HTMLElement {
  get selected(): boolean {
    return isSelected(this);
  }

  set selected(selected: boolean) {
    setSelected(this, Boolean(selected), true);
  }

  get text(): string {
    return collapseSpace(this.textContent);
  }

  set text(text: string) {
    this.textContent = text;
  }

  get value(): string {
    return dom.getAttribute(this, 'value') ?? this.text;
  }

  set value(value: string) {
    dom.setAttribute(this, 'value', value);
  }

  get label(): string {
    return dom.getAttribute(this, 'label') ?? this.text;
  }

  set label(label: string) {
    dom.setAttribute(this, 'label', label);
  }

  get index(): number {
    const select = selectAround(this);
    return select ? optionsIn(select).indexOf(this) : 0;
  }

  get form(): Element | null {
    const select = selectAround(this);
    return select && formOf(select);
  }
}
defineElement(HTMLOptionElement, 'disabled? defaultSelected=selected?', {
  attributeChanged(option, name, value) {
    if (name === 'selected' && !optionState(option).isDirty) setSelected(option, value !== null, false);
  },
});

/** @global window */
export function Option(
  text = '',
  value: string | undefined = undefined,
  defaultSelected = false,
  selected = false,
): Element {
  const option = dom.createElement(pageDocument(), HTML, 'option');
  option.textContent = text;
  if (value !== undefined) dom.setAttribute(option, 'value', value);
  dom.setPresence(option, 'selected', defaultSelected);
  setSelected(option, Boolean(selected), false);
  return option;
}
Option.prototype = HTMLOptionElement.prototype;

export class HTMLOptGroupElement extends HTMLElement {}
defineElement(HTMLOptGroupElement, 'label disabled?', { childrenChanged: (group) => markStale(selectAround(group)) });

export class HTMLDataListElement extends HTMLElement {
  get options(): HTMLCollection {
    return liveSelection(this, 'option', ON_ELEMENTS);
  }
}
defineElement(HTMLDataListElement);

const SELECT = Symbol('select');

/** @global window */
export class HTMLOptionsCollection extends HTMLCollection {
  declare [SELECT]: HTMLSelectElement;

  get selectedIndex(): number {
    return this[SELECT].selectedIndex;
  }

  set selectedIndex(index: number) {
    this[SELECT].selectedIndex = index;
  }

  add(option: Element, before: Element | number | null = null): void {
    this[SELECT].add(option, before);
  }

  remove(index: number): void {
    this[index]?.remove();
  }
}
Object.defineProperty(HTMLOptionsCollection.prototype, 'length', {
  ...Object.getOwnPropertyDescriptor(HTMLCollection.prototype, 'length'),
  set(this: HTMLOptionsCollection, length: number) {
    this[SELECT].length = length;
  },
});
defineInterface(HTMLOptionsCollection);

/** As in the standard, a greater length is ignored. */
const MOST_OPTIONS = 100_000;

export class HTMLSelectElement extends HTMLElement {
  get type(): string {
    return takesMany(this) ? 'select-multiple' : 'select-one';
  }

  get options(): HTMLCollection<HTMLOptionElement> {
    const options = liveCollection(this, OPTIONS, ON_ELEMENTS, () => optionsIn(this), HTMLOptionsCollection.prototype);
    return Object.defineProperty(options, SELECT, { value: this });
  }

  get selectedOptions(): HTMLCollection<HTMLOptionElement> {
    return dom.fixedList(
      HTMLCollection.prototype,
      optionsIn(this).filter(isSelected),
    ) as HTMLCollection<HTMLOptionElement>;
  }

  get length(): number {
    return this.options.length;
  }

  set length(length: number) {
    const options = optionsIn(this);
    for (const option of options.slice(length >>> 0)) option.remove();
    for (let i = options.length; i < length && length <= MOST_OPTIONS; i++) this.append(Option());
  }

  get selectedIndex(): number {
    return optionsIn(this).findIndex(isSelected);
  }

  set selectedIndex(index: number) {
    choose(this, optionsIn(this)[index | 0]);
  }

  get value(): string {
    return optionsIn(this).find(isSelected)?.value ?? '';
  }

  set value(value: string) {
    choose(
      this,
      optionsIn(this).find((option) => option.value === `${value}`),
    );
  }

  item(index: number): Element | null {
    return this.options.item(index);
  }

  namedItem(name: string): Element | null {
    return namedItem(this.options, name);
  }

  add(option: Element, before: Element | number | null = null): void {
    const next: Node | null = typeof before === 'number' ? this.options.item(before) : before;
    (next?.parentNode ?? this).insertBefore(option, next);
  }

  [RESET](): void {
    for (const option of optionsIn(this)) setSelected(option, dom.hasAttribute(option, 'selected'), false);
    markStale(this);
  }

  [PROBLEMS](): Problems {
    const [first] = optionsIn(this);
    const chosen = optionsIn(this).filter(
      (option) => isSelected(option) && (option !== first || option.value || takesMany(this)),
    );
    return { valueMissing: dom.hasAttribute(this, 'required') && chosen.length === 0 };
  }
}
HTMLSelectElement.prototype.remove = function (this: HTMLSelectElement, ...index: number[]) {
  Element.prototype.remove.call(index.length > 0 ? (this.options[index[0]] ?? Option()) : this);
};
defineElement<Element>(HTMLSelectElement, 'name autocomplete disabled? multiple? required? size:integer', {
  childrenChanged: markStale,
  cloned: markStale,
  attributeChanged(select, name) {
    if (name === 'multiple' || name === 'size') markStale(select);
  },
});
include(Control, HTMLSelectElement);
makeIterable(HTMLSelectElement, false);
lookUpMissing(HTMLSelectElement, (select, name) => (isIndex(name) ? select.options[Number(name)] : undefined));
