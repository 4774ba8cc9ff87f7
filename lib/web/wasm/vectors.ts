/** SIMD, a lane at a time. A v128 is a typed array of 16 bytes, of whichever kind made it, and never changes. */
import { HELPERS } from './operators';

/** The lanes of 64-bit integers are BigInts, on which the same operators work. */
type Lane = number;
export type Vector = { [lane: number]: Lane; length: number; buffer: ArrayBuffer };
type Shape = { new (source: number | ArrayBuffer): Vector; BYTES_PER_ELEMENT: number };

export interface VectorOperator {
  params: string;
  result: string;
  /** How many lanes there are, if the instruction names one. It is the last argument. */
  lanes?: number;
  run(...operands: never[]): unknown;
}

const SIGNED = [Int8Array, Int16Array, Int32Array, BigInt64Array] as unknown as Shape[];
const UNSIGNED = [Uint8Array, Uint16Array, Uint32Array, BigUint64Array] as unknown as Shape[];
const FLOATS = [Float32Array, Float64Array] as unknown as Shape[];
const [U8, I32, U32] = [UNSIGNED[0], SIGNED[2], UNSIGNED[2]];

const countOf = (shape: Shape) => 16 / shape.BYTES_PER_ELEMENT;
const view = (shape: Shape, vector: Vector) => (vector.constructor === shape ? vector : new shape(vector.buffer));
const laneMaker = (shape: Shape) =>
  (shape === SIGNED[3] || shape === UNSIGNED[3] ? BigInt : Number) as (value: Lane) => Lane;
const lanesOf = (shape: Shape, vector: Vector) => Array.from(view(shape, vector));

function build(shape: Shape, lane: (at: number) => Lane): Vector {
  const vector = new shape(countOf(shape));
  for (let at = 0; at < vector.length; at++) vector[at] = lane(at);
  return vector;
}

/** Makes each lane of the result from the operands, which it sees in the shape `from`. */
const mixing = (params: string, from: Shape, to: Shape, lane: (at: number, a: Vector, b: Vector) => Lane) => ({
  params,
  result: 'v',
  run(first: Vector, second = first) {
    const a = view(from, first);
    const b = view(from, second);
    return build(to, (at) => lane(at, a, b));
  },
});

/** Lanes that the operand does not have are 0. */
const unary = (from: Shape, change: (a: Lane) => Lane, to = from) =>
  mixing('v', from, to, (at, a) => (at < a.length ? change(a[at]) : 0));

const binary = (shape: Shape, combine: (a: Lane, b: Lane) => Lane, to = shape) =>
  mixing('vv', shape, to, (at, a, b) => combine(a[at], b[at]));

function comparison(shape: Shape, holds: (a: Lane, b: Lane) => boolean): VectorOperator {
  const mask = SIGNED[Math.log2(shape.BYTES_PER_ELEMENT)];
  const [yes, no] = [-1, 0].map(laneMaker(mask));
  return binary(shape, (a, b) => (holds(a, b) ? yes : no), mask);
}

const summary = (shape: Shape, sum: (lanes: Lane[]) => number | boolean): VectorOperator => ({
  params: 'v',
  result: 'i',
  run: (vector: Vector) => +sum(lanesOf(shape, vector)),
});

const shift = (shape: Shape, move: (a: Lane, count: Lane) => Lane): VectorOperator => ({
  params: 'vi',
  result: 'v',
  run(vector: Vector, count: number) {
    const a = view(shape, vector);
    const bits = laneMaker(shape)(count & (shape.BYTES_PER_ELEMENT * 8 - 1));
    return build(shape, (at) => move(a[at], bits));
  },
});

function clamper(shape: Shape): (value: Lane) => Lane {
  const span = 2 ** (shape.BYTES_PER_ELEMENT * 8);
  const least = SIGNED.includes(shape) ? -span / 2 : 0;
  return (value) => Math.min(Math.max(value, least), least + span - 1);
}

function saturating(shape: Shape, combine: (a: Lane, b: Lane) => Lane): VectorOperator {
  const clamp = clamper(shape);
  return binary(shape, (a, b) => clamp(combine(a, b)));
}

function narrowing(from: Shape, to: Shape): VectorOperator {
  const clamp = clamper(to);
  return mixing('vv', from, to, (at, a, b) => clamp(at < a.length ? a[at] : b[at - a.length]));
}

/** From the low half and the high half of the next narrower shape, signed and then unsigned. */
const widenings = (size: number, params: string) =>
  [SIGNED, UNSIGNED].flatMap((shapes) =>
    [0, countOf(shapes[size])].map((start) => {
      const widen = laneMaker(shapes[size]);
      return mixing(params, shapes[size - 1], shapes[size], (at, a, b) =>
        params === 'v' ? widen(a[start + at]) : widen(a[start + at]) * widen(b[start + at]),
      );
    }),
  );

const extract = (shape: Shape, result: string): VectorOperator => ({
  params: 'v',
  result,
  lanes: countOf(shape),
  run: (vector: Vector, lane: number) => view(shape, vector)[lane],
});

const replace = (shape: Shape, type: string): VectorOperator => ({
  params: `v${type}`,
  result: 'v',
  lanes: countOf(shape),
  run: (vector: Vector, value: Lane, lane: number) =>
    Object.assign(new shape(vector.buffer.slice()), { [lane]: value }),
});

const add = (a: Lane, b: Lane) => a + b;
const subtract = (a: Lane, b: Lane) => a - b;
const multiply = (a: Lane, b: Lane) => a * b;
const negate = (a: Lane) => -a;
const EQUALITIES = [(a: Lane, b: Lane) => a === b, (a: Lane, b: Lane) => a !== b];
const ORDERINGS: ((a: Lane, b: Lane) => boolean)[] = [
  (a, b) => a < b,
  (a, b) => a > b,
  (a, b) => a <= b,
  (a, b) => a >= b,
];
const comparisons = (shape: Shape) => [...EQUALITIES, ...ORDERINGS].map((holds) => comparison(shape, holds));

/** By the number after the prefix. Those that touch memory, `v128.const` and `i8x16.shuffle` are not here. */
export const VECTOR_OPERATORS: VectorOperator[] = [];

function define(first: number, ...operators: VectorOperator[]): void {
  for (const [at, operator] of operators.entries()) VECTOR_OPERATORS[first + at] = operator;
}

define(
  14,
  mixing('vv', U8, U8, (at, a, b) => a[b[at]] ?? 0),
);
for (const [at, shape] of [...SIGNED, ...FLOATS].entries()) {
  const type = 'iiiIfF'[at];
  define(15 + at, { params: type, result: 'v', run: (value: Lane) => build(shape, () => value) });
  if (at < 2) define(21 + 3 * at, extract(shape, type), extract(UNSIGNED[at], type), replace(shape, type));
  else define(23 + 2 * at, extract(shape, type), replace(shape, type));
}

define(
  77,
  unary(I32, (a) => ~a),
  binary(I32, (a, b) => a & b),
  binary(I32, (a, b) => a & ~b),
  binary(I32, (a, b) => a | b),
  binary(I32, (a, b) => a ^ b),
  {
    params: 'vvv',
    result: 'v',
    run(...operands: Vector[]) {
      const [a, b, mask] = operands.map((vector) => view(I32, vector));
      return build(I32, (at) => (a[at] & mask[at]) | (b[at] & ~mask[at]));
    },
  },
  summary(I32, (lanes) => lanes.some(Boolean)),
);

// Each size of integer has 32 numbers, in which the same instruction has the same place.
for (const [size, signed] of SIGNED.entries()) {
  const unsigned = UNSIGNED[size];
  const both = [signed, unsigned];
  const first = 96 + 32 * size;
  const signBits = (lanes: Lane[]) => lanes.reduce((bits, lane, at) => (lane < 0 ? bits | (1 << at) : bits), 0);
  define(
    first,
    unary(signed, (a) => (a < 0 ? -a : a)),
    unary(signed, negate),
  );
  define(
    first + 3,
    summary(signed, (lanes) => lanes.every(Boolean)),
    summary(signed, signBits),
  );
  define(
    first + 11,
    shift(signed, (a, count) => a << count),
    shift(signed, (a, count) => a >> count),
  );
  define(first + 13, shift(unsigned, size === 3 ? (a, count) => a >> count : (a, count) => a >>> count));
  define(first + 14, binary(signed, add));
  define(first + 17, binary(signed, subtract));
  if (size < 2) {
    define(first + 5, ...both.map((shape) => narrowing(SIGNED[size + 1], shape)));
    define(first + 15, ...both.map((shape) => saturating(shape, add)));
    define(first + 18, ...both.map((shape) => saturating(shape, subtract)));
    define(
      first + 27,
      binary(unsigned, (a, b) => (a + b + 1) >> 1),
    );
    const pairs = (shape: Shape) => mixing('v', shape, SIGNED[size + 1], (at, a) => a[2 * at] + a[2 * at + 1]);
    define(124 + 2 * size, ...both.map(pairs));
  }
  if (size < 3) {
    define(35 + 10 * size, ...EQUALITIES.map((holds) => comparison(signed, holds)));
    define(37 + 10 * size, ...ORDERINGS.flatMap((holds) => both.map((shape) => comparison(shape, holds))));
    define(first + 22, ...[Math.min, Math.max].flatMap((choose) => both.map((shape) => binary(shape, choose))));
  }
  if (size > 0) {
    define(first + 7, ...widenings(size, 'v'));
    define(first + 21, binary(signed, size === 2 ? Math.imul : multiply));
    define(first + 28, ...widenings(size, 'vv'));
  }
}
define(98, unary(U8, HELPERS.popcnt32));
define(
  130,
  saturating(SIGNED[1], (a, b) => (a * b + 0x4000) >> 15),
);
define(
  186,
  mixing('vv', SIGNED[1], I32, (at, a, b) => a[2 * at] * b[2 * at] + a[2 * at + 1] * b[2 * at + 1]),
);
define(214, ...comparisons(SIGNED[3]));

for (const [size, shape] of FLOATS.entries()) {
  const first = 224 + 12 * size;
  const roundings = [Math.ceil, Math.floor, Math.trunc, HELPERS.nearest];
  const combiners: ((a: Lane, b: Lane) => Lane)[] = [add, subtract, multiply, (a, b) => a / b, Math.min, Math.max];
  // Unlike Math's, these two give `a` for NaN and for zeros.
  const [isLess, isGreater] = ORDERINGS;
  combiners.push(...[isLess, isGreater].map((beats) => (a: Lane, b: Lane) => (beats(b, a) ? b : a)));
  define(65 + 6 * size, ...comparisons(shape));
  define(94 + size, unary(FLOATS[1 - size], Number, shape));
  for (const [at, number] of (size ? [116, 117, 122, 148] : [103, 104, 105, 106]).entries())
    define(number, unary(shape, roundings[at]));
  define(first, unary(shape, Math.abs), unary(shape, negate));
  define(first + 3, unary(shape, Math.sqrt), ...combiners.map((combine) => binary(shape, combine)));
  define(248 + 4 * size, ...[I32, U32].map((to) => unary(shape, clamper(to), to)));
  define(250 + 4 * size, ...[I32, U32].map((from) => unary(from, Number, shape)));
}

/** What translated code knows as `vectors`. */
export const VECTORS = {
  run: VECTOR_OPERATORS.map(({ run }) => run),
  of: (...bytes: number[]) => new Uint8Array(bytes),
  shuffle(first: Vector, second: Vector, ...picks: number[]): Vector {
    const bytes = [...lanesOf(U8, first), ...lanesOf(U8, second)];
    return build(U8, (at) => bytes[picks[at]]);
  },
  repeat: (bytes: Vector, size: number) => build(U8, (at) => bytes[at % size]),
};
