/** `Memory`, `Table` and `Global`: what script holds of the things that modules import and export. */
import { unsupported } from '../../base/errors';
import type { Limits } from './decode';
import type { ValueType } from './reader';
import { type GlobalCell, LinearMemory, MOST_PAGES, ReferenceTable } from './store';
import { fromScript, toScript } from './values';

type Descriptor = Record<string, unknown>;

const TYPES: Descriptor = { __proto__: null, i32: 'i', i64: 'I', f32: 'f', f64: 'F', anyfunc: 'r', externref: 'e' };
const DEFAULTS: Record<string, unknown> = { i: 0, I: 0n, f: 0, F: 0, r: null, e: undefined };

const insides = new WeakMap<object, object>();
const holders = new WeakMap<object, object>();

export function hold(holder: object, inside: object): void {
  insides.set(holder, inside);
  holders.set(inside, holder);
}

/** The one object of this class that stands for `inside`. */
export function holderOf(inside: object, Type: { prototype: object }): object {
  if (!holders.has(inside)) hold(Object.create(Type.prototype), inside);
  return holders.get(inside) as object;
}

export function findInside<Inside>(holder: unknown, Type: abstract new (...args: never[]) => object) {
  return holder instanceof Type ? (insides.get(holder) as Inside | undefined) : undefined;
}

export function insideOf<Inside>(holder: unknown, Type: abstract new (...args: never[]) => object): Inside {
  const inside = findInside<Inside>(holder, Type);
  if (!inside) throw new TypeError(`Expected a WebAssembly.${Type.name}`);
  return inside;
}

function toIndex(value: unknown, name: string): number {
  const index = Math.trunc(+(value as number)) + 0;
  if (index >= 0 && index < 2 ** 32) return index;
  throw new TypeError(`${name} must be convertible to a valid number`);
}

function checked(descriptor: Descriptor): Descriptor {
  if (Object(descriptor) !== descriptor) throw new TypeError('Argument 0 must be a descriptor');
  if (descriptor.address === 'i64') throw unsupported('WebAssembly with 64-bit addresses');
  return descriptor;
}

function limitsOf({ initial, maximum }: Descriptor, most: number): Limits {
  const limits = {
    initial: toIndex(initial, "Property 'initial'"),
    maximum: maximum === undefined ? undefined : toIndex(maximum, "Property 'maximum'"),
  };
  if (limits.initial > (limits.maximum ?? most) || (limits.maximum ?? 0) > most)
    throw new RangeError('The limits are out of bounds');
  return limits;
}

const valueOrDefault = (value: unknown, type: ValueType) =>
  value === undefined ? DEFAULTS[type] : fromScript(value, type);

function grown(oldSize: number, what: string): number {
  if (oldSize < 0) throw new RangeError(`WebAssembly.${what}.grow(): Maximum ${what.toLowerCase()} size exceeded`);
  return oldSize;
}

export class Memory {
  constructor(descriptor: Descriptor) {
    if (checked(descriptor).shared) throw unsupported('WebAssembly with shared memory');
    hold(this, new LinearMemory(limitsOf(descriptor, MOST_PAGES)));
  }

  get buffer(): ArrayBuffer {
    return insideOf<LinearMemory>(this, Memory).bytes.buffer;
  }

  grow(pages: unknown): number {
    return grown(insideOf<LinearMemory>(this, Memory).grow(toIndex(pages, 'Argument 0')), 'Memory');
  }
}

function placeIn(table: ReferenceTable, index: unknown): number {
  const place = toIndex(index, 'Argument 0');
  if (place >= table.items.length)
    throw new RangeError(`invalid address ${place} in table of size ${table.items.length}`);
  return place;
}

export class Table {
  constructor(descriptor: Descriptor, value?: unknown) {
    const type = TYPES[`${checked(descriptor).element}`];
    if (type !== 'r' && type !== 'e') throw new TypeError("Descriptor property 'element' must be a reference type");
    const table = new ReferenceTable(type, limitsOf(descriptor, 2 ** 32 - 1));
    table.items.fill(valueOrDefault(value, type));
    hold(this, table);
  }

  get length(): number {
    return insideOf<ReferenceTable>(this, Table).items.length;
  }

  get(index: unknown): unknown {
    const table = insideOf<ReferenceTable>(this, Table);
    return toScript(table.items[placeIn(table, index)], table.type);
  }

  set(index: unknown, value?: unknown): void {
    const table = insideOf<ReferenceTable>(this, Table);
    table.items[placeIn(table, index)] = valueOrDefault(value, table.type);
  }

  grow(count: unknown, value?: unknown): number {
    const table = insideOf<ReferenceTable>(this, Table);
    const more = toIndex(count, 'Argument 0');
    return grown(table.grow(valueOrDefault(value, table.type), more), 'Table');
  }
}

export class Global {
  constructor(descriptor: Descriptor, value?: unknown) {
    const isMutable = Boolean(checked(descriptor).mutable);
    const type = TYPES[`${descriptor.value}`] as ValueType | undefined;
    if (!type) throw new TypeError("Descriptor property 'value' must be a WebAssembly type");
    hold(this, { type, isMutable, value: valueOrDefault(value, type) });
  }

  get value(): unknown {
    const { value, type } = insideOf<GlobalCell>(this, Global);
    return toScript(value, type);
  }

  set value(value: unknown) {
    const cell = insideOf<GlobalCell>(this, Global);
    if (!cell.isMutable)
      throw new TypeError("set WebAssembly.Global.value: Can't set the value of an immutable global.");
    cell.value = fromScript(value, cell.type);
  }

  valueOf(): unknown {
    return this.value;
  }
}
