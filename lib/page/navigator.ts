/** What a page or a worker is told of its browser, and the dialogs that nobody is there to answer. */
import { defineInterface, illegalConstructor } from '../web/webidl';

export const FACTS = {
  appCodeName: 'Mozilla',
  appName: 'Netscape',
  appVersion: '5.0 (X11; Linux) rondo',
  userAgent: 'Mozilla/5.0 (X11; Linux) rondo',
  product: 'Gecko',
  platform: 'Linux',
  vendor: '',
  language: 'en-US',
  languages: Object.freeze(['en-US']),
  onLine: true,
  cookieEnabled: true,
  maxTouchPoints: 0,
};

/** @global window */
export class Navigator {
  constructor() {
    throw illegalConstructor();
  }

  get hardwareConcurrency(): number {
    return binding('system').parallelism();
  }
}
for (const [name, value] of Object.entries(FACTS)) {
  Object.defineProperty(Navigator.prototype, name, { get: () => value, configurable: true });
}

const services = () => require<typeof import('./navigator-services')>('./navigator-services');

/** A mixin. */
class InWindow {
  get locks(): object {
    return require<typeof import('./locks')>('./locks').locks;
  }

  get clipboard(): object {
    return services().clipboard;
  }

  sendBeacon(url: string, data: unknown = null): boolean {
    return services().sendBeacon(url, data);
  }
}
// A page may take another path if it finds these, so a token from before them replays without.
if (binding('loop').scope === 'window' && !binding('browser').isFlat) {
  const { constructor: _, ...members } = Object.getOwnPropertyDescriptors(InWindow.prototype);
  Object.defineProperties(Navigator.prototype, members);
}
defineInterface(Navigator);

/** @global window worker enumerable */
export const navigator: Navigator = Object.create(Navigator.prototype);

/** A dialog is shown on standard error, and dismissed. */
function dismiss<Answer>(kind: string, message: unknown, answer: Answer): Answer {
  binding('loop').write(2, `${kind}: ${message}\n`);
  return answer;
}

/** @global window enumerable */
export const alert = (message = ''): undefined => dismiss('alert', message, undefined);
/** @global window enumerable */
export const confirm = (message = ''): boolean => dismiss('confirm', message, false);
/** @global window enumerable */
export const prompt = (message = ''): null => dismiss('prompt', message, null);

/** As when pop-ups are blocked. @global window enumerable */
export const open = (url = ''): null => dismiss('open', url, null);

/** The window has the focus, and keeps it. @global window enumerable */
export function focus(): void {}
/** @global window enumerable */
export function blur(): void {}
