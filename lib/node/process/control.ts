/** The calls of `process` that change the process, or reach into the rest of the library. */
import process = require('../process');
import { codedError, invalidArgType, invalidArgValue, type SystemError, systemError } from '../../base/errors';
import { kindOf, readText, realPath } from '../../base/files';
import { validateInteger, validateString, validateUint32 } from '../../base/validate';

const loop = binding('loop');
const system = binding('system');

export function requireMainThread(call: string): void {
  if (!loop.isWorker) return;
  throw codedError(TypeError, 'ERR_WORKER_UNSUPPORTED_OPERATION', `${call} is not supported in workers`);
}

export function toExitCode(code: unknown): number | undefined {
  if (code === null) return undefined;
  const isNumeric = typeof code === 'string' && code !== '' && !Number.isNaN(Number(code));
  const value = isNumeric ? Number(code) : code;
  validateInteger(value, 'code');
  return value | 0;
}

export function failToFindDirectory(errno: number): never {
  throw systemError(errno, 'uv_cwd');
}

export function chdir(path: string): void {
  validateString(path, 'directory');
  let errno: number;
  try {
    const target = realPath(path);
    errno = kindOf(target) === 'directory' ? system.changeDirectory(target) : -binding('posix').errno.ENOTDIR;
  } catch (error) {
    errno = (error as SystemError).errno;
    if (errno === undefined) throw error;
  }
  if (errno < 0) throw systemError(errno, 'chdir', { path: `${system.directory()}`, dest: path });
}

export function umask(mask?: number | string): number {
  if (mask === undefined) return system.umask(-1);
  requireMainThread('Setting process.umask()');
  if (typeof mask === 'string' && !/^[0-7]+$/.test(mask)) {
    throw invalidArgValue('mask', mask, 'must be a 32-bit unsigned integer or an octal string');
  }
  const bits = typeof mask === 'string' ? Number.parseInt(mask, 8) : mask;
  validateUint32(bits, 'mask');
  return system.umask(bits & 0o777);
}

export function getBuiltinModule(id: string): unknown {
  validateString(id, 'id');
  const {
    isBuiltin,
    loadBuiltin,
  }: typeof import('../../loader/modules/builtins') = require('../../loader/modules/builtins');
  return isBuiltin(id) ? loadBuiltin(id) : undefined;
}

export function setCaptureCallback(callback: unknown): void {
  if (callback !== null && typeof callback !== 'function') throw invalidArgType('fn', ['Function', 'null'], callback);
  if (callback !== null && process._captureCallback !== null) {
    const message = '`process.setupUncaughtExceptionCapture()` was called while a capture callback was already active';
    throw codedError(Error, 'ERR_UNCAUGHT_EXCEPTION_CAPTURE_ALREADY_SET', message);
  }
  process._captureCallback = callback as typeof process._captureCallback;
}

export function loadEnvFile(path = '.env'): void {
  const { parseEnv }: typeof import('./env-file') = require('./env-file');
  for (const [name, value] of Object.entries(parseEnv(readText(path)))) process.env[name] ??= value;
}

export function changeReference(resource: unknown, change: 'ref' | 'unref'): void {
  const methods = Object(resource);
  const method = methods[Symbol.for(`nodejs.${change}`)] ?? methods[change];
  if (typeof method === 'function') method.call(resource);
}

export function rawDebug(values: unknown[]): void {
  const { formatWithOptions }: typeof import('../../base/inspect/format') = require('../../base/inspect/format');
  loop.write(2, `${formatWithOptions({}, values)}\n`);
}
