/** ES modules that stand for built-ins and for CommonJS modules. */
import { type ModuleRecord, SyntheticModule } from '../es-modules';
import { loadBuiltin } from './builtins';
import { detachedModule, Module } from './commonjs';
import { readSource } from './packages';

type Exports = Record<string, unknown>;

/** Many exports of a built-in load more of the library when read, so each is read only once an importer names it. */
class BuiltinFacade extends SyntheticModule {
  readonly #exports: Exports;
  readonly #unread: Set<string>;
  readonly #wanted: string[] = [];
  #hasRun = false;

  constructor(url: string) {
    const exports = loadBuiltin(url) as Exports;
    const names = Object.keys(exports).filter((name) => name !== 'default');
    super(url, ['default', ...names], (module) => {
      (module as BuiltinFacade).#hasRun = true;
      module.setExport('default', exports);
      (module as BuiltinFacade).refresh();
    });
    this.#exports = exports;
    this.#unread = new Set(names);
    for (const name of names) if (!Object.getOwnPropertyDescriptor(exports, name)?.get) this.#want(name);
  }

  #want(name: string): void {
    this.#unread.delete(name);
    this.#wanted.push(name);
    if (this.#hasRun) this.setExport(name, this.#exports[name]);
  }

  serve(names: string[]): void {
    for (const name of names.includes('*') ? this.#unread : names) if (this.#unread.has(name)) this.#want(name);
  }

  refresh(): void {
    if (this.#hasRun) for (const name of this.#wanted) this.setExport(name, this.#exports[name]);
  }
}

const builtinFacades = new Map<string, BuiltinFacade>();

export function builtinFacade(url: string, names: string[]): ModuleRecord {
  const facade = builtinFacades.get(url) ?? new BuiltinFacade(url);
  builtinFacades.set(url, facade);
  facade.serve(names);
  return facade;
}

export function syncBuiltinESMExports(): void {
  for (const facade of builtinFacades.values()) facade.refresh();
}

/** The lexer is slow, and a bundle that only ever assigns one value to `module.exports` has no names to find. */
function mayNameExports(text: string): boolean {
  for (let at = text.indexOf('exports'); at >= 0; at = text.indexOf('exports', at + 1)) {
    if (/^exports\s*(=\s*)?([.[,{/]|require|$)/.test(text.slice(at, at + 40))) return true;
  }
  return text.includes('__export');
}

/** The names that Node finds in a CommonJS file without running it, and in the files that it re-exports. */
function findExportNames(file: string, names: Set<string>, seen: Set<string>): Set<string> {
  seen.add(file);
  try {
    const text = readSource(file);
    if (!mayNameExports(text)) return names;
    const { parse } = require<{
      parse(source: string): { exports: string[]; reexports: string[] };
    }>('cjs-module-lexer');
    const { exports, reexports } = parse(text);
    for (const name of exports) names.add(name);
    const parent = detachedModule(file);
    for (const request of reexports) {
      const target = Module._resolveFilename(request, parent);
      if (target[0] === '/' && !/\.(json|node)$/.test(target) && !seen.has(target))
        findExportNames(target, names, seen);
    }
  } catch {
    // Running the file will report what is wrong with it.
  }
  return names;
}

/** Finding the names costs more than compiling the file, so an importer that wants only `default` gets only that. */
export function commonJsFacade(url: string, file: string, withNames: boolean): ModuleRecord {
  const names = withNames ? findExportNames(file, new Set(), new Set()) : new Set<string>();
  names.delete('default');
  const facade = new SyntheticModule(url, ['default', 'module.exports', ...names], (module) => {
    const exports = Module._load(file, undefined, false);
    for (const name of names) {
      try {
        if (Object.hasOwn(Object(exports), name)) module.setExport(name, (exports as Exports)[name]);
      } catch {
        // A getter that throws leaves its export undefined.
      }
    }
    module.setExport('default', exports);
    module.setExport('module.exports', exports);
  });
  return Object.assign(facade, { isCommonJs: true });
}
