/** https://html.spec.whatwg.org/multipage/custom-elements.html#element-internals */
import { defineInterface, illegalConstructor } from '../../../web/webidl';
import { customControls, shadowRootOf } from '../tree/facts';
import { dom, domError } from '../tree/native';
import { Control, ENTRIES, MESSAGES, PROBLEMS, type Problems, type ValidityState, validate } from './controls';
import { mayHaveInternals } from './custom-elements';
import { ARIA, type Element } from './element';

const stateOf = dom.stateOf as (element: Element) => { internals?: ElementInternals; states?: Set<string> };

const CREATE = Symbol('create');

/** @global window */
export class ElementInternals {
  #element: Element;
  #problems: Problems = {};
  #message = '';
  #value: string | [string, string][] | null = null;

  constructor(key: symbol, element: Element) {
    if (key !== CREATE) throw illegalConstructor();
    this.#element = element;
    if (!customControls.includes(element.localName)) return;
    Object.defineProperties(element, {
      [PROBLEMS]: { value: () => this.#problems },
      [ENTRIES]: { value: () => this.#entries() },
    });
  }

  #entries(): [string, string][] {
    const name = dom.getAttribute(this.#element, 'name');
    if (Array.isArray(this.#value)) return this.#value;
    return name && this.#value !== null ? [[name, this.#value]] : [];
  }

  #control(): Control {
    if (customControls.includes(this.#element.localName)) return this.#element as Control;
    throw domError('NotSupportedError', 'The target element is not a form-associated custom element.');
  }

  get shadowRoot(): object | null {
    return shadowRootOf(this.#element);
  }

  get states(): Set<string> {
    return (stateOf(this.#element).states ??= new Set());
  }

  get form(): object | null {
    return Reflect.get(Control.prototype, 'form', this.#control());
  }

  get labels(): object {
    return Reflect.get(Control.prototype, 'labels', this.#control());
  }

  get willValidate(): boolean {
    return (
      Reflect.get(Control.prototype, 'willValidate', this.#control()) && !dom.hasAttribute(this.#element, 'readonly')
    );
  }

  get validity(): ValidityState {
    return Reflect.get(Control.prototype, 'validity', this.#control());
  }

  get validationMessage(): string {
    this.#control();
    return this.#message;
  }

  setFormValue(value: unknown): void {
    this.#control();
    const kind = (value as { [Symbol.toStringTag]?: string } | null)?.[Symbol.toStringTag];
    if (kind === 'FormData') this.#value = [...(value as Iterable<[string, string]>)];
    else this.#value = value == null ? null : kind === 'File' ? (value as string) : `${value}`;
  }

  setValidity(flags: Problems | null = {}, message = ''): void {
    this.#control();
    const names = (Object.keys(MESSAGES) as (keyof Problems)[]).filter((name) => flags?.[name]);
    if (names.length > 0 && !message) throw new TypeError('The message must not be empty if a flag is true.');
    this.#problems = Object.fromEntries(names.map((name) => [name, true]));
    this.#message = names.length > 0 ? `${message}` : '';
  }

  checkValidity(): boolean {
    return validate(this.#control());
  }

  reportValidity(): boolean {
    return validate(this.#control());
  }
}
defineInterface(ElementInternals);
// Nothing reads these but the element itself, since there is no accessibility tree.
for (const name of ['role', ...ARIA.split(/\s+/).map((word) => `aria${word}`)])
  Object.defineProperty(ElementInternals.prototype, name, { value: null, writable: true, configurable: true });

export function attachInternals(element: Element): ElementInternals {
  if (!mayHaveInternals(element) || stateOf(element).internals)
    throw domError('NotSupportedError', 'Only a custom element can attach ElementInternals, and only once.');
  return (stateOf(element).internals = new ElementInternals(CREATE, element));
}
