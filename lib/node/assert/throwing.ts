/** The assertions about what a function throws or a promise rejects with. */
import { codedError, describeType, invalidArgType, invalidArgValue } from '../../base/errors';
import { validateFunction } from '../../base/validate';
import { isError, kindOf } from '../../base/inspect/kinds';
import { isDeepEqual } from './equal';
import { AssertionError, ambiguous, failure } from './error';
import { settingsOf } from './settings';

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

const isRegExp = (value: unknown): value is RegExp => kindOf(value) === 'RegExp';
const matchesText = (value: unknown, pattern: unknown) =>
  typeof value === 'string' && isRegExp(pattern) && pattern.exec(value) !== null;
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
  if (!isError(error)) return `${start}"${show(error, -1)}"`;
  const own = error.constructor?.name || error.name;
  const received = own === name ? 'an error with identical name but a different prototype.' : `"${own}"`;
  return start + received + (error.message && `\n\nError message:\n\n${error.message}`);
}

function mismatch(error: unknown, expected: unknown): string | undefined {
  if (isRegExp(expected)) {
    if (matchesText(String(error), expected)) return undefined;
    return `The input did not match the regular expression ${show(expected)}. Input:\n\n${show(String(error))}\n`;
  }
  if (typeof expected !== 'function') return fieldMismatch(error, expected as Fields);
  const check = expected as Check;
  if (isInstance(error, check)) return undefined;
  if (isErrorClass(check)) return classMismatch(error, check);
  const verdict = check.call({}, error);
  if (verdict === true) return undefined;
  const caught = isError(error) ? `\n\nCaught error:\n\n${error}` : '';
  return `The ${check.name ? `"${check.name}" ` : ''}validation function is expected to return "true". Received ${show(verdict)}${caught}`;
}

function expectError(self: unknown, stackStartFn: AnyFunction, outcome: Outcome, [first, ...rest]: unknown[]): void {
  const operator = stackStartFn.name;
  const diff = settingsOf(self)?.diff;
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
    throw new AssertionError({ expected, operator, message: text, stackStartFn, diff });
  }
  const { error } = outcome;
  if (typeof first === 'string' && (error === first || (error as Fields | undefined)?.message === first)) {
    const problem = `The error ${error === first ? '' : 'message '}"${first}" is identical to the message.`;
    throw ambiguous('error/message', problem);
  }
  const problem = expected ? mismatch(error, expected) : undefined;
  if (problem === undefined) return;
  const details = { actual: error, expected, operator, stackStartFn, diff };
  if (typeof expected === 'object' && !isRegExp(expected) && (typeof error !== 'object' || error === null)) {
    throw Object.assign(new AssertionError({ ...details, message, operator: 'deepStrictEqual' }), { operator });
  }
  throw failure(details, [message], () => problem);
}

function expectNoError(self: unknown, stackStartFn: AnyFunction, outcome: Outcome, [first, second]: unknown[]): void {
  if (!outcome) return;
  const { error } = outcome;
  const [expected, message] = typeof first === 'string' ? [undefined, first] : [first, second];
  if (expected && typeof expected !== 'function' && !isRegExp(expected)) {
    throw invalidArgType('expected', ['Function', 'RegExp'], expected);
  }
  if (expected && mismatch(error, expected) !== undefined) throw error;
  const operator = stackStartFn.name;
  const noun = operator === 'doesNotReject' ? 'rejection' : 'exception';
  const text = `Got unwanted ${noun}${message ? `: ${message}` : '.'}\nActual message: "${(error as Fields | undefined)?.message}"`;
  throw new AssertionError({
    actual: error,
    expected,
    operator,
    message: text,
    stackStartFn,
    diff: settingsOf(self)?.diff,
  });
}

export function throws(this: unknown, run: () => unknown, ...args: unknown[]): void {
  expectError(this, throws, outcomeOf(run), args);
}

export function doesNotThrow(this: unknown, run: () => unknown, ...args: unknown[]): void {
  expectNoError(this, doesNotThrow, outcomeOf(run), args);
}

export async function rejects(this: unknown, attempt: Attempt, ...args: unknown[]): Promise<void> {
  expectError(this, rejects, await settle(attempt), args);
}

export async function doesNotReject(this: unknown, attempt: Attempt, ...args: unknown[]): Promise<void> {
  expectNoError(this, doesNotReject, await settle(attempt), args);
}

export function ifError(this: unknown, value: unknown): void {
  if (value === null || value === undefined) return;
  const { message, constructor: maker } = value as Error;
  const text = typeof value === 'object' && typeof message === 'string' ? message || maker?.name : show(value);
  const details = {
    actual: value,
    expected: null,
    operator: 'ifError',
    stackStartFn: ifError,
    diff: settingsOf(this)?.diff,
  };
  const error = new AssertionError({ ...details, message: `ifError got unwanted exception: ${text ?? ''}` });
  // The frames of the unwanted error follow those of this call.
  const { stack } = value as Error;
  const theirs = typeof stack === 'string' ? (/\n {4}at.*/s.exec(stack)?.[0].split('\n').slice(1) ?? []) : [];
  const ours = `${error.stack}`.split('\n');
  const shared = ours.findIndex((line) => theirs.includes(line));
  error.stack = [...(shared < 0 ? ours : ours.slice(0, shared)), ...theirs].join('\n');
  throw error;
}
