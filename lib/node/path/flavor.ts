/** What POSIX and Windows paths have in common, given how each finds its root. */

export interface ParsedPath {
  root: string;
  dir: string;
  base: string;
  ext: string;
  name: string;
}

export interface Flavor {
  sep: string;
  delimiter: string;
  /** The path with every separator as a slash, and so of the same length. Absent if there is no other separator. */
  slashed?(path: string): string;
  rootLength(slashed: string): number;
  resolve(...paths: string[]): string;
  normalize(path: string): string;
  isAbsolute(path: string): boolean;
  join(...paths: string[]): string;
  relative(from: string, to: string): string;
  toNamespacedPath(path: string): string;
}

const errors = (): typeof import('../../base/errors') => require('../../base/errors');

export function checkPath(path: unknown, name = 'path'): void {
  if (typeof path !== 'string') throw errors().invalidArgType(name, 'string', path);
}

export function currentDirectory(): string {
  const process: { cwd(): string } = require('../process');
  return process.cwd();
}

/** The way from one list of segments to another. */
export function climb(from: string[], to: string[], fold = (segment: string) => segment): string[] {
  let shared = 0;
  while (shared < from.length && shared < to.length && fold(from[shared]) === fold(to[shared])) shared++;
  return [...from.slice(shared).fill('..'), ...to.slice(shared)];
}

function extensionOf(base: string): string {
  const dot = base.lastIndexOf('.');
  return dot <= 0 || base === '..' ? '' : base.slice(dot);
}

export function createPath({ slashed, rootLength, sep, delimiter, ...own }: Flavor) {
  /** Where the root ends, and where the last segment starts and ends. */
  function locate(path: string, forName = false): [root: number, start: number, end: number] {
    if (typeof path !== 'string') checkPath(path);
    const text = slashed ? slashed(path) : path;
    // A share's name still counts as a name.
    const root = forName && text[0] === '/' ? 0 : rootLength(text);
    let end = text.length;
    while (end > root && text[end - 1] === '/') end--;
    const start = end > root ? text.lastIndexOf('/', end - 1) + 1 : root;
    return [root, Math.max(start, root), end];
  }

  function basename(path: string, suffix?: string): string {
    if (suffix !== undefined && typeof suffix !== 'string') checkPath(suffix, 'suffix');
    const place = locate(path, true);
    const base = path.slice(place[1], place[2]);
    if (!suffix || !base.endsWith(suffix)) return base;
    return base !== suffix || path === suffix ? base.slice(0, -suffix.length) : base;
  }

  return {
    ...own,

    dirname(path: string): string {
      const { 0: root, 1: start } = locate(path);
      if (start === 2 && root === 1 && sep === '/') return '//';
      return path.slice(0, Math.max(start - 1, root)) || '.';
    },

    basename,
    extname: (path: string) => extensionOf(basename(path)),

    format(parts: Partial<ParsedPath>): string {
      if (typeof parts !== 'object' || parts === null) throw errors().invalidArgType('pathObject', 'object', parts);
      const { root, ext } = parts;
      const dir = parts.dir || root;
      const base = parts.base || `${parts.name || ''}${ext && ext[0] !== '.' ? '.' : ''}${ext || ''}`;
      return !dir ? base : dir === root ? dir + base : dir + sep + base;
    },

    parse(path: string): ParsedPath {
      const { 0: root, 1: start, 2: end } = locate(path);
      const base = path.slice(start, end);
      const ext = extensionOf(base);
      const name = base.slice(0, base.length - ext.length);
      return { root: path.slice(0, root), dir: path.slice(0, Math.max(start - 1, root)), base, ext, name };
    },

    matchesGlob(path: string, pattern: string): boolean {
      checkPath(path);
      checkPath(pattern, 'pattern');
      const picomatch: { isMatch(path: string, pattern: string, options: object): boolean } = require('picomatch');
      return (
        pattern !== '' &&
        picomatch.isMatch(slashed?.(path) ?? path, slashed?.(pattern) ?? pattern, { nonegate: true, posix: true })
      );
    },

    sep,
    delimiter,
  };
}

export type Path = ReturnType<typeof createPath> & { posix: Path; win32: Path };
