/** `document.cookie`: a jar that starts empty. The page's own site is files, so no request needs it. */
import { currentSite, ORIGIN } from '../web/url/site';

/** By path and name. */
const jar = new Map<string, { pair: string; path: string; expires: number }>();

const pagePath = () =>
  currentSite()
    .url.slice(ORIGIN.length)
    .replace(/[?#].*/s, '');

/** https://httpwg.org/specs/rfc6265.html#cookie-path */
const covers = (path: string) => `${pagePath()}/`.startsWith(path.endsWith('/') ? path : `${path}/`);

export function readCookies(): string {
  const fresh = [...jar.values()].filter(({ path, expires }) => expires > Date.now() && covers(path));
  return fresh
    .sort((a, b) => b.path.length - a.path.length)
    .map(({ pair }) => pair)
    .join('; ');
}

export function writeCookie(text: string): void {
  const [[name, value], ...settings] = text.split(';').map((part, index) => {
    const equals = part.indexOf('=');
    const halves =
      equals >= 0 ? [part.slice(0, equals), part.slice(equals + 1)] : index === 0 ? ['', part] : [part, ''];
    return halves.map((half) => half.trim());
  });
  const setting = (wanted: string) => settings.findLast(([key]) => key.toLowerCase() === wanted)?.[1];
  const needsSecure = /^__(?:secure|host)-/i.test(name) || setting('samesite')?.toLowerCase() === 'none';
  if (setting('httponly') !== undefined || (needsSecure && setting('secure') === undefined)) return;
  if (!/^(?:\.?localhost)?$/i.test(setting('domain') ?? '')) return;
  const path = setting('path')?.match(/^\/.*/)?.[0] ?? (pagePath().replace(/\/[^/]*$/, '') || '/');
  const lifetime = Number.parseInt(setting('max-age') ?? '', 10) * 1000;
  const expires =
    [Date.now() + lifetime, Date.parse(setting('expires') ?? '')].find((time) => !Number.isNaN(time)) ?? Infinity;
  jar.set(`${path};${name}`, { pair: name ? `${name}=${value}` : value, path, expires });
}
