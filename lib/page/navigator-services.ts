/** Beacons, and a clipboard that only this page uses. */
import { unsupported } from '../base/errors';
import { fetch } from '../web/fetch';
import { resolveUrl } from '../web/url/site';
import { defineInterface, illegalConstructor } from '../web/webidl';

/** https://w3c.github.io/beacon/ */
export function sendBeacon(reference: string, body: unknown): boolean {
  const url = resolveUrl(`${reference}`);
  if (!url || !/^https?:/.test(url)) throw new TypeError(`sendBeacon: '${reference}' is not a URL of HTTP.`);
  fetch(url, { method: 'POST', body, mode: 'no-cors', credentials: 'include', keepalive: true }).catch(() => {});
  return true;
}

let copied = '';

const inTask = <Result>(action: () => Result) =>
  new Promise<Result>((resolve) => binding('loop').queueLooseTask('system', 'clipboard', () => resolve(action())));

/** @global window */
export class Clipboard {
  constructor() {
    throw illegalConstructor();
  }

  readText(): Promise<string> {
    return inTask(() => copied);
  }

  writeText(given: string): Promise<void> {
    const text = `${given}`;
    return inTask(() => void (copied = text));
  }

  read(): never {
    throw unsupported('clipboard.read');
  }

  write(): never {
    throw unsupported('clipboard.write');
  }
}
defineInterface(Clipboard);

export const clipboard: Clipboard = Object.create(Clipboard.prototype);
