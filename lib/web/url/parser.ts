/** https://url.spec.whatwg.org/#url-parsing, taken a component at a time instead of a character at a time. */
import { parseHost } from './host';
import {
  CONTROL_SET,
  FRAGMENT_SET,
  PATH_SET,
  percentEncode,
  QUERY_SET,
  SPECIAL_QUERY_SET,
  USERINFO_SET,
} from './percent';
import { DEFAULT_PORTS, type UrlRecord } from './record';

export const isSpecial = ({ scheme }: UrlRecord) => DEFAULT_PORTS[scheme] !== undefined;
export const withoutBreaks = (text: string) => text.toWellFormed().replace(/[\t\n\r]/g, '');
export const encodeQuery = (url: UrlRecord, text: string) =>
  percentEncode(text, isSpecial(url) ? SPECIAL_QUERY_SET : QUERY_SET);

const isDrive = (text: string) => /^[a-z][:|]$/i.test(text);
const isKeptDrive = (segment = '') => /^[a-z]:$/i.test(segment);
const startsWithDrive = (text: string) => /^[a-z][:|](?:\/|$)/i.test(text);
const segmentsOf = (url: UrlRecord) => url.path.split('/').slice(1);

function shorten(url: UrlRecord, segments: string[]): string[] {
  if (!(url.scheme === 'file' && segments.length === 1 && isKeptDrive(segments[0]))) segments.pop();
  return segments;
}

/** Sets the path to `segments`, followed by those of `text`, whose leading slash is gone. */
function setSegments(url: UrlRecord, segments: string[], text: string): void {
  const parts = percentEncode(text, PATH_SET).split('/');
  parts.forEach((part, at) => {
    const dots = part.length <= 6 ? part.replace(/%2e/gi, '.') : part;
    if (dots === '..') shorten(url, segments);
    if (dots !== '..' && dots !== '.') {
      segments.push(url.scheme === 'file' && segments.length === 0 && isDrive(part) ? `${part[0]}:` : part);
    } else if (at === parts.length - 1) {
      segments.push('');
    }
  });
  url.path = `/${segments.join('/')}`;
}

/** `text` is what follows a host. */
export function setPath(url: UrlRecord, text: string): void {
  if (text === '' && !isSpecial(url)) url.path = url.host === null ? '/' : '';
  else setSegments(url, [], text[0] === '/' ? text.slice(1) : text);
}

export function setPort(url: UrlRecord, digits: string): boolean {
  if (/\D/.test(digits) || +digits > 65535) return false;
  const port = digits && `${+digits}`;
  url.port = port === DEFAULT_PORTS[url.scheme] ? '' : port;
  return true;
}

export function setHost(url: UrlRecord, text: string): boolean {
  const host = text === '' && url.scheme === 'file' ? '' : parseHost(text, isSpecial(url));
  if (host !== null) url.host = host === 'localhost' && url.scheme === 'file' ? '' : host;
  return host !== null;
}

/** At the first colon outside brackets. */
export function splitPort(text: string): [host: string, port: string | undefined] {
  const host = (/^(?:[^:[]+|\[[^\]]*\]?)*/.exec(text) as string[])[0];
  return [host, host.length < text.length ? text.slice(host.length + 1) : undefined];
}

function cut(text: string, mark: string): [before: string, after: string | null] {
  const at = text.indexOf(mark);
  return at < 0 ? [text, null] : [text.slice(0, at), text.slice(at + 1)];
}

/** `text` starts after the slashes. */
function parseAuthority(url: UrlRecord, text: string): boolean {
  const [authority] = cut(text, '/');
  const at = authority.lastIndexOf('@');
  if (at >= 0) {
    const [username, password] = cut(authority.slice(0, at), ':');
    url.username = percentEncode(username, USERINFO_SET);
    url.password = percentEncode(password ?? '', USERINFO_SET);
  }
  const [host, port] = splitPort(authority.slice(at + 1));
  if ((host === '' && (at >= 0 || port !== undefined)) || !setHost(url, host) || !setPort(url, port ?? ''))
    return false;
  setPath(url, text.slice(authority.length));
  return true;
}

function parseRelative(url: UrlRecord, text: string, base: UrlRecord): void {
  const { username, password, host, port } = base;
  Object.assign(url, { username, password, host, port });
  if (text === '') Object.assign(url, { path: base.path, query: url.query ?? base.query });
  else if (text[0] === '/') setSegments(url, [], text.slice(1));
  else setSegments(url, shorten(url, segmentsOf(base)), text);
}

function parseFile(url: UrlRecord, text: string, base: UrlRecord | undefined): boolean {
  url.host = '';
  if (text.startsWith('//')) {
    const [host] = cut(text.slice(2), '/');
    setPath(url, text.slice(isDrive(host) ? 2 : 2 + host.length));
    return isDrive(host) || setHost(url, host);
  }
  if (base?.scheme !== 'file') setPath(url, text);
  else if (text[0] !== '/' && !startsWithDrive(text)) parseRelative(url, text, base);
  else {
    const rest = text[0] === '/' ? text.slice(1) : text;
    const [drive] = segmentsOf(base);
    url.host = base.host;
    setSegments(url, !startsWithDrive(rest) && isKeptDrive(drive) ? [drive] : [], rest);
  }
  return true;
}

/** `text` lies between the scheme, if there was one, and the query. */
function parseMiddle(url: UrlRecord, text: string, hasScheme: boolean, base: UrlRecord | undefined): boolean {
  if (url.scheme === 'file') return parseFile(url, text, base);
  const isRelative = !hasScheme || (isSpecial(url) && base?.scheme === url.scheme);
  if (isRelative && !text.startsWith('//')) parseRelative(url, text, base as UrlRecord);
  else if (isSpecial(url)) return parseAuthority(url, text.replace(/^\/+/, ''));
  else if (text.startsWith('//')) return parseAuthority(url, text.slice(2));
  else if (text[0] === '/') setPath(url, text);
  else Object.assign(url, { hasOpaquePath: true, path: percentEncode(text, CONTROL_SET).replace(/ $/, '%20') });
  return true;
}

function trim(text: string): string {
  let end = text.length;
  while (end > 0 && text[end - 1] <= ' ') end--;
  return text.slice(0, end).replace(/^[\0- ]+/, '');
}

export function parseAny(input: string, base: UrlRecord | undefined): UrlRecord | undefined {
  const [beforeFragment, rawFragment] = cut(withoutBreaks(trim(input)), '#');
  const [head, query] = cut(beforeFragment, '?');
  const fragment = rawFragment && percentEncode(rawFragment, FRAGMENT_SET);
  const ownScheme = /^[a-z][a-z\d+.-]*(?=:)/i.exec(head)?.[0].toLowerCase();
  if (ownScheme === undefined && base?.hasOpaquePath) {
    return beforeFragment === '' && fragment !== null ? { ...base, fragment } : undefined;
  }
  const scheme = ownScheme ?? base?.scheme;
  if (scheme === undefined) return undefined;

  const url: UrlRecord = {
    scheme,
    username: '',
    password: '',
    host: null,
    port: '',
    path: '',
    hasOpaquePath: false,
    query,
    fragment,
  };
  url.query &&= encodeQuery(url, url.query);
  const middle = ownScheme ? head.slice(scheme.length + 1) : head;
  const text = isSpecial(url) ? middle.replaceAll('\\', '/') : middle;
  return parseMiddle(url, text, ownScheme !== undefined, base) ? url : undefined;
}
