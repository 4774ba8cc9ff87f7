/** https://w3c.github.io/selection-api/. Only the program changes the selection. */
import { defineInterface, illegalConstructor } from '../../../web/webidl';
import { domError } from '../tree/native';
import type { Node } from '../tree/node';
import { compare, lengthOf, type Point, pointAt, Range } from './range';

let range: Range | undefined;
let isBackward = false;

function pointOf(isFocus: boolean): Point | undefined {
  if (!range) return undefined;
  return isFocus === isBackward ? [range.startContainer, range.startOffset] : [range.endContainer, range.endOffset];
}

function select(anchor: Point, focus: Point): void {
  isBackward = compare(anchor, focus) > 0;
  range = new Range();
  range.setStart(...(isBackward ? focus : anchor));
  range.setEnd(...(isBackward ? anchor : focus));
}

function currentRange(): Range {
  if (!range) throw domError('InvalidStateError', 'There is no selection.');
  return range;
}

/** @global window */
export class Selection {
  constructor() {
    throw illegalConstructor();
  }

  get anchorNode(): Node | null {
    return pointOf(false)?.[0] ?? null;
  }

  get anchorOffset(): number {
    return pointOf(false)?.[1] ?? 0;
  }

  get focusNode(): Node | null {
    return pointOf(true)?.[0] ?? null;
  }

  get focusOffset(): number {
    return pointOf(true)?.[1] ?? 0;
  }

  get isCollapsed(): boolean {
    return range?.collapsed ?? true;
  }

  get rangeCount(): number {
    return range ? 1 : 0;
  }

  get type(): string {
    return !range ? 'None' : range.collapsed ? 'Caret' : 'Range';
  }

  getRangeAt(index: number): Range {
    if (!range || index !== 0) throw domError('IndexSizeError', `${index} is not a valid index.`);
    return range;
  }

  addRange(added: Range): void {
    if (!range) [range, isBackward] = [added, false];
  }

  removeRange(removed: Range): void {
    if (range === removed) range = undefined;
  }

  removeAllRanges(): void {
    range = undefined;
  }

  empty(): void {
    range = undefined;
  }

  collapse(node: Node | null, offset = 0): void {
    if (node) select(pointAt(node, offset), pointAt(node, offset));
    else range = undefined;
  }

  collapseToStart(): void {
    this.collapse(currentRange().startContainer, currentRange().startOffset);
  }

  collapseToEnd(): void {
    this.collapse(currentRange().endContainer, currentRange().endOffset);
  }

  extend(node: Node, offset = 0): void {
    currentRange();
    select(pointOf(false) as Point, pointAt(node, offset));
  }

  setBaseAndExtent(anchor: Node, anchorOffset: number, focus: Node, focusOffset: number): void {
    select(pointAt(anchor, anchorOffset), pointAt(focus, focusOffset));
  }

  selectAllChildren(node: Node): void {
    select(pointAt(node, 0), [node, lengthOf(node)]);
  }

  deleteFromDocument(): void {
    range?.deleteContents();
  }

  toString(): string {
    return range?.toString() ?? '';
  }
}
defineInterface(Selection);

const selection: Selection = Object.create(Selection.prototype);

/** @global window enumerable */
export function getSelection(): Selection {
  return selection;
}
