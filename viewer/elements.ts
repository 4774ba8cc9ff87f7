/** Makes elements. The program's text only ever becomes text nodes. */

export type Child = Node | string | false | undefined;
type Attributes = Record<string, string | number | boolean | undefined | ((event: Event) => void)>;

function fill<Made extends Element>(element: Made, attributes: Attributes, children: Child[]): Made {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name.slice('on'.length), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  element.append(...(children.filter(Boolean) as (Node | string)[]));
  return element;
}

/** `selector` is a tag with classes, such as `div.frame`. */
export function html(selector: string, attributes: Attributes = {}, ...children: Child[]): HTMLElement {
  const [tag, ...classes] = selector.split('.');
  return fill(document.createElement(tag), { class: classes.join(' ') || undefined, ...attributes }, children);
}

export function svg(tag: string, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

export function byId<Found extends HTMLElement = HTMLElement>(id: string): Found {
  return document.getElementById(id) as Found;
}

export function show(where: string | HTMLElement, ...children: Child[]): void {
  (typeof where === 'string' ? byId(where) : where).replaceChildren(...(children.filter(Boolean) as (Node | string)[]));
}

/** Names a control that has no text. */
export function label(id: string, text: string): void {
  byId(id).title = text;
  byId(id).setAttribute('aria-label', text);
}

/** In pixels. */
export function remSize(): number {
  return Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
}

const OWN_BACKTICK = '\ue000';

/** Keeps the backticks in the program's text from marking code in a sentence. */
export function quoted(text: string): string {
  return text.replaceAll('`', OWN_BACKTICK);
}

/** Backticks mark code. */
export function sentence(text: string): Child[] {
  return text
    .split('`')
    .map((part, index) => (index % 2 ? html('code', {}, part.replaceAll(OWN_BACKTICK, '`')) : part));
}

export function note(text: string): HTMLElement {
  return html('p.note', {}, text);
}

/** Scrolls one panel, and never the page, until the element is in sight. */
export function reveal(panel: HTMLElement, element: Element | null | undefined): void {
  if (!element) return;
  const outer = panel.getBoundingClientRect();
  const inner = element.getBoundingClientRect();
  if (inner.top >= outer.top && inner.bottom <= outer.bottom) return;
  panel.scrollTop += inner.top - outer.top - Math.max(0, outer.height - inner.height) / 3;
}
