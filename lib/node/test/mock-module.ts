/** `mock.module`: other exports for a module, whether it is required or imported. */
import { invalidArgType, invalidArgValue, invalidState } from '../../base/errors';
import { validateBoolean, validateObject } from '../../base/validate';
import { warnOfExperiment } from '../../base/warnings';
import { type ModuleRecord, SyntheticModule } from '../../loader/es-modules';
import { isBuiltin } from '../../loader/modules/builtins';
import { detachedModule, Module } from '../../loader/modules/commonjs';
import { loadScriptFile, substitutes } from '../../loader/modules/graph';
import { pathOfUrl, urlOfPath } from '../../loader/modules/paths';
import { resolveImport } from '../../loader/modules/resolve-import';
import { callersPlace } from './place';

type Exports = Record<string, unknown>;
type Options = { cache?: boolean; exports?: object; namedExports?: object; defaultExport?: unknown };

/** By the file, or by `node:NAME`. */
const required = new Map<string, () => unknown>();

const keyOf = (request: string, parent?: Module | null) =>
  isBuiltin(request) ? request.replace(/^(?:node:)?/, 'node:') : Module._resolveFilename(request, parent);

const { _load: load } = Module;
Module._load = (request, parent, isMain) => {
  const substitute = required.size > 0 && required.get(keyOf(request, parent));
  return substitute ? substitute() : load(request, parent, isMain);
};

function exportsIn(options: Options): Exports {
  const older = ['namedExports', 'defaultExport'].filter((name) => name in options);
  for (const name of ['exports', 'namedExports'] as const)
    if (name in options) validateObject(options[name], `options.${name}`);
  if (options.exports && older.length > 0) {
    const others = older.map((name) => `'options.${name}'`).join(' or ');
    throw invalidArgValue('options.exports', options.exports, `cannot be used with ${others}`);
  }
  const all = Object.create(null, Object.getOwnPropertyDescriptors(options.exports ?? options.namedExports ?? {}));
  const main = Object.getOwnPropertyDescriptor(options, 'defaultExport');
  if (main) Object.defineProperty(all, 'default', main);
  return all;
}

/** The named exports go onto the default one. */
function asCommonJs(exported: Exports): unknown {
  const { default: _, ...named } = Object.getOwnPropertyDescriptors(exported);
  const whole = 'default' in exported ? exported.default : {};
  if (Object.keys(named).length === 0) return whole;
  if (typeof whole === 'object' && whole !== null) return Object.defineProperties(whole, named);
  throw new Error('Cannot create mock because named exports cannot be applied to the provided default export.');
}

function asModule(url: string, exported: Exports): ModuleRecord {
  const isCommonJs =
    url.startsWith('node:') || (/^file:.*\.c?js$/.test(url) && typeof loadScriptFile(url, pathOfUrl(url)) === 'string');
  const names = Object.keys(exported);
  return new SyntheticModule(url, isCommonJs ? ['default', ...names] : names, (module) => {
    for (const name of names) if (name !== 'default' || !isCommonJs) module.setExport(name, exported[name]);
    if (isCommonJs) module.setExport('default', asCommonJs(exported));
  });
}

/** A package may give `require` another file than `import`, or none. */
function keysForRequire(specifier: string, url: string, caller: string): string[] {
  const imported = url.startsWith('file:') ? pathOfUrl(url) : url;
  try {
    return [imported, keyOf(specifier, detachedModule(caller))];
  } catch {
    return [imported];
  }
}

export function mockModule(given: unknown, options: Options = {}): { restore(): void } {
  warnOfExperiment('Module mocking');
  if (typeof given !== 'string' && !(given as { href?: string })?.href)
    throw invalidArgType('specifier', ['string', 'URL'], given);
  validateObject(options, 'options');
  const { cache = false } = options;
  validateBoolean(cache, 'options.cache');
  const exported = exportsIn(options);
  const caller = callersPlace()?.file ?? `${binding('loop').node.process().cwd()}/[eval]`;
  const url = resolveImport(`${given}`, urlOfPath(caller), true);
  if (substitutes.has(url))
    throw invalidState(`Cannot mock '${`${given}`.replace(/^node:/, '')}'. The module is already mocked.`);

  function cached<Made>(make: () => Made): () => Made {
    let made: [Made] | undefined;
    return () => (cache ? (made ??= [make()])[0] : make());
  }
  const keys = keysForRequire(`${given}`, url, caller);
  const forRequire = cached(() => asCommonJs(exported));
  substitutes.set(
    url,
    cached(() => asModule(url, exported)),
  );
  for (const key of keys) required.set(key, forRequire);
  let isActive = true;
  return {
    restore() {
      if (isActive) substitutes.delete(url);
      for (const key of isActive ? keys : []) required.delete(key);
      isActive = false;
    },
  };
}
