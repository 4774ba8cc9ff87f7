/** Plays `--click` and `--type`. */
import type { UserInput } from '../../../base/host';
import { fire } from '../../../web/events';
import type { Element } from '../elements/element';
import { fireInputAndChange } from '../elements/controls';
import { focusOn, focusTargetOf, moveFocus } from '../interaction/focus';
import { dom, pageDocument } from '../tree/native';
import { isElement, type Node, parentOrHost } from '../tree/node';
import { pointer } from '../interaction/pseudo-classes';
import { MouseEvent, PointerEvent } from '../interaction/ui-events';
import { isHtml, isDisabled } from '../tree/facts';

const loop = binding('loop');

function find({ action, selector }: UserInput): Element {
  let element: Element | null;
  try {
    element = dom.selectFirst(pageDocument(), selector);
  } catch (error) {
    return loop.refuse(`--${action}: ${(error as Error).message}`);
  }
  return (
    element ?? loop.refuse(`--${action}: no element matches '${selector}' once the page is idle; check the selector`)
  );
}

/** The element and its ancestors, through slots and shadow roots, from the inside out. */
function pathOf(element: Element | null): Element[] {
  const path: Element[] = [];
  for (let node: Node | null = element; node; node = dom.slotOf(node) ?? parentOrHost(node))
    if (isElement(node)) path.push(node);
  return path;
}

function fireMouse(target: Element, type: string, init: Record<string, unknown> = {}): boolean {
  const travels = !/enter|leave/.test(type);
  const all = { bubbles: travels, cancelable: travels, composed: travels, view: globalThis, ...init };
  if (type.startsWith('mouse')) return fire(target, new MouseEvent(type, all));
  return fire(
    target,
    new PointerEvent(type, { pointerId: 1, pointerType: 'mouse', isPrimary: type !== 'click', ...all }),
  );
}

function moveTo(target: Element): void {
  const old = pointer.over?.isConnected ? pointer.over : null;
  const [from, to] = [pathOf(old), pathOf(target)];
  const [wasOver, isOver] = [new Set(from), new Set(to)];
  pointer.over = target;
  for (const device of old === target ? [] : ['pointer', 'mouse']) {
    if (old) fireMouse(old, `${device}out`, { relatedTarget: target });
    for (const left of from) if (!isOver.has(left)) fireMouse(left, `${device}leave`, { relatedTarget: target });
    fireMouse(target, `${device}over`, { relatedTarget: old });
    for (const entered of to.toReversed())
      if (!wasOver.has(entered)) fireMouse(entered, `${device}enter`, { relatedTarget: old });
  }
  fireMouse(target, 'pointermove');
  fireMouse(target, 'mousemove');
}

/** The nearest element that takes the focus gets it. In a text field the caret goes to the end. */
function focusByMouse(target: Element): void {
  for (const element of pathOf(target)) {
    const next = focusTargetOf(element);
    if (!next) continue;
    Object.assign(dom.stateOf(next), { start: Infinity, end: Infinity });
    moveFocus(next);
    return;
  }
  moveFocus(null);
}

/** The user opens the list and picks an option. */
export function pickOption(option: Element & { selected?: boolean }): void {
  const select = dom.closest(option, 'select');
  if (!select || option.selected || isDisabled(option) || isDisabled(select)) return;
  require<typeof import('../elements/select')>('../elements/select').choose(select, option);
  fireInputAndChange(select);
}

function clickOn(target: Element): void {
  moveTo(target);
  const isInert = () => pathOf(target).some((element) => isDisabled(element) && !isHtml(element, 'fieldset'));
  const hasMouseEvents = fireMouse(target, 'pointerdown', { buttons: 1, pressure: 0.5 }) && !isInert();
  if (!hasMouseEvents || fireMouse(target, 'mousedown', { buttons: 1, detail: 1 })) focusByMouse(target);
  fireMouse(target, 'pointerup');
  if (hasMouseEvents && !isInert()) fireMouse(target, 'mouseup', { detail: 1 });
  if (isHtml(target, 'option')) pickOption(target);
  if (!isInert() && target.isConnected) fireMouse(target, 'click', { detail: 1 });
}

/** Each key is a task, by default behind those that the last one queued. */
function typeKeys(keys: string[], index: number, done: () => void): void {
  if (index < keys.length) require<typeof import('./keyboard')>('./keyboard').pressKey(keys[index]);
  if (index + 1 < keys.length) loop.queueLooseTask('input', 'key', () => typeKeys(keys, index + 1, done));
  else done();
}

export function playInput(inputs: UserInput[], index = 0): void {
  const input = inputs[index];
  if (!input) return;
  const next = () => playInput(inputs, index + 1);
  binding('browser').requestInput(() => {
    const target = find(input);
    if (input.action === 'click') {
      clickOn(target);
      next();
    } else {
      // As by `focus()`, with no microtasks between the listeners.
      loop.invoke(focusOn, undefined, target);
      loop.queueTask('input', 'key', () => typeKeys([...input.text], 0, next));
    }
  });
}
