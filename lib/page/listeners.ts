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

export function watchListenerTypes(): void {
  const watchers: Parameters<Bindings['events']['watchTypes']>[0] = Object.create(null);
  const motion = () => require<typeof import('./dom/style/motion-use')>('./dom/style/motion-use');
  const onMotion = (target: object) => motion().noteMotionListener(target);
  for (const type of MOTION.split(/\s/)) watchers[type] = onMotion;
  watchers.select = () => (page.awaitsSelect = true);
  for (const [reason, types] of Object.entries(NEVER_FIRED)) {
    const tell = (target: object, type: string, count: number) => {
      const isOfPage = target === globalThis || (page.document && binding('dom').isNode(target));
      if (!isOfPage || count > MOST_OWN_LISTENERS) return;
      // Elsewhere, these names are often those of a page's own events.
      if (reason === 'media do not play' && !('autoplay' in target)) return;
      require<typeof import('./never-fired')>('./never-fired').tellNeverFired(`'${type}'`, reason);
    };
    for (const type of types.split(' ')) watchers[type] = tell;
  }
  binding('events').watchTypes(watchers);
}
