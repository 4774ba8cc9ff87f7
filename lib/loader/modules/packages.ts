/** package.json files, each read once. */
import { kindOf, readText } from '../../base/files';
import { dirname } from './paths';

export interface Package {
  folder: string;
  name?: unknown;
  main?: unknown;
  type?: unknown;
  exports?: unknown;
  imports?: unknown;
}

const { parse } = JSON;
const packages = new Map<string, Package | undefined>();
const scopes = new Map<string, Package | undefined>();

export function packageAt(folder: string): Package | undefined {
  if (packages.has(folder)) return packages.get(folder);
  const file = `${folder === '/' ? '' : folder}/package.json`;
  let found: Package | undefined;
  if (kindOf(file) === 'file') {
    try {
      const { name, main, type, exports, imports } = parse(readText(file));
      found = { folder, name, main, type, exports, imports };
    } catch (cause) {
      throw require<typeof import('./faults')>('./faults').invalidPackage(folder, (cause as Error).message);
    }
  }
  packages.set(folder, found);
  return found;
}

/** The package that files in `folder` belong to. */
export function scopeOf(folder: string): Package | undefined {
  if (scopes.has(folder)) return scopes.get(folder);
  if (folder.endsWith('/node_modules')) return undefined;
  const scope = packageAt(folder) ?? (folder.length > 1 ? scopeOf(dirname(folder)) : undefined);
  scopes.set(folder, scope);
  return scope;
}

/** Undefined if only the file's syntax can tell. */
export function declaredFormat(file: string): 'module' | 'commonjs' | undefined {
  if (file.endsWith('.mjs')) return 'module';
  if (file.endsWith('.cjs')) return 'commonjs';
  const type = scopeOf(dirname(file))?.type;
  return type === 'module' || type === 'commonjs' ? type : undefined;
}

// The next module is usually in the same folder.
let latest: { folder?: string; folders: string[] } = { folders: [] };

/** Where packages are looked for from `folder`, nearest first. */
export function nodeModulesFolders(folder: string): string[] {
  if (folder !== latest.folder) {
    latest = { folder, folders: [] };
    for (let at = folder; at.length > 1; at = dirname(at)) {
      if (!at.endsWith('/node_modules')) latest.folders.push(`${at}/node_modules`);
    }
    latest.folders.push('/node_modules');
  }
  return latest.folders.slice();
}
