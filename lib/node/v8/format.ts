/** What both directions know of the format of V8's ValueSerializer. */

export const VERSION = 15;

/** Each is the byte of this character. */
export const TAGS = {
  version: '\xff',
  padding: '\0',
  hole: '-',
  undefined: '_',
  null: '0',
  true: 'T',
  false: 'F',
  int32: 'I',
  uint32: 'U',
  double: 'N',
  bigint: 'Z',
  utf8: 'S',
  latin1: '"',
  utf16: 'c',
  reference: '^',
  object: 'o',
  objectEnd: '{',
  sparse: 'a',
  sparseEnd: '@',
  dense: 'A',
  denseEnd: '$',
  date: 'D',
  trueBox: 'y',
  falseBox: 'x',
  numberBox: 'n',
  bigintBox: 'z',
  stringBox: 's',
  regExp: 'R',
  map: ';',
  mapEnd: ':',
  set: "'",
  setEnd: ',',
  buffer: 'B',
  resizableBuffer: '~',
  transferredBuffer: 't',
  view: 'V',
  host: '\\',
  error: 'r',
} as const;

/** Within an error. */
export const ERROR_TAGS = { message: 'm', stack: 's', cause: 'c', end: '.' } as const;
export const ERROR_TYPES = {
  E: EvalError,
  R: RangeError,
  F: ReferenceError,
  S: SyntaxError,
  T: TypeError,
  U: URIError,
};

/** The first is bit 0. */
export const REGEXP_FLAGS = 'gimyusldv';

export type ViewType = (new (
  buffer: ArrayBufferLike,
  offset: number,
  length: number,
) => ArrayBufferView) & {
  BYTES_PER_ELEMENT?: number;
};

/** By Node's number for it, with V8's tag. Number 10 is Buffer. */
export const VIEWS: [tag: string, Type: ViewType][] = [
  ['b', Int8Array],
  ['B', Uint8Array],
  ['C', Uint8ClampedArray],
  ['w', Int16Array],
  ['W', Uint16Array],
  ['d', Int32Array],
  ['D', Uint32Array],
  ['f', Float32Array],
  ['F', Float64Array],
  ['?', DataView],
  ['B', Uint8Array],
  ['q', BigInt64Array],
  ['Q', BigUint64Array],
  ['h', Float16Array],
];
export const BUFFER_NUMBER = 10;
