/** `url.parse` and its kin, which follow no standard. */
import { codedError, invalidArgType, invalidArgValue } from '../../base/errors';
import { validateString } from '../../base/validate';

const querystring = (): typeof import('../querystring') => require('../querystring');

type Part = string | null;

export interface Url {
  protocol: Part;
  slashes: boolean | null;
  auth: Part;
  host: Part;
  port: Part;
  hostname: Part;
  hash: Part;
  search: Part;
  query: Part | object;
  pathname: Part;
  path: Part;
  href: Part;
  parse(text: string, parsesQuery?: boolean, slashesDenoteHost?: boolean): this;
  format(): string;
  resolve(relative: string): string;
  resolveObject(relative: string | Url): Url;
}

// Not a class: old packages call it without `new`.
export const Url = function Url(this: Url) {
  this.protocol = null;
  this.slashes = null;
  this.auth = null;
  this.host = null;
  this.port = null;
  this.hostname = null;
  this.hash = null;
  this.search = null;
  this.query = null;
  this.pathname = null;
  this.path = null;
  this.href = null;
} as unknown as { new (): Url; prototype: Url };

const isSlashed = (protocol: Part | undefined) => /^(?:https?|wss?|ftp|gopher|file):?$/.test(protocol ?? '');
const escapeCharacter = (character: string) =>
  `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;

function parseHostname(url: Url, name: string, input: string): string {
  const isIpv6 = name[0] === '[' && name.endsWith(']');
  if (!isIpv6 && name.includes(':')) throw invalidArgValue('url', input, 'Invalid port in url');
  const { domainToAscii }: typeof import('../../web/url/host') = require('../../web/url/host');
  const hostname = name.length > 255 ? '' : isIpv6 ? name.toLowerCase() : (domainToAscii(name) ?? '');
  const forbidden = isIpv6 ? /[\0\t\n\r #%/<>?@\\^|]/ : /[\0\t\n\r #%/:<>?@[\\\]^|]|^$/;
  if (name !== '' && name.length <= 255 && forbidden.test(hostname)) {
    throw Object.assign(codedError(TypeError, 'ERR_INVALID_URL', 'Invalid URL'), { input });
  }
  url.hostname = isIpv6 ? hostname.slice(1, -1) : hostname;
  return hostname;
}

/** Returns what follows the host. */
function parseAuthority(url: Url, text: string, input: string): string {
  const end = text.search(/[/?#]|$/);
  const authority = text.slice(0, end).replace(/[\t\n\r]/g, '');
  const at = authority.lastIndexOf('@');
  if (at >= 0) url.auth = decodeURIComponent(authority.slice(0, at));
  const afterAuth = authority.slice(at + 1);
  const hostEnd = afterAuth.search(/[ "%';<>\\^`{|}]|$/);
  const [, name, port] = /^(.*?)(?::(\d*))?$/s.exec(afterAuth.slice(0, hostEnd)) as string[];
  url.port = port || null;
  url.host = parseHostname(url, name, input) + (port ? `:${port}` : '');
  const rest = afterAuth.slice(hostEnd) + text.slice(end);
  return name[0] === '[' && rest[0] !== '/' ? `/${rest}` : rest;
}

function parseTail(url: Url, text: string, parsesQuery: boolean | undefined): void {
  const [, pathname, search, hash] = /^([^?#]*)(\?[^#]*)?(#.*)?$/s.exec(text) as string[];
  url.hash = hash ?? null;
  url.search = search ?? null;
  url.query = parsesQuery ? querystring().parse(search?.slice(1)) : (search?.slice(1) ?? null);
  url.pathname = pathname || (isSlashed(url.protocol) && url.hostname ? '/' : null);
  if (url.pathname || url.search) url.path = (url.pathname ?? '') + (url.search ?? '');
}

function parseInto(this: Url, input: string, parsesQuery?: boolean, slashesDenoteHost?: boolean): Url {
  validateString(input, 'url');
  let rest = input
    .replace(/^[\0- \xa0\ufeff]+|(?<![\0- \xa0\ufeff])[\0- \xa0\ufeff]+$/g, '')
    .replace(/^[^?#]*/, (head) => head.replaceAll('\\', '/'));
  if (!slashesDenoteHost && /^\/\/?(?!\/)[^?\s#@]*(?:\?[^\s#]*)?$/.test(rest)) {
    parseTail(this, rest, parsesQuery);
    this.href = rest;
    return this;
  }

  this.protocol = /^[a-z\d.+-]+:/i.exec(rest)?.[0].toLowerCase() ?? null;
  rest = rest.slice(this.protocol?.length);
  if (this.protocol !== 'javascript:') {
    if (rest.startsWith('//') && (slashesDenoteHost || this.protocol || /^\/\/[^@/]+@[^@/]/.test(rest))) {
      this.slashes = true;
      rest = rest.slice(2);
    }
    if (this.slashes || (this.protocol && !isSlashed(this.protocol))) rest = parseAuthority(this, rest, input);
    rest = rest.replace(/[\t\n\r "'<>\\^`{|}]/g, escapeCharacter);
  }
  parseTail(this, rest, parsesQuery);
  this.href = this.format();
  return this;
}

function hostOf({ auth, host, hostname, port }: Partial<Url>): string {
  const login = auth ? `${querystring().escape(auth).replaceAll('%3A', ':')}@` : '';
  if (host) return login + host;
  if (!hostname) return '';
  return (
    login + (hostname.includes(':') && hostname[0] !== '[' ? `[${hostname}]` : hostname) + (port ? `:${port}` : '')
  );
}

function formatParts(this: Partial<Url>): string {
  const startingWith = (mark: string, text: Part | undefined) => (!text ? '' : text[0] === mark ? text : mark + text);
  const protocol = this.protocol && !this.protocol.endsWith(':') ? `${this.protocol}:` : this.protocol || '';
  const query = typeof this.query === 'object' && this.query ? querystring().stringify(this.query) : '';
  const search = startingWith('?', this.search || (query && `?${query}`)).replaceAll('#', '%23');
  let host = hostOf(this);
  let pathname = (this.pathname || '').replace(/[#?]/g, escapeCharacter);
  if (this.slashes || (host && isSlashed(protocol))) [host, pathname] = [`//${host}`, startingWith('/', pathname)];
  else if (protocol === 'file:') host = '//';
  return protocol + host + pathname + search + startingWith('#', this.hash);
}

/** The path that `relative` names, seen from `base`. Without a root it may keep leading `..`. */
function mergePaths(base: string, relative: string, needsRoot: boolean): string {
  const joined = relative[0] === '/' ? relative : base.slice(0, base.lastIndexOf('/') + 1) + relative;
  const isRooted = needsRoot || joined[0] === '/';
  const parts = (joined[0] === '/' ? joined.slice(1) : joined).split('/');
  const kept: string[] = [];
  for (const part of parts) {
    if (part === '..' && kept.length > 0 && kept.at(-1) !== '..') kept.pop();
    else if (part !== '.' && !(part === '..' && isRooted)) kept.push(part);
  }
  if (parts.at(-1) === '.' || parts.at(-1) === '..') kept.push('');
  return (isRooted ? '/' : '') + kept.join('/');
}

/** A scheme that needs a host, and has none, takes the first name in its path. */
function withOwnScheme(relative: Url): Url {
  const { protocol, host, pathname, search, hash } = relative;
  if (host || !isSlashed(protocol) || protocol === 'file:') return parse(relative.format(), false, true);
  const rest = (pathname ?? '').replace(/^\/+/, '') || '/';
  return parse(`${protocol}//${rest}${search ?? ''}${hash ?? ''}`, false, true);
}

/** In a scheme that needs no host, what `parse` has taken for one is the first name of the path. */
function resolveWithinPath(result: Url, relative: Url): Url {
  const whole = ({ host, pathname }: Url) => (host ?? '') + (pathname ?? '');
  const own = whole(relative);
  const isAbsolute = Boolean(relative.host) || own[0] === '/';
  let merged = mergePaths(isAbsolute ? '' : whole(result), own, false);
  if (isAbsolute || result.host || result.pathname?.[0] === '/') merged = merged.replace(/^(?:\.\.\/)+/, '');
  const [, auth, host, pathname] = /^(?:([^/@]+)@)?([^/]*)(.*)$/s.exec(merged) as string[];
  const { search, query } = relative;
  Object.assign(result, { host, hostname: host, port: null, pathname: pathname || null, search, query });
  result.auth = relative.auth || auth || (relative.protocol ? null : result.auth);
  result.slashes ||= relative.slashes;
  return complete(result);
}

function complete(url: Url): Url {
  url.path = url.pathname === null && url.search === null ? null : (url.pathname ?? '') + (url.search ?? '');
  url.href = url.format();
  return url;
}

function resolveAgainst(this: Url, given: string | Url): Url {
  const relative = typeof given === 'string' ? parse(given, false, true) : given;
  if (relative.protocol && relative.protocol !== this.protocol) return withOwnScheme(relative);
  const result: Url = Object.assign(new Url(), this, { hash: relative.hash });
  const { auth, host, hostname, port, pathname, search, query, slashes } = relative;
  if (this.protocol && !isSlashed(this.protocol) && (host || pathname) && (!slashes || relative.protocol))
    return resolveWithinPath(result, relative);
  if (host || (slashes && !relative.protocol)) {
    Object.assign(result, {
      auth: auth ?? (host === this.host && relative.protocol ? this.auth : null),
      host,
      hostname,
      port,
    });
    Object.assign(result, { slashes: slashes ?? this.slashes, pathname: null });
  }
  if (pathname) result.pathname = mergePaths(result.pathname ?? '', pathname, Boolean(result.host));
  else if (result.pathname) result.pathname = mergePaths('', result.pathname, Boolean(result.host));
  else if (result.hostname && isSlashed(result.protocol)) result.pathname = '/';
  if (host || pathname || search !== null) Object.assign(result, { search, query });
  return complete(result);
}

Object.assign(Url.prototype, {
  parse: parseInto,
  format: formatParts,
  resolve(this: Url, relative: string) {
    return this.resolveObject(parse(relative, false, true)).format();
  },
  resolveObject: resolveAgainst,
});

export function parse(input: string | Url, parsesQuery?: boolean, slashesDenoteHost?: boolean): Url {
  return input instanceof Url ? input : new Url().parse(input, parsesQuery, slashesDenoteHost);
}

export function formatLegacy(url: string | Partial<Url>): string {
  if (typeof url === 'string') return parse(url).format();
  if (typeof url !== 'object' || url === null) throw invalidArgType('urlObject', ['Object', 'string'], url);
  return formatParts.call(url);
}

export const resolve = (base: string, relative: string) => parse(base, false, true).resolve(relative);
export const resolveObject = (base: string, relative: string) =>
  base ? parse(base, false, true).resolveObject(relative) : relative;
