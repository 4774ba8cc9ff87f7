/** https://w3c.github.io/pointerevents/#pointer-capture */
import type { Element } from '../elements/element';
import { domError } from '../tree/native';
import { pointer } from './pseudo-classes';

export const MOUSE_ID = 1;

function checkPointer(id: number): void {
  if ((id | 0) !== MOUSE_ID) throw domError('NotFoundError', 'No active pointer with the given id is found.');
}

export const hasCapture = (element: Element, id: number): boolean =>
  (id | 0) === MOUSE_ID && pointer.captor === element;

export function setCapture(element: Element, id: number): void {
  checkPointer(id);
  if (!element.isConnected) throw domError('InvalidStateError', 'The element is not connected.');
  if (pointer.isDown) pointer.captor = element;
}

export function releaseCapture(element: Element, id: number): void {
  checkPointer(id);
  if (pointer.captor === element) pointer.captor = null;
}
