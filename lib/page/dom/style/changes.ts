/** Tells of the changes to the page that may change a style. A page that has no watcher pays nothing for it. */
import type { Element } from '../elements/element';
import { dom } from '../tree/native';
import { hooks } from '../tree/reactions';

export interface Watcher {
  /** Without a name, the element has been inserted, removed, shown or hidden. */
  each?(element: Element, name: string | undefined, old: string | null): void;
  /** Runs in a microtask, once for all the changes until then. */
  after(): void;
}

const watchers = new Set<Watcher>();
let isQueued = false;

function tellWatchers(): void {
  isQueued = false;
  for (const watcher of watchers) watcher.after();
}

function noteChange(element: Element, name: string | undefined, old: string | null): void {
  for (const watcher of watchers) watcher.each?.(element, name, old);
  if (!isQueued) binding('loop').queueMicrotask(tellWatchers);
  isQueued = true;
}

/** A state is told of as an attribute whose name starts with this, as no real one can. */
export const STATE = ' ';

function noteStates(element: Element, ...names: string[]): void {
  for (const name of names) noteChange(element, STATE + name, dom.specificity(element, `:${name}`) < 0 ? null : '');
}

export function watchPage(watcher: Watcher): void {
  watchers.add(watcher);
  hooks.pageChanged = noteChange;
  if (!binding('browser').isFlat) hooks.statesWillChange = noteStates;
  dom.watchPage();
}
