/** A main program that is no file: `-e`, standard input, or an embedder's or a worker's text. */
import { compileScript } from '../compile';
import { realPath } from '../../base/files';
import { hasOption, optionValues } from '../../base/node-options';
import { builtinModules, loadBuiltin } from './builtins';
import { detachedModule, makeRequire } from './commonjs';
import { join } from './paths';

function defineBuiltinGlobals(): void {
  for (const name of builtinModules) {
    if (!/^[a-z]\w*$/.test(name) || name in globalThis) continue;
    const set = (value: unknown) => {
      Object.defineProperty(globalThis, name, { value, writable: true, enumerable: true, configurable: true });
    };
    Object.defineProperty(globalThis, name, { get: () => loadBuiltin(name), set, configurable: true });
  }
}

export function runText(name: string, source: string): void {
  const filename = join(realPath('.'), name);
  defineBuiltinGlobals();
  let script: (() => unknown) | undefined;
  let fault: unknown;
  const type = optionValues('--input-type').at(-1);
  try {
    if (type !== 'module') script = compileScript(source, name);
  } catch (error) {
    if (type === 'commonjs') throw error;
    fault = error;
  }
  if (!script) {
    require<typeof import('./import')>('./import').runMainModule(filename, source, fault);
    return;
  }
  const module = detachedModule(filename, name);
  const { exports } = module;
  Object.assign(globalThis, { module, exports, require: makeRequire(module), __filename: name, __dirname: '.' });
  const result = script();
  if (hasOption('--print')) binding('console').console.log(result);
}
