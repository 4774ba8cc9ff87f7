/** Loads graphs of ES modules as Node does: synchronously, and each URL once. */
import { compileFunction } from '../compile';
import { type ModuleRecord, type ModuleRequest, parseModule, valueModule } from '../es-modules';
import { readText } from '../../base/files';
import { Module, PARAMETERS } from './commonjs';
import { declaredFormat, isTypeScript, readSource } from './packages';
import { dirname, pathOfUrl } from './paths';
import { resolveImport } from './resolve-import';

const facades = () => require<typeof import('./facades')>('./facades');
const fail = (Type: ErrorConstructor, code: string, message: string) =>
  require<typeof import('../../base/errors')>('../../base/errors').codedError(Type, code, message);

/** A CommonJS file is there as its path, since it may have two facades. */
const registry = new Map<string, ModuleRecord | string>();
/** By URL: what a test wants imported instead. */
export const substitutes = new Map<string, () => ModuleRecord>();
const commonJsFacades = new Map<string, ModuleRecord>();

const complete = new Set<ModuleRecord>();

function fillMeta({ meta }: ModuleRecord, url: string, isMain: boolean): void {
  if (url.startsWith('file:')) {
    meta.dirname = dirname(pathOfUrl(url));
    meta.filename = pathOfUrl(url);
  }
  meta.main = isMain;
  meta.resolve = function resolve(specifier: unknown) {
    return resolveImport(`${specifier}`, url, false);
  };
  meta.url = url;
}

/** The errors of a script that only a module's syntax gives. Others, as for `await`, could be a slip in a script. */
const MODULE_SYNTAX = /^(Cannot use .* outside a module|Unexpected token 'export')$/;

/** With `scriptFault`, the text has failed as CommonJS; that error stands unless the text is meant as a module. */
export function defineModule(url: string, source: string, isMain: boolean, scriptFault?: unknown): ModuleRecord {
  const known = registry.get(url);
  if (typeof known === 'object') return known;
  let record: ModuleRecord;
  try {
    record = parseModule(source, url);
  } catch (error) {
    throw scriptFault === undefined || MODULE_SYNTAX.test((scriptFault as Error).message) ? error : scriptFault;
  }
  if (source.includes('meta')) fillMeta(record, url, isMain);
  registry.set(url, record);
  return record;
}

/** A text without these words is no module, and need not be compiled to learn that. */
function mayBeModule(source: string): boolean {
  for (let at = source.indexOf('export'); at >= 0; at = source.indexOf('export', at + 1)) {
    if (source[at + 'export'.length] !== 's') return true;
  }
  return source.includes('import') || source.includes('await');
}

export function loadScriptFile(url: string, file: string): ModuleRecord | string {
  const dot = file.lastIndexOf('.');
  const extension = dot > file.lastIndexOf('/') + 1 ? file.slice(dot) : '.js';
  if (extension !== '.js' && extension !== '.mjs' && extension !== '.cjs' && !isTypeScript(file)) {
    throw fail(TypeError, 'ERR_UNKNOWN_FILE_EXTENSION', `Unknown file extension "${extension}" for ${file}`);
  }
  const format = declaredFormat(file);
  if (format === 'commonjs') return file;
  const source = readSource(file);
  if (format === 'module') return defineModule(url, source, false);
  if (!mayBeModule(source)) return file;
  try {
    compileFunction(source, file, PARAMETERS);
    return file;
  } catch (error) {
    return defineModule(url, source, false, error);
  }
}

function readDataUrl(url: string): string {
  const comma = url.indexOf(',');
  const body = decodeURIComponent(url.slice(comma + 1).replace(/#.*/, ''));
  if (!url.slice(0, comma).endsWith(';base64')) return body;
  return binding('text').decode(binding('text').encode(body, 'base64'));
}

const isJson = (url: string) =>
  url.includes('json') && /^data:application\/json[;,]|^file:[^?#]*\.json($|[?#])/.test(url);

function create(url: string): ModuleRecord | string {
  if (url.startsWith('file:')) {
    const file = pathOfUrl(url);
    if (!isJson(url)) return loadScriptFile(url, file);
    // `require` shares the value, unless a query asks for a fresh one.
    if (url.endsWith('.json')) return valueModule(url, Module._load(file));
    return valueModule(url, require<typeof import('./json')>('./json').parseJson(readText(file), file));
  }
  if (!url.startsWith('data:')) {
    const message = `Only file, data and node URLs can be imported. Received protocol '${url.split(':', 1)[0]}:'`;
    throw fail(Error, 'ERR_UNSUPPORTED_ESM_URL_SCHEME', message);
  }
  if (isJson(url)) return valueModule(url, require<typeof import('./json')>('./json').parseJson(readDataUrl(url), url));
  if (/^data:(text|application)\/javascript[;,]/i.test(url)) return defineModule(url, readDataUrl(url), false);
  throw fail(RangeError, 'ERR_UNKNOWN_MODULE_FORMAT', `Unknown module format for URL ${url}`);
}

function checkType(url: string, type: string | undefined): void {
  if (type === (isJson(url) ? 'json' : undefined)) return;
  if (type === undefined) {
    throw fail(TypeError, 'ERR_IMPORT_ATTRIBUTE_MISSING', `Module "${url}" needs an import attribute of "type: json"`);
  }
  throw type === 'json'
    ? fail(TypeError, 'ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE', `Module "${url}" is not of type "json"`)
    : fail(
        TypeError,
        'ERR_IMPORT_ATTRIBUTE_UNSUPPORTED',
        `Import attribute "type" with value "${type}" is not supported`,
      );
}

/** The module that a request means. `names` are the exports that are wanted, where `*` stands for all. */
export function fetchModule({ specifier, type }: ModuleRequest, base: string, names = ['*']): ModuleRecord {
  const url = resolveImport(specifier, base, true);
  // TypeScript imports JSON with no attribute.
  checkType(url, type ?? (isJson(url) && isTypeScript(base) ? 'json' : undefined));
  const substitute = substitutes.get(url);
  if (substitute) return substitute();
  if (url.startsWith('node:')) return facades().builtinFacade(url, names);
  const found = registry.get(url) ?? create(url);
  registry.set(url, found);
  if (typeof found !== 'string') return found;
  const withNames = names.some((name) => name !== 'default');
  const key = `${withNames} ${url}`;
  const facade = commonJsFacades.get(key) ?? facades().commonJsFacade(url, found, withNames);
  commonJsFacades.set(key, facade);
  return facade;
}

/** Loads all that `root` imports. After a failure, a later call goes on from where this one stopped. */
export function completeGraph(root: ModuleRecord): void {
  const open = new Set([root]);
  for (const record of open) {
    if (complete.has(record)) continue;
    const { requests, dependencies, name } = record;
    const names = requests.length > 0 ? record.importedNames() : [];
    while (dependencies.length < requests.length) {
      dependencies.push(fetchModule(requests[dependencies.length], name, names[dependencies.length]));
    }
    for (const dependency of dependencies) open.add(dependency);
  }
  for (const record of open) complete.add(record);
}
