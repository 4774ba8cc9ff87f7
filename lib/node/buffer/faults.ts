/** Buffer's errors, most of them for src/api/text/buffer_numbers.c. */
import { codedError, invalidArgType, outOfRange } from '../../base/errors';
import { hasOption } from '../../base/node-options';

export function outOfBounds(name?: string): Error {
  const message = name ? `"${name}" is outside of buffer bounds` : 'Attempt to access memory outside buffer bounds';
  return codedError(RangeError, 'ERR_BUFFER_OUT_OF_BOUNDS', message);
}

function badInteger(name: string, value: unknown, min: number, max: number): Error {
  if (typeof value !== 'number') return invalidArgType(name, 'number', value);
  if (Math.floor(value) !== value) return outOfRange(name, 'an integer', value);
  return max < 0 ? outOfBounds() : outOfRange(name, `>= ${min} and <= ${max}`, value);
}

export const badOffset = (offset: unknown, last: number) =>
  badInteger('offset', last < 0 && offset === undefined ? 0 : offset, 0, last);
export const badByteLength = (size: unknown) => badInteger('byteLength', size, 1, 6);

export function badValue(value: unknown, size: number, signBits: 0 | 1): Error {
  if (size === 8 && typeof value !== 'bigint') return invalidArgType('value', 'bigint', value);
  const bits = size * 8 - signBits;
  if (size <= 4) return outOfRange('value', `>= ${signBits ? -(2 ** bits) : 0} and <= ${2 ** bits - 1}`, value);
  const n = size === 8 ? 'n' : '';
  const limit = `2${n} ** ${bits}${n}`;
  return outOfRange('value', `>= ${signBits ? `-(${limit})` : `0${n}`} and < ${limit}`, value);
}

/** For `Buffer.concat`, from C. */
export function refuseListItem(item: unknown, index: number): never {
  throw invalidArgType(`list[${index}]`, ['Buffer', 'Uint8Array'], item);
}

/** Node leaves packages in peace. Returns whether it warned. */
export function warnOfConstructor(construct: AnyFunction): boolean {
  const { framesBelow }: typeof import('../../loader/stack') = require('../../loader/stack');
  const [caller] = framesBelow(construct, 1);
  if (caller?.file.startsWith('rondo:')) return false;
  if (/[/\\]node_modules[/\\]/.test(caller?.file ?? '') && !hasOption('--pending-deprecation')) return false;
  const { warnOnce }: typeof import('../../base/warnings') = require('../../base/warnings');
  const advice = 'Please use the Buffer.alloc(), Buffer.allocUnsafe(), or Buffer.from() methods instead.';
  warnOnce(`Buffer() is deprecated due to security and usability issues. ${advice}`, 'DEP0005');
  return true;
}
