import { defineLate } from '../../base/late';
import { refusal } from '../../base/refusal';
import type { Options } from '../../base/compression/codec';
import { codes, constants, limits, MODES } from '../../base/compression/constants';

const codec = (): typeof import('../../base/compression/codec') => require('../../base/compression/codec');
const streams = (): typeof import('./streams') => require('./streams');

if (binding('library').isLoaded('node/buffer'))
  limits.output = require<typeof import('../buffer')>('../buffer').kMaxLength;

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
  exports[`${verb}Sync`] = (input: unknown, options?: Options) =>
    options?.info ? streams().convertWithEngine(name, input, options) : codec().convertSync(mode, input, options);
  exports[`create${name}`] = function (options?: Options) {
    return new (streams().classes[name])(options);
  };
}

Object.defineProperties(exports, {
  codes: { value: codes, enumerable: true },
  constants: { value: constants, enumerable: true },
});

// Their old place, where ws and node-fetch read them.
for (const name in constants) {
  if (!name.startsWith('BROTLI')) Object.defineProperty(exports, name, { value: constants[name] });
}

const ARCHIVES =
  'ZipBuffer ZipEntry ZipFile createZipArchive createZipArchiveSync getMaxZipContentSize setMaxZipContentSize zipFiles';
for (const name of ARCHIVES.split(' ')) exports[name] = refusal(`zlib.${name}`);
