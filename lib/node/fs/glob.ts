/** `fs.glob`: walks only the folders that a pattern can match, one part of the pattern at a time. */
import paths = require('../path');
import { invalidArgType } from '../../base/errors';
import { validateObject, validateString } from '../../base/validate';
import { pathText, toPath } from './arguments';
import { AS_STATS, Dirent, direntType, toDirents } from './stats';
import { type Steps, unless } from './steps';

const fs = binding('fs');
const picomatch: (pattern: string, options: object) => (path: string) => boolean = require('picomatch');

const UNREADABLE = ['ENOENT', 'ENOTDIR', 'EACCES', 'ELOOP', 'ENAMETOOLONG'];
const MATCHING = { nonegate: true, posix: true };

export interface GlobOptions {
  cwd?: unknown;
  withFileTypes?: boolean;
  exclude?: string[] | ((entry: Dirent | string) => unknown);
}

/** A plain name, `**`, or a test of a name. */
type Part = string | ((name: string) => boolean);

/** Alternatives in braces may hold slashes, so they are spelled out first. */
function spellOut(pattern: string): string[] {
  const group = /\{([^{}]*,[^{}]*)\}/.exec(pattern);
  if (!group) return [pattern];
  const rest = pattern.slice(group.index + group[0].length);
  return group[1].split(',').flatMap((choice) => spellOut(pattern.slice(0, group.index) + choice + rest));
}

function parse(pattern: string): Part[] {
  const names = pattern.split('/').filter((name) => name !== '');
  if (pattern.endsWith('/')) names.push('.');
  return names.map((name) => (name === '**' || !/[*?[({]/.test(name) ? name : picomatch(name, MATCHING)));
}

class Search {
  readonly found = new Map<string, Dirent | string>();
  readonly #root: string;
  readonly #withFileTypes: boolean;
  readonly #excludes: (path: string, entry: Dirent) => unknown;
  readonly #listings = new Map<string, Dirent[]>();

  constructor({ cwd = '.', withFileTypes = false, exclude = [] }: GlobOptions) {
    this.#root = pathText(toPath(cwd, 'options.cwd'));
    this.#withFileTypes = withFileTypes;
    if (typeof exclude === 'function') {
      this.#excludes = (path, entry) => exclude(withFileTypes ? entry : path);
    } else if (Array.isArray(exclude)) {
      const tests = exclude.map((pattern) => picomatch(paths.resolve(this.#root, pattern), MATCHING));
      this.#excludes = (path) => tests.some((test) => test(paths.resolve(this.#root, path)));
    } else {
      throw invalidArgType('options.exclude', ['string[]', 'function'], exclude);
    }
  }

  #locate(path: string): string {
    return paths.isAbsolute(path) ? path : paths.join(this.#root, path);
  }

  *#list(path: string): Steps<Dirent[]> {
    let entries = this.#listings.get(path);
    if (!entries) {
      const place = this.#locate(path);
      entries = toDirents(
        (yield* unless((done) => fs.scandir(done, 'glob', place, false), ...UNREADABLE)) ?? [],
        place,
      );
      this.#listings.set(path, entries);
    }
    return entries;
  }

  /** `entry` is that of `path`, if a listing has shown it. */
  *visit(path: string, parts: Part[], entry?: Dirent): Steps {
    const [part, ...rest] = parts;
    if (part === undefined) return yield* this.#add(path, entry);
    if (typeof part === 'string' && part !== '**') {
      return yield* this.visit(paths.join(path, part === '.' && rest.length === 0 ? './' : part), rest);
    }
    if (entry && !entry.isDirectory() && !entry.isSymbolicLink()) return;
    if (part === '**') yield* this.visit(path, rest, entry);
    const children = yield* this.#list(path);
    for (const child of children) {
      const childPath = paths.join(path, child.name);
      const matches = part === '**' ? !child.name.startsWith('.') : part(child.name);
      if (!matches || this.#excludes(childPath, child)) continue;
      // `**` does not follow links, which could lead in a circle.
      if (part !== '**' || child.isDirectory()) yield* this.visit(childPath, part === '**' ? parts : rest, child);
      else if (rest.length === 0) yield* this.#add(childPath, child);
    }
  }

  *#add(given: string, entry: Dirent | undefined): Steps {
    const path = given.replace(/(?<=.)\/$/, '');
    if (!entry) {
      const place = this.#locate(given);
      const stats = yield* unless((done) => fs.lstat(done, 'glob', place, AS_STATS), ...UNREADABLE);
      entry = stats && new Dirent(paths.basename(place), direntType(stats), paths.dirname(place));
      if (!entry || this.#excludes(path, entry)) return;
    }
    this.found.set(path, this.#withFileTypes ? entry : path);
  }
}

function* searchAll(search: Search, patterns: string[]): Steps<(Dirent | string)[]> {
  for (const pattern of patterns) yield* search.visit(pattern.startsWith('/') ? '/' : '.', parse(pattern));
  return [...search.found.values()];
}

export function glob(pattern: unknown, options: GlobOptions = {}): Steps<(Dirent | string)[]> {
  validateObject(options, 'options');
  const patterns: string[] = Array.isArray(pattern) ? pattern : [pattern];
  for (const each of patterns) validateString(each, 'patterns');
  return searchAll(new Search(options), patterns.filter(Boolean).flatMap(spellOut));
}
