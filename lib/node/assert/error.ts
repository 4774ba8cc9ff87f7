import { invalidArgType } from '../../base/errors';
import { validateObject } from '../../base/validate';

export interface Failure {
  message?: unknown;
  actual?: unknown;
  expected?: unknown;
  operator?: string;
  /** The stack starts at the caller of this function. */
  stackStartFn?: unknown;
}

function messageOf({ actual, expected, operator, message }: Failure): string {
  const custom = message === undefined || message === null ? undefined : String(message);
  const { describeFailure }: typeof import('./messages') = require('./messages');
  return describeFailure(actual, expected, `${operator}`, custom);
}

export class AssertionError extends Error {
  generatedMessage: boolean;
  code = 'ERR_ASSERTION';
  actual: unknown;
  expected: unknown;
  operator: string | undefined;
  diff = 'simple';

  constructor(failure: Failure) {
    validateObject(failure as unknown, 'options');
    super(messageOf(failure));
    this.generatedMessage = !failure.message;
    this.actual = failure.actual;
    this.expected = failure.expected;
    this.operator = failure.operator;
    // The stack's heading is fixed under this name when it is first read.
    Object.defineProperty(this, 'name', {
      value: 'AssertionError [ERR_ASSERTION]',
      writable: true,
      configurable: true,
    });
    Error.captureStackTrace(this, (failure.stackStartFn ?? new.target) as AnyFunction);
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
    return inspect(this, { ...options, customInspect: false, depth: 0 });
  }
}

type Describe = (actual: unknown, expected: unknown) => unknown;

/** The program's own message, which may be a format with arguments or a function. If it is an error, it is thrown. */
export function customMessage([message, ...args]: unknown[], actual?: unknown, expected?: unknown): unknown {
  if (message instanceof Error) throw message;
  if (typeof message === 'function') return (message as Describe)(actual, expected);
  if (message === undefined || message === null) return undefined;
  if (typeof message !== 'string') throw invalidArgType('message', ['string', 'function'], message);
  if (args.length === 0) return message;
  const { formatWithOptions }: typeof import('../../base/inspect/format') = require('../../base/inspect/format');
  return formatWithOptions(undefined, [message, ...args]);
}

/** With the program's message if it gave one, and otherwise the one that `describe` makes. */
export function failure(details: Failure, given: unknown[], describe?: () => string | undefined): AssertionError {
  const message = customMessage(given, details.actual, details.expected);
  const error = new AssertionError({ ...details, message: message ?? describe?.() });
  error.generatedMessage = !message;
  return error;
}
