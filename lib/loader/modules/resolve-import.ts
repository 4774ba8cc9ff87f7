/** Finds the URL behind `import`. https://nodejs.org/api/esm.html#resolution-algorithm-specification */
import { kindOf } from '../../base/files';
import { isBuiltin } from './builtins';
import { nodeModulesFolders, packageAt, scopeOf, typeScriptTarget } from './packages';
import { dirname, isPlain, isRelative, join, namesFolder, pathOfUrl, urlOfPath } from './paths';
import { realFile } from './real-file';

const CONDITIONS = ['import', 'node', 'module-sync'];
const errors = () => require<typeof import('../../base/errors')>('../../base/errors');
const faults = () => require<typeof import('./faults')>('./faults');
const maps = () => require<typeof import('./package-maps')>('./package-maps');

function parseUrl(text: string, base?: string): string {
  return new (binding('loop').node.urls().URL)(text, base).href;
}

/** Most specifiers are plain enough to do without the URL parser. */
function resolveFrom(file: string, specifier: string): string {
  const isSimple = isPlain(specifier) && !specifier.includes('//') && !namesFolder(specifier);
  return isSimple ? urlOfPath(join(dirname(file), specifier)) : parseUrl(specifier, urlOfPath(file));
}

function resolvePackage(specifier: string, folder: string, importer: string): string {
  if (isBuiltin(specifier)) return `node:${specifier}`;
  const { entryOf, splitPackageRequest }: typeof import('./resolve-require') = require('./resolve-require');
  const [name, subpath] = splitPackageRequest(specifier);
  if (/^\.|[%\\]|^@[^/]*$|^$/.test(name)) {
    throw faults().invalidSpecifier(specifier, 'is not a valid package name', importer);
  }
  const scope = scopeOf(folder);
  const isSelf = scope?.exports != null && scope.name === name;
  const home = isSelf
    ? scope.folder
    : nodeModulesFolders(folder)
        .map((parent) => `${parent}/${name}`)
        .find((path) => kindOf(path) === 'directory');
  if (!home) throw faults().importNotFound('package', name, importer);
  const found = packageAt(home);
  if (found?.exports != null) return urlOfPath(maps().resolveExport(found, subpath, CONDITIONS, importer));
  if (subpath !== '.') return resolveFrom(`${home}/package.json`, subpath);
  const entry = entryOf(home);
  if (!entry) throw faults().importNotFound('package', `${home}/index.js`, importer);
  return urlOfPath(entry);
}

function locate(specifier: string, base: string): string {
  if (specifier.startsWith('node:')) return specifier;
  if (specifier.includes(':') && /^[a-z][a-z\d+.-]*:/i.test(specifier)) return parseUrl(specifier);
  if (isBuiltin(specifier)) return `node:${specifier}`;
  if (!base.startsWith('file:')) {
    const message = `Failed to resolve module specifier "${specifier}" from "${base}": only a file has neighbours`;
    throw errors().codedError(TypeError, 'ERR_UNSUPPORTED_RESOLVE_REQUEST', message);
  }
  const importer = pathOfUrl(base);
  const typed = typeScriptTarget(specifier, importer);
  if (typed) return urlOfPath(typed);
  if (specifier[0] === '/' || isRelative(specifier)) return resolveFrom(importer, specifier);
  const folder = dirname(importer);
  if (specifier[0] !== '#') return resolvePackage(specifier, folder, importer);
  const scope = scopeOf(folder);
  const target = maps().resolveImport(scope, specifier, CONDITIONS, importer);
  return target[0] === '/' ? urlOfPath(target) : resolvePackage(target, scope?.folder ?? folder, importer);
}

/** A file's URL has its links followed, and keeps its query. Unless `mustExist`, a missing file has a URL too. */
export function resolveImport(specifier: string, base: string, mustExist: boolean): string {
  const url = locate(specifier, base);
  if (!url.startsWith('file:')) return url;
  const importer = () => (base.startsWith('file:') ? pathOfUrl(base) : base);
  const [location] = url.split('?', 1)[0].split('#', 1);
  if (location.includes('%') && /%2f|%5c/i.test(location)) {
    throw faults().invalidSpecifier(specifier, 'must not include encoded "/" or "\\" characters', importer());
  }
  const path = pathOfUrl(location);
  const file = realFile(path);
  if (file) return urlOfPath(file) + url.slice(location.length);
  if (!mustExist) return url;
  if (kindOf(path) !== 'directory') throw faults().withUrl(faults().importNotFound('module', path, importer()), url);
  const message = `Directory import '${path}' is not supported resolving ES modules imported from ${importer()}`;
  throw faults().withUrl(errors().codedError(Error, 'ERR_UNSUPPORTED_DIR_IMPORT', message), url);
}
