/** Containers with a little behaviour of their own. */
import { WINDOW_HANDLERS } from '../../handler-names';
import { defineElement, HTMLElement } from './html-element';
import { dom } from '../tree/native';
import { childText, type DocumentFragment } from '../tree/node';

export class HTMLBodyElement extends HTMLElement {}
for (const type of WINDOW_HANDLERS) {
  const name = `on${type}`;
  Object.defineProperty(HTMLBodyElement.prototype, name, {
    get: () => Reflect.get(globalThis, name),
    set: (handler) => Reflect.set(globalThis, name, handler),
    configurable: true,
  });
}
defineElement(HTMLBodyElement);

export class HTMLTitleElement extends HTMLElement {
  get text(): string {
    return childText(this);
  }

  set text(text: string) {
    this.textContent = text;
  }
}
defineElement(HTMLTitleElement);

export class HTMLTemplateElement extends HTMLElement {
  get content(): DocumentFragment | null {
    return dom.innerOf(this);
  }
}
defineElement(HTMLTemplateElement);

export class HTMLDetailsElement extends HTMLElement {}
defineElement(HTMLDetailsElement, 'open? name', {
  attributeChanged(details, name, value, old) {
    if (name !== 'open' || (value === null) === (old === null)) return;
    require<typeof import('../interaction/toggles')>('../interaction/toggles').queueToggle(details, value !== null);
  },
});
