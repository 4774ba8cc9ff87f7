/** The options of a test, a suite or a hook. */
import { invalidArgType, invalidArgValue } from '../../base/errors';
import { validateAbortSignal, validateNumber, validateUint32 } from '../../base/validate';
import { type Failure, failure } from './events';

export const LONGEST_TIMEOUT = 2 ** 31 - 1;

export interface Signal {
  aborted: boolean;
  reason: unknown;
  addEventListener(type: string, listener: () => void): void;
  removeEventListener(type: string, listener: () => void): void;
}

export interface Options {
  concurrency?: number | boolean;
  expectFailure?: unknown;
  only?: boolean;
  plan?: number;
  signal?: Signal;
  skip?: boolean | string;
  tags?: unknown;
  timeout?: number;
  todo?: boolean | string;
}

export function checkOptions({ concurrency, timeout, signal }: Options): void {
  if (typeof concurrency === 'number') validateUint32(concurrency, 'options.concurrency', true);
  else if (typeof (concurrency ?? true) !== 'boolean')
    throw invalidArgType('options.concurrency', ['boolean', 'number'], concurrency);
  if ((timeout ?? Infinity) !== Infinity) validateNumber(timeout, 'options.timeout', 0, LONGEST_TIMEOUT);
  validateAbortSignal(signal, 'options.signal');
}

/** Of `skip` or `todo`: its reason, or true if it has none. */
export const directiveOf = (given: unknown) =>
  given === undefined || given === false ? undefined : typeof given === 'string' ? given : true;

export interface Expectation {
  label?: string;
  /** As `assert.throws` takes it. */
  match?: unknown;
}

export function toExpectation(given: unknown): Expectation | undefined {
  if (given === undefined || given === false) return undefined;
  if (typeof given === 'function' || given instanceof RegExp) return { match: given };
  if (typeof given !== 'object') return typeof given === 'string' ? { label: given } : {};
  const keys = Object.keys(given as object);
  if (keys.length === 0) throw invalidArgValue('options.expectFailure', given, 'must not be an empty object');
  return keys.every((key) => key === 'label' || key === 'match') ? { ...given } : { match: given };
}

/** What is wrong with a test that was expected to fail, and ended with this error. */
export function judgeExpected({ match }: Expectation, error: Failure | undefined): Failure | undefined {
  if (!error) return failure('expectedFailure', 'test was expected to fail but passed');
  const { throws } = require<{ throws(run: () => void, match: unknown): void }>('../assert');
  const rethrow = () => {
    throw (error.failureType === 'testCodeFailure' && error.cause) || error;
  };
  try {
    if (match !== undefined) throws(rethrow, match);
    return undefined;
  } catch (cause) {
    const message = 'The test failed, but the error did not match the expected validation';
    return Object.assign(failure('testCodeFailure', message), { cause });
  }
}
