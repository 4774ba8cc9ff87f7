import { addCommonExports, type Found, type LookupOptions, lookUp } from './lookup';

export function lookup(hostname: string, options?: LookupOptions | number): Promise<Found | Found[] | undefined> {
  const { promise, resolve, reject } = Promise.withResolvers<Found | Found[] | undefined>();
  lookUp(hostname, options, (error, result) => (error ? reject(error) : resolve(result)));
  return promise;
}

addCommonExports(exports);
