/** Finds the file behind `require(request)`. https://nodejs.org/api/modules.html#all-together */
import { kindOf, realPath } from '../../base/files';
import { isBuiltin } from './builtins';
import { Module, type Parent, type ResolveOptions, requireStackFrom } from './commonjs';
import { packageAt, scopeOf, typeScriptTarget } from './packages';
import { dirname, isRelative, join, namesFolder } from './paths';
import { realFile } from './real-file';

const CONDITIONS = ['require', 'node', 'module-sync'];
const faults = () => require<typeof import('./faults')>('./faults');
const maps = () => require<typeof import('./package-maps')>('./package-maps');

/** Requests that have been answered, by the folder they came from. A failure is not kept: the file may appear. */
const answers = new Map<string, string>();

export function refuseRequest(request: unknown, name: string): never {
  const { invalidArgType, invalidArgValue }: typeof import('../../base/errors') = require('../../base/errors');
  throw request === ''
    ? invalidArgValue(name, '', 'must be a non-empty string')
    : invalidArgType(name, 'string', request);
}

function withExtension(path: string): string | undefined {
  for (const extension in Module._extensions) {
    const found = realFile(path + extension);
    if (found) return found;
  }
  return undefined;
}

/** The file that a folder stands for: its package's `main`, or its index. Only `require` gives its `request`. */
export function entryOf(folder: string, request?: string): string | undefined {
  const main = packageAt(folder)?.main;
  if (typeof main === 'string' && main !== '') {
    const path = join(folder, main);
    const found = realFile(path) ?? withExtension(path) ?? withExtension(`${path}/index`);
    if (found || request === undefined) return found ?? withExtension(`${folder}/index`);
    const index = withExtension(`${folder}/index`);
    if (!index) throw faults().mainNotFound(folder, path, request);
    faults().warnOfInvalidMain(folder, main);
    return index;
  }
  return withExtension(`${folder}/index`);
}

function fileOrFolder(folder: string, request: string): string | undefined {
  const path = join(folder, request);
  const file = namesFolder(request) ? undefined : (realFile(path) ?? withExtension(path));
  return file ?? (kindOf(path) === 'directory' ? entryOf(path, request) : undefined);
}

/** What a package's map names must exist as it stands. */
function mapped(target: string): string {
  const found = target[0] === '/' ? realFile(target) : target;
  if (found) return found;
  throw faults().requireNotFound(target, []);
}

/** A package's name, and the rest as `.` or `./path`. */
export function splitPackageRequest(request: string): [name: string, subpath: string] {
  const slash = request.indexOf('/', request[0] === '@' ? request.indexOf('/') + 1 : 0);
  return slash < 0 ? [request, '.'] : [request.slice(0, slash), `.${request.slice(slash)}`];
}

export function findInFolders(request: string, folders: readonly string[]): string | undefined {
  const isPath = request[0] === '/' || isRelative(request);
  const [name, subpath] = splitPackageRequest(request);
  for (const given of folders) {
    const folder = given[0] === '/' ? given : join(realPath('.'), given);
    if (!isPath) {
      if (kindOf(folder) !== 'directory') continue;
      const found = packageAt(`${folder}/${name}`);
      if (found?.exports != null) return mapped(maps().resolveExport(found, subpath, CONDITIONS));
    }
    const file = fileOrFolder(folder, request);
    if (file) return file;
  }
  return undefined;
}

let globalPaths: string[] | undefined;

/** The folders of NODE_PATH and those at home, as they were when first needed or when `isStale`. */
export function globalFolders(isStale = false): string[] {
  if (globalPaths && !isStale) return globalPaths;
  const { NODE_PATH = '', HOME } = binding('loop').node.process().env;
  const atHome = HOME ? [`${HOME}/.node_modules`, `${HOME}/.node_libraries`] : [];
  return (globalPaths = [...NODE_PATH.split(':').filter(Boolean), ...atHome]);
}

const folderOf = (parent: Parent) => (parent?.filename ? dirname(parent.filename) : realPath('.'));

export function lookupFolders(request: string, parent: Parent): string[] | null {
  if (isBuiltin(request)) return null;
  return isRelative(request)
    ? [parent?.filename ? folderOf(parent) : '.']
    : [...(parent?.paths ?? []), ...globalFolders()];
}

function find(request: string, parent: Parent, roots: string[] | undefined): string | undefined {
  if (request[0] === '/') return fileOrFolder('/', request);
  const folder = folderOf(parent);
  if (isRelative(request)) return roots ? findInFolders(request, roots) : fileOrFolder(folder, request);
  const scope = scopeOf(folder);
  if (request[0] === '#' && scope?.imports != null) {
    const target = maps().resolveImport(scope, request, CONDITIONS, parent?.filename ?? folder);
    return target[0] === '/' || isBuiltin(target) ? mapped(target) : find(target, parent, [scope.folder]);
  }
  const [name, subpath] = splitPackageRequest(request);
  if (scope?.exports != null && scope.name === name) {
    return mapped(maps().resolveExport(scope, subpath, CONDITIONS));
  }
  const folders = roots?.flatMap((root) => Module._nodeModulePaths(join(realPath('.'), root))) ?? parent?.paths ?? [];
  return findInFolders(request, folders) ?? findInFolders(request, globalFolders());
}

export function resolve(request: string, parent: Parent, options?: ResolveOptions): string {
  if (isBuiltin(request)) return request;
  const roots = options?.paths;
  if (roots !== undefined && !Array.isArray(roots)) {
    throw require<typeof import('../../base/errors')>('../../base/errors').invalidArgValue('options.paths', roots);
  }
  for (const root of roots ?? []) if (typeof root !== 'string') refuseRequest(root, 'paths');
  // A program may add to `module.paths`, which changes what a package's name means.
  const key = parent?.filename && !roots ? `${parent.path}\0${parent.paths?.length}\0${request}` : '';
  const known = answers.get(key);
  if (known && Module._cache[known]) return known;
  const found = (roots ? undefined : typeScriptTarget(request, parent?.filename)) ?? find(request, parent, roots);
  if (found === undefined) throw faults().requireNotFound(request, requireStackFrom(parent));
  if (key) answers.set(key, found);
  return found;
}

/** A main module may leave out its extension, or be a folder. */
export function resolveMain(path: string): string {
  const folder = realPath('.');
  const found = fileOrFolder(folder, path);
  if (found) return found;
  const loop = binding('loop');
  if (loop.isWorker || loop.isSimulatedChild) throw faults().requireNotFound(join(folder, path), []);
  const why = kindOf(path) ? 'it is a folder with no index.js and no "main" in a package.json' : 'no such file';
  return loop.refuse(`cannot run ${path}: ${why}`);
}
