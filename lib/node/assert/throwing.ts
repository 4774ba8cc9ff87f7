/** The assertions about what a function throws or a promise rejects with. */
import { codedError, describeType, invalidArgType, invalidArgValue } from '../../base/errors';
import { validateFunction } from '../../base/validate';
import { isDeepEqual } from './equal';
import { AssertionError, failure } from './error';

type Outcome = { error: unknown } | undefined;
type Fields = Record<string, unknown>;
type Check = (error: unknown) => unknown;
type Attempt = Promise<unknown> | (() => unknown);

function show(value: unknown, depth?: number): string {
  const { inspect }: typeof import('../../base/inspect/inspect') = require('../../base/inspect/inspect');
  return inspect(value, undefined, depth);
}

function outcomeOf(run: () => unknown): Outcome {
  validateFunction(run, 'fn');
  try {
    run();
    return undefined;
  } catch (error) {
    return { error };
  }
}

const isPromise = (value: unknown) =>
  typeof value === 'object' &&
  typeof (value as Fields)?.then === 'function' &&
  typeof (value as Fields).catch === 'function';

async function settle(attempt: Attempt): Promise<Outcome> {
  const promise = typeof attempt === 'function' ? attempt() : attempt;
  if (!isPromise(promise)) {
    if (promise === attempt) throw invalidArgType('promiseFn', ['Function', 'Promise'], attempt);
    const message = `Expected instance of Promise to be returned from the "promiseFn" function but got ${describeType(promise)}.`;
    throw codedError(TypeError, 'ERR_INVALID_RETURN_VALUE', message);
  }
  try {
    await promise;
    return undefined;
  } catch (error) {
    return { error };
  }
}

const matchesText = (value: unknown, pattern: unknown) =>
  typeof value === 'string' && pattern instanceof RegExp && pattern.exec(value) !== null;
const isErrorClass = (value: unknown) => Object.prototype.isPrototypeOf.call(Error, value as object);
const isInstance = (value: unknown, Class: Check) => Class.prototype !== undefined && value instanceof Class;

/** Node's name for the fields that it shows side by side. */
class Comparison {}

/** Each of these says how the error falls short, or gives undefined if it does not. */
function fieldMismatch(error: unknown, expected: Fields): string | undefined {
  const operator = 'deepStrictEqual';
  if (typeof error !== 'object' || error === null)
    return new AssertionError({ actual: error, expected, operator }).message;
  const actual = error as Fields;
  const keys = [...Object.keys(expected), ...(expected instanceof Error ? ['name', 'message'] : [])];
  if (keys.length === 0) throw invalidArgValue('error', expected, 'may not be an empty object');
  const fits = (key: string) => matchesText(actual[key], expected[key]);
  if (keys.every((key) => fits(key) || (key in actual && isDeepEqual(actual[key], expected[key], 'strict'))))
    return undefined;
  const pick = (source: Fields) =>
    Object.assign(
      new Comparison(),
      Object.fromEntries(keys.filter((key) => key in source).map((key) => [key, (fits(key) ? actual : source)[key]])),
    );
  return new AssertionError({ actual: pick(actual), expected: pick(expected), operator }).message;
}

function classMismatch(error: unknown, { name }: Check): string {
  const start = `The error is expected to be an instance of "${name}". Received `;
  if (!(error instanceof Error)) return `${start}"${show(error, -1)}"`;
  const own = error.constructor?.name || error.name;
  const received = own === name ? 'an error with identical name but a different prototype.' : `"${own}"`;
  return start + received + (error.message && `\n\nError message:\n\n${error.message}`);
}

function mismatch(error: unknown, expected: unknown): string | undefined {
  if (expected instanceof RegExp) {
    if (matchesText(String(error), expected)) return undefined;
    return `The input did not match the regular expression ${show(expected)}. Input:\n\n${show(String(error))}\n`;
  }
  if (typeof expected !== 'function') return fieldMismatch(error, expected as Fields);
  const check = expected as Check;
  if (isInstance(error, check)) return undefined;
  if (isErrorClass(check)) return classMismatch(error, check);
  const verdict = check.call({}, error);
  if (verdict === true) return undefined;
  const caught = error instanceof Error ? `\n\nCaught error:\n\n${error}` : '';
  return `The ${check.name ? `"${check.name}" ` : ''}validation function is expected to return "true". Received ${show(verdict)}${caught}`;
}

function expectError(stackStartFn: AnyFunction, outcome: Outcome, [first, ...rest]: unknown[]): void {
  const operator = stackStartFn.name;
  const [expected, message] = typeof first === 'string' ? [undefined, first] : [first, rest[0]];
  if (
    (typeof first === 'string' && rest.length > 0) ||
    (expected !== undefined && expected !== null && Object(expected) !== expected)
  ) {
    throw invalidArgType('error', ['Object', 'Error', 'Function', 'RegExp'], first);
  }
  if (!outcome) {
    const name = (expected as Fields | undefined)?.name;
    const noun = operator === 'rejects' ? 'rejection' : 'exception';
    const text = `Missing expected ${noun}${name ? ` (${name})` : ''}${message ? `: ${message}` : '.'}`;
    throw new AssertionError({ expected, operator, message: text, stackStartFn });
  }
  const { error } = outcome;
  if (typeof first === 'string' && (error === first || (error as Fields | undefined)?.message === first)) {
    const problem = `The error ${error === first ? '' : 'message '}"${first}" is identical to the message.`;
    throw codedError(TypeError, 'ERR_AMBIGUOUS_ARGUMENT', `The "error/message" argument is ambiguous. ${problem}`);
  }
  const problem = expected ? mismatch(error, expected) : undefined;
  if (problem !== undefined)
    throw failure({ actual: error, expected, operator, stackStartFn }, [message], () => problem);
}

function expectNoError(stackStartFn: AnyFunction, outcome: Outcome, [first, second]: unknown[]): void {
  if (!outcome) return;
  const { error } = outcome;
  const [expected, message] = typeof first === 'string' ? [undefined, first] : [first, second];
  if (expected && typeof expected !== 'function' && !(expected instanceof RegExp)) {
    throw invalidArgType('expected', ['Function', 'RegExp'], expected);
  }
  if (expected && mismatch(error, expected) !== undefined) throw error;
  const operator = stackStartFn.name;
  const noun = operator === 'doesNotReject' ? 'rejection' : 'exception';
  const text = `Got unwanted ${noun}${message ? `: ${message}` : '.'}\nActual message: "${(error as Fields | undefined)?.message}"`;
  throw new AssertionError({ actual: error, expected, operator, message: text, stackStartFn });
}

export function throws(run: () => unknown, ...args: unknown[]): void {
  expectError(throws, outcomeOf(run), args);
}

export function doesNotThrow(run: () => unknown, ...args: unknown[]): void {
  expectNoError(doesNotThrow, outcomeOf(run), args);
}

export async function rejects(attempt: Attempt, ...args: unknown[]): Promise<void> {
  expectError(rejects, await settle(attempt), args);
}

export async function doesNotReject(attempt: Attempt, ...args: unknown[]): Promise<void> {
  expectNoError(doesNotReject, await settle(attempt), args);
}

export function ifError(value: unknown): void {
  if (value === null || value === undefined) return;
  const { message, constructor: maker } = value as Error;
  const text = typeof value === 'object' && typeof message === 'string' ? message || maker?.name : show(value);
  const details = { actual: value, expected: null, operator: 'ifError', stackStartFn: ifError };
  throw new AssertionError({ ...details, message: `ifError got unwanted exception: ${text ?? ''}` });
}
