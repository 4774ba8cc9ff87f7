import { checkPath, climb, createPath, currentDirectory, type Path } from './flavor';

import posix = require('../path');

const { collapse } = binding('path');

const slashed = (path: string) => path.replaceAll('\\', '/');
const backslashed = (path: string) => path.replaceAll('/', '\\');

/** Dots after a name that Windows reserves must not climb. */
const NAMES_DEVICE = /(?:^|\/)(?:con|prn|aux|nul|(?:com|lpt)[1-9¹²³]):/i;

/** A device is a drive such as `C:`, a namespace such as `//?`, or a share such as `//server/share`. */
function split(path: string): { device: string; isRooted: boolean; rest: string } {
  const text = slashed(path);
  const share = /^\/\/([^/]+)\/+([^/]+)/.exec(text);
  if (share?.[1] === '.' || share?.[1] === '?') return { device: `//${share[1]}`, isRooted: true, rest: text.slice(3) };
  if (share) return { device: `//${share[1]}/${share[2]}`, isRooted: true, rest: text.slice(share[0].length) };
  const device = /^[a-z]:/i.exec(text)?.[0] ?? '';
  return { device, isRooted: text[device.length] === '/', rest: text.slice(device.length) };
}

function resolve(...paths: string[]): string {
  let device = '';
  let isRooted = false;
  let tail = '';
  for (let at = paths.length - 1; at >= -1 && !(isRooted && device); at--) {
    const path = at >= 0 ? paths[at] : currentDirectory();
    checkPath(path, `paths[${at}]`);
    const part = split(path);
    if (part.device && device && part.device.toLowerCase() !== device.toLowerCase()) continue;
    device ||= part.device;
    if (!isRooted) tail = `${part.rest}/${tail}`;
    isRooted ||= part.isRooted;
  }
  return backslashed(device + (isRooted ? '/' : '') + collapse(tail, isRooted)) || '.';
}

function normalize(path: string): string {
  checkPath(path);
  const { device, isRooted, rest } = split(path);
  let tail = collapse(rest, isRooted) || (isRooted ? '' : '.');
  if (tail && rest.endsWith('/')) tail += '/';
  // A relative path must not turn into one that names a drive.
  if (!isRooted && !device && (/^[a-z]:/i.test(tail) || /:(?:\/|$)/.test(rest))) tail = `./${tail}`;
  return backslashed(device + (isRooted ? '/' : '') + tail);
}

function join(...paths: string[]): string {
  for (const path of paths) checkPath(path);
  const parts = paths.filter(Boolean).map(slashed);
  const joined = parts.join('/');
  // Only the first part can start a share.
  const whole = /^\/\/[^/]/.test(parts[0]) ? joined : joined.replace(/^\/+/, '/');
  return NAMES_DEVICE.test(whole) ? backslashed(whole) : normalize(whole);
}

function relative(from: string, to: string): string {
  checkPath(from, 'from');
  checkPath(to, 'to');
  const [origin, target] = [from, to].map((path) => resolve(path).split('\\').filter(Boolean));
  const fold = (segment = '') => segment.toLowerCase();
  const isElsewhere = origin.length > 0 && target.length > 0 && fold(origin[0]) !== fold(target[0]);
  return isElsewhere ? resolve(to) : climb(origin, target, fold).join('\\');
}

function toNamespacedPath(path: string): string {
  if (typeof path !== 'string' || path === '') return path;
  const full = resolve(path);
  if (/^\\\\[^?.]/.test(full)) return `\\\\?\\UNC\\${full.slice(2)}`;
  return /^[a-z]:\\/i.test(full) ? `\\\\?\\${full}` : full.length > 2 ? full : path;
}

const win32 = createPath({
  sep: '\\',
  delimiter: ';',
  slashed,
  rootLength: (path) => /^(?:\/\/[^/]+\/+[^/]+|[a-z]:)?\/?/i.exec(path)?.[0].length ?? 0,
  resolve,
  normalize,
  isAbsolute(path) {
    checkPath(path);
    return split(path).isRooted;
  },
  join,
  relative,
  toNamespacedPath,
}) as Path;

win32.win32 = win32;
win32.posix = posix;

export = win32;
