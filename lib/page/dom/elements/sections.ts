/** Containers with a little behaviour of their own. */
import { fire } from '../../../web/events';
import { WINDOW_HANDLERS } from '../../handler-names';
import type { Element } from './element';
import { defineElement, HTMLElement } from './html-element';
import { dom, domError } from '../tree/native';
import { childText, type DocumentFragment } from '../tree/node';

const loop = binding('loop');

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

/** Changes in one task make one event. */
function queueToggle(element: Element, name: string, value: string | null, old: string | null): void {
  const state = dom.stateOf<{ isToggling: boolean }>(element);
  if (name !== 'open' || (value === null) === (old === null) || state.isToggling) return;
  state.isToggling = true;
  loop.queueTask('dom', 'toggle', () => {
    const { ToggleEvent }: typeof import('../interaction/ui-events') = require('../interaction/ui-events');
    const [oldState, newState] = [old !== null, dom.hasAttribute(element, 'open')].map((open) =>
      open ? 'open' : 'closed',
    );
    state.isToggling = false;
    fire(element, new ToggleEvent('toggle', { oldState, newState }));
  });
}

export class HTMLDetailsElement extends HTMLElement {}
defineElement(HTMLDetailsElement, 'open? name', { attributeChanged: queueToggle });

interface DialogState {
  returnValue: string;
  isModal: boolean;
  opener: Element | null;
}

const dialogState = dom.stateOf as (dialog: Element) => Partial<DialogState>;
const focus = () => require<typeof import('../interaction/focus')>('../interaction/focus');

function show(dialog: Element, isModal: boolean): void {
  const state = dialogState(dialog);
  const isOpen = dom.hasAttribute(dialog, 'open');
  if (isOpen ? Boolean(state.isModal) !== isModal : isModal && !dialog.isConnected) {
    throw domError(
      'InvalidStateError',
      isOpen ? 'The dialog is already open in the other mode.' : 'The dialog is not in a document.',
    );
  }
  if (isOpen) return;
  Object.assign(state, { isModal, opener: focus().focusedElement() });
  dom.setPresence(dialog, 'open', true);
  focus().focusOn(focus().firstFocusableIn(dialog) ?? dialog);
}

export class HTMLDialogElement extends HTMLElement {
  get returnValue(): string {
    return dialogState(this).returnValue ?? '';
  }

  set returnValue(value: string) {
    dialogState(this).returnValue = `${value}`;
  }

  show(): void {
    show(this, false);
  }

  showModal(): void {
    show(this, true);
  }

  close(result: string | undefined = undefined): void {
    if (!dom.hasAttribute(this, 'open')) return;
    const { opener } = dialogState(this);
    dom.setPresence(this, 'open', false);
    if (result !== undefined) this.returnValue = result;
    focus().moveFocus(opener ?? null);
    loop.queueTask('dom', 'close', () => fire(this, 'close'));
  }

  requestClose(result: string | undefined = undefined): void {
    if (dom.hasAttribute(this, 'open') && fire(this, 'cancel', { cancelable: true })) this.close(result);
  }
}
defineElement(HTMLDialogElement, 'open?', { attributeChanged: queueToggle });
