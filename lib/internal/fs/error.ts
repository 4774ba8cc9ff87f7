import { codedError, systemError } from '../errors';

/** The binding calls this for each request that fails. */
export function fileError(errno: number, syscall: string, path?: string, dest?: string): Error {
  return systemError(errno, syscall, { path, dest });
}

export function tooLarge(size: number): Error {
  return codedError(RangeError, 'ERR_FS_FILE_TOO_LARGE', `File size (${size}) is greater than 2 GiB`);
}
