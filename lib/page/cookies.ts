/** The cookies of `localhost`, whatever the port: `document.cookie`, and those of a `--server`. The jar starts empty. */
import { currentSite } from '../web/url/site';

interface Place {
  hostname: string;
  pathname: string;
}

/** By path and name. */
const jar = new Map<string, { pair: string; path: string; expires: number; isHttpOnly: boolean }>();

const pagePath = () => /^\w+:\/\/[^/]*([^?#]*)/.exec(currentSite().url)?.[1] ?? '/';

/** https://httpwg.org/specs/rfc6265.html#cookie-path */
function read(where: string, isHttp: boolean): string {
  const covers = (path: string) => `${where}/`.startsWith(path.endsWith('/') ? path : `${path}/`);
  return [...jar.values()]
    .filter(({ path, expires }) => covers(path) && (expires === Infinity || expires > Date.now()))
    .filter(({ isHttpOnly }) => isHttp || !isHttpOnly)
    .sort((a, b) => b.path.length - a.path.length)
    .map(({ pair }) => pair)
    .join('; ');
}

function write(text: string, where: string, isHttp: boolean): void {
  const [[name, value], ...settings] = text.split(';').map((part, index) => {
    const equals = part.indexOf('=');
    const halves =
      equals >= 0 ? [part.slice(0, equals), part.slice(equals + 1)] : index === 0 ? ['', part] : [part, ''];
    return halves.map((half) => half.trim());
  });
  const setting = (wanted: string) => settings.findLast(([key]) => key.toLowerCase() === wanted)?.[1];
  const needsSecure = /^__(?:secure|host)-/i.test(name) || setting('samesite')?.toLowerCase() === 'none';
  if (/[\0\r\n]/.test(name + value) || (needsSecure && setting('secure') === undefined)) return;
  if (!/^(?:\.?localhost)?$/i.test(setting('domain') ?? '')) return;
  const path = setting('path')?.match(/^\/.*/)?.[0] ?? (where.replace(/\/[^/]*$/, '') || '/');
  const key = `${path};${name}`;
  const isHttpOnly = setting('httponly') !== undefined;
  if (!isHttp && (isHttpOnly || jar.get(key)?.isHttpOnly)) return;
  const lifetime = Number.parseInt(setting('max-age') ?? '', 10) * 1000;
  const expires =
    [Date.now() + lifetime, Date.parse(setting('expires') ?? '')].find((time) => !Number.isNaN(time)) ?? Infinity;
  jar.set(key, { pair: name ? `${name}=${value}` : value, path, expires, isHttpOnly });
}

export const readCookies = (): string => read(pagePath(), false);
export const writeCookie = (text: string): void => write(text, pagePath(), false);

export const cookiesFor = ({ hostname, pathname }: Place): string =>
  hostname === 'localhost' ? read(pathname, true) : '';

export function storeCookie(text: string, { hostname, pathname }: Place): void {
  if (hostname === 'localhost') write(text, pathname, true);
}
