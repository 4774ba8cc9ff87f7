/** What a tsconfig.json says about running a file. */
import { kindOf, readText } from '../../base/files';
import { detachedModule, makeRequire } from './commonjs';
import { parseJson } from './json';
import { nodeModulesFolders } from './packages';
import { dirname, join } from './paths';

export interface Config {
  jsx?: string;
  jsxFactory?: string;
  jsxFragmentFactory?: string;
  jsxImportSource?: string;
  verbatimModuleSyntax?: boolean;
  /** Absolute. */
  baseUrl?: string;
  paths?: Record<string, string[]>;
  /** The folder of the file that has `paths`. */
  pathsFolder?: string;
}

const STRING_OR_EXTRA = /("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\//g;
const STRING_OR_LAST_COMMA = /("(?:[^"\\]|\\.)*")|,(?=\s*[}\]])/g;

function findBase(request: string, folder: string): string {
  const homes = /^[./]/.test(request) ? [folder] : nodeModulesFolders(folder);
  const paths = homes.map((home) => join(home, request));
  const found = paths
    .flatMap((path) => [path, `${path}.json`, `${path}/tsconfig.json`])
    .find((path) => kindOf(path) === 'file');
  return found ?? makeRequire(detachedModule(`${folder}/tsconfig.json`)).resolve(request);
}

function read(file: string, outer: string[]): Config {
  if (outer.includes(file)) throw new Error(`${file} extends itself`);
  const folder = dirname(file);
  const text = readText(file).replace(STRING_OR_EXTRA, '$1').replace(STRING_OR_LAST_COMMA, '$1');
  const json = parseJson(text.trim() || '{}', file) as { extends?: string | string[]; compilerOptions?: Config };
  const bases = [json.extends ?? []].flat().map((request) => read(findBase(request, folder), [...outer, file]));
  const own = { ...json.compilerOptions };
  if (own.baseUrl !== undefined) own.baseUrl = join(folder, own.baseUrl);
  if (own.paths) own.pathsFolder = folder;
  return Object.assign({}, ...bases, own);
}

const configs = new Map<string, Config>();

/** That of the nearest tsconfig.json. */
export function configFor(folder: string): Config {
  let config = configs.get(folder);
  if (config) return config;
  const file = join(folder, 'tsconfig.json');
  if (kindOf(file) === 'file') config = read(file, []);
  else config = folder.length > 1 && !folder.endsWith('/node_modules') ? configFor(dirname(folder)) : {};
  configs.set(folder, config);
  return config;
}
