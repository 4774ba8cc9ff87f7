/** Deflate and gzip. Brotli and Zstandard are absent, so that packages which look for them do without. */
import { defineLate } from '../../base/late';
import type { Options } from './codec';
import { codes, constants, MODES } from '../../base/zlib-constants';

const codec = (): typeof import('./codec') => require('./codec');
const streams = (): typeof import('./streams') => require('./streams');

export { codes, constants };

export function crc32(data: string | ArrayBufferView, value = 0): number {
  if (typeof data !== 'string' && !ArrayBuffer.isView(data)) {
    const { invalidArgType }: typeof import('../../base/errors') = require('../../base/errors');
    throw invalidArgType('data', ['Buffer', 'TypedArray', 'DataView', 'string'], data);
  }
  const check: (value: unknown, name: string) => void =
    require<typeof import('../../base/validate')>('../../base/validate').validateUint32;
  check(value, 'value');
  return binding('zlib').crc32(typeof data === 'string' ? binding('text').encode(data) : data, value);
}

defineLate(exports, Object.keys(MODES), (name) => streams().classes[name]);

for (const [name, mode] of Object.entries(MODES)) {
  const verb = name[0].toLowerCase() + name.slice(1);
  exports[verb] = (input: unknown, options?: Options, callback?: unknown) =>
    typeof options === 'function'
      ? streams().convert(name, input, undefined, options)
      : streams().convert(name, input, options, callback);
  exports[`${verb}Sync`] = (input: unknown, options?: Options) => codec().convertSync(mode, input, options);
  exports[`create${name}`] = (options?: Options) => new (streams().classes[name])(options);
}

// Their old place, where ws and node-fetch read them.
for (const [name, value] of Object.entries(constants)) Object.defineProperty(exports, name, { value });
