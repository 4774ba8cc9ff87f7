/** The pseudo-classes that depend on more than the tree. https://html.spec.whatwg.org/multipage/semantics-other.html#pseudo-classes */
import { currentSite } from '../../../web/url/site';
import type { Element } from '../elements/element';
import type { Control, Field } from '../elements/controls';
import { dom, MAY_UPGRADE, SHADOW_ROOT } from '../tree/native';
import { type Node, parentOrHost } from '../tree/node';
import { hooks } from '../tree/reactions';
import { isHtml, isDisabled, orCustomControls, validatedOf } from '../tree/facts';

/** Where the user's pointer is, and which element has asked for its events while its button is down. */
export const pointer = { over: null as Element | null, isDown: false, captor: null as Element | null };

const is = (element: Element, selector: string) => dom.specificity(element, selector) >= 0;
const focus = () => require<typeof import('./focus')>('./focus');
const focused = () => focus().focusedElement();
const asInput = (element: Element) =>
  element as Field & { checked: boolean; indeterminate: boolean; selected: boolean };

function holds(element: Element, inner: Node | null): boolean {
  let node = inner;
  while (node && node !== element) node = parentOrHost(node);
  return node !== null;
}

/** A shadow host has the focus while something in its shadow tree does. */
function hasFocus(element: Element): boolean {
  let node = focused();
  while (node && node !== element)
    node = dom.flagsOf(node.getRootNode()) & SHADOW_ROOT ? dom.hostOf(node.getRootNode()) : null;
  return node !== null;
}

/** Undefined for an element that is neither valid nor invalid. */
function validityOf(element: Element): boolean | undefined {
  if (is(element, 'form, fieldset'))
    return dom
      .selectAll(element, orCustomControls('input, select, textarea'))
      .every((each) => validityOf(each) !== false);
  const control = validatedOf(element);
  return control.willValidate ? control.validity.valid : undefined;
}

/** Undefined for an element that has no range. */
function isOutOfRange(element: Element): boolean | undefined {
  const { validity, willValidate } = element as Control;
  return is(element, 'input:is([min], [max])') && willValidate
    ? validity.rangeOverflow || validity.rangeUnderflow
    : undefined;
}

const isWritable = (element: Element) =>
  is(element, 'input, textarea')
    ? is(
        element,
        ':not([readonly], :disabled, [type=checkbox], [type=radio], [type=button], [type=submit], [type=hidden])',
      )
    : (element as { isContentEditable?: boolean }).isContentEditable === true;

const isLink = (element: Element) => is(element, 'a[href], area[href]');
const inherited = (element: Element, name: string) =>
  dom.closest(element, `[${name}]`)?.getAttribute(name)?.toLowerCase();

const TESTS: Record<string, (element: Element, argument: string) => boolean> = {
  'any-link': isLink,
  link: isLink,
  checked: (element) =>
    isHtml(element, 'option')
      ? asInput(element).selected
      : is(element, 'input:is([type=checkbox], [type=radio])') && asInput(element).checked,
  default: (element) => is(element, 'option[selected], input:is([type=checkbox], [type=radio])[checked]'),
  defined: (element) => !(dom.flagsOf(element) & MAY_UPGRADE),
  disabled: isDisabled,
  enabled: (element) =>
    is(element, orCustomControls('button, input, select, textarea, optgroup, option, fieldset')) &&
    !isDisabled(element),
  focus: hasFocus,
  'focus-visible': (element) => element === focused(),
  'focus-within': (element) => holds(element, focused()),
  hover: (element) => holds(element, pointer.over),
  indeterminate: (element) =>
    is(element, 'progress:not([value])') || (is(element, 'input[type=checkbox]') && asInput(element).indeterminate),
  valid: (element) => validityOf(element) === true,
  invalid: (element) => validityOf(element) === false,
  'in-range': (element) => isOutOfRange(element) === false,
  'out-of-range': (element) => isOutOfRange(element) === true,
  modal: (element) => focus().modals.includes(element),
  'popover-open': (element) => dom.stateOf<{ isShowing: boolean }>(element).isShowing === true,
  open: (element) => is(element, ':is(details, dialog)[open]'),
  optional: (element) => is(element, ':is(input, select, textarea):not([required])'),
  required: (element) => is(element, ':is(input, select, textarea)[required]'),
  'placeholder-shown': (element) => is(element, ':is(input, textarea)[placeholder]') && asInput(element).value === '',
  'read-write': isWritable,
  'read-only': (element) => !isWritable(element),
  target: (element) => element.id !== '' && currentSite().url.endsWith(`#${encodeURI(element.id)}`),
  state: (element, name) => dom.stateOf<{ states: Set<string> }>(element).states?.has(name) === true,
  lang: (element, wanted) => `${inherited(element, 'lang') ?? ''}-`.startsWith(`${wanted.toLowerCase()}-`),
  dir: (element, wanted) => (inherited(element, 'dir') === 'rtl' ? 'rtl' : 'ltr') === wanted,
};

export const matchesState = (element: Element, name: string, argument: string): boolean =>
  hooks.pastState?.(element, name) ?? TESTS[name](element, argument);
