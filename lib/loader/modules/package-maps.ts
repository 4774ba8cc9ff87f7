/** The `exports` and `imports` of a package.json. https://nodejs.org/api/esm.html#resolution-algorithm-specification */
import { optionValues } from '../../base/node-options';
import type { Package } from './packages';

type Field = 'exports' | 'imports';

/** One look-up: `key` is the entry that matched, and `star` is what its `*` stood for. */
interface Match {
  owner: Package;
  field: Field;
  conditions: readonly string[];
  key: string;
  star: string | undefined;
}

const EXTRA_CONDITIONS = ['default', ...optionValues('--conditions')];

const MIXED_KEYS =
  `"exports" cannot contain some keys starting with '.' and some not. The exports object must either be an object of ` +
  'package subpath keys or an object of main entry condition name keys only.';

const faults = () => require<typeof import('./faults')>('./faults');

/** Whether a path could leave its package, or enter another. */
function escapes(path: string): boolean {
  return /(^|[/\\])(\.\.?|node_modules)([/\\]|$)/i.test(path);
}

function resolveText(target: string, { owner, field, key, star }: Match): string {
  const filled = star === undefined ? target : target.replaceAll('*', () => star);
  if (field === 'imports' && !/^(\.{0,2}\/|[a-z][a-z\d+.-]*:)/i.test(target)) return filled;
  const decode = (text: string) => (text.includes('%') ? decodeURIComponent(text) : text);
  if (!target.startsWith('./') || escapes(decode(target.slice(2)))) {
    throw faults().invalidTarget(field, target, key, owner.folder);
  }
  if (star !== undefined && escapes(decode(star))) {
    throw faults().invalidSpecifier(
      key.replace('*', star),
      `request is not a valid match in pattern "${key}" of ${owner.folder}/package.json`,
    );
  }
  if (/%2f|%5c/i.test(filled))
    throw faults().invalidSpecifier(filled, 'must not include encoded "/" or "\\" characters');
  return owner.folder + decode(filled.slice(1));
}

/** Null if the package forbids it, and undefined if no condition holds. */
function resolveTarget(target: unknown, match: Match): string | null | undefined {
  if (typeof target === 'string') return resolveText(target, match);
  if (target === null) return null;
  if (Array.isArray(target)) return resolveFirstValid(target, match);
  if (typeof target !== 'object') throw faults().invalidTarget(match.field, target, match.key, match.owner.folder);
  for (const [condition, inner] of Object.entries(target)) {
    if (/^\d+$/.test(condition)) throw faults().invalidPackage(match.owner.folder, 'A condition cannot be a number.');
    if (!EXTRA_CONDITIONS.includes(condition) && !match.conditions.includes(condition)) continue;
    const found = resolveTarget(inner, match);
    if (found !== undefined) return found;
  }
  return undefined;
}

function resolveFirstValid(targets: unknown[], match: Match): string | null | undefined {
  let last: Error | null | undefined = targets.length === 0 ? null : undefined;
  for (const target of targets) {
    try {
      const found = resolveTarget(target, match);
      if (found) return found;
      if (found === null) last = null;
    } catch (error) {
      if ((error as { code?: string }).code !== 'ERR_INVALID_PACKAGE_TARGET') throw error;
      last = error as Error;
    }
  }
  if (last) throw last;
  return last;
}

function lookUp(owner: Package, field: Field, map: object, request: string, conditions: readonly string[]) {
  const entries = map as Record<string, unknown>;
  if (Object.hasOwn(map, request) && !request.includes('*')) {
    return resolveTarget(entries[request], { owner, field, conditions, key: request, star: undefined });
  }
  // Among patterns the longest text ahead of the star wins, and then the longest in all.
  let best: Match | undefined;
  for (const key of Object.keys(map)) {
    const [head, tail, extra] = key.split('*');
    if (tail === undefined || extra !== undefined || request.length < key.length) continue;
    if (!request.startsWith(head) || !request.endsWith(tail)) continue;
    if (best && (head.length - best.key.indexOf('*') || key.length - best.key.length) <= 0) continue;
    best = { owner, field, conditions, key, star: request.slice(head.length, request.length - tail.length) };
  }
  return best && resolveTarget(entries[best.key], best);
}

/** The path that the package exports as `subpath`, which is `.` or starts with `./`. */
export function resolveExport(
  owner: Package,
  subpath: string,
  conditions: readonly string[],
  importer?: string,
): string {
  const { exports } = owner;
  const keys = typeof exports === 'object' ? Object.keys(exports as object) : [];
  const subpaths = keys.filter((key) => key[0] === '.').length;
  if (subpaths > 0 && subpaths < keys.length) {
    throw faults().invalidPackage(owner.folder, MIXED_KEYS);
  }
  const found = lookUp(owner, 'exports', subpaths > 0 ? (exports as object) : { '.': exports }, subpath, conditions);
  if (!found) throw faults().notExported(subpath, owner.folder, importer);
  return found;
}

/** What `#name` means in the package: a path, or else the name of a package or a built-in. */
export function resolveImport(
  owner: Package | undefined,
  specifier: string,
  conditions: readonly string[],
  importer: string,
): string {
  if (specifier === '#' || specifier.endsWith('/')) {
    throw faults().invalidSpecifier(specifier, 'is not a valid internal imports specifier name', importer);
  }
  const found = owner?.imports ? lookUp(owner, 'imports', Object(owner.imports), specifier, conditions) : undefined;
  if (!found) throw faults().importNotDefined(specifier, owner?.folder, importer);
  return found;
}
