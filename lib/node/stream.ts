import { defineLate, exportLate } from '../base/late';
import { getDefaultHighWaterMark, Stream, setDefaultHighWaterMark, toBuffer } from './stream/base';

type Status = typeof import('./stream/status');
type Parts = Pick<typeof import('./stream/readable'), 'Readable'> &
  Pick<typeof import('./stream/writable'), 'Writable'> &
  Pick<typeof import('./stream/pipeline'), 'pipeline'> &
  Pick<typeof import('./stream/abort'), 'addAbortSignal'> &
  Pick<typeof import('./stream/compose'), 'compose'> &
  typeof import('./stream/duplex') &
  typeof import('./stream/transform') &
  typeof import('./stream/finished') &
  typeof import('./stream/pair');

/** Which file under node/stream has each export. */
const FILES: Record<keyof Parts, string> = {
  Readable: 'readable',
  Writable: 'writable',
  Duplex: 'duplex',
  Transform: 'transform',
  PassThrough: 'transform',
  duplexPair: 'pair',
  pipeline: 'pipeline',
  addAbortSignal: 'abort',
  finished: 'finished',
  compose: 'compose',
};

const status = (): Status => require('./stream/status');
const promises = (): typeof import('./stream/promises') => require('./stream/promises');

exportLate(Stream, status, ['isDestroyed', 'isDisturbed', 'isErrored', 'isReadable', 'isWritable']);
defineLate(Stream, Object.keys(FILES), (name) => {
  const value = require<Parts>(`node/stream/${FILES[name as keyof Parts]}`)[name as keyof Parts];
  if (name === 'pipeline' || name === 'finished') {
    Object.defineProperty(value, Symbol.for('nodejs.util.promisify.custom'), { get: () => promises()[name] });
  }
  return value;
});
defineLate(Stream, ['destroy'], () => status().destroyStream);
defineLate(Stream, ['promises'], promises);

export = Object.assign(Stream as typeof Stream & Parts, {
  setDefaultHighWaterMark,
  getDefaultHighWaterMark,
  Stream,
  _isArrayBufferView: ArrayBuffer.isView,
  _isUint8Array: (value: unknown) => value instanceof Uint8Array,
  _uint8ArrayToBuffer: toBuffer,
});
