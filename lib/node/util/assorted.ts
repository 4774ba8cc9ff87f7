/** The small functions of `util` that few programs call. */
import { errnos } from '../../base/errnos';
import { describeErrno, errnoError, invalidArgType, outOfRange } from '../../base/errors';
import { validateAbortSignal, validateNumber, validateOneOf, validateString } from '../../base/validate';

function describe(errno: number): [code: string, message: string] {
  validateNumber(errno, 'err');
  if (errno >= 0 || !Number.isSafeInteger(errno)) throw outOfRange('err', 'a negative integer', errno);
  return describeErrno(errno);
}

export const getSystemErrorName = (errno: number) => describe(errno)[0];
export const getSystemErrorMessage = (errno: number) => describe(errno)[1];
export const getSystemErrorMap = () => new Map([...errnos].map(([errno, entry]) => [errno, [...entry]]));

export function _errnoException(errno: number, syscall: string, original?: string): Error {
  describe(errno);
  const error = errnoError(errno, syscall);
  if (original) error.message += ` ${original}`;
  Error.captureStackTrace(error, _errnoException);
  return error;
}

export function _exceptionWithHostPort(
  errno: number,
  syscall: string,
  address?: string,
  port?: number,
  local?: string,
): Error {
  describe(errno);
  const error = Object.assign(errnoError(errno, syscall, { address: address || undefined, port: port || undefined }), {
    address,
  });
  if (local) error.message += ` - Local (${local})`;
  Error.captureStackTrace(error, _exceptionWithHostPort);
  return error;
}

export function convertProcessSignalToExitCode(signal: string): number {
  const { signals } = binding('posix');
  validateOneOf(signal, 'signalCode', Object.keys(signals));
  return 128 + signals[signal];
}

export async function aborted(signal: { aborted: boolean }, resource: object): Promise<void> {
  if (signal === undefined) throw invalidArgType('signal', 'AbortSignal', signal);
  validateAbortSignal(signal, 'signal');
  if (Object(resource) !== resource) throw invalidArgType('resource', 'object', resource);
  if (signal.aborted) return Promise.resolve();
  const { addAbortListener }: typeof import('../events/helpers') = require('../events/helpers');
  return new Promise((resolve) => addAbortListener(signal, resolve));
}

export function markPromiseAsHandled(promise: Promise<unknown>): void {
  if (!(promise instanceof Promise)) throw invalidArgType('promise', 'Promise', promise);
  Promise.prototype.then.call(promise, undefined, () => {});
}

export function diff(actual: string | string[], expected: string | string[]): [change: number, item: string][] {
  if (actual === expected) return [];
  const [left, right] = Object.entries({ actual, expected }).map(([name, value]) => {
    if (!Array.isArray(value)) validateString(value, name);
    else for (const [at, item] of value.entries()) validateString(item, `${name}[${at}]`);
    return value;
  });
  const { diffItems }: typeof import('../assert/diff') = require('../assert/diff');
  return diffItems(left, right, (a, b) => a === b);
}
