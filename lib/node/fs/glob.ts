/** `fs.glob`: walks only the folders that a pattern can match, one part of the pattern at a time. */
import paths = require('../path');
import { invalidArgType } from '../../base/errors';
import { validateBoolean, validateInteger, validateObject, validateString } from '../../base/validate';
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
  followSymlinks?: boolean | null;
  maxDepth?: number | null;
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
  readonly #followsLinks: boolean;
  readonly #maxDepth: number;
  readonly #excludes: (path: string, entry: Dirent) => unknown;
  readonly #listings = new Map<string, Dirent[]>();

  constructor({ cwd, withFileTypes = false, exclude: given, followSymlinks, maxDepth }: GlobOptions) {
    const exclude = given ?? [];
    this.#root = pathText(toPath(cwd ?? '.', 'options.cwd'));
    this.#followsLinks = followSymlinks ?? false;
    validateBoolean(this.#followsLinks, 'options.followSymlinks');
    this.#maxDepth = maxDepth ?? Infinity;
    if (this.#maxDepth !== Infinity) validateInteger(this.#maxDepth, 'options.maxDepth', 0);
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

  /** How many names lead from the root to `path`. */
  #depthOf(path: string): number {
    if (this.#maxDepth === Infinity) return 0;
    return paths.relative(this.#root, this.#locate(path)).split('/').filter(Boolean).length;
  }

  /** Whether a wildcard goes into this link: one to a directory that the walk is not already in. */
  *#enters(path: string, link: Dirent): Steps<boolean> {
    if (!this.#followsLinks || !link.isSymbolicLink()) return false;
    const real = (place: string) => unless((done) => fs.realpath(done, 'glob', `${place}/`, false), ...UNREADABLE);
    const target = yield* real(this.#locate(path));
    for (let above = path; target && above !== paths.dirname(above); ) {
      above = paths.dirname(above);
      if ((yield* real(this.#locate(above))) === target) return false;
    }
    return target !== undefined;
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
    if (this.#depthOf(path) >= this.#maxDepth && !paths.relative(this.#root, this.#locate(path)).startsWith('..'))
      return;
    const children = yield* this.#list(path);
    for (const child of children) {
      const childPath = paths.join(path, child.name);
      const matches = part === '**' ? !child.name.startsWith('.') : part(child.name);
      if (!matches || this.#excludes(childPath, child)) continue;
      if (child.isDirectory() || (yield* this.#enters(childPath, child)))
        yield* this.visit(childPath, part === '**' ? parts : rest, child);
      else if (rest.length === 0) yield* this.#add(childPath, child);
    }
  }

  *#add(given: string, entry: Dirent | undefined): Steps {
    const path = given.replace(/(?<=.)\/$/, '');
    if (this.#depthOf(path) > this.#maxDepth) return;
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
