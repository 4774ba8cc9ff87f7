/** Loads graphs of ES modules as Node does: synchronously, and each URL once. */
import { compileFunction } from '../compile';
import { type ModuleRecord, type ModuleRequest, parseModule, valueModule } from '../es-modules';
import { readText } from '../../base/files';
import { Module, PARAMETERS } from './commonjs';
import { declaredFormat, isTypeScript, readSource } from './packages';
import { dirname, pathOfUrl } from './paths';
import { resolveImport } from './resolve-import';

const facades = () => require<typeof import('./facades')>('./facades');
const errors = () => require<typeof import('../../base/errors')>('../../base/errors');
const fail = (Type: ErrorConstructor, code: string, message: string) => errors().codedError(Type, code, message);

/** A CommonJS file is there as its path, since it may have two facades. */
const registry = new Map<string, ModuleRecord | string>();
/** By URL: what a test wants imported instead. */
export const substitutes = new Map<string, () => ModuleRecord>();
const commonJsFacades = new Map<string, ModuleRecord>();

/** What each request has led to. A module stays importable once its file is gone. */
const resolved = new Map<string, string>();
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

/** With `scriptFault`, the text has failed as CommonJS; that error stands unless the text is meant as a module. */
export function defineModule(url: string, source: string, isMain: boolean, scriptFault?: unknown): ModuleRecord {
  const known = registry.get(url);
  if (typeof known === 'object') return known;
  let record: ModuleRecord;
  try {
    record = parseModule(source, url);
  } catch (error) {
    const { isModuleSyntax }: typeof import('./faults') = require('./faults');
    throw scriptFault === undefined || isModuleSyntax(scriptFault) ? error : scriptFault;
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
    if (extension === '.wasm') throw errors().unsupported(`Importing WebAssembly (${file})`);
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

function create(url: string, isMain: boolean): ModuleRecord | string {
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
  if (/^data:(text|application)\/javascript[;,]/i.test(url)) return defineModule(url, readDataUrl(url), isMain);
  throw fail(
    RangeError,
    'ERR_UNKNOWN_MODULE_FORMAT',
    `Unknown module format: ${/^data:([^;,]*)/.exec(url)?.[1]} for URL ${url}`,
  );
}

function checkAttributes(url: string, { type, attributes }: ModuleRequest, base: string): void {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === 'type' && value === 'json') continue;
    throw fail(
      TypeError,
      'ERR_IMPORT_ATTRIBUTE_UNSUPPORTED',
      `Import attribute "${name}" with value "${value}" is not supported`,
    );
  }
  if (type && !isJson(url)) {
    throw fail(TypeError, 'ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE', `Module "${url}" is not of type "json"`);
  }
  // TypeScript imports JSON with no attribute.
  if (!type && isJson(url) && !isTypeScript(base)) {
    throw fail(TypeError, 'ERR_IMPORT_ATTRIBUTE_MISSING', `Module "${url}" needs an import attribute of "type: json"`);
  }
}

/** The module that a request means. `names` are the exports that are wanted, where `*` stands for all. */
export function fetchModule(request: ModuleRequest, base: string, names = ['*']): ModuleRecord {
  const route = `${base}\0${request.specifier}`;
  const url = resolved.get(route) ?? resolveImport(request.specifier, base, true);
  const substitute = substitutes.get(url);
  if (substitute) {
    checkAttributes(url, request, base);
    return substitute();
  }
  const found = url.startsWith('node:')
    ? facades().builtinFacade(url, names)
    : (registry.get(url) ?? create(url, url === base));
  checkAttributes(url, request, base);
  resolved.set(route, url);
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
