/** A main program that is no file: `-e`, standard input, or an embedder's or a worker's text. */
import { compileScript } from '../compile';
import { realPath } from '../files';
import { builtinModules, loadBuiltin } from './builtins';
import { Module, makeRequire } from './commonjs';
import { dirname, join } from './paths';

function defineBuiltinGlobals(): void {
  for (const name of builtinModules) {
    if (!/^[a-z]\w*$/.test(name) || name in globalThis) continue;
    const set = (value: unknown) => {
      Object.defineProperty(globalThis, name, { value, writable: true, enumerable: true, configurable: true });
    };
    Object.defineProperty(globalThis, name, { get: () => loadBuiltin(name), set, configurable: true });
  }
}

export function runText(source: string, name: string): void {
  const filename = join(realPath('.'), name);
  defineBuiltinGlobals();
  let script: () => unknown;
  try {
    script = compileScript(source, name);
  } catch (fault) {
    require<typeof import('./import')>('./import').runMainModule(filename, source, fault);
    return;
  }
  const module = Object.assign(new Module(name), { filename, paths: Module._nodeModulePaths(dirname(filename)) });
  const { exports } = module;
  Object.assign(globalThis, { module, exports, require: makeRequire(module), __filename: name, __dirname: '.' });
  script();
}
