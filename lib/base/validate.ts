/**
 * Checks of arguments, which throw Node's errors. `name` is the argument's, or a path such as `options.mode`.
 * @inert
 */

// Loaded only when a check fails.
const errors = (): typeof import('./errors') => require('./errors');

export function validateString(value: unknown, name: string): asserts value is string {
  if (typeof value !== 'string') throw errors().invalidArgType(name, 'string', value);
}

export function validateBoolean(value: unknown, name: string): asserts value is boolean {
  if (typeof value !== 'boolean') throw errors().invalidArgType(name, 'boolean', value);
}

export function validateFunction(value: unknown, name: string): asserts value is AnyFunction {
  if (typeof value !== 'function') throw errors().invalidArgType(name, 'function', value);
}

/** Neither null, an array nor a function will do. */
export function validateObject(value: unknown, name: string): asserts value is object {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw errors().invalidArgType(name, 'object', value);
  }
}

export function validateArray(value: unknown, name: string): asserts value is unknown[] {
  if (!Array.isArray(value)) throw errors().invalidArgType(name, 'Array', value);
}

/** NaN passes only if there are no bounds. */
export function validateNumber(value: unknown, name: string, min?: number, max?: number): asserts value is number {
  if (typeof value !== 'number') throw errors().invalidArgType(name, 'number', value);
  if ((min === undefined || value >= min) && (max === undefined || value <= max)) return;
  const bounds = [min === undefined ? '' : `>= ${min}`, max === undefined ? '' : `<= ${max}`];
  throw errors().outOfRange(name, bounds.filter(Boolean).join(' && '), value);
}

export function validateInteger(
  value: unknown,
  name: string,
  min = Number.MIN_SAFE_INTEGER,
  max = Number.MAX_SAFE_INTEGER,
): asserts value is number {
  if (typeof value !== 'number') throw errors().invalidArgType(name, 'number', value);
  if (value % 1 !== 0) throw errors().outOfRange(name, 'an integer', value);
  if (value < min || value > max) throw errors().outOfRange(name, `>= ${min} && <= ${max}`, value);
}

export function validateInt32(
  value: unknown,
  name: string,
  min = -(2 ** 31),
  max = 2 ** 31 - 1,
): asserts value is number {
  validateInteger(value, name, min, max);
}

export function validateUint32(value: unknown, name: string, positive = false): asserts value is number {
  validateInteger(value, name, positive ? 1 : 0, 2 ** 32 - 1);
}

export function validateOneOf<Choice>(
  value: unknown,
  name: string,
  choices: readonly Choice[],
): asserts value is Choice {
  if (choices.includes(value as Choice)) return;
  const list = choices.map((choice) => (typeof choice === 'string' ? `'${choice}'` : String(choice)));
  throw errors().invalidArgValue(name, value, `must be one of: ${list.join(', ')}`);
}

export function validateBuffer(value: unknown, name = 'buffer'): asserts value is ArrayBufferView {
  if (!ArrayBuffer.isView(value)) throw errors().invalidArgType(name, ['Buffer', 'TypedArray', 'DataView'], value);
}

/** `undefined` passes, and so does any object with `aborted`. */
export function validateAbortSignal(signal: unknown, name: string): void {
  if (signal !== undefined && (signal === null || typeof signal !== 'object' || !('aborted' in signal))) {
    throw errors().invalidArgType(name, 'AbortSignal', signal);
  }
}
