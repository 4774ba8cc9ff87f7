/** rondo's DOM under Node's loop, in the place of jsdom or happy-dom. */
import { kindOf } from '../base/files';
import { defineLate } from '../base/late';
import { importHook } from '../loader/compile';
import { page } from '../page/page-state';
import { setUpWindow } from '../page/window';
import { ErrorEvent, countListeners, fire, listenerErrors } from '../web/events';
import { setSite } from '../web/url/site';
import { folderOfPackage } from './packages';

export interface WindowOptions {
  /** `jsdom` or `happy-dom`. */
  like: string;
  /** A folder from which the project's own copy of it can be imported. */
  from: string;
  url: string;
  html?: string;
}

const loop = binding('loop');
const timers = binding('timers');
const global = globalThis as Record<string, unknown>;

/** Packages look for these, and would take another way than they do on Node. */
const IN_NEITHER =
  /^(Worker|IdleDeadline|(request|cancel)IdleCallback|reportError|[sS]cheduler|Task\w+|indexedDB|IDB\w+)$/;
const NOT_IN_EVERY_JSDOM =
  /^(MediaQueryList|\w*(Intersection|Resize)Observer\w*|Animation|CSS(Animation|Transition)?|DragEvent|ClipboardEvent)$/;

/** jsdom has a file for each of its interfaces. */
function isInJsdom(global: string, from: string): boolean {
  const name = global === 'matchMedia' ? 'MediaQueryList' : global;
  return (
    !NOT_IN_EVERY_JSDOM.test(name) ||
    kindOf(`${folderOfPackage('jsdom', from)}/lib/generated/idl/${name}.js`) === 'file'
  );
}

/** jsdom runs frames on one interval while any is wanted, and happy-dom runs each as an immediate. */
function framesLike(like: string): object {
  const wanted = new Map<number, (time: number) => void>();
  let last = 0;
  let interval: Timeout | undefined;
  const cancelAnimationFrame = (id: number) => {
    if (!wanted.delete(id) || wanted.size > 0) return;
    interval?.close();
    interval = undefined;
  };
  const run = (id: number) => {
    try {
      wanted.get(id)?.(loop.now());
    } catch (error) {
      reportAtWindow(error);
    }
    cancelAnimationFrame(id);
  };
  const requestAnimationFrame = (callback: (time: number) => void) => {
    const id = ++last;
    wanted.set(id, callback);
    if (like === 'jsdom') interval ??= timers.setInterval(() => [...wanted.keys()].forEach(run), 1000 / 60);
    else timers.setImmediate(() => run(id));
    return id;
  };
  return { requestAnimationFrame, cancelAnimationFrame };
}

let isReporting = false;

/** The runners take an error for uncaught unless the test listens for it. React 18 does, around each render. */
function reportAtWindow(error: unknown): void {
  if (isReporting || countListeners(globalThis, 'error') === 0) {
    require<NodeProcess>('../node/process').emit('uncaughtException', error);
    return;
  }
  isReporting = true;
  const message = `${(error as Error | undefined)?.message ?? error}`;
  fire(globalThis, new ErrorEvent('error', { message, error, cancelable: true }));
  isReporting = false;
}

export function openWindow({ like, from, url, html }: WindowOptions): void {
  for (const [name, load] of Object.entries(binding('walk').openWindow())) {
    if (IN_NEITHER.test(name) || (like === 'jsdom' && !isInJsdom(name, from))) continue;
    defineLate(global, [name], load);
  }
  const { URL }: typeof import('../web/url') = require('../web/url');
  setSite({ folder: '/dev/null', url: new URL(url).href });
  // Tests replace these two, which a page could not.
  Object.assign(global, { window: undefined, location: undefined });
  const { load } = importHook;
  setUpWindow();
  importHook.load = load;
  let window: unknown = globalThis;
  Object.defineProperty(global, 'window', { get: () => window, set: (value) => (window = value) });
  Object.assign(page, { readyState: 'complete', isRendered: false });
  listenerErrors.report = reportAtWindow;
  Object.assign(global, framesLike(like), { origin: new URL(url).origin });
  // Tests spy on these, and call them with no receiver.
  for (const name of ['addEventListener', 'removeEventListener', 'dispatchEvent']) {
    global[name] = (global[name] as AnyFunction).bind(globalThis);
  }
  if (html) (global.document as { documentElement: { innerHTML: string } }).documentElement.innerHTML = html;
}
