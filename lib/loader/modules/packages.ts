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
      const { name, main, type, exports, imports } = { __proto__: null, ...parse(readText(file)) } as Package;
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
  if (file.endsWith('.mjs') || file.endsWith('.mts')) return 'module';
  if (file.endsWith('.cjs') || file.endsWith('.cts')) return 'commonjs';
  const type = scopeOf(dirname(file))?.type;
  if (type === 'module' || type === 'commonjs') return type;
  return standsInForLoader && isTypeScript(file) ? 'commonjs' : undefined;
}

export const isTypeScript = (file: string) =>
  (file.endsWith('ts') || file.endsWith('x')) && /\.([cm]?ts|tsx)$/.test(file);

let standsInForLoader = false;

/** True if the module only makes Node run TypeScript. rondo then compiles as those do: to CommonJS by default. */
export function takeOverLoader(id: string): boolean {
  const isLoader = /^(tsx|ts-node|@swc-node\/register|esbuild-register)(\/|$)/.test(id);
  standsInForLoader ||= isLoader;
  return isLoader;
}

/** The JavaScript in a file. */
export function readSource(file: string): string {
  if (!isTypeScript(file)) return readText(file);
  return require<typeof import('./typescript')>('./typescript').transpile(file, declaredFormat(file) === 'commonjs');
}

/** The file that a request means if it comes from TypeScript, which allows more than Node does. */
export function typeScriptTarget(request: string, importer: string | null | undefined): string | undefined {
  if (!importer || !(isTypeScript(importer) || (standsInForLoader && !importer.includes('/node_modules/'))))
    return undefined;
  return require<typeof import('./resolve-typescript')>('./resolve-typescript').resolveForTypeScript(request, importer);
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
