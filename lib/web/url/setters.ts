/** The setters of https://url.spec.whatwg.org/#url-class. Each leaves the URL alone if the value will not do. */
import { encodeQuery, isSpecial, setHost, setPath, setPort, splitPort, withoutBreaks } from './parser';
import { FRAGMENT_SET, percentEncode, USERINFO_SET } from './percent';
import { DEFAULT_PORTS, type UrlRecord } from './record';

const canHaveLogin = (url: UrlRecord) => Boolean(url.host) && url.scheme !== 'file';
const hasLoginOrPort = (url: UrlRecord) => Boolean(url.username || url.password || url.port);

export function protocol(url: UrlRecord, value: string): void {
  const scheme = /^[a-z][a-z\d+.-]*(?=:|$)/i.exec(withoutBreaks(value))?.[0].toLowerCase();
  if (scheme === undefined || isSpecial(url) !== (DEFAULT_PORTS[scheme] !== undefined)) return;
  if ((scheme === 'file' && hasLoginOrPort(url)) || (url.scheme === 'file' && url.host === '')) return;
  url.scheme = scheme;
  setPort(url, url.port);
}

export function username(url: UrlRecord, value: string): void {
  if (canHaveLogin(url)) url.username = percentEncode(value, USERINFO_SET);
}

export function password(url: UrlRecord, value: string): void {
  if (canHaveLogin(url)) url.password = percentEncode(value, USERINFO_SET);
}

function changeHost(url: UrlRecord, value: string, takesPort: boolean): void {
  if (url.hasOpaquePath) return;
  const [text] = withoutBreaks(value).split(isSpecial(url) ? /[/?#\\]/ : /[/?#]/);
  if (url.scheme === 'file') return void setHost(url, text);
  const [name, digits] = splitPort(text);
  if (digits !== undefined ? name === '' || !takesPort : name === '' && hasLoginOrPort(url)) return;
  if (setHost(url, name) && digits) port(url, digits);
}

export const host = (url: UrlRecord, value: string) => changeHost(url, value, true);
export const hostname = (url: UrlRecord, value: string) => changeHost(url, value, false);

export function port(url: UrlRecord, value: string): void {
  const digits = value === '' ? '' : /^\d+/.exec(withoutBreaks(value))?.[0];
  if (canHaveLogin(url) && digits !== undefined) setPort(url, digits);
}

export function pathname(url: UrlRecord, value: string): void {
  const text = withoutBreaks(value);
  if (!url.hasOpaquePath) setPath(url, isSpecial(url) ? text.replaceAll('\\', '/') : text);
}

export function search(url: UrlRecord, value: string): void {
  url.query = value === '' ? null : encodeQuery(url, withoutBreaks(value.replace(/^\?/, '')));
}

export function hash(url: UrlRecord, value: string): void {
  url.fragment = value === '' ? null : percentEncode(withoutBreaks(value.replace(/^#/, '')), FRAGMENT_SET);
}
