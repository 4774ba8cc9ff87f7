/** https://html.spec.whatwg.org/multipage/dom.html#the-innertext-idl-attribute, from styles but without layout. */
import type { Element } from './element';
import { isElement, isText, type Node } from '../tree/node';
import { computedValue, isDisplayed } from '../style/computed';
import { isHtml } from '../tree/facts';

/** Stands for a space that collapses with its neighbours, and at the edge of a line. */
const SOFT_SPACE = '\0';

/** Text, or how many line breaks there must at least be. */
type Piece = string | number;

function piecesOf(root: Element): Piece[] {
  const pieces: Piece[] = [];
  const todo: (Node | Piece)[] = [...root.childNodes].reverse();
  for (let item = todo.pop(); item !== undefined; item = todo.pop()) {
    if (typeof item !== 'object') {
      pieces.push(item);
    } else if (isText(item)) {
      const keepsSpace = computedValue(item.parentElement as Element, 'white-space').startsWith('pre');
      pieces.push(keepsSpace ? item.data : item.data.replace(/[ \t\n\r]+/g, SOFT_SPACE));
    } else if (isElement(item)) {
      const display = computedValue(item, 'display');
      if (display === 'none' || isHtml(item, 'textarea')) continue;
      const breaks = isHtml(item, 'p')
        ? 2
        : /^(block|flex|grid|list-item|table|table-row|table-caption)$/.test(display)
          ? 1
          : '';
      const isInnerCell = display === 'table-cell' && item.matches(':not(:last-child)');
      pieces.push(isHtml(item, 'br') ? '\n' : breaks);
      todo.push(isInnerCell ? '\t' : breaks);
      for (let child = item.lastChild; child; child = child.previousSibling) todo.push(child);
    }
  }
  return pieces;
}

export function innerTextOf(element: Element): string {
  if (!isDisplayed(element)) return element.textContent;
  let text = '';
  let breaks = 0;
  for (const piece of piecesOf(element)) {
    if (typeof piece === 'number') {
      breaks = Math.max(breaks, piece);
    } else if (piece && !(piece === SOFT_SPACE && (breaks > 0 || !text))) {
      text += (text ? '\n'.repeat(breaks) : '') + piece;
      breaks = 0;
    }
  }
  return text
    .replace(/\0+/g, SOFT_SPACE)
    .replace(/^\0|\0$|\0?([\n\t])\0?/g, '$1')
    .replaceAll(SOFT_SPACE, ' ');
}
