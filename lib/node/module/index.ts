import { invalidArgValue, unsupported } from '../../base/errors';
import { kindOf } from '../../base/files';
import { validateString } from '../../base/validate';
import { builtinModules, isBuiltin } from '../../loader/modules/builtins';
import { detachedModule, Module, makeRequire, PARAMETERS, runMain, wrapHook } from '../../loader/modules/commonjs';
import { packageAt, scopeOf } from '../../loader/modules/packages';
import { dirname, pathOfUrl, urlOfPath } from '../../loader/modules/paths';
import sourceMaps = require('./source-maps');

const resolver = () =>
  require<typeof import('../../loader/modules/resolve-require')>('../../loader/modules/resolve-require');

function createRequire(location: string | { href: string }) {
  const text = typeof location === 'string' ? location : location?.href;
  if (typeof text !== 'string' || !/^(\/|file:)/.test(text)) {
    throw invalidArgValue('filename', location, 'must be a file URL object, file URL string, or absolute path string');
  }
  const path = text[0] === '/' ? text : pathOfUrl(text);
  const filename = path.endsWith('/') ? `${path}noop.js` : path;
  return makeRequire(detachedModule(filename));
}

/** The nearest package.json of a file, or that of the package which a specifier names. */
function findPackageJSON(specifier: string | { href: string }, base: string | { href: string } = 'data:') {
  const [request, from] = [specifier, base].map((each) => (typeof each === 'object' && each ? each.href : each));
  validateString(request, 'specifier');
  validateString(from, 'base');
  const isBare = !/^(\.{0,2}\/|\.{1,2}$|file:)/.test(request);
  const baseUrl = from[0] === '/' ? urlOfPath(from) : from;
  const {
    resolveImport,
  }: typeof import('../../loader/modules/resolve-import') = require('../../loader/modules/resolve-import');
  const name = isBare ? resolver().splitPackageRequest(request)[0] : '';
  const homes = isBare && baseUrl.startsWith('file:') ? Module._nodeModulePaths(dirname(pathOfUrl(baseUrl))) : [];
  const found = homes.map((home) => packageAt(`${home}/${name}`)).find(Boolean);
  const url = () => resolveImport(request[0] === '/' ? urlOfPath(request) : request, baseUrl, isBare);
  const scope = found ?? scopeOf(dirname(pathOfUrl(url())));
  return scope && `${scope.folder}/package.json`;
}

const WRAPPER = [`(function (${PARAMETERS}) { `, '\n});'];
const compileCacheStatus = { FAILED: 0, ENABLED: 1, ALREADY_ENABLED: 2, DISABLED: 3 };

const absent = (name: string) => () => {
  throw unsupported(`module.${name}`);
};

const wrap = (source: string): string => api.wrapper[0] + source + api.wrapper[1];

const api = Object.assign(Module, {
  Module,
  builtinModules,
  isBuiltin,
  createRequire,
  findPackageJSON,
  wrapper: [...WRAPPER],
  wrap,
  runMain: (path = binding('loop').node.process().argv[1]) => runMain(path),
  globalPaths: [...resolver().globalFolders()],
  _pathCache: Object.create(null),
  _findPath: (request: string, folders?: string[]) => resolver().findInFolders(request, folders ?? ['/']) ?? false,
  _resolveLookupPaths: (request: string, parent: Module) => resolver().lookupFolders(request, parent),
  _stat: (path: string) => ({ file: 0, directory: 1, none: -2 })[kindOf(path) ?? 'none'],
  _initPaths(): void {
    api.globalPaths = [...resolver().globalFolders(true)];
  },
  syncBuiltinESMExports() {
    require<typeof import('../../loader/modules/facades')>('../../loader/modules/facades').syncBuiltinESMExports();
  },
  constants: { compileCacheStatus },
  enableCompileCache: () => ({ status: compileCacheStatus.DISABLED, message: 'rondo has no compile cache' }),
  flushCompileCache() {},
  getCompileCacheDir: () => undefined,
  ...sourceMaps,
  register: absent('register'),
  registerHooks: absent('registerHooks'),
  stripTypeScriptTypes: absent('stripTypeScriptTypes'),
});

wrapHook.wrap = (source) => {
  const isOriginal = api.wrap === wrap && WRAPPER.every((text, index) => api.wrapper[index] === text);
  return isOriginal ? undefined : api.wrap(source);
};

export = api;
