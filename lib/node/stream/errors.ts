import { codedError, describeType, invalidArgType, outOfRange, unknownEncoding } from '../../base/errors';
import type { Failure } from './types';

export { aborted, invalidArgType, invalidArgValue, outOfRange, unknownEncoding } from '../../base/errors';

const plain = (code: string, message: string) => () => codedError(Error, code, message);

export const prematureClose = plain('ERR_STREAM_PREMATURE_CLOSE', 'Premature close');
export const pushAfterEnd = plain('ERR_STREAM_PUSH_AFTER_EOF', 'stream.push() after EOF');
export const unshiftAfterEnd = plain('ERR_STREAM_UNSHIFT_AFTER_END_EVENT', 'stream.unshift() after end event');
export const writeAfterEnd = plain('ERR_STREAM_WRITE_AFTER_END', 'write after end');
export const cannotPipe = plain('ERR_STREAM_CANNOT_PIPE', 'Cannot pipe, not readable');
export const unableToPipe = plain('ERR_STREAM_UNABLE_TO_PIPE', 'Cannot pipe to a closed or destroyed stream');
export const alreadyFinished = plain('ERR_STREAM_ALREADY_FINISHED', 'Cannot call end after a stream was finished');

export const multipleCallback = (given?: Failure) =>
  given ?? codedError(Error, 'ERR_MULTIPLE_CALLBACK', 'Callback called multiple times');
export const nullValue = () => codedError(TypeError, 'ERR_STREAM_NULL_VALUES', 'May not write null values to stream');
export const needsIterFlag = () =>
  codedError(
    TypeError,
    'ERR_STREAM_ITER_MISSING_FLAG',
    'The stream/iter API requires the --experimental-stream-iter flag',
  );
export const badChunk = (chunk: unknown) =>
  invalidArgType('chunk', ['string', 'Buffer', 'TypedArray', 'DataView'], chunk);
export const destroyed = (method: string) =>
  codedError(Error, 'ERR_STREAM_DESTROYED', `Cannot call ${method} after a stream was destroyed`);
export const notImplemented = (method: string) =>
  codedError(Error, 'ERR_METHOD_NOT_IMPLEMENTED', `The ${method}() method is not implemented`);

export function throwBadWrite(chunk: unknown): never {
  throw chunk === null ? nullValue() : badChunk(chunk);
}

export function throwUnknownEncoding(encoding: unknown): never {
  throw unknownEncoding(encoding);
}

export function throwReadTooLarge(size: number): never {
  throw outOfRange('size', '<= 1GiB', size);
}

export function badReturn(expected: string, name: string, value: unknown): Error {
  const message = `Expected ${expected} to be returned from the "${name}" function but got ${describeType(value)}.`;
  return codedError(TypeError, 'ERR_INVALID_RETURN_VALUE', message);
}

/** Whichever there is, or both in one error that reads as `main` does. */
export function combine(extra: Failure, main: Failure): Failure {
  if (!extra || !main || extra === main) return extra || main;
  const { errors } = main as Partial<AggregateError>;
  if (!Array.isArray(errors))
    return Object.assign(new AggregateError([main, extra], main.message), { code: main.code });
  errors.push(extra);
  return main;
}
