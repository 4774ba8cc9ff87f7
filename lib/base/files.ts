/** Synchronous access to files, for loaders. Every start-up loads this, so it imports nothing. */
const fs = binding('fs');

export const LARGEST_FILE = 2 ** 31 - 1;

export function tooLarge(size: number): Error {
  const { codedError }: typeof import('./errors') = require('./errors');
  return codedError(RangeError, 'ERR_FS_FILE_TOO_LARGE', `File size (${size}) is greater than 2 GiB`);
}

export function readWhole(file: FilePath | number, flags: number, form: TextForm): string | Uint8Array {
  // Node reads UTF-8 until it ends, and anything else up to the size that it found, which shows in a race.
  const contents = fs.readFile(undefined, '', file, flags, form === false ? 0 : LARGEST_FILE, form);
  if (!Array.isArray(contents)) return contents;
  if (typeof file !== 'number') fs.close(undefined, '', contents[0]);
  throw tooLarge(contents[1]);
}

/** Of a path or a descriptor. Throws Node's error. */
export function readBytes(file: string | number): Uint8Array {
  return readWhole(file, 0, true) as Uint8Array;
}

/** The same as UTF-8, less any byte order mark. */
export function readText(file: string | number): string {
  const text = readWhole(file, 0, false) as string;
  return text.charCodeAt(0) === 0xfeff ? text.slice(1) : text;
}

/** Follows links. All that is there and is no directory counts as a file. */
export function kindOf(path: string): 'file' | 'directory' | undefined {
  if (path.includes('\0')) return undefined;
  const fields = fs.stat(null, '', path, false);
  if (typeof fields === 'number') return undefined;
  return (fields[1] & 0o170000) === 0o040000 ? 'directory' : 'file';
}

/** Absolute, and with every link followed. Throws Node's error. */
export function realPath(path: string): string {
  return fs.realpath(undefined, '', path, false) as string;
}
