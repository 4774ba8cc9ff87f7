import { realPath } from '../../base/files';
import { optionValues } from '../../base/node-options';
import { detachedModule } from './commonjs';
import { takeOverLoader } from './packages';
import { join } from './paths';

const modulesNamedBy = (option: string) => optionValues(option).filter((id) => !takeOverLoader(id));

export function requireFirst(): void {
  const here = detachedModule(join(realPath('.'), '[preload]'));
  for (const request of modulesNamedBy('--require')) here.require(request);
}

/** Loads what `--require` and `--import` name, and then runs the main program. */
export function preload(runProgram: () => void): void {
  // A filter that finds no tests to apply to has matched none.
  if (optionValues('--test-name-pattern').length > 0) binding('findings').noteUnfinished();
  requireFirst();
  const imports = modulesNamedBy('--import');
  if (imports.length === 0) {
    runProgram();
    return;
  }
  const { importFromHere }: typeof import('./import') = require('./import');
  const run = async () => {
    for (const specifier of imports) await importFromHere(specifier);
    runProgram();
  };
  run().catch(binding('loop').reportException);
}
