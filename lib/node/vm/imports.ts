/** What `import()` does in code that `vm` has compiled. */
import { codedError, invalidArgType } from '../../base/errors';
import { hasOption } from '../../base/node-options';
import { importHook } from '../../loader/compile';
import type { ImportRequest } from '../../loader/es-modules';

export const constants = Object.freeze(
  Object.assign(Object.create(null) as object, {
    USE_MAIN_CONTEXT_DEFAULT_LOADER: Symbol('vm_dynamic_import_main_context_default'),
    DONT_CONTEXTIFY: Symbol('vm_context_no_contextify'),
  }),
);

export type ImportOption =
  symbol | ((specifier: string, referrer: unknown, attributes: object, phase: string) => unknown);

export function validateImportOption(option: unknown): void {
  if (option === undefined || option === constants.USE_MAIN_CONTEXT_DEFAULT_LOADER) return;
  if (typeof option !== 'function') throw invalidArgType('options.importModuleDynamically', 'function', option);
}

function refuseImport(): never {
  throw codedError(TypeError, 'ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING', 'A dynamic import callback was not specified.');
}

/** `referrer` gives the script, function or module that the program's callback is told of. */
export function loaderFor(option: ImportOption | undefined, referrer: () => unknown): (request: ImportRequest) => void {
  if (option === undefined) return refuseImport;
  if (typeof option === 'symbol') return (request) => importHook.load?.(request);
  return ({ specifier, attributes, resolve, reject }) => {
    if (!hasOption('--experimental-vm-modules')) {
      const message = 'A dynamic import callback was invoked without --experimental-vm-modules';
      throw codedError(TypeError, 'ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING_FLAG', message);
    }
    const { namespaceFrom }: typeof import('./modules') = require('./modules');
    namespaceFrom(option(specifier, referrer(), attributes, 'evaluation')).then(resolve, reject);
  };
}
