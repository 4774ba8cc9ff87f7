/**
 * CommonJS. Each step goes through a property of `Module`, under Node's name for it, because tools replace them.
 * Every start-up loads this, so what a main module alone does not need is loaded late.
 */
import { compileFunction, runScript } from '../compile';
import { kindOf, readText, realPath } from '../../base/files';
import { declaredFormat, nodeModulesFolders, readSource } from './packages';
import { dirname } from './paths';

export type Format = 'module' | 'commonjs' | undefined;
export type Parent = Module | null | undefined;
export type ResolveOptions = { paths?: string[] };

export interface Module {
  id: string;
  path: string;
  exports: unknown;
  filename: string | null;
  loaded: boolean;
  children: Module[];
  paths?: string[];
  parent?: Module | null;
  load(filename: string): void;
  require(id: string): unknown;
  _compile(source: string, filename: string, format?: Format): unknown;
}

interface ModuleConstructor {
  new (id?: string, parent?: Module | null): Module;
  prototype: Module;
  _cache: Record<string, Module | undefined>;
  _extensions: Record<string, (module: Module, filename: string) => void>;
  _load(request: string, parent?: Module | null, isMain?: boolean): unknown;
  _resolveFilename(request: string, parent?: Module | null, isMain?: boolean, options?: ResolveOptions): string;
  _nodeModulePaths(folder: string): string[];
  /** Once `node:module` is loaded. */
  runMain?(path: string): void;
}

export const PARAMETERS = 'exports, require, module, __filename, __dirname';

let resolver: typeof import('./resolve-require') | undefined;
let builtins: typeof import('./builtins') | undefined;
const loadResolver = () => (resolver ??= require<typeof import('./resolve-require')>('./resolve-require'));
const loadFaults = () => require<typeof import('./faults')>('./faults');
const loadImporter = () => require<typeof import('./import')>('./import');

/** Set by `node:module`. It gives the text with its wrapper, if the program has changed that. */
export const wrapHook: { wrap?: (source: string) => string | undefined } = {};

/** The outermost first. Taking one off calls no method, since the module may have removed any. */
const loading: Module[] = [];
/** The exports of modules that a cycle has seen unfinished. */
const unfinished = new Map<Module, object>();

export let mainModule: Module | undefined;

export const Module = function Module(this: Module, id = '', parent: Module | null | undefined = undefined) {
  this.id = id;
  this.path = dirname(id);
  // A program may have put a setter of that name on Object.prototype.
  Object.defineProperty(this, 'exports', { value: {}, writable: true, enumerable: true, configurable: true });
  this.filename = null;
  this.loaded = false;
  this.children = [];
  Object.defineProperty(this, 'parent', { value: parent, writable: true, configurable: true });
  parent?.children?.push(this);
} as unknown as ModuleConstructor;

Module._cache = Object.create(null);
Module._extensions = Object.create(null);
Module._nodeModulePaths = nodeModulesFolders;
Module._resolveFilename = (request, parent, _isMain, options) => loadResolver().resolve(request, parent, options);

function loadFile(filename: string, parent: Module | null | undefined, isMain?: boolean): unknown {
  const module = new Module(filename, parent);
  if (isMain) {
    module.id = '.';
    mainModule = module;
  }
  Module._cache[filename] = module;
  const depth = loading.length;
  loading[depth] = module;
  try {
    module.load(filename);
  } catch (error) {
    delete Module._cache[filename];
    const index = parent?.children?.indexOf(module) ?? -1;
    if (index >= 0) parent?.children.splice(index, 1);
    throw error;
  } finally {
    loading.length = depth;
    if (unfinished.size > 0) finishExports(module);
  }
  return module.exports;
}

function watchExports(module: Module): void {
  const exports = module.exports as { __esModule?: unknown };
  const { kindOf }: typeof import('../../base/inspect/kinds') = require('../../base/inspect/kinds');
  if (kindOf(exports) !== 'Object' || Object.getPrototypeOf(exports) !== Object.prototype || exports.__esModule) return;
  if (Reflect.setPrototypeOf(exports, loadFaults().UNFINISHED)) unfinished.set(module, exports);
}

function finishExports(module: Module): void {
  const exports = unfinished.get(module);
  unfinished.delete(module);
  if (exports && Object.getPrototypeOf(exports) === loadFaults().UNFINISHED)
    Reflect.setPrototypeOf(exports, Object.prototype);
}

Module._load = (request, parent, isMain) => {
  const { isBuiltin, loadBuiltin } = (builtins ??= require<typeof import('./builtins')>('./builtins'));
  if (request.startsWith('node:')) return loadBuiltin(request);
  const filename = isBuiltin(request) ? request : Module._resolveFilename(request, parent, isMain);
  const cached = Module._cache[filename];
  if (!cached) return isBuiltin(filename) ? loadBuiltin(filename) : loadFile(filename, parent, isMain);
  if (parent?.children && !parent.children.includes(cached)) parent.children.push(cached);
  if (loading.includes(cached)) watchExports(cached);
  return cached.exports;
};

/** The longest one that has a loader, so that `.test.js` can have its own. */
function extensionOf(filename: string): string {
  let dot = filename.lastIndexOf('/') + 1;
  while ((dot = filename.indexOf('.', dot + 1)) >= 0) {
    if (Module._extensions[filename.slice(dot)]) return filename.slice(dot);
  }
  return '.js';
}

Module.prototype.load = function (filename) {
  this.filename = filename;
  this.paths = Module._nodeModulePaths(dirname(filename));
  Module._extensions[extensionOf(filename)](this, filename);
  this.loaded = true;
};

Module.prototype.require = function (id) {
  if (typeof id !== 'string' || id === '') loadResolver().refuseRequest(id, 'id');
  return Module._load(id, this, false);
};

Module.prototype._compile = function (source, filename, format) {
  let body: ReturnType<typeof compileFunction> | undefined;
  let fault: unknown;
  try {
    const wrapped = format === 'module' ? undefined : wrapHook.wrap?.(source);
    if (wrapped !== undefined) body = runScript(wrapped, filename) as typeof body;
    else if (format !== 'module') body = compileFunction(source, filename, PARAMETERS);
  } catch (error) {
    if (format === 'commonjs') throw loadFaults().withHint(error, filename);
    fault = error;
  }
  if (body) return body.call(this.exports, this.exports, makeRequire(this), this, filename, dirname(filename));
  if (this === mainModule) {
    mainModule = undefined;
    delete Module._cache[filename];
    loadImporter().runMainModule(filename, source, fault);
  } else {
    this.exports = loadImporter().requireModule(filename, source, fault, this.parent);
  }
};

Module._extensions['.js'] = (module, filename) => {
  const source = readSource(filename);
  const host = binding('loop').node;
  host.beforeFile(filename, source, module === mainModule);
  module._compile(source, filename, declaredFormat(filename));
  host.afterFile(filename, module.exports);
};

Module._extensions['.json'] = (module, filename) => {
  module.exports = require<typeof import('./json')>('./json').parseJson(readText(filename), filename);
};

Module._extensions['.node'] = (_module, filename) => {
  throw require<typeof import('../../base/errors')>('../../base/errors').unsupported(
    `Loading a native addon (${filename})`,
  );
};

export function requireStackFrom(parent: Parent): string[] {
  const files = [];
  for (let at = parent; at; at = at.parent) files.push(at.filename ?? at.id);
  return files;
}

/** A module that is not loaded, but that requests can be resolved from. */
export function detachedModule(filename: string, id = filename): Module {
  return Object.assign(new Module(id), { filename, paths: Module._nodeModulePaths(dirname(filename)) });
}

export function makeRequire(module: Module) {
  const load = (id: string) => module.require(id);
  const resolve = (request: string, options?: ResolveOptions) => {
    if (typeof request !== 'string') loadResolver().refuseRequest(request, 'request');
    return Module._resolveFilename(request, module, false, options);
  };
  resolve.paths = (request: string) => {
    if (typeof request !== 'string') loadResolver().refuseRequest(request, 'request');
    return loadResolver().lookupFolders(request, module);
  };
  load.resolve = resolve;
  load.main = mainModule;
  load.extensions = Module._extensions;
  load.cache = Module._cache;
  return load;
}

export function runMain(path: string): void {
  loadFile(kindOf(path) === 'file' ? realPath(path) : loadResolver().resolveMain(path), null, true);
}
