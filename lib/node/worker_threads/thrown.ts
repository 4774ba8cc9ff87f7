/** Carries a worker's uncaught value to its parent. An error keeps more than a clone of it would. */
import { show } from '../../loader/failure';
import { INSPECT } from '../../web/webidl';

const { structuredClone } = binding('ports');

const ERRORS = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError, Error];

type Field = [name: string, value: Packed, enumerable: boolean];
export type Packed = { value: unknown } | { symbol: string } | { shown: string } | { type: number; fields: Field[] };

/** A chain of causes is cut off here, since it can be a cycle. */
const MOST_DEPTH = 16;

function packFields(error: Error, depth: number): Field[] {
  const fields: Field[] = [];
  for (const name of new Set(['name', 'message', ...Object.getOwnPropertyNames(error)])) {
    try {
      const value: unknown = Reflect.get(error, name);
      if (typeof value === 'function' || typeof value === 'symbol') continue;
      fields.push([name, pack(value, depth + 1), Object.prototype.propertyIsEnumerable.call(error, name)]);
    } catch {
      // A getter that throws costs only its own field.
    }
  }
  return fields;
}

/** What cannot be cloned becomes the text that shows it. */
export function pack(value: unknown, depth = 0): Packed {
  if (value instanceof Error && depth < MOST_DEPTH) {
    return { type: ERRORS.findIndex((Type) => value instanceof Type), fields: packFields(value, depth) };
  }
  if (typeof value === 'symbol') return { symbol: value.description ?? '' };
  try {
    if (Object(value) === value && INSPECT in (value as object)) return { shown: show(value) };
    return { value: structuredClone(value) };
  } catch {
    return { value: show(value) };
  }
}

export function unpack(packed: Packed): unknown {
  if ('value' in packed) return packed.value;
  if ('symbol' in packed) return Symbol.for(packed.symbol);
  if ('shown' in packed) return { __proto__: null, [INSPECT]: () => packed.shown };
  const error = new ERRORS[packed.type]();
  // This thread's would mislead.
  delete error.stack;
  for (const [name, field, enumerable] of packed.fields) {
    Object.defineProperty(error, name, { value: unpack(field), enumerable, writable: true, configurable: true });
  }
  return error;
}
