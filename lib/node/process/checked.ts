/** Passes on a result of `binding('system')`, or throws the errno that stands in for it. */
export function checked<Result>(result: Result | number, syscall: string): Result {
  if (typeof result !== 'number') return result;
  const { systemError }: typeof import('../../base/errors') = require('../../base/errors');
  throw systemError(result, syscall);
}
