/** @inert */
import { codedError, systemError } from '../../base/errors';

export { aborted } from '../../base/errors';

/** The binding calls this for each request that fails. */
export function fileError(errno: number, syscall: string, path?: string, dest?: string): Error {
  return systemError(errno, syscall, { path, dest });
}

const ERRNOS = { ENOTDIR: 20, EISDIR: 21, EINVAL: 22, EEXIST: 17 };

/** An error that `rm` or `cp` raises by itself, in the form of one from the system. */
export function refusal(
  code: string,
  title: string,
  syscall: string,
  name: keyof typeof ERRNOS,
  why: string,
  path: FilePath,
): Error {
  const info = { code: name, message: why, path: `${path}`, syscall, errno: ERRNOS[name] };
  const error = codedError(Error, code, `${title}: ${syscall} returned ${name} (${why}) ${path}`);
  Object.defineProperty(error, 'name', { value: 'SystemError', writable: true, configurable: true });
  return Object.assign(error, { info, errno: info.errno, syscall, path: info.path });
}

export function incompatibleOptions(first: string, second: string): Error {
  const message = `Option "${first}" cannot be used in combination with option "${second}"`;
  return codedError(TypeError, 'ERR_INCOMPATIBLE_OPTION_PAIR', message);
}

export function notImplemented(method: string): Error {
  return codedError(Error, 'ERR_METHOD_NOT_IMPLEMENTED', `The ${method} method is not implemented`);
}

export function unavailable(feature: string): Error {
  const message = `The feature ${feature} is unavailable on the current platform, which is being used to run Node.js`;
  return codedError(TypeError, 'ERR_FEATURE_UNAVAILABLE_ON_PLATFORM', message);
}
