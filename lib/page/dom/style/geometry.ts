/** Rectangles, and the window's scrolling. With no layout, nothing can scroll. */
import { defineInterface } from '../../../web/webidl';
import { page, VIEWPORT } from '../../page-state';
import type { Element } from '../elements/element';
import { computedValue, inOneReading, isDisplayed } from './computed';

/** @global window */
export class DOMRect {
  constructor(
    public x = 0,
    public y = 0,
    public width = 0,
    public height = 0,
  ) {}

  static fromRect({ x, y, width, height }: Partial<DOMRect> = {}): DOMRect {
    return new DOMRect(x, y, width, height);
  }

  get left(): number {
    return Math.min(this.x, this.x + this.width);
  }

  get right(): number {
    return Math.max(this.x, this.x + this.width);
  }

  get top(): number {
    return Math.min(this.y, this.y + this.height);
  }

  get bottom(): number {
    return Math.max(this.y, this.y + this.height);
  }

  toJSON(): object {
    const { x, y, width, height, top, right, bottom, left } = this;
    return { x, y, width, height, top, right, bottom, left };
  }
}
defineInterface(DOMRect);

/**
 * Libraries take an element with no size for hidden, so one that is displayed gets a pixel. A virtual list shows as many
 * rows as fit, so what can scroll gets the screen.
 */
export function boxOf(element: Element): DOMRect {
  const hasSizes = page.isRendered && element.ownerDocument === page.document && !binding('browser').isFlat;
  return inOneReading(() => {
    if (!hasSizes || !isDisplayed(element) || computedValue(element, 'display') === 'contents') return new DOMRect();
    const scrolls = (axis: string) => /^(auto|scroll)$/.test(computedValue(element, `overflow-${axis}`));
    const isLarge = element.parentNode === page.document || scrolls('y') || scrolls('x');
    return isLarge ? DOMRect.fromRect(VIEWPORT) : new DOMRect(0, 0, 1, 1);
  });
}

/** @global window enumerable */
export function scrollTo(): void {}
/** @global window enumerable */
export const scroll = scrollTo;
/** @global window enumerable */
export const scrollBy = scrollTo;

/** @global window enumerable */
export const screen = {
  ...VIEWPORT,
  availWidth: VIEWPORT.width,
  availHeight: VIEWPORT.height,
  colorDepth: 24,
  pixelDepth: 24,
};
