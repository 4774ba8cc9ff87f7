const errors = (): typeof import('../../base/errors') => require('../../base/errors');
const { nextTick } = binding('loop');

const custom = Symbol.for('nodejs.util.promisify.custom');
/** Names the results of a callback that gets several, as `fs.read` does. They then resolve as one object. */
const resultNames = Symbol.for('nodejs.util.promisify.customArgs');

type Source = AnyFunction & { [custom]?: unknown; [resultNames]?: string[] };
type Promising = (...args: unknown[]) => Promise<unknown>;

function checkFunction(value: unknown, name: string): asserts value is Promising {
  if (typeof value !== 'function') throw errors().invalidArgType(name, 'function', value);
}

const ownCustom = (result: Promising) => Object.defineProperty(result, custom, { value: result, configurable: true });

export function promisify(original: Source): Promising {
  checkFunction(original as unknown, 'original');
  const ready = original[custom];
  if (ready) {
    checkFunction(ready, 'util.promisify.custom');
    return ownCustom(ready);
  }
  const names = original[resultNames];
  function promising(this: unknown, ...args: unknown[]) {
    return new Promise((resolve, reject) => {
      args.push((error: unknown, ...values: unknown[]) => {
        if (error) reject(error);
        else
          resolve(
            names && values.length > 1 ? Object.fromEntries(names.map((name, at) => [name, values[at]])) : values[0],
          );
      });
      if (Reflect.apply(original, this, args) instanceof Promise) {
        const { warn }: typeof import('../../base/warnings') = require('../../base/warnings');
        warn(
          'Calling promisify on a function that returns a Promise is likely a mistake.',
          'DeprecationWarning',
          'DEP0174',
        );
      }
    });
  }
  Object.setPrototypeOf(promising, Object.getPrototypeOf(original));
  return Object.defineProperties(
    ownCustom(promising),
    Object.getOwnPropertyDescriptors(original) as PropertyDescriptorMap,
  );
}
promisify.custom = custom;

function falsyRejection(reason: unknown): Error {
  const error = errors().codedError(Error, 'ERR_FALSY_VALUE_REJECTION', 'Promise was rejected with falsy value');
  return Object.assign(error, { reason });
}

export function callbackify(original: Promising): (...args: unknown[]) => void {
  checkFunction(original, 'original');
  function calling(this: unknown, ...args: unknown[]) {
    const last = args.pop();
    checkFunction(last, 'last argument');
    const callback = last.bind(this);
    original.apply(this, args).then(
      (value) => nextTick(callback, null, value),
      (reason) => nextTick(() => callback(reason || falsyRejection(reason))),
    );
  }
  const properties = Object.getOwnPropertyDescriptors(original) as PropertyDescriptorMap;
  if (typeof properties.length?.value === 'number') properties.length.value++;
  if (typeof properties.name?.value === 'string') properties.name.value += 'Callbackified';
  return Object.defineProperties(calling, properties);
}
