import { defineLate, exportLate } from '../../base/late';
import { getDefaultHighWaterMark, Stream, setDefaultHighWaterMark, toBuffer } from './base';

type Status = typeof import('./status');
type Parts = Pick<typeof import('./readable'), 'Readable'> &
  Pick<typeof import('./writable'), 'Writable'> &
  Pick<typeof import('./pipeline'), 'pipeline'> &
  Pick<typeof import('./abort'), 'addAbortSignal'> &
  Pick<typeof import('./compose'), 'compose'> &
  typeof import('./duplex') &
  typeof import('./transform') &
  Pick<typeof import('./finished'), 'finished'> &
  typeof import('./pair');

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

const status = (): Status => require('./status');
const promises = (): typeof import('./promises') => require('./promises');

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
