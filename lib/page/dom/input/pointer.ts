/** The mouse of `--click` and `--hover`. */
import { fire } from '../../../web/events';
import { page } from '../../page-state';
import type { Element } from '../elements/element';
import { fireInputAndChange } from '../elements/controls';
import { lightDismiss } from '../interaction/dismissal';
import { focusTargetOf, moveFocus } from '../interaction/focus';
import { dom } from '../tree/native';
import { hooks } from '../tree/reactions';
import { MOUSE_ID } from '../interaction/pointer-capture';
import { pointer } from '../interaction/pseudo-classes';
import { MouseEvent, PointerEvent } from '../interaction/ui-events';
import { isHtml, isDisabled, pathOf } from '../tree/facts';

function fireMouse(target: Element, type: string, init: Record<string, unknown> = {}): boolean {
  const travels = !type.endsWith('enter') && !type.endsWith('leave');
  if (!travels && !page.awaitsCrossings) return true;
  init.bubbles = init.composed = travels;
  init.cancelable ??= travels;
  init.view = globalThis;
  if (type.startsWith('mouse')) return fire(target, new MouseEvent(type, init));
  init.pointerId = MOUSE_ID;
  init.pointerType = 'mouse';
  init.isPrimary = type !== 'click';
  return fire(target, new PointerEvent(type, init));
}

function crossTo(target: Element): void {
  const old = pointer.over?.isConnected ? pointer.over : null;
  const [from, to] = [pathOf(old), pathOf(target)];
  const [wasOver, isOver] = [new Set(from), new Set(to)];
  for (const element of [...from, ...to])
    if (wasOver.has(element) !== isOver.has(element)) hooks.statesWillChange?.(element, 'hover');
  pointer.over = target;
  for (const device of old === target ? [] : ['pointer', 'mouse']) {
    if (old) fireMouse(old, `${device}out`, { relatedTarget: target });
    for (const left of from) if (!isOver.has(left)) fireMouse(left, `${device}leave`, { relatedTarget: target });
    fireMouse(target, `${device}over`, { relatedTarget: old });
    for (const entered of to.toReversed())
      if (!wasOver.has(entered)) fireMouse(entered, `${device}enter`, { relatedTarget: old });
  }
}

export function moveTo(target: Element): void {
  crossTo(target);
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

export const isInDisabled = (target: Element): boolean =>
  pathOf(target).some((element) => isDisabled(element) && !isHtml(element, 'fieldset'));

/** The button comes up on the element that has captured the pointer, if one has. */
function release(pressed: Element, hasMouseEvents: boolean): void {
  const captor = pointer.captor?.isConnected ? pointer.captor : null;
  const target = captor ?? pressed;
  if (captor) {
    crossTo(captor);
    fireMouse(captor, 'gotpointercapture', { cancelable: false });
  }
  pointer.isDown = false;
  fireMouse(target, 'pointerup');
  if (hasMouseEvents && !isInDisabled(target)) fireMouse(target, 'mouseup', { detail: 1 });
  pointer.captor = null;
  if (captor) fireMouse(captor, 'lostpointercapture', { cancelable: false });
  if (isHtml(target, 'option')) pickOption(target);
  if (!isInDisabled(target) && target.isConnected) fireMouse(target, 'click', { detail: 1 });
  if (captor && pressed.isConnected) crossTo(pressed);
}

export function clickOn(target: Element): void {
  moveTo(target);
  pointer.isDown = true;
  const hasMouseEvents = fireMouse(target, 'pointerdown', { buttons: 1, pressure: 0.5 }) && !isInDisabled(target);
  if (!hasMouseEvents || fireMouse(target, 'mousedown', { buttons: 1, detail: 1 })) focusByMouse(target);
  lightDismiss(target);
  release(target, hasMouseEvents);
}
