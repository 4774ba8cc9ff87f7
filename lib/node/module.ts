import { invalidArgValue, unsupported } from '../base/errors';
import { builtinModules, isBuiltin } from '../loader/modules/builtins';
import { detachedModule, Module, makeRequire, PARAMETERS, runMain } from '../loader/modules/commonjs';
import { pathOfUrl } from '../loader/modules/paths';

const resolver = () => require<typeof import('../loader/modules/resolve-require')>('../loader/modules/resolve-require');

function createRequire(location: string | { href: string }) {
  const text = typeof location === 'string' ? location : location?.href;
  if (typeof text !== 'string' || !/^(\/|file:)/.test(text)) {
    throw invalidArgValue('filename', location, 'must be a file URL object, file URL string, or absolute path string');
  }
  const path = text[0] === '/' ? text : pathOfUrl(text);
  const filename = path.endsWith('/') ? `${path}noop.js` : path;
  return makeRequire(detachedModule(filename));
}

const wrapper = [`(function (${PARAMETERS}) { `, '\n});'];
const compileCacheStatus = { FAILED: 0, ENABLED: 1, ALREADY_ENABLED: 2, DISABLED: 3 };

const absent = (name: string) => () => {
  throw unsupported(`module.${name}`);
};

export = Object.assign(Module, {
  Module,
  builtinModules,
  isBuiltin,
  createRequire,
  wrapper,
  wrap: (source: string) => wrapper[0] + source + wrapper[1],
  runMain,
  globalPaths: [],
  _pathCache: Object.create(null),
  _findPath: (request: string, folders?: string[]) => resolver().findInFolders(request, folders ?? ['/']) ?? false,
  _resolveLookupPaths: (request: string, parent: Module) => resolver().lookupFolders(request, parent),
  // NODE_PATH is read at each look-up, so there is nothing to refresh.
  _initPaths() {},
  syncBuiltinESMExports() {
    require<typeof import('../loader/modules/facades')>('../loader/modules/facades').syncBuiltinESMExports();
  },
  constants: { compileCacheStatus },
  enableCompileCache: () => ({ status: compileCacheStatus.DISABLED, message: 'rondo has no compile cache' }),
  getCompileCacheDir: () => undefined,
  findSourceMap: () => undefined,
  getSourceMapsSupport: () => ({ enabled: false, nodeModules: false, generatedCode: false }),
  register: absent('register'),
  registerHooks: absent('registerHooks'),
  stripTypeScriptTypes: absent('stripTypeScriptTypes'),
});
