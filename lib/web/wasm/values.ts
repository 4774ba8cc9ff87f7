/** Values and calls on their way between script and a module. */
import type { Signature } from './decode';
import { RuntimeError } from './errors';
import { type Func, OUTSIDE_MEMORY } from './store';

type Exported = (...args: unknown[]) => unknown;

const funcs = new WeakMap<object, Func>();
const exportedFunctions = new WeakMap<Func, Exported>();

/** What an imported function last threw, which passes through a module as it is. */
let thrownByImport: unknown;

function engineMessageFor(read: () => void): string | undefined {
  try {
    read();
  } catch (error) {
    return (error as Error).message;
  }
  return undefined;
}

const OUTSIDE_VIEW = engineMessageFor(() => new DataView(new ArrayBuffer(0)).getInt8(0));

function refuseVector(): never {
  throw new TypeError('type incompatibility when transforming from/to JS');
}

export const funcOf = (value: unknown) => funcs.get(value as object);

export function fromScript(value: unknown, type: string): unknown {
  if (type === 'i') return +(value as number) | 0;
  if (type === 'I') return BigInt.asIntN(64, value as bigint);
  if (type === 'f') return Math.fround(value as number);
  if (type === 'F') return +(value as number);
  if (type === 'v') refuseVector();
  if (type === 'e' || value === null) return value;
  const func = funcOf(value);
  if (!func) throw new TypeError('function-typed object must be null or a WebAssembly function');
  return func;
}

export function toScript(value: unknown, type: string): unknown {
  if (type === 'v') refuseVector();
  if (type !== 'r' || value === null) return value;
  const func = value as Func;
  let exported = exportedFunctions.get(func);
  if (!exported) {
    exported = exportFunction(func);
    exportedFunctions.set(func, exported);
    funcs.set(exported, func);
  }
  return exported;
}

function exportFunction(func: Func): Exported {
  const { params, results } = func.signature;
  const exported = (...args: unknown[]) => {
    const operands = [];
    for (let i = 0; i < params.length; i++) operands.push(fromScript(args[i], params[i]));
    try {
      const result = func.run(...operands);
      if (results.length > 1) return (result as unknown[]).map((value, at) => toScript(value, results[at]));
      return toScript(result, results);
    } catch (error) {
      const isTrap = error !== thrownByImport && error instanceof RangeError && error.message === OUTSIDE_VIEW;
      throw isTrap ? new RuntimeError(OUTSIDE_MEMORY) : error;
    }
  };
  return Object.defineProperties(exported, { length: { value: params.length }, name: { value: `${func.index}` } });
}

export function importFunction(callee: Exported, signature: Signature, index: number): Func {
  const { params, results } = signature;
  const hasUnlikeValues = /[rv]/.test(params);
  function run(...operands: unknown[]): unknown {
    try {
      const result = callee(...(hasUnlikeValues ? operands.map((value, at) => toScript(value, params[at])) : operands));
      if (results.length < 2) return results ? fromScript(result, results) : undefined;
      const values = [...(result as unknown[])];
      if (values.length !== results.length) throw new TypeError('multi-return length mismatch');
      return values.map((value, at) => fromScript(value, results[at]));
    } catch (error) {
      thrownByImport = error;
      throw error;
    }
  }
  return { signature, index, run };
}
