/** Where a page is. Its folder is the root of a site, as if a server ran there. */
import type { Program } from '../../base/host';

const USUAL_ORIGIN = 'http://localhost';

/** What a worker needs to know of its page. It can be cloned. */
export interface Site {
  /** Absolute, with no slash at its end. */
  folder: string;
  /** Of the page, or of a worker's script. */
  url: string;
  origin: string;
  server?: Program['server'];
}

let site: Site = { folder: '.', url: `${USUAL_ORIGIN}/`, origin: USUAL_ORIGIN };
let baseOverride: (() => string | undefined) | undefined;

export const currentSite = (): Site => site;

export function setSite(changes: Partial<Site>): void {
  site = { ...site, ...changes };
}

/** Lets a document's `<base>` decide. */
export function setBaseOverride(override: () => string | undefined): void {
  baseOverride = override;
}

/** What relative URLs are resolved against. */
export const baseUrl = (): string => baseOverride?.() ?? site.url;

/** The absolute form of a URL, or undefined if it is not valid. */
export function resolveUrl(reference: string, base = baseUrl()): string | undefined {
  const { URL }: typeof import('../url') = require('../url');
  return URL.parse(reference, base)?.href;
}

export const isSameOrigin = (href: string): boolean => href.startsWith(`${site.origin}/`);

/** Where the `--server` takes requests for this URL, if it does. Its first port stands in for the page's own. */
export function serverAddressOf(href: string): { host: string; port: number } | undefined {
  const local = site.server && /^http:\/\/(?:localhost|127\.0\.0\.1|\[::1\])(?::(\d+))?\//.exec(href);
  if (!local) return undefined;
  const named = site.server?.find(({ port }) => port === Number(local[1] ?? 80));
  return named ?? (isSameOrigin(href) ? site.server?.[0] : undefined);
}

/** The path that a same-origin URL names, whether or not a file is there. Undefined if it would leave the folder. */
function pathBehind(href: string): string | undefined {
  if (!isSameOrigin(href)) return undefined;
  let path: string;
  try {
    path = decodeURIComponent(href.slice(site.origin.length).replace(/[?#].*/s, ''));
  } catch {
    return undefined;
  }
  return path.includes('\0') || path.split('/').includes('..') ? undefined : site.folder + path;
}

/** The file that the site serves at a URL. A link that leads out of the folder serves nothing. */
export function fileBehind(href: string): string | undefined {
  const { kindOf, realPath }: typeof import('../../base/files') = require('../../base/files');
  let path = pathBehind(href);
  if (path !== undefined && kindOf(path) === 'directory') path += '/index.html';
  return path !== undefined && kindOf(path) === 'file' && realPath(path).startsWith(`${site.folder}/`)
    ? path
    : undefined;
}

/** The name that a script from this URL has in stacks and reports: its file, if it has one. */
export const nameOfScript = (href: string): string => pathBehind(href) ?? href;

/** The way back. Code with no place of its own has the page's. */
export function urlOfScript(name: string): string {
  if (!name.startsWith(`${site.folder}/`)) return /^[a-z]+:/.test(name) ? name : baseUrl();
  return site.origin + encodeURI(name.slice(site.folder.length)).replace(/[?#]/g, encodeURIComponent);
}
