/** Loads the project's own copy of a framework. */
import { kindOf, readText, realPath } from '../base/files';
import { detachedModule, makeRequire } from '../loader/modules/commonjs';
import { nodeModulesFolders } from '../loader/modules/packages';

/** Of a package that code in `from` could import. */
export function folderOfPackage(name: string, from: string): string | undefined {
  const found = nodeModulesFolders(from).find((folder) => kindOf(`${folder}/${name}/package.json`));
  return found && realPath(`${found}/${name}`);
}

export const manifestIn = <Fields>(folder: string): Fields => JSON.parse(readText(`${folder}/package.json`));

/** The script behind a package's command of the same name. */
export function commandOf(name: string, from: string): string {
  const folder = folderOfPackage(name, from) as string;
  const { bin } = manifestIn<{ bin: string | Record<string, string> }>(folder);
  return realPath(`${folder}/${typeof bin === 'string' ? bin : bin[name]}`);
}

export const requireFrom = <Exports>(folder: string, id: string): Exports =>
  makeRequire(detachedModule(`${folder}/[test]`))(id) as Exports;

export function importFrom<Exports>(folder: string, specifier: string): Promise<Exports> {
  const { importDynamically }: typeof import('../loader/modules/import') = require('../loader/modules/import');
  return new Promise<unknown>((resolve, reject) =>
    importDynamically({ specifier, type: undefined, attributes: {}, referrer: `${folder}/[test]`, resolve, reject }),
  ) as Promise<Exports>;
}
