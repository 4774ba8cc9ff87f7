/** What an instance works on. Operands come as translated code has them, so an unsigned one may be negative. */
import type { Limits, Signature } from './decode';
import { trap } from './errors';
import type { ValueType } from './reader';

export const MOST_PAGES = 65536;
export const MOST_ITEMS = 10_000_000;
export const OUTSIDE_MEMORY = 'memory access out of bounds';
const OUTSIDE_TABLE = 'table index is out of bounds';
const PAGE = 65536;

export type Run = (...operands: unknown[]) => unknown;

export interface Func {
  signature: Signature;
  index: number;
  /** Several results come as an array. */
  run: Run;
}

export interface GlobalCell {
  type: ValueType;
  isMutable: boolean;
  value: unknown;
}

/** The start of a range that must lie within `list`. */
function within(list: ArrayLike<unknown>, start: number, count: number, fault: string): number {
  return (start >>> 0) + (count >>> 0) <= list.length ? start : trap(fault);
}

export class LinearMemory {
  pages = 0;
  bytes!: Uint8Array<ArrayBuffer>;
  /** Its own check of bounds is the trap. */
  view!: DataView;
  readonly maximum: number | undefined;

  constructor({ initial, maximum }: Limits) {
    this.maximum = maximum;
    this.#adopt(new ArrayBuffer(initial * PAGE));
  }

  #adopt(buffer: ArrayBuffer): void {
    this.pages = buffer.byteLength / PAGE;
    this.bytes = new Uint8Array(buffer);
    this.view = new DataView(buffer);
  }

  /** The old size, or -1. */
  grow(more: number): number {
    const { pages } = this;
    const wanted = pages + (more >>> 0);
    // An ArrayBuffer holds less than 2 GiB.
    if (wanted > Math.min(this.maximum ?? MOST_PAGES, MOST_PAGES / 2 - 1)) return -1;
    this.#adopt(this.bytes.buffer.transfer(wanted * PAGE));
    return pages;
  }

  #range(address: number, size: number): Uint8Array {
    return address + size <= this.bytes.length ? this.bytes.subarray(address, address + size) : trap(OUTSIDE_MEMORY);
  }

  /** A copy of `vector`, or zeros, with one lane from memory. */
  loadLane(address: number, vector: Uint8Array<ArrayBuffer> | null, size: number, lane: number): Uint8Array {
    const bytes = vector ? new Uint8Array(vector.buffer.slice()) : new Uint8Array(16);
    bytes.set(this.#range(address, size), lane * size);
    return bytes;
  }

  storeLane(address: number, vector: Uint8Array, size: number, lane: number): void {
    this.#range(address, size).set(new Uint8Array(vector.buffer, lane * size, size));
  }

  fill(start: number, value: number, count: number): void {
    this.bytes.fill(value, within(this.bytes, start, count, OUTSIDE_MEMORY), start + count);
  }

  copy(to: number, from: number, count: number, source: Uint8Array): void {
    within(this.bytes, to, count, OUTSIDE_MEMORY);
    within(source, from, count, OUTSIDE_MEMORY);
    if (source === this.bytes) source.copyWithin(to, from, from + count);
    else this.bytes.set(source.subarray(from, from + count), to);
  }
}

export class ReferenceTable {
  readonly items: unknown[] = [];
  readonly maximum: number | undefined;

  constructor(
    readonly type: ValueType,
    { initial, maximum }: Limits,
    value: unknown = null,
  ) {
    this.maximum = maximum;
    if (this.grow(value, initial) < 0) throw new RangeError(`A table cannot have ${initial} elements`);
  }

  /** The old size, or -1. */
  grow(value: unknown, more: number): number {
    const { length } = this.items;
    if (length + (more >>> 0) > Math.min(this.maximum ?? MOST_ITEMS, MOST_ITEMS)) return -1;
    for (let i = 0; i < more; i++) this.items.push(value);
    return length;
  }

  get(index: number): unknown {
    return this.items[within(this.items, index, 1, OUTSIDE_TABLE)];
  }

  set(index: number, value: unknown): void {
    this.fill(index, value, 1);
  }

  fill(start: number, value: unknown, count: number): void {
    this.items.fill(value, within(this.items, start, count, OUTSIDE_TABLE), start + count);
  }

  copy(to: number, from: number, count: number, source: unknown[]): void {
    within(this.items, to, count, OUTSIDE_TABLE);
    const items = source.slice(within(source, from, count, OUTSIDE_TABLE), from + count);
    for (let i = 0; i < count; i++) this.items[to + i] = items[i];
  }

  callee(index: number, key: string): Run {
    const func = this.items[index] as Func | null | undefined;
    if (func?.signature.key === key) return func.run;
    return trap(func === undefined ? OUTSIDE_TABLE : func ? 'function signature mismatch' : 'null function');
  }
}

export class Store {
  function: Func[] = [];
  table: ReferenceTable[] = [];
  memory: LinearMemory[] = [];
  global: GlobalCell[] = [];
  elements: unknown[][] = [];
  data: Uint8Array[] = [];

  dropData(index: number): void {
    this.data[index] = new Uint8Array();
  }
}
