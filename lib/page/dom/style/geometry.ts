/** Rectangles, and the window's scrolling. With no layout, everything has no size and nothing can scroll. */
import { defineInterface } from '../../../web/webidl';
import { VIEWPORT } from '../../page-state';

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
