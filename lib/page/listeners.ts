/** What follows from a page's listening for certain types of event. */
import { page } from './page-state';

const MOTION = `transitionrun transitionstart transitionend transitioncancel animationstart animationiteration animationend
animationcancel`;

/** By the reason why they never fire. */
const NEVER_FIRED = {
  'nothing is laid out': 'scroll scrollend resize fullscreenchange',
  'media do not play': 'canplay canplaythrough loadeddata loadedmetadata play playing timeupdate seeked ended',
  'no input makes it':
    'wheel touchstart touchmove touchend dragstart dragover drop dblclick contextmenu copy cut paste',
  'the page stays open, in view and online': 'visibilitychange beforeunload pagehide unload online offline',
  'there is no other page': 'storage',
};

/** A framework's root listens for every type, whatever the app needs. It has more listeners than this. */
const MOST_OWN_LISTENERS = 16;

/** These wait for a microtask, by which time a root has all its listeners. */
const untold: [target: object, type: string, reason: string][] = [];
const counts = new Map<object, number>();

function tellUntold(): void {
  for (const [target, type, reason] of untold.splice(0))
    if (target === globalThis || (counts.get(target) as number) <= MOST_OWN_LISTENERS)
      require<typeof import('./never-fired')>('./never-fired').tellNeverFired(`'${type}'`, reason);
  counts.clear();
}

export function watchListenerTypes(): void {
  const watchers: Parameters<Bindings['events']['watchTypes']>[0] = Object.create(null);
  const motion = () => require<typeof import('./dom/style/motion-use')>('./dom/style/motion-use');
  const onMotion = (target: object) => motion().noteMotionListener(target);
  for (const type of MOTION.split(/\s/)) watchers[type] = onMotion;
  watchers.select = () => (page.awaitsSelect = true);
  for (const type of ['pointerenter', 'pointerleave', 'mouseenter', 'mouseleave'])
    watchers[type] = () => (page.awaitsCrossings = true);
  for (const [reason, types] of Object.entries(NEVER_FIRED)) {
    const tell = (target: object, type: string, count: number) => {
      if (target !== globalThis && !(page.document && binding('dom').isNode(target))) return;
      // Elsewhere, these names are often those of a page's own events.
      if (reason === 'media do not play' && !('autoplay' in target)) return;
      if (untold.length === 0) binding('loop').queueMicrotask(tellUntold);
      untold.push([target, type, reason]);
      counts.set(target, count);
    };
    for (const type of types.split(' ')) watchers[type] = tell;
  }
  binding('events').watchTypes(watchers);
}
