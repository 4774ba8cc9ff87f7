import { codedError, invalidArgType } from '../../base/errors';
import { isError } from '../../base/inspect/kinds';
import { validateObject } from '../../base/validate';

export interface Failure {
  message?: unknown;
  actual?: unknown;
  expected?: unknown;
  operator?: string;
  /** The stack starts at the caller of this function. */
  stackStartFn?: unknown;
  stackStartFunction?: unknown;
  diff?: string;
}

function messageOf({ actual, expected, operator, message, diff }: Failure): string {
  const custom = message === undefined || message === null ? undefined : String(message);
  const { describeFailure }: typeof import('./messages') = require('./messages');
  return describeFailure(actual, expected, `${operator}`, custom, diff === 'full');
}

function shorten(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  const lines = value.split('\n', 11);
  if (lines.length > 10) return `${lines.slice(0, 10).join('\n')}\n...`;
  return value.length > 512 ? `${value.slice(512)}...` : value;
}

export class AssertionError extends Error {
  generatedMessage: boolean;
  code = 'ERR_ASSERTION';
  actual: unknown;
  expected: unknown;
  operator: string | undefined;
  diff: string;

  constructor(failure: Failure) {
    validateObject(failure as unknown, 'options');
    super(messageOf(failure));
    this.generatedMessage = !failure.message;
    this.actual = failure.actual;
    this.expected = failure.expected;
    this.operator = failure.operator;
    this.diff = failure.diff ?? 'simple';
    // The stack's heading is fixed under this name when it is first read.
    Object.defineProperty(this, 'name', {
      __proto__: null,
      value: 'AssertionError [ERR_ASSERTION]',
      writable: true,
      configurable: true,
    } as PropertyDescriptor);
    Error.captureStackTrace(this, (failure.stackStartFn ?? failure.stackStartFunction ?? new.target) as AnyFunction);
    void this.stack;
    this.name = 'AssertionError';
  }

  override toString(): string {
    return `${this.name} [${this.code}]: ${this.message}`;
  }

  /** The message already shows both values, so the properties are kept short. */
  [Symbol.for('nodejs.util.inspect.custom')](
    _depth: number,
    options: object,
    inspect: (value: unknown, options: object) => string,
  ) {
    const { actual, expected } = this;
    Object.assign(this, { actual: shorten(actual), expected: shorten(expected) });
    const text = inspect(this, { ...options, customInspect: false, depth: 0 });
    Object.assign(this, { actual, expected });
    return text;
  }
}

type Describe = (actual: unknown, expected: unknown) => unknown;

export function ambiguous(name: string, problem: string): Error {
  return codedError(TypeError, 'ERR_AMBIGUOUS_ARGUMENT', `The "${name}" argument is ambiguous. ${problem}`);
}

/** The program's own message, which may be a format with arguments or a function. If it is an error, it is thrown. */
function customMessage([message, ...args]: unknown[], { actual, expected }: Failure): string | undefined {
  if (message === undefined || message === null) return undefined;
  if (typeof message === 'string') {
    const { formatWithOptions }: typeof import('../../base/inspect/format') = require('../../base/inspect/format');
    return formatWithOptions(undefined, [message, ...args]);
  }
  const ignored = 'has trailing arguments that would be ignored.';
  if (isError(message)) {
    if (args.length === 0) throw message;
    throw ambiguous('message', `The error message was passed as error object "${message}" ${ignored}`);
  }
  if (typeof message !== 'function') throw invalidArgType('message', ['string', 'function'], message);
  if (args.length > 0)
    throw ambiguous('message', `The error message with function "${message.name || 'anonymous'}" ${ignored}`);
  try {
    const text = (message as Describe)(actual, expected);
    return typeof text === 'string' ? text : undefined;
  } catch {
    // The failed assertion matters more than its failed description.
    return undefined;
  }
}

/** The program's message is taken as it is, and if there is none, `otherwise`. */
export function plainFailure(details: Failure, message: unknown, otherwise?: string): AssertionError {
  if (isError(message)) throw message;
  const error = new AssertionError({ ...details, message: message ?? otherwise });
  error.generatedMessage = !message;
  return error;
}

/** With the program's message if it gave one, and otherwise the one that `describe` makes. */
export function failure(details: Failure, given: unknown[], describe?: () => string | undefined): AssertionError {
  return plainFailure(details, customMessage(given, details), describe?.());
}
