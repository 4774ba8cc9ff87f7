/** The requests that only TypeScript allows: no extension, `.js` for `.ts`, and the `paths` of tsconfig.json. */
import { dirname, isRelative, join } from './paths';
import { realFile } from './real-file';
import { configFor } from './tsconfig';

const ENDINGS = ['', '.ts', '.tsx', '.js', '.jsx', '.json', '/index.ts', '/index.tsx', '/index.js'];

function fileAt(path: string): string | undefined {
  const sources = /\.[cm]?jsx?$/.test(path) ? [path.replace(/js(x?)$/, 'ts$1'), path.replace(/js$/, 'tsx')] : [];
  for (const candidate of [...sources, ...ENDINGS.map((ending) => path + ending)]) {
    const found = realFile(candidate);
    if (found) return found;
  }
  return undefined;
}

/** What the pattern with the longest matching start maps a request to. */
function targetsOf(request: string, paths: Record<string, string[]>): string[] {
  if (Object.hasOwn(paths, request)) return paths[request];
  const patterns = Object.keys(paths).sort((first, second) => second.indexOf('*') - first.indexOf('*'));
  for (const pattern of patterns) {
    const [start, end] = pattern.split('*');
    if (end === undefined || !request.startsWith(start) || !request.slice(start.length).endsWith(end)) continue;
    const middle = request.slice(start.length, request.length - end.length);
    return paths[pattern].map((target) => target.replace('*', () => middle));
  }
  return [];
}

/** Undefined if Node's own rules must decide. */
export function resolveForTypeScript(request: string, importer: string): string | undefined {
  const folder = dirname(importer);
  if (request[0] === '/' || isRelative(request)) return fileAt(join(folder, request));
  const { baseUrl, paths = {}, pathsFolder = folder } = configFor(folder);
  const candidates = targetsOf(request, paths).map((target) => join(baseUrl ?? pathsFolder, target));
  if (baseUrl) candidates.push(join(baseUrl, request));
  return candidates.map(fileAt).find(Boolean);
}
