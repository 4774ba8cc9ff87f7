/** Notices that a page has transitions or animations, so that no other page pays for them. */
import { page } from '../../page-state';

let isUsed = false;

function catchUp(): void {
  if (isUsed && page.awaitsMotion)
    binding('loop').queueMicrotask(() => require<typeof import('./motion')>('./motion').catchUp());
}

/** Call it with any text that is about to become CSS. It is asked for only while that may be news. */
export function noteCss(text: () => string | null | undefined): void {
  if (isUsed || !page.isRendered || !/transition|animation/.test(text() ?? '')) return;
  if (!binding('findings').beginMotion()) return;
  isUsed = true;
  require<typeof import('./motion-log')>('./motion-log').startLog();
  catchUp();
}

export function noteMotionListener(target: { getAttribute?(name: string): string | null }): void {
  const isFirst = !page.awaitsMotion;
  page.awaitsMotion = true;
  if (isFirst) catchUp();
  noteCss(() => target.getAttribute?.('style'));
}
