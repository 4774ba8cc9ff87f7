/** The shape of Buffer, whose methods come partly from C. */

type Order = 'LE' | 'BE';
type Fixed = `${'UInt' | 'Int'}8` | `${`${'UInt' | 'Int'}${16 | 32}` | 'Float' | 'Double'}${Order}`;
type Sized = `${'UInt' | 'Int'}${Order}`;
type Big = `Big${'UInt' | 'Int'}64${Order}`;

type NumberMethods = Record<`read${Fixed}`, (offset?: number) => number> &
  Record<`write${Fixed}`, (value: number, offset?: number) => number> &
  Record<`read${Sized}`, (offset: number, size: number) => number> &
  Record<`write${Sized}`, (value: number, offset: number, size: number) => number> &
  Record<`read${Big}`, (offset?: number) => bigint> &
  Record<`write${Big}`, (value: bigint, offset?: number) => number>;

export type Needle = string | number | Uint8Array;

export interface Buffer extends Uint8Array<ArrayBuffer>, NumberMethods {
  toString(encoding?: string, start?: number, end?: number): string;
  toJSON(): { type: 'Buffer'; data: number[] };
  subarray(start?: number, end?: number): Buffer;
  slice(start?: number, end?: number): Buffer;
  write(text: string, offset?: number | string, length?: number | string, encoding?: string): number;
  copy(target: Uint8Array, at?: number, start?: number, end?: number): number;
  equals(other: Uint8Array): boolean;
  compare(other: Uint8Array, otherStart?: number, otherEnd?: number, start?: number, end?: number): number;
  indexOf(needle: Needle, from?: number | string, encoding?: string): number;
  lastIndexOf(needle: Needle, from?: number | string, encoding?: string): number;
  includes(needle: Needle, from?: number | string, encoding?: string): boolean;
  fill(value: Needle, start?: number | string, end?: number | string, encoding?: string): this;
  swap16(): this;
  swap32(): this;
  swap64(): this;
}

export interface BufferConstructor {
  new (value: unknown, encodingOrOffset?: string | number, length?: number): Buffer;
  prototype: Buffer;
  poolSize: number;
  from(
    value: string | ArrayLike<number> | ArrayBufferLike,
    encodingOrOffset?: string | number,
    length?: number,
  ): Buffer;
  alloc(size: number, fill?: Needle, encoding?: string): Buffer;
  allocUnsafe(size: number): Buffer;
  allocUnsafeSlow(size: number): Buffer;
  concat(list: readonly Uint8Array[], length?: number): Buffer;
  byteLength(value: string | ArrayBufferView | ArrayBufferLike, encoding?: string): number;
  compare(left: Uint8Array, right: Uint8Array): number;
  isBuffer(value: unknown): value is Buffer;
  isEncoding(name: unknown): name is string;
}
