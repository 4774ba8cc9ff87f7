import { defineLate } from '../../base/late';
import { addCommonExports, type Found, HINTS, type LookupOptions, lookUp } from './lookup';
import { validateFunction } from '../../base/validate';

type Callback = (error: Error | null, result?: string | Found[], family?: number) => void;

const promises = (): typeof import('./promises') => require('./promises');

export const { ADDRCONFIG, ALL, V4MAPPED } = HINTS;

export function lookup(hostname: string, options: LookupOptions | number | AnyFunction, callback?: Callback): object {
  const done = (typeof options === 'function' ? options : callback) as Callback;
  validateFunction(done, 'callback');
  lookUp(hostname, typeof options === 'function' ? undefined : options, (error, result) => {
    if (!result) done(error);
    else if (Array.isArray(result)) done(null, result);
    else done(null, result.address, result.family);
  });
  return {};
}

Object.defineProperty(lookup, Symbol.for('nodejs.util.promisify.custom'), { get: () => promises().lookup });
addCommonExports(exports);
defineLate(exports, ['promises'], promises);
