import { defineLate } from '../../base/late';
import { checkPath, climb, createPath, currentDirectory, type Path } from './flavor';

const { collapse } = binding('path');

function resolve(...paths: string[]): string {
  let joined = '';
  for (let at = paths.length - 1; at >= 0; at--) {
    const path = paths[at];
    if (typeof path !== 'string') checkPath(path, `paths[${at}]`);
    joined = `${path}/${joined}`;
    if (path[0] === '/') return `/${collapse(joined, true)}`;
  }
  const folder = currentDirectory();
  return folder[0] === '/'
    ? `/${collapse(`${folder}/${joined}`, true)}`
    : collapse(folder ? `${folder}/${joined}` : joined, false) || '.';
}

function normalize(path: string): string {
  if (typeof path !== 'string') checkPath(path);
  const isRooted = path[0] === '/';
  const middle = collapse(path, isRooted);
  if (isRooted && middle === '') return '/';
  return (isRooted ? `/${middle}` : middle || '.') + (path[path.length - 1] === '/' ? '/' : '');
}

function segmentsOf(path: string, name: string): string[] {
  checkPath(path, name);
  return resolve(path).split('/').filter(Boolean);
}

const path = createPath({
  sep: '/',
  delimiter: ':',
  rootLength: (path) => (path[0] === '/' ? 1 : 0),
  resolve,
  normalize,
  isAbsolute(path) {
    checkPath(path);
    return path[0] === '/';
  },
  join(...paths) {
    let joined = '';
    for (let at = 0; at < paths.length; at++) {
      const path = paths[at];
      if (typeof path !== 'string') checkPath(path);
      if (path !== '') joined = joined === '' ? path : `${joined}/${path}`;
    }
    return normalize(joined);
  },
  relative: (from, to) => climb(segmentsOf(from, 'from'), segmentsOf(to, 'to')).join('/'),
  toNamespacedPath: (path) => path,
}) as Path;

defineLate(path, ['win32'], () => require('./win32'));
path.posix = path;

export = path;
