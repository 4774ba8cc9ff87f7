/** https://webassembly.github.io/spec/core/exec/modules.html#instantiation */
import { compileFunction } from '../../loader/compile';
import type { Decoded } from './decode';
import { HELPERS } from './operators';
import { type Func, LinearMemory, ReferenceTable, type Run, type Store } from './store';

type Maker = (store: Store, calls: Run[], ...helpers: unknown[]) => Run;

const HELPER_NAMES = Object.keys(HELPERS).join();
const HELPER_VALUES = Object.values(HELPERS);

/** Most functions are never called, so the engine compiles each only when it is. */
function defineFunctions(module: Decoded, store: Store): void {
  const calls: Run[] = store.function.map((imported, index) => (...operands) => {
    // One of another instance's has changed by now.
    const result = imported.run(...operands);
    calls[index] = imported.run;
    return result;
  });
  for (const code of module.code) {
    const index = store.function.length;
    let compiled: Run | undefined;
    const func: Func = {
      signature: module.function[index],
      index,
      run(...operands) {
        compiled ??= (compileFunction(code, 'rondo:wasm', `store,calls,${HELPER_NAMES}`) as Maker)(
          store,
          calls,
          ...HELPER_VALUES,
        );
        calls[index] = func.run = compiled;
        return compiled(...operands);
      },
    };
    store.function.push(func);
    calls.push(func.run);
  }
}

/** Adds the module's own parts to a store that has its imports. The caller runs the start function. */
export function instantiate(module: Decoded, store: Store): void {
  defineFunctions(module, store);
  for (const table of module.table.slice(store.table.length)) store.table.push(new ReferenceTable(table.type, table));
  for (const limits of module.memory.slice(store.memory.length)) store.memory.push(new LinearMemory(limits));
  for (const { type, isMutable, initial } of module.global) {
    if (initial) store.global.push({ type, isMutable, value: initial(store) });
  }
  store.elements = module.elements.map(({ items }) => items.map((item) => item(store)));
  store.data = module.data.map(({ bytes }) => bytes);
  module.elements.forEach(({ target, items, isPassive }, at) => {
    if (target) store.table[target.index].copy(target.offset(store) as number, 0, items.length, store.elements[at]);
    if (!isPassive) store.elements[at] = [];
  });
  module.data.forEach(({ target, bytes }, at) => {
    if (!target) return;
    store.memory[target.index].copy(target.offset(store) as number, 0, bytes.length, bytes);
    store.dropData(at);
  });
}
