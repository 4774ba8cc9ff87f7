/** Errors that carry Node's `code`. An area makes its own with `codedError`. @inert */

export type CodedError = Error & { code: string };
type ErrorType = new (message: string, options?: ErrorOptions) => Error;

export function show(value: unknown, depth = 2): string {
  const { inspect }: typeof import('./inspect/inspect') = require('./inspect/inspect');
  return inspect(value, { depth });
}

// ./stack knows this name, and heads the error's stack with its result.
function toStringWithCode(this: CodedError): string {
  return `${this.name} [${this.code}]: ${this.message}`;
}

/** An error such as `TypeError [ERR_INVALID_URL]: Invalid URL`. */
export function codedError(Type: ErrorType, code: string, message: string, options?: ErrorOptions): CodedError {
  const error = new Type(message, options) as CodedError;
  error.code = code;
  Object.defineProperty(error, 'toString', { value: toStringWithCode, writable: true, configurable: true });
  Error.captureStackTrace(error, codedError);
  return error;
}

/** How Node's messages name a value of the wrong type: `type number (1)`, `an instance of Map`. */
export function describeType(value: unknown): string {
  if (value === null || value === undefined) return `${value}`;
  if (typeof value === 'function') return `function ${value.name}`;
  if (typeof value === 'object') {
    const maker: unknown = value.constructor;
    return typeof maker === 'function' ? `an instance of ${maker.name}` : show(value, -1);
  }
  if (typeof value !== 'string') return `type ${typeof value} (${show(value)})`;
  const start = value.length > 28 ? `${value.slice(0, 25)}...` : value;
  return `type string (${start.includes("'") ? JSON.stringify(start) : `'${start}'`})`;
}

function alternatives(words: string[]): string {
  return words.length < 3 ? words.join(' or ') : `${words.slice(0, -1).join(', ')}, or ${words.at(-1)}`;
}

const roleOf = (name: string) => (name.includes('.') ? 'property' : 'argument');

/** Each of `expected` is a `typeof` word, a class name or free text. */
export function invalidArgType(name: string, expected: string | readonly string[], actual: unknown): CodedError {
  const all = typeof expected === 'string' ? [expected] : expected;
  const isType = (word: string) => /^(?:string|number|boolean|bigint|symbol|[fF]unction|[oO]bject)$/.test(word);
  const isClass = (word: string) => /^[A-Z][a-zA-Z0-9]*$/.test(word) && !isType(word);
  let types = all.filter(isType).map((word) => word.toLowerCase());
  const classes = all.filter(isClass);
  const others = all.filter((word) => !isType(word) && !isClass(word));
  if (classes.length > 0 && types.includes('object')) {
    types = types.filter((word) => word !== 'object');
    classes.push('Object');
  }
  const parts = [];
  if (types.length > 0) parts.push(`${types.length > 1 ? 'one ' : ''}of type ${alternatives(types)}`);
  if (classes.length > 0) parts.push(`an instance of ${alternatives(classes)}`);
  if (others.length > 1) parts.push(`one of ${alternatives(others)}`);
  else if (others.length > 0) parts.push(others[0] === others[0].toLowerCase() ? others[0] : `an ${others[0]}`);
  const subject = name.endsWith(' argument') ? name : `"${name}" ${roleOf(name)}`;
  const message = `The ${subject} must be ${parts.join(' or ')}. Received ${describeType(actual)}`;
  return codedError(TypeError, 'ERR_INVALID_ARG_TYPE', message);
}

export function invalidArgValue(
  name: string,
  value: unknown,
  reason = 'is invalid',
  Type: ErrorType = TypeError,
): CodedError {
  const shown = show(value);
  const received = shown.length > 128 ? `${shown.slice(0, 128)}...` : shown;
  return codedError(Type, 'ERR_INVALID_ARG_VALUE', `The ${roleOf(name)} '${name}' ${reason}. Received ${received}`);
}

/** `range` completes "It must be": `>= 0 && <= 255`, `an integer`. */
export function outOfRange(name: string, range: string, actual: unknown): CodedError {
  const isWhole = typeof actual === 'bigint' || Number.isInteger(actual);
  let received = show(actual);
  if (isWhole && Math.abs(Number(actual)) > 2 ** 32) received = received.replace(/\B(?=(?:\d{3})+n?$)/g, '_');
  const message = `The value of "${name}" is out of range. It must be ${range}. Received ${received}`;
  return codedError(RangeError, 'ERR_OUT_OF_RANGE', message);
}

export function missingArgs(...names: string[]): CodedError {
  const list = alternatives(names.map((name) => `"${name}"`)).replace(/ or (?=\S+$)/, ' and ');
  return codedError(
    TypeError,
    'ERR_MISSING_ARGS',
    `The ${list} argument${names.length > 1 ? 's' : ''} must be specified`,
  );
}

export function invalidState(message: string, Type: ErrorType = Error): CodedError {
  return codedError(Type, 'ERR_INVALID_STATE', `Invalid state: ${message}`);
}

export function invalidThis(type: string): CodedError {
  return codedError(TypeError, 'ERR_INVALID_THIS', `Value of "this" must be of type ${type}`);
}

export function illegalConstructor(): CodedError {
  return codedError(TypeError, 'ERR_ILLEGAL_CONSTRUCTOR', 'Illegal constructor');
}

export function unknownEncoding(encoding: unknown): CodedError {
  const name = typeof encoding === 'object' ? show(encoding, 0) : String(encoding);
  return codedError(TypeError, 'ERR_UNKNOWN_ENCODING', `Unknown encoding: ${name}`);
}

/** An API that the host has and rondo lacks. Uncaught, it ends the run with status 2. */
export function unsupported(name: string): CodedError {
  const message = `${name} is not implemented in rondo`;
  binding('findings').noteLack(message);
  return codedError(Error, 'ERR_RONDO_UNSUPPORTED', message);
}

export class AbortError extends Error {
  code = 'ABORT_ERR';
  override name = 'AbortError';

  constructor(message = 'The operation was aborted', options?: ErrorOptions) {
    super(message, options);
  }
}

export const aborted = (signal?: { reason?: unknown }) => new AbortError(undefined, signal && { cause: signal.reason });

export interface SystemErrorDetails {
  path?: string;
  dest?: string;
  address?: string;
  port?: number;
  hostname?: string;
}

export type SystemError = CodedError & SystemErrorDetails & { errno: number; syscall: string };

/** libuv's name and message for a negative errno. */
export function describeErrno(errno: number): [code: string, message: string] {
  const { errnos }: typeof import('./errnos') = require('./errnos');
  const unknown = `Unknown system error ${errno}`;
  return errnos.get(errno) ?? [unknown, unknown];
}

/** As `fs` words it: `ENOENT: no such file or directory, rename 'a' -> 'b'`. */
export function systemError(errno: number, syscall: string, details: SystemErrorDetails = {}): SystemError {
  const [code, text] = describeErrno(errno);
  let message = `${code}: ${text}, ${syscall}`;
  if (details.path !== undefined) message += ` '${details.path}'`;
  if (details.dest !== undefined) message += ` -> '${details.dest}'`;
  return withDetails(new Error(message), { errno, code, syscall, ...details });
}

/** As sockets and processes word it: `connect ECONNREFUSED 127.0.0.1:80`, `kill ESRCH`. */
export function errnoError(errno: number, syscall: string, details: SystemErrorDetails = {}): SystemError {
  const [code] = describeErrno(errno);
  const place = details.address ?? details.hostname;
  const suffix = place === undefined ? '' : details.port ? ` ${place}:${details.port}` : ` ${place}`;
  return withDetails(new Error(`${syscall} ${code}${suffix}`), { errno, code, syscall, ...details });
}

function withDetails(error: Error, details: object): SystemError {
  const given = Object.entries(details).filter(([, value]) => value !== undefined);
  return Object.assign(error, Object.fromEntries(given)) as SystemError;
}
