/** https://html.spec.whatwg.org/multipage/tables.html */
import { type HTMLCollection, liveCollection, liveSelection } from '../tree/collections';
import type { Element } from './element';
import { defineElement, HTMLElement } from './html-element';
import { dom, domError, HTML, ON_ELEMENTS } from '../tree/native';
import { isHtml } from '../tree/facts';

const childrenNamed = (parent: Element, selector: string) =>
  liveSelection(parent, `:scope > :is(${selector})`, ON_ELEMENTS);
const childNamed = (parent: Element, name: string) => dom.selectFirst(parent, `:scope > ${name}`);
const indexIn = (list: Iterable<Element> | undefined, item: Element) => [...(list ?? [])].indexOf(item);

function checkIndex(index: number, most: number): void {
  if (index < -1 || index > most)
    throw domError('IndexSizeError', `The index ${index} is outside the range [-1, ${most}].`);
}

/** -1 is the end. `parent` gives the place for the first item. */
function insertAt(list: HTMLCollection, index: number, item: Element, parent: () => Element): Element {
  checkIndex(index, list.length);
  if (list[index]) list[index].before(item);
  else (list[list.length - 1]?.parentNode ?? parent()).appendChild(item);
  return item;
}

function deleteAt(list: HTMLCollection, index: number): void {
  checkIndex(index, list.length - 1);
  list[index === -1 ? list.length - 1 : index]?.remove();
}

/** The table's child of this name, which is made if there is none, ahead of the first child that fits `ahead`. */
function ensurePart(table: Element, name: string, ahead: string): Element {
  return childNamed(table, name) ?? table.insertBefore(dom.createElement(table, HTML, name), childNamed(table, ahead));
}

export class HTMLTableElement extends HTMLElement {
  get caption(): Element | null {
    return childNamed(this, 'caption');
  }

  get tHead(): Element | null {
    return childNamed(this, 'thead');
  }

  get tFoot(): Element | null {
    return childNamed(this, 'tfoot');
  }

  get tBodies(): HTMLCollection {
    return childrenNamed(this, 'tbody');
  }

  get rows(): HTMLCollection {
    const groups = [':scope > thead > tr', ':scope > tr, :scope > tbody > tr', ':scope > tfoot > tr'];
    return liveCollection(this, 'rows', ON_ELEMENTS, () => groups.flatMap((group) => dom.selectAll(this, group)));
  }

  createCaption(): Element {
    return ensurePart(this, 'caption', '*');
  }

  createTHead(): Element {
    return ensurePart(this, 'thead', ':not(caption, colgroup)');
  }

  createTFoot(): Element {
    return ensurePart(this, 'tfoot', ':not(*)');
  }

  createTBody(): Element {
    return this.insertBefore(
      dom.createElement(this, HTML, 'tbody'),
      childNamed(this, 'tbody:last-of-type')?.nextSibling ?? null,
    );
  }

  deleteCaption(): void {
    this.caption?.remove();
  }

  deleteTHead(): void {
    this.tHead?.remove();
  }

  deleteTFoot(): void {
    this.tFoot?.remove();
  }

  insertRow(index = -1): Element {
    const body = () => childNamed(this, 'tbody:last-of-type') ?? this.createTBody();
    const row = dom.createElement(this, HTML, 'tr');
    // Filling a table row by row need not list the rows each time.
    const last = this.lastChild;
    if (index === -1 && last && isHtml(last, 'tbody') && isHtml(last.lastChild, 'tr') && !this.tFoot)
      return last.appendChild(row);
    return insertAt(this.rows, index | 0, row, body);
  }

  deleteRow(index: number): void {
    deleteAt(this.rows, index | 0);
  }
}
defineElement(HTMLTableElement, 'align border width summary cellPadding cellSpacing');

export class HTMLTableSectionElement extends HTMLElement {
  get rows(): HTMLCollection {
    return childrenNamed(this, 'tr');
  }

  insertRow(index = -1): Element {
    const row = dom.createElement(this, HTML, 'tr');
    return index === -1 ? this.appendChild(row) : insertAt(this.rows, index | 0, row, () => this);
  }

  deleteRow(index: number): void {
    deleteAt(this.rows, index | 0);
  }
}
defineElement(HTMLTableSectionElement, 'align');

export class HTMLTableRowElement extends HTMLElement {
  get cells(): HTMLCollection {
    return childrenNamed(this, 'td, th');
  }

  get rowIndex(): number {
    return indexIn(dom.closest<HTMLTableElement>(this, 'table')?.rows, this);
  }

  get sectionRowIndex(): number {
    return indexIn((this.parentNode as HTMLTableSectionElement | null)?.rows, this);
  }

  insertCell(index = -1): Element {
    return insertAt(this.cells, index | 0, dom.createElement(this, HTML, 'td'), () => this);
  }

  deleteCell(index: number): void {
    deleteAt(this.cells, index | 0);
  }
}
defineElement(HTMLTableRowElement, 'align');

export class HTMLTableCellElement extends HTMLElement {
  get cellIndex(): number {
    return isHtml(this.parentNode, 'tr') ? indexIn((this.parentNode as HTMLTableRowElement).cells, this) : -1;
  }
}
defineElement(HTMLTableCellElement, 'colSpan:integer:1 rowSpan:integer:1 headers abbr scope align width height');
