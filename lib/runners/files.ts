/** Finds test files for the runners that have no configuration but their command line. */
import { kindOf } from '../base/files';
import { isUnder } from './runner';

export function glob(patterns: string[]): string[] {
  const { globSync } = require<{ globSync(patterns: string[], options: object): string[] }>('../node/fs');
  const { normalize }: typeof import('../node/path') = require('../node/path');
  return globSync(patterns, { exclude: (path: string) => /(^|\/)node_modules$/.test(path) })
    .map(normalize)
    .sort();
}

/** A file that the user names is taken as it is, and a folder narrows the patterns. A pattern may be a folder too. */
export function findFiles(patterns: string[], paths: string[], inFolder: string): string[] {
  const named = paths.filter((path) => kindOf(path) === 'file');
  const folders = paths.filter((path) => !named.includes(path));
  if (named.length > 0 && folders.length === 0) return named;
  const found = patterns
    .flatMap((word) => (kindOf(word) === 'file' ? [word] : glob([kindOf(word) ? `${word}/${inFolder}` : word])))
    .map((file) => file.replace(/^\.\//, ''));
  return [...new Set([...named, ...found.filter((file) => isUnder(file, folders) && kindOf(file) === 'file')])];
}
