/** `location` and `history`. A page can move within itself; it cannot go to another page. */
import { DOMException } from '../web/dom-exception';
import { describeEvent, Event, fire } from '../web/events';
import { baseUrl, currentSite, resolveUrl, setSite } from '../web/url/site';
import { URL } from '../web/url';
import { defineInterface, illegalConstructor, inspectFields } from '../web/webidl';

const loop = binding('loop');

/** @global window */
export const HashChangeEvent = describeEvent('HashChangeEvent', Event, { oldURL: '', newURL: '' });
/** @global window */
export const PopStateEvent = describeEvent('PopStateEvent', Event, { state: null as unknown });

const URL_PARTS = ['protocol', 'host', 'hostname', 'port', 'pathname', 'search', 'hash'] as const;

const entries = [{ url: currentSite().url, state: null as unknown }];
let position = 0;

const withoutFragment = (href: string) => href.split('#', 1)[0];

function moveTo(index: number): void {
  position = index;
  setSite({ url: entries[index].url });
}

function addEntry(url: string, state: unknown, replaces: boolean): void {
  if (!replaces) entries.length = ++position;
  entries[position] = { url, state };
  moveTo(position);
}

function announceMove(oldURL: string): void {
  const { url: newURL, state } = entries[position];
  fire(globalThis, new PopStateEvent('popstate', { state }));
  if (oldURL === newURL || withoutFragment(oldURL) !== withoutFragment(newURL)) return;
  loop.queueTask('dom', 'hashchange', () => fire(globalThis, new HashChangeEvent('hashchange', { oldURL, newURL })));
}

/** Follows a link or submits a form. */
export function navigate(url: string, replaces = false): void {
  const old = currentSite().url;
  if (url.startsWith('javascript:')) {
    const { runScript }: typeof import('../loader/compile') = require('../loader/compile');
    const run = () => runScript(decodeURIComponent(url.slice('javascript:'.length)), '[link]');
    loop.queueTask('dom', 'navigation', () => loop.invoke(run));
  } else if (url.includes('#') && withoutFragment(url) === withoutFragment(old)) {
    addEntry(url, null, replaces || url === old);
    announceMove(old);
  } else {
    loop.write(2, `rondo: the page stays, though a browser would now go to ${url}\n`);
  }
}

function resolveOrThrow(reference: string): string {
  const url = resolveUrl(`${reference}`);
  if (url === undefined) throw new DOMException(`'${reference}' is not a valid URL.`, 'SyntaxError');
  return url;
}

/** @global worker */
export class WorkerLocation {
  constructor() {
    throw illegalConstructor();
  }

  get href(): string {
    return currentSite().url;
  }

  get origin(): string {
    return new URL(currentSite().url).origin;
  }

  toString(): string {
    return currentSite().url;
  }
}

/** @global window */
export class Location {
  constructor() {
    throw illegalConstructor();
  }

  assign(url: string): void {
    navigate(resolveOrThrow(url));
  }

  replace(url: string): void {
    navigate(resolveOrThrow(url), true);
  }

  reload(): void {
    navigate(withoutFragment(currentSite().url));
  }
}

function setPart(part: (typeof URL_PARTS)[number], value: string): void {
  const url = new URL(currentSite().url);
  const oldHash = url.hash;
  url[part] = part === 'hash' && `${value}` === '' ? '#' : value;
  if (part !== 'hash' || url.hash !== oldHash) navigate(url.href);
}

for (const part of URL_PARTS) {
  const get = () => new URL(currentSite().url)[part];
  Object.defineProperty(WorkerLocation.prototype, part, { get, configurable: true });
}
const { constructor: _, ...readOnly } = Object.getOwnPropertyDescriptors(WorkerLocation.prototype);
Object.defineProperties(Location.prototype, readOnly as PropertyDescriptorMap);
Object.defineProperty(Location.prototype, 'href', { set: Location.prototype.assign });
for (const part of URL_PARTS) Object.defineProperty(Location.prototype, part, { set: (value) => setPart(part, value) });
for (const Interface of [Location, WorkerLocation]) {
  defineInterface(Interface);
  inspectFields(Interface, ['href']);
}

/** @global worker enumerable */
export const location: Location = Object.create((loop.scope === 'worker' ? WorkerLocation : Location).prototype);

function changeState(state: unknown, reference: string | null | undefined, replaces: boolean): void {
  const copy = (globalThis as unknown as { structuredClone<T>(value: T): T }).structuredClone(state);
  const url = reference == null || reference === '' ? currentSite().url : resolveUrl(`${reference}`, baseUrl());
  if (url === undefined || new URL(url).origin !== new URL(currentSite().url).origin) {
    throw new DOMException(`A history state with the URL '${reference}' cannot be made in this page.`, 'SecurityError');
  }
  addEntry(url, copy, replaces);
}

/** @global window */
export class History {
  declare scrollRestoration: string;

  constructor() {
    throw illegalConstructor();
  }

  get length(): number {
    return entries.length;
  }

  get state(): unknown {
    return entries[position].state;
  }

  pushState(state: unknown, _title: string, url: string | null = null): void {
    changeState(state, url, false);
  }

  replaceState(state: unknown, _title: string, url: string | null = null): void {
    changeState(state, url, true);
  }

  go(delta = 0): void {
    const steps = delta | 0;
    if (steps === 0) {
      location.reload();
      return;
    }
    loop.queueLooseTask('dom', 'traversal', () => {
      const old = currentSite().url;
      if (!entries[position + steps]) return;
      moveTo(position + steps);
      announceMove(old);
    });
  }

  back(): void {
    History.prototype.go(-1);
  }

  forward(): void {
    History.prototype.go(1);
  }
}
History.prototype.scrollRestoration = 'auto';
defineInterface(History);

/** @global window enumerable */
export const history: History = Object.create(History.prototype);
