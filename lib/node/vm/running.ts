/** Runs code under the options that scripts and modules share. */
import { unsupported } from '../../base/errors';
import { validateBoolean, validateObject, validateUint32 } from '../../base/validate';
import type { Context } from './contexts';

export interface RunOptions {
  timeout?: number;
  displayErrors?: boolean;
  breakOnSigint?: boolean;
}

/** Puts the line of source ahead of the stack of what `work` throws. */
export function displayingErrors<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    require<typeof import('../../loader/failure')>('../../loader/failure').addExcerpt(error);
    throw error;
  }
}

export function run<Result>(code: () => Result, context: Context | undefined, options: RunOptions = {}): Result {
  validateObject(options, 'options');
  const { timeout, displayErrors = true, breakOnSigint = false } = options;
  if (timeout !== undefined) validateUint32(timeout, 'options.timeout', true);
  validateBoolean(displayErrors, 'options.displayErrors');
  validateBoolean(breakOnSigint, 'options.breakOnSigint');
  if (breakOnSigint) throw unsupported("vm's breakOnSigint option");
  const work = () => {
    const result = displayErrors ? displayingErrors(code) : code();
    if (context?.hasOwnMicrotasks) binding('realms').runMicrotasks(context.realm);
    return result;
  };
  if (timeout === undefined) return work();
  return binding('watchdog').callWithin(work, timeout, () => {
    const error = new Error(`Script execution timed out after ${timeout}ms`);
    throw Object.assign(error, { code: 'ERR_SCRIPT_EXECUTION_TIMEOUT' });
  });
}
