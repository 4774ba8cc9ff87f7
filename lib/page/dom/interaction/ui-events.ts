/** The kinds of event that pages have. */
import { CustomEvent, defineLegacyInit, describeEvent, Event, MessageEvent } from '../../../web/events';
import { defineConstants } from '../../../web/webidl';
import { domError } from '../tree/native';

/** A field that holds any value. */
const ANY: unknown = null;
const MODIFIERS = { ctrlKey: false, shiftKey: false, altKey: false, metaKey: false };

/** Defines getters that follow from an event's other fields. */
function derive<Self>({ prototype }: { prototype: Self }, getters: Record<string, (event: Self) => unknown>): void {
  for (const [name, compute] of Object.entries(getters)) {
    function get(this: Self) {
      return compute(this);
    }
    Object.defineProperty(prototype, name, { get, enumerable: true, configurable: true });
  }
}

function getModifierState(this: typeof MODIFIERS, key: string): boolean {
  return { Control: this.ctrlKey, Shift: this.shiftKey, Alt: this.altKey, Meta: this.metaKey }[key] === true;
}

/** @global window */
export const UIEvent = describeEvent('UIEvent', Event, { view: ANY, detail: 0, which: 0 });
defineLegacyInit(UIEvent, ['view', 'detail']);

/** @global window */
export const FocusEvent = describeEvent('FocusEvent', UIEvent, { relatedTarget: ANY });

const POSITION = { screenX: 0, screenY: 0, clientX: 0, clientY: 0 };
const MOUSE = { ...POSITION, ...MODIFIERS, button: 0, buttons: 0, movementX: 0, movementY: 0, relatedTarget: ANY };
/** @global window */
export const MouseEvent = describeEvent('MouseEvent', UIEvent, MOUSE, { isMouse: true });
defineLegacyInit(
  MouseEvent,
  'view detail screenX screenY clientX clientY ctrlKey altKey shiftKey metaKey button relatedTarget'.split(' '),
);
for (const name of ['', 'page', 'offset', 'layer']) {
  derive(MouseEvent, {
    [name ? `${name}X` : 'x']: (event) => event.clientX,
    [name ? `${name}Y` : 'y']: (event) => event.clientY,
  });
}
derive(MouseEvent, { which: (event) => event.button + 1 });

/** @global window */
export const PointerEvent = describeEvent('PointerEvent', MouseEvent, {
  pointerId: 0,
  width: 1,
  height: 1,
  pressure: 0,
  tangentialPressure: 0,
  tiltX: 0,
  tiltY: 0,
  twist: 0,
  pointerType: '',
  isPrimary: false,
});

/** @global window */
export const WheelEvent = describeEvent('WheelEvent', MouseEvent, { deltaX: 0, deltaY: 0, deltaZ: 0, deltaMode: 0 });
defineConstants(WheelEvent, { DOM_DELTA_PIXEL: 0, DOM_DELTA_LINE: 1, DOM_DELTA_PAGE: 2 });

/** @global window */
export const DragEvent = describeEvent('DragEvent', MouseEvent, { dataTransfer: ANY });

const KEY = { key: '', code: '', location: 0, repeat: false, isComposing: false, charCode: 0, keyCode: 0 };
/** @global window */
export const KeyboardEvent = describeEvent('KeyboardEvent', UIEvent, { ...KEY, ...MODIFIERS });
defineLegacyInit(KeyboardEvent, 'view key location ctrlKey altKey shiftKey metaKey'.split(' '));
derive(KeyboardEvent, { which: (event) => event.keyCode });
for (const { prototype } of [MouseEvent, KeyboardEvent]) Object.assign(prototype, { getModifierState });

/** @global window */
export const InputEvent = describeEvent('InputEvent', UIEvent, {
  data: ANY,
  inputType: '',
  isComposing: false,
  dataTransfer: ANY,
});
/** @global window */
export const TextEvent = describeEvent('TextEvent', UIEvent, { data: '' });
/** @global window */
export const CompositionEvent = describeEvent('CompositionEvent', UIEvent, { data: '' });
/** @global window */
export const ClipboardEvent = describeEvent('ClipboardEvent', Event, { clipboardData: ANY });
/** @global window */
export const SubmitEvent = describeEvent('SubmitEvent', Event, { submitter: ANY });
/** @global window */
export const ToggleEvent = describeEvent('ToggleEvent', Event, { oldState: '', newState: '', source: ANY });
/** @global window */
export const CommandEvent = describeEvent('CommandEvent', Event, { command: '', source: ANY });
/** @global window */
export const StorageEvent = describeEvent('StorageEvent', Event, {
  key: ANY,
  oldValue: ANY,
  newValue: ANY,
  url: '',
  storageArea: ANY,
});

/** `document.createEvent`. */
export function createLegacyEvent(kind: string): Event {
  const classes = [
    Event,
    CustomEvent,
    MessageEvent,
    UIEvent,
    FocusEvent,
    MouseEvent,
    KeyboardEvent,
    CompositionEvent,
    TextEvent,
  ];
  const wanted = kind
    .toLowerCase()
    .replace(/^(html|svg)?events$/, 'event')
    .replace(/^(ui|mouse)events$/, '$1event');
  const Class = classes.find(({ name }) => name.toLowerCase() === wanted);
  if (!Class) throw domError('NotSupportedError', `The event type '${kind}' is not valid.`);
  return new Class('');
}
