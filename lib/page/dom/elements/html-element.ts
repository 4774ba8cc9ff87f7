/** The bases of HTML, SVG and MathML elements, and how an interface says what its elements react to. */
import { defineEventHandlers } from '../../../web/events';
import { GLOBAL_HANDLERS } from '../../handler-names';
import { defineInterface } from '../../../web/webidl';
import { defineWithoutLayout, Element } from './element';
import { dom, domError, HTML, include } from '../tree/native';
import { BEHAVIOUR, type Behaviour } from '../tree/facts';
import { MADE } from '../tree/node';
import { parseInteger, reflect } from '../tree/reflect';

/** `reflected` is a table for `reflect`. */
export function defineElement<Self extends object>(
  Interface: { name: string; prototype: Self },
  reflected = '',
  behaviour: Behaviour<Self> | undefined = undefined,
): void {
  defineInterface(Interface);
  reflect(Interface, reflected);
  if (behaviour) Object.defineProperty(Interface.prototype, BEHAVIOUR, { value: behaviour });
}

// Each late module is kept at hand, because `require` costs as much as the rest of these getters.
let declarations: typeof import('../style/declaration') | undefined;
let datasets: typeof import('../tree/dataset') | undefined;
const focus = () => require<typeof import('../interaction/focus')>('../interaction/focus');
const popovers = () => require<typeof import('../interaction/popovers')>('../interaction/popovers');

/** What HTML, SVG and MathML elements have in common. */
class Common extends Element {
  get dataset(): object {
    return (dom.stateOf<{ dataset: object }>(this).dataset ??= (datasets ??= require<
      typeof import('../tree/dataset')
    >('../tree/dataset')).datasetOf(this));
  }

  get style(): object {
    return (dom.stateOf<{ style: object }>(this).style ??= (declarations ??= require<
      typeof import('../style/declaration')
    >('../style/declaration')).inlineStyleOf(this));
  }

  set style(text: string) {
    (this.style as { cssText: string }).cssText = text;
  }

  get tabIndex(): number {
    return (
      parseInteger(dom.getAttribute(this, 'tabindex')) ??
      (this.matches('a, area, button, iframe, input, select, textarea, summary') ? 0 : -1)
    );
  }

  set tabIndex(value: number) {
    dom.setAttribute(this, 'tabindex', value | 0);
  }

  focus(): void {
    focus().focusOn(this);
  }

  blur(): void {
    focus().blur(this);
  }
}
reflect(Common, 'autofocus? nonce');

export function defineBase(Interface: { name: string; prototype: object }, reflected: string): void {
  defineElement(Interface, reflected);
  include(Common, Interface);
  defineEventHandlers(Interface.prototype, GLOBAL_HANDLERS);
}

/** @global window */
export class HTMLElement extends Element {
  constructor() {
    super(MADE, require<typeof import('./custom-elements')>('./custom-elements').elementFor(new.target));
  }

  click(): void {
    require<typeof import('../interaction/activation')>('../interaction/activation').click(this, false);
  }

  attachInternals(): object {
    return require<typeof import('./internals')>('./internals').attachInternals(this);
  }

  get innerText(): string {
    return require<typeof import('./inner-text')>('./inner-text').innerTextOf(this);
  }

  set innerText(text: string | null) {
    const lines = `${text === null ? '' : text}`.split(/\r\n|\r|\n/);
    const parts = lines.flatMap((line, index) => (index > 0 ? [dom.createElement(this, HTML, 'br'), line] : [line]));
    this.replaceChildren(...parts.filter((part) => part !== ''));
  }

  get contentEditable(): string {
    const value = dom.getAttribute(this, 'contenteditable')?.toLowerCase() ?? 'inherit';
    return ['true', 'false', 'plaintext-only'].includes(value) ? value : value ? 'inherit' : 'true';
  }

  set contentEditable(given: string) {
    const value = `${given}`.toLowerCase();
    if (value === 'inherit') dom.setPresence(this, 'contenteditable', false);
    else if (['true', 'false', 'plaintext-only'].includes(value)) dom.setAttribute(this, 'contenteditable', value);
    else throw domError('SyntaxError', `'${given}' is not one of 'true', 'false', 'plaintext-only' or 'inherit'.`);
  }

  get isContentEditable(): boolean {
    const decider = dom.closest<HTMLElement>(this, '[contenteditable]');
    return decider !== null && decider.contentEditable !== 'false';
  }

  get popover(): string | null {
    return popovers().kindOf(this);
  }

  set popover(kind: string | null) {
    if (kind == null) dom.setPresence(this, 'popover', false);
    else dom.setAttribute(this, 'popover', kind);
  }

  showPopover(options: { source?: Element } | undefined = undefined): void {
    popovers().setPopover(this, true, options?.source);
  }

  hidePopover(): void {
    popovers().setPopover(this, false);
  }

  togglePopover(options: boolean | { force?: boolean; source?: Element } | undefined = undefined): boolean {
    const { force, source } = typeof options === 'object' && options ? options : { force: options, source: undefined };
    return popovers().setPopover(this, force === undefined ? undefined : Boolean(force), source);
  }

  get offsetParent(): Element | null {
    const body =
      dom.closest(this, ':is(body, :root)') === this ? null : (this.ownerDocument as { body?: Element }).body;
    return (this.getClientRects().length > 0 && body) || null;
  }
}
defineBase(
  HTMLElement,
  `title lang accessKey autocapitalize enterKeyHint inputMode hidden? inert? dir:keyword:|ltr|rtl|auto
  draggable:switch:true|false|false spellcheck:switch:true|false|true translate:switch:yes|no|yes`,
);
defineWithoutLayout(HTMLElement.prototype, 'offsetTop offsetLeft offsetWidth offsetHeight');
