import { kindOf, realPath } from '../../base/files';

const fs = binding('fs');
const TYPE_BITS = 0o170000;
const REGULAR = 0o100000;
const LINK = 0o120000;

const realFolders = new Map<string, string>();

/** The real path of the file at an absolute path, if there is one. Most cost one system call, not one for each folder. */
export function realFile(path: string): string | undefined {
  const fields = path.includes('\0') ? -1 : fs.lstat(null, '', path, false);
  if (typeof fields === 'number') return undefined;
  const type = fields[1] & TYPE_BITS;
  if (type !== REGULAR) return type === LINK && kindOf(path) === 'file' ? realPath(path) : undefined;
  const slash = path.lastIndexOf('/');
  const folder = path.slice(0, slash);
  let real = realFolders.get(folder);
  if (real === undefined) {
    real = realPath(`${folder}/`);
    realFolders.set(folder, real);
  }
  return real === '/' ? path.slice(slash) : real + path.slice(slash);
}
