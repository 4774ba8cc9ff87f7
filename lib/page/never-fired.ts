/** A page that waits for an event that cannot come would otherwise just end. */
import { page } from './page-state';

const told = new Set<string>();

/** Says so once for each. */
export function tellNeverFired(what: string, reason: string): void {
  if (told.has(what) || !page.isRendered) return;
  told.add(what);
  binding('loop').write(2, `rondo: the page listens for ${what}, which never fires here: ${reason}.\n`);
  binding('findings').noteNeverFired([...told].join(', '));
}
