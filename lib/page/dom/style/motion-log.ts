/** What has changed since styles were last computed. It is kept only for a page whose CSS mentions motion. */
import { page } from '../../page-state';
import type { Element } from '../elements/element';
import { hooks } from '../tree/reactions';
import { watchPage } from './changes';

const { countTurns } = binding('window');

export const log = {
  /** By element, the earlier value of each attribute that has changed. */
  attributes: new Map<Element, Map<string, string | null>>(),
  /** The roots of what has been inserted, removed, shown or hidden. */
  moved: new Set<Element>(),
  /** The elements of both that have not been looked at yet. */
  unseen: new Set<Element>(),
  turn: -1,
  since: 0,
  /** Otherwise the page counts as rendered after each task. */
  awaitsFrame: false,
};

export function clearLog(): void {
  log.attributes.clear();
  log.moved.clear();
  log.unseen.clear();
  log.awaitsFrame = false;
}

const motion = () => require<typeof import('./motion')>('./motion');

const watcher = {
  each(element: Element, name: string | undefined, old: string | null) {
    if (log.turn !== countTurns() && !log.awaitsFrame) {
      clearLog();
      log.turn = countTurns();
      log.since = binding('loop').now();
    }
    log.unseen.add(element);
    if (name === undefined) log.moved.add(element);
    else if (!log.attributes.has(element)) log.attributes.set(element, new Map([[name, old]]));
    else if (!log.attributes.get(element)?.has(name)) log.attributes.get(element)?.set(name, old);
  },
  after() {
    if (page.awaitsMotion) motion().lookForMotion();
  },
};

export function startLog(): void {
  watchPage(watcher);
  hooks.flushStyles = () => {
    if (log.moved.size + log.attributes.size > 0) motion().restyle();
  };
}
