/** Between `file:` URLs and paths. */
import path = require('../path');
import { URL } from '../../web/url';

export { URL };

const errors = (): typeof import('../../base/errors') => require('../../base/errors');

/** True also for the URL classes of packages, but not for what `url.parse` returns. */
export function isURL(value: unknown): value is URL {
  const url = value as Record<string, unknown> | null | undefined;
  return Boolean(url?.href && url.protocol && url.auth === undefined && url.path === undefined);
}

function badPath(url: URL, problem: string): Error {
  const error = errors().codedError(TypeError, 'ERR_INVALID_FILE_URL_PATH', `File URL path ${problem}`);
  return Object.assign(error, { input: url });
}

export function asFileUrl(input: string | URL, isWindows = false): URL {
  const url = typeof input === 'string' ? new URL(input) : input;
  if (!isURL(url)) throw errors().invalidArgType('path', ['string', 'URL'], url);
  if (url.protocol !== 'file:') {
    throw errors().codedError(TypeError, 'ERR_INVALID_URL_SCHEME', 'The URL must be of scheme file');
  }
  if (url.hostname === '' || isWindows) return url;
  throw errors().codedError(
    TypeError,
    'ERR_INVALID_FILE_URL_HOST',
    'File URL host must be "localhost" or empty on linux',
  );
}

function toWindowsPath(url: URL): string {
  if (/%2f|%5c/i.test(url.pathname)) throw badPath(url, 'must not include encoded \\ or / characters');
  const file = decodeURIComponent(url.pathname.replaceAll('/', '\\'));
  if (url.hostname !== '') return `\\\\${url.hostname}${file}`;
  if (!/^\\[a-z]:/i.test(file)) throw badPath(url, 'must be absolute');
  return file.slice(1);
}

export function fileURLToPath(input: string | URL, options?: { windows?: boolean }): string {
  const url = asFileUrl(input, options?.windows);
  if (options?.windows) return toWindowsPath(url);
  const { pathname } = url;
  if (!pathname.includes('%')) return pathname;
  if (/%2f/i.test(pathname)) throw badPath(url, 'must not include encoded / characters');
  return decodeURIComponent(pathname);
}

const escapeMark = (mark: string) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`;

export function pathToFileURL(file: string, options?: { windows?: boolean }): URL {
  if (typeof file !== 'string') throw errors().invalidArgType('path', 'string', file);
  const flavor = options?.windows ? path.win32 : path;
  let full = flavor.resolve(file).replaceAll(flavor.sep, '/');
  if ((file.endsWith('/') || file.endsWith(flavor.sep)) && !full.endsWith('/')) full += '/';
  const escaped = /[^\w/.@-]/.test(full) ? encodeURI(full.toWellFormed()).replace(/[#?~]/g, escapeMark) : full;
  return new URL(escaped.startsWith('//') ? `file:${escaped}` : `file://${escaped[0] === '/' ? '' : '/'}${escaped}`);
}
