/** https://dom.spec.whatwg.org/#ranges */
import { defineInterface } from '../../../web/webidl';
import { DOMRect } from '../style/geometry';
import { checkNode, DOCTYPE, dom, domError, FRAGMENT, pageDocument } from '../tree/native';
import { CharacterData, type DocumentFragment, isElement, isText, type Node } from '../tree/node';
import { parseFor } from '../tree/facts';

export type Point = readonly [node: Node, offset: number];

export const lengthOf = (node: Node): number => (node instanceof CharacterData ? node.length : node.childNodes.length);

function indexOf(node: Node): number {
  let index = 0;
  for (let sibling = node.previousSibling; sibling; sibling = sibling.previousSibling) index++;
  return index;
}

function beside(node: Node, after: 0 | 1): Point {
  checkNode(node);
  if (!node.parentNode) throw domError('InvalidNodeTypeError', 'The node has no parent.');
  return [node.parentNode, indexOf(node) + after];
}

export function pointAt(node: Node, offset: number): Point {
  checkNode(node);
  if (node.nodeType === DOCTYPE) throw domError('InvalidNodeTypeError', 'A range cannot start or end in a doctype.');
  if (offset >>> 0 > lengthOf(node)) throw domError('IndexSizeError', `There is no child at offset ${offset}.`);
  return [node, offset >>> 0];
}

/** The child of `ancestor` that holds `node`. */
function childOver(node: Node, ancestor: Node): Node {
  let child = node;
  while (child.parentNode !== ancestor) child = child.parentNode as Node;
  return child;
}

/** -1, 0 or 1, for points in one tree. */
export function compare(a: Point, b: Point): number {
  if (a[0] === b[0]) return Math.sign(a[1] - b[1]);
  if (a[0].compareDocumentPosition(b[0]) & 2) return -compare(b, a);
  return a[0].contains(b[0]) && indexOf(childOver(b[0], a[0])) < a[1] ? 1 : -1;
}

function commonAncestor(start: Point, end: Point): Node {
  let ancestor = start[0];
  while (!ancestor.contains(end[0]) && ancestor.parentNode) ancestor = ancestor.parentNode;
  return ancestor;
}

/** Copies what lies between two points into `into`, or moves it there. */
function take(start: Point, end: Point, moves: boolean, into: Node): void {
  const [node, offset] = start;
  if (node === end[0] && node instanceof CharacterData) {
    into.appendChild(node.cloneNode()).data = node.data.slice(offset, end[1]);
    if (moves) node.deleteData(offset, end[1] - offset);
    return;
  }
  const ancestor = commonAncestor(start, end);
  const first = node === ancestor ? undefined : childOver(node, ancestor);
  const last = end[0] === ancestor ? undefined : childOver(end[0], ancestor);
  const whole = [...ancestor.childNodes].slice(first ? indexOf(first) + 1 : offset, last ? indexOf(last) : end[1]);
  const takePart = (part: Node, from: Point, to: Point) =>
    take(from, to, moves, part instanceof CharacterData ? into : into.appendChild(part.cloneNode()));
  if (first) takePart(first, start, [first, lengthOf(first)]);
  for (const child of whole) into.appendChild(moves ? child : child.cloneNode(true));
  if (last) takePart(last, [last, 0], end);
}

/** @global window */
export class Range {
  readonly #first = dom.newBoundary(pageDocument());
  readonly #last = dom.newBoundary(pageDocument());

  get #start(): Point {
    return this.#first.point;
  }

  set #start(point: Point) {
    this.#first.moveTo(...point);
  }

  get #end(): Point {
    return this.#last.point;
  }

  set #end(point: Point) {
    this.#last.moveTo(...point);
  }

  #setStart(point: Point): void {
    this.#start = point;
    if (!this.#isInTree(this.#end[0], point[0]) || compare(point, this.#end) > 0) this.#end = point;
  }

  #setEnd(point: Point): void {
    this.#end = point;
    if (!this.#isInTree(point[0]) || compare(point, this.#start) < 0) this.#start = point;
  }

  #isInTree(node: Node, other = this.#start[0]): boolean {
    return node.getRootNode() === other.getRootNode();
  }

  #take(moves: boolean): DocumentFragment {
    const [start, end] = [this.#start, this.#end];
    const fragment = dom.createNode<DocumentFragment>(start[0], FRAGMENT, '');
    if (this.collapsed) return fragment;
    const gap = start[0].contains(end[0]) ? start : beside(childOver(start[0], commonAncestor(start, end)), 1);
    take(start, end, moves, fragment);
    if (moves) this.#start = this.#end = gap;
    return fragment;
  }

  get startContainer(): Node {
    return this.#start[0];
  }

  get startOffset(): number {
    return this.#start[1];
  }

  get endContainer(): Node {
    return this.#end[0];
  }

  get endOffset(): number {
    return this.#end[1];
  }

  get collapsed(): boolean {
    return this.#start[0] === this.#end[0] && this.#start[1] === this.#end[1];
  }

  get commonAncestorContainer(): Node {
    return commonAncestor(this.#start, this.#end);
  }

  setStart(node: Node, offset: number): void {
    this.#setStart(pointAt(node, offset));
  }

  setEnd(node: Node, offset: number): void {
    this.#setEnd(pointAt(node, offset));
  }

  setStartBefore(node: Node): void {
    this.#setStart(beside(node, 0));
  }

  setStartAfter(node: Node): void {
    this.#setStart(beside(node, 1));
  }

  setEndBefore(node: Node): void {
    this.#setEnd(beside(node, 0));
  }

  setEndAfter(node: Node): void {
    this.#setEnd(beside(node, 1));
  }

  collapse(toStart = false): void {
    this.#start = this.#end = toStart ? this.#start : this.#end;
  }

  selectNode(node: Node): void {
    [this.#start, this.#end] = [beside(node, 0), beside(node, 1)];
  }

  selectNodeContents(node: Node): void {
    [this.#start, this.#end] = [pointAt(node, 0), [node, lengthOf(node)]];
  }

  compareBoundaryPoints(how: number, other: Range): number {
    if (!(how >= 0 && how <= 3)) throw domError('NotSupportedError', 'There is no such comparison.');
    if (!this.#isInTree(other.#start[0])) throw domError('WrongDocumentError', 'The ranges are in different trees.');
    return compare(how === 1 || how === 2 ? this.#end : this.#start, how < 2 ? other.#start : other.#end);
  }

  comparePoint(node: Node, offset: number): number {
    const point = pointAt(node, offset);
    if (!this.#isInTree(node)) throw domError('WrongDocumentError', 'The node is in another tree.');
    return compare(point, this.#start) < 0 ? -1 : Math.max(0, compare(point, this.#end));
  }

  isPointInRange(node: Node, offset: number): boolean {
    return this.#isInTree(node) && this.comparePoint(node, offset) === 0;
  }

  intersectsNode(node: Node): boolean {
    if (!this.#isInTree(node)) return false;
    return !node.parentNode || (compare(beside(node, 0), this.#end) < 0 && compare(beside(node, 1), this.#start) > 0);
  }

  cloneContents(): DocumentFragment {
    return this.#take(false);
  }

  extractContents(): DocumentFragment {
    return this.#take(true);
  }

  deleteContents(): void {
    this.#take(true).replaceChildren();
  }

  insertNode(node: Node): void {
    const [container, offset] = this.#start;
    const before =
      isText(container) && container.parentNode ? container.splitText(offset) : (container.childNodes[offset] ?? null);
    const parent = before?.parentNode ?? container;
    const next = before === node ? node.nextSibling : before;
    parent.insertBefore(node, next);
    if (this.collapsed) this.#end = next ? beside(next, 0) : [parent, lengthOf(parent)];
  }

  surroundContents(parent: Node): void {
    const holderOf = ([node]: Point) => (isText(node) ? node.parentNode : node);
    if (holderOf(this.#start) !== holderOf(this.#end))
      throw domError('InvalidStateError', 'The range splits an element.');
    const contents = this.#take(true);
    parent.replaceChildren();
    this.insertNode(parent);
    parent.appendChild(contents);
    this.selectNode(parent);
  }

  cloneRange(): Range {
    const copy = new Range();
    [copy.#start, copy.#end] = [this.#start, this.#end];
    return copy;
  }

  /** Unlike those from `innerHTML`, its scripts run when they are inserted. */
  createContextualFragment(markup: string): DocumentFragment {
    const [node] = this.#start;
    const context = isElement(node) ? node : (node.parentElement ?? dom.createNode(node, FRAGMENT, ''));
    const fragment = parseFor(context, `${markup}`);
    for (const script of dom.selectAll(fragment, 'script')) Object.assign(dom.stateOf(script), { hasStarted: false });
    return fragment;
  }

  getBoundingClientRect(): DOMRect {
    return new DOMRect();
  }

  getClientRects(): DOMRect[] {
    return [];
  }

  /** The standard has it do nothing. */
  detach(): void {}

  toString(): string {
    return this.#take(false).textContent;
  }
}
defineInterface(Range, { START_TO_START: 0, START_TO_END: 1, END_TO_END: 2, END_TO_START: 3 });

/** @global window */
export class StaticRange {
  readonly startContainer: Node;
  readonly startOffset: number;
  readonly endContainer: Node;
  readonly endOffset: number;

  constructor(init: Omit<StaticRange, 'collapsed'>) {
    [this.startContainer] = pointAt(init.startContainer, 0);
    [this.endContainer] = pointAt(init.endContainer, 0);
    this.startOffset = init.startOffset >>> 0;
    this.endOffset = init.endOffset >>> 0;
  }

  get collapsed(): boolean {
    return this.startContainer === this.endContainer && this.startOffset === this.endOffset;
  }
}
defineInterface(StaticRange);

export function rangeIn(document: Node): Range {
  const range = new Range();
  range.setStart(document, 0);
  return range;
}
