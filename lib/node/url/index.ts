import { exportLate } from '../../base/late';
import { asFileUrl } from './files';
import { URL } from '../../web/url';

export { URL };
export { fileURLToPath, pathToFileURL } from './files';

type Legacy = typeof import('./legacy');
const legacy = (): Legacy => require('./legacy');
const errors = (): typeof import('../../base/errors') => require('../../base/errors');
const hosts = (): typeof import('../../web/url/host') => require('../../web/url/host');

exportLate(exports, legacy, ['Url', 'parse', 'resolve', 'resolveObject']);
exportLate(exports, (): typeof import('../../web/url') => require('../../web/url'), ['URLSearchParams']);

interface FormatOptions {
  auth?: boolean;
  fragment?: boolean;
  search?: boolean;
  unicode?: boolean;
}

export function format(url: URL | Parameters<Legacy['formatLegacy']>[0], options: FormatOptions = {}): string {
  if (!(url instanceof URL)) return legacy().formatLegacy(url);
  if (options && typeof options !== 'object') throw errors().invalidArgType('options', 'object', options);
  const { auth = true, fragment = true, search = true, unicode } = options ?? {};
  const copy = new URL(url);
  if (!auth) copy.username = copy.password = '';
  if (!fragment) copy.hash = '';
  if (!search) copy.search = '';
  return unicode ? copy.href.replace(copy.hostname, hosts().domainToUnicode) : copy.href;
}

export function domainToASCII(domain: string): string {
  return hosts().parseHost(`${domain}`, true) ?? '';
}

export function domainToUnicode(domain: string): string {
  return hosts().domainToUnicode(domainToASCII(domain));
}

export function fileURLToPathBuffer(url: string | URL) {
  const { percentDecodeBytes }: typeof import('../../web/url/percent') = require('../../web/url/percent');
  return binding('buffer').create(percentDecodeBytes(asFileUrl(url).pathname).buffer);
}

export function urlToHttpOptions(url: URL): Record<string, unknown> {
  if (typeof url !== 'object' || url === null) throw errors().invalidArgType('url', 'object', url);
  const { protocol, hostname, hash, search, pathname, href, port, username, password } = url;
  const options = Object.assign(Object.create(null), url, {
    protocol,
    hostname: hostname?.[0] === '[' ? hostname.slice(1, -1) : hostname,
    hash,
    search,
    pathname,
    path: `${pathname || ''}${search || ''}`,
    href,
  });
  if (port !== '') options.port = Number(port);
  if (username || password) options.auth = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return options;
}
