/**
 * The instructions that only compute, as script. An i32 is a signed number and an i64 a signed BigInt.
 * Each `$` is the next operand, so that each is evaluated once and in order. A truth value starts with `+(`.
 */
import { trap } from './errors';

export interface Operator {
  params: string;
  result: string;
  /** The text around the operands. */
  parts: string[];
}

/** `types` is the operands and then the result. */
function group(types: string, templates: string): Operator[] {
  return templates
    .split(';')
    .map((template) => ({ params: types.slice(0, -1), result: types.slice(-1), parts: template.trim().split('$') }));
}

function integerComparisons(type: string, unsigned: string): Operator[] {
  const ordered = ['<', '>', '<=', '>='].map((sign) => `+($ ${sign} $); +(${unsigned} ${sign} ${unsigned})`);
  return [...group(`${type}i`, '+(!$)'), ...group(`${type}${type}i`, `+($ === $); +($ !== $); ${ordered.join(';')}`)];
}

const FLOAT_COMPARISONS = '+($ === $); +($ !== $); +($ < $); +($ > $); +($ <= $); +($ >= $)';
const ROUNDINGS = 'abs($); (- $); ceil($); floor($); trunc($); nearest($)';

export const FIRST_OPERATOR = 0x45;

/** By opcode, from FIRST_OPERATOR on. */
export const OPERATORS: Operator[] = [
  ...integerComparisons('i', '($ >>> 0)'),
  ...integerComparisons('I', '($ & BITS_64)'),
  ...group('ffi', FLOAT_COMPARISONS),
  ...group('FFi', FLOAT_COMPARISONS),
  ...group('ii', 'clz32($); ctz32($); popcnt32($)'),
  ...group(
    'iii',
    `($ + $ | 0); ($ - $ | 0); imul($, $); divide32($, $); (($ >>> 0) / divisor($ >>> 0) | 0); ($ % modulus($) | 0);
    (($ >>> 0) % modulus($ >>> 0) | 0); ($ & $); ($ | $); ($ ^ $); ($ << $); ($ >> $); ($ >>> $ | 0);
    rotate32($, $); rotate32($, - $)`,
  ),
  ...group('II', 'clz64($); ctz64($); popcnt64($)'),
  ...group(
    'III',
    `asIntN(64, $ + $); asIntN(64, $ - $); asIntN(64, $ * $); divide64($, $);
    asIntN(64, ($ & BITS_64) / divisor(($ & BITS_64))); ($ % modulus($));
    asIntN(64, ($ & BITS_64) % modulus(($ & BITS_64))); ($ & $); ($ | $); ($ ^ $); asIntN(64, $ << ($ & 63n));
    ($ >> ($ & 63n)); asIntN(64, ($ & BITS_64) >> ($ & 63n)); rotate64($, $); rotate64($, - $)`,
  ),
  ...group('ff', `${ROUNDINGS}; fround(sqrt($))`),
  ...group('fff', 'fround($ + $); fround($ - $); fround($ * $); fround($ / $); min($, $); max($, $); copysign($, $)'),
  ...group('FF', `${ROUNDINGS}; sqrt($)`),
  ...group('FFF', '($ + $); ($ - $); ($ * $); ($ / $); min($, $); max($, $); copysign($, $)'),
  ...group('Ii', 'Number(asIntN(32, $))'),
  ...['fi', 'Fi'].flatMap((types) => group(types, '(whole($, -(2 ** 31), 2 ** 31) | 0); (whole($, 0, 2 ** 32) | 0)')),
  ...group('iI', 'BigInt($); BigInt($ >>> 0)'),
  ...['fI', 'FI'].flatMap((types) =>
    group(types, 'BigInt(whole($, -(2 ** 63), 2 ** 63)); asIntN(64, BigInt(whole($, 0, 2 ** 64)))'),
  ),
  ...group('if', 'fround($); fround($ >>> 0)'),
  ...group('If', 'roundOnce($); roundOnce(($ & BITS_64))'),
  ...group('Ff', 'fround($)'),
  ...group('iF', '($); ($ >>> 0)'),
  ...group('IF', 'Number($); Number(($ & BITS_64))'),
  ...group('fF', '($)'),
  ...group('fi', '(bits.setFloat32(0, $), bits.getInt32(0))'),
  ...group('FI', '(bits.setFloat64(0, $), bits.getBigInt64(0))'),
  ...group('if', '(bits.setInt32(0, $), bits.getFloat32(0))'),
  ...group('IF', '(bits.setBigInt64(0, $), bits.getFloat64(0))'),
  ...group('ii', '($ << 24 >> 24); ($ << 16 >> 16)'),
  ...group('II', 'asIntN(8, $); asIntN(16, $); asIntN(32, $)'),
];

/** The truncations that do not trap, by the number after their prefix. */
export const SATURATING: Operator[] = [
  ...['fi', 'Fi'].flatMap((types) =>
    group(types, '(min(max($, -(2 ** 31)), 2 ** 31 - 1) | 0); (min(max($, 0), 2 ** 32 - 1) | 0)'),
  ),
  ...['fI', 'FI'].flatMap((types) =>
    group(types, 'saturate64($, -(2n ** 63n), 2n ** 63n - 1n); saturate64($, 0n, 2n ** 64n - 1n)'),
  ),
];

const { abs, ceil, clz32, floor, fround, imul, max, min, round, sqrt, trunc } = Math;
const { asIntN } = BigInt;
const BITS_64 = 2n ** 64n - 1n;
const bits = new DataView(new ArrayBuffer(8));

const high = (value: bigint) => Number(value >> 32n);
const low = (value: bigint) => Number(asIntN(32, value));
const ctz32 = (value: number) => (value ? 31 - clz32(value & -value) : 32);
const divisor = <Value>(value: Value) => value || trap('divide by zero');
const overflow = () => trap('divide result unrepresentable');

function popcnt32(value: number): number {
  let count = 0;
  for (let left = value; left; left &= left - 1) count++;
  return count;
}

/** The names that the templates use. */
export const HELPERS = {
  ...{ abs, ceil, clz32, floor, fround, imul, max, min, sqrt, trunc, asIntN, BigInt, Number, Uint8Array },
  ...{ BITS_64, bits, ctz32, divisor, popcnt32, trap },
  modulus: <Value>(value: Value) => value || trap('remainder by zero'),
  clz64: (value: bigint) => BigInt(high(value) ? clz32(high(value)) : 32 + clz32(low(value))),
  ctz64: (value: bigint) => BigInt(low(value) ? ctz32(low(value)) : 32 + ctz32(high(value))),
  popcnt64: (value: bigint) => BigInt(popcnt32(high(value)) + popcnt32(low(value))),
  divide32: (left: number, right: number) =>
    right === -1 && left === -(2 ** 31) ? overflow() : (left / divisor(right)) | 0,
  divide64: (left: bigint, right: bigint) =>
    right === -1n && left === -(2n ** 63n) ? overflow() : left / divisor(right),
  rotate32: (value: number, count: number) => (value << count) | (value >>> -count),
  rotate64: (value: bigint, count: bigint) =>
    asIntN(64, (value << (count & 63n)) | ((value & BITS_64) >> (-count & 63n))),
  /** A half goes to the even side. */
  nearest: (value: number) => (abs(value % 1) === 0.5 ? 2 * round(value / 2) : round(value)),
  copysign(size: number, sign: number): number {
    bits.setFloat64(0, sign);
    return bits.getInt8(0) < 0 ? -abs(size) : abs(size);
  },
  whole(value: number, least: number, limit: number): number {
    const part = trunc(value);
    return part >= least && part < limit ? part : trap('float unrepresentable in integer range');
  },
  saturate64: (value: number, least: bigint, most: bigint) =>
    asIntN(64, value <= Number(least) ? least : value >= Number(most) ? most : BigInt(trunc(value) || 0)),
  loadVectors: () => require<typeof import('./vectors')>('./vectors').VECTORS,
  /** To f32. One sticky bit stands for those that f64 has no room for, or they would be rounded twice. */
  roundOnce(value: bigint): number {
    const isExact = abs(Number(value)) < 2 ** 53 || (value & 0xfffn) === 0n;
    return fround(Number(isExact ? value : (value & ~0xfffn) | 0x800n));
  },
};
