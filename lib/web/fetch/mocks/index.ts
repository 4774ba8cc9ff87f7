/** Under `--network slow`, the answer of a `fetch` or an `XMLHttpRequest` that the program has replaced may be late. */
import { ownClients } from '../own-clients';

const native = binding('lateness');

/** By mock, and by itself. */
const standIns = new WeakMap<object, AnyFunction>();

function watch(name: string, value: unknown): unknown {
  if (typeof value !== 'function' || ownClients.has(value) || !native.mocksMayBeLate()) return value;
  let standIn = standIns.get(value);
  if (!standIn) {
    const { traps }: { traps: ProxyHandler<AnyFunction> } = name === 'fetch' ? require('./fetch') : require('./xhr');
    standIn = new Proxy(value as AnyFunction, traps);
    standIns.set(value, standIn).set(standIn, standIn);
  }
  return standIn;
}

/** The program is putting a function, or a getter, under one of the two globals. Returns what goes there instead. */
export function screen(name: string, given: () => unknown, isGetter: boolean): unknown {
  return isGetter ? () => watch(name, Reflect.apply(given, globalThis, [])) : watch(name, given);
}
