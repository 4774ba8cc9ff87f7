/** `fs.openAsBlob`. The file is read at once, and each read of the Blob checks that it has not changed. */
import { codedError } from '../../base/errors';
import { validateObject, validateString } from '../../base/validate';
import { Blob, guardBlob } from '../../web/blob';
import { toPath } from './arguments';
import { readFile } from './operations';
import { AS_STATS } from './stats';

const fs = binding('fs');

function versionOf(path: FilePath): string | undefined {
  const stats = fs.stat(null, '', path, AS_STATS);
  return typeof stats === 'number' ? undefined : `${stats.size} ${stats.mtimeMs}`;
}

export function openAsBlob(given: unknown, options: { type?: string } = {}): Blob {
  validateObject(options, 'options');
  const type = options.type || '';
  validateString(type, 'options.type');
  const path = toPath(given);
  const version = versionOf(path);
  if (version === undefined) throw codedError(TypeError, 'ERR_INVALID_ARG_VALUE', 'Unable to open file as blob');
  const blob = new Blob([readFile(undefined, path)], { type });
  guardBlob(blob, () => versionOf(path) === version);
  return blob;
}
