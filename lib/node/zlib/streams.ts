/**
 * Gzip, Inflate and the other transforms. Each chunk of output is one trip through the thread pool, as on Node.
 * @inert
 */
import { Buffer } from '../buffer';
import { finished } from '../stream/finished';
import { Transform } from '../stream/transform';
import { isAnyArrayBuffer } from '../../base/text/encodings';
import { validateFunction } from '../../base/validate';
import { Codec, inputBytes, inRange, type Options } from '../../base/compression/codec';
import { constants, MODES } from '../../base/compression/constants';

type Done = (error?: Error | null) => void;
type ClassName = keyof typeof MODES;

const [LEVEL_AT, STRATEGY_AT] = [3, 7];
const kState = Symbol('zlib');
const { nextTick } = binding('loop');

export interface Zlib extends Transform {
  [kState]: { codec: Codec; room: number; resume?: () => void };
  _handle: ZlibCodec | null;
  bytesWritten: number;
  flush(kind?: number | Done, done?: Done): void;
  _processChunk(chunk: Uint8Array, flush: number): Buffer;
}

/** A flush waits its turn among the writes, as an empty chunk that is known by its identity. */
const FLUSH_MARKERS = Array.from({ length: constants.Z_BLOCK + 1 }, () => Buffer.alloc(0));

/** Deflate's flushes from the mildest to the most thorough. The others' are in order as they are. */
const THOROUGHNESS = [0, 5, 1, 2, 3, 4];

function convertChunk(stream: Zlib, chunk: Uint8Array, flush: number, done: Done): void {
  const state = stream[kState];
  const { codec } = state;
  let unread = chunk.length;
  const step = (input?: Uint8Array) => codec.handle.step(input, flush, state.room, stepped);

  function stepped(failure: Error | null, result: ZlibStep): void {
    if (stream.destroyed) return void done();
    const error = failure ?? codec.faultOf(result);
    if (error) return void stream.destroy(error);
    stream.bytesWritten += unread - result.unread;
    unread = result.unread;
    // Node cuts its chunks from one buffer until that is full.
    const isFull = result.output.length === state.room;
    state.room = isFull ? codec.chunkSize : state.room - result.output.length;
    const wantsMore = result.output.length === 0 || stream.push(result.output);
    if (stream.destroyed) done();
    else if (!isFull) {
      const garbage = codec.garbageAfter(result);
      if (garbage) stream.destroy(garbage);
      else if (unread > 0) stream.push(null);
      done(garbage);
    } else if (wantsMore) step();
    else state.resume = () => (stream.destroyed ? done() : step());
  }

  if (stream._handle) step(chunk);
  else nextTick(done);
}

// Not classes: packages call them without `new`, and on objects of their own.
function Zlib(this: Zlib, options: Options | undefined, mode: number): void {
  const codec = new Codec(mode, options);
  this[kState] = { codec, room: codec.chunkSize };
  this._handle = codec.handle;
  this.bytesWritten = 0;
  const streamOptions = {
    autoDestroy: true,
    ...options,
    flush: undefined,
    encoding: undefined,
    objectMode: false,
    writableObjectMode: false,
  };
  Reflect.apply(Transform, this, [streamOptions]);
}

Object.setPrototypeOf(Zlib, Transform);
Object.setPrototypeOf(Zlib.prototype, Transform.prototype);

Object.assign(Zlib.prototype, {
  _transform(this: Zlib, chunk: Buffer, _encoding: string, done: Done) {
    const { flush, finishFlush } = this[kState].codec;
    const marked = FLUSH_MARKERS.indexOf(chunk);
    const own = marked >= 0 ? marked : flush;
    const isLast = this.writableEnded && this.writableLength === chunk.length;
    const finishes = isLast && THOROUGHNESS.indexOf(finishFlush) >= THOROUGHNESS.indexOf(own);
    convertChunk(this, chunk, finishes ? finishFlush : own, done);
  },

  _flush(this: Zlib, done: Done) {
    this._transform(Buffer.alloc(0), '', done);
  },

  // With its own, `finish` does not wait for `_flush`.
  _final: (done: Done) => done(),

  _read(this: Zlib, size: number) {
    const { resume } = this[kState];
    this[kState].resume = undefined;
    resume?.();
    Transform.prototype._read.call(this, size);
  },

  _destroy(this: Zlib, error: Error | null, done: Done) {
    this[kState].codec.handle.close();
    this._handle = null;
    done(error);
  },

  /** Undocumented, but minizlib, and so tar, is built on it. */
  _processChunk(this: Zlib, chunk: Uint8Array, flush: number, done?: Done) {
    if (done) return convertChunk(this, chunk, flush, done);
    const { output, unread } = this[kState].codec.convertAll(chunk, flush);
    this.bytesWritten = chunk.length - unread;
    return output;
  },

  flush(this: Zlib, given?: number | Done, callback?: Done) {
    const [kind, done] = typeof given === 'function' ? [undefined, given] : [given, callback];
    const { full, last } = this[kState].codec.family.flushes;
    const marker = FLUSH_MARKERS[inRange(kind, 'kind', 0, last, full)];
    if (!this.writableEnded) this.write(marker, undefined, done);
    else if (done && this.writableFinished) nextTick(done);
    else if (done) this.once('end', done);
  },

  params(this: Zlib, level: number, strategy: number, done?: () => void) {
    const { mode, parameters } = this[kState].codec;
    const newLevel = inRange(level, 'level', -1, 9, -1);
    const newStrategy = inRange(strategy, 'strategy', 0, constants.Z_FIXED, 0);
    const isDeflate = mode <= MODES.Unzip;
    if (isDeflate && parameters[LEVEL_AT] === level && parameters[STRATEGY_AT] === strategy)
      return nextTick(done as Done);
    this.flush(constants.Z_SYNC_FLUSH, () => {
      if (!this._handle) return;
      if (isDeflate) {
        Object.assign(parameters, { [LEVEL_AT]: newLevel, [STRATEGY_AT]: newStrategy });
        this._handle.setParameters(new Float64Array(parameters));
      }
      done?.();
    });
  },

  reset(this: Zlib) {
    this[kState].codec.handle.reset();
  },

  close(this: Zlib, done?: Done) {
    if (done) finished(this, done);
    this.destroy();
  },
});

Object.defineProperty(Zlib.prototype, '_closed', {
  get(this: Zlib) {
    return !this._handle;
  },
});

function defineClass(name: ClassName): new (options?: Options) => Zlib {
  function Class(this: Zlib, options?: Options): Zlib {
    const stream: Zlib = this instanceof Class ? this : Object.create(Class.prototype);
    Zlib.call(stream, options, MODES[name]);
    return stream;
  }
  Object.setPrototypeOf(Class.prototype, Zlib.prototype);
  return Object.defineProperty(Object.setPrototypeOf(Class, Zlib), 'name', { value: name });
}

export const classes = Object.fromEntries(Object.keys(MODES).map((name) => [name, defineClass(name as ClassName)]));

export function convertWithEngine(name: string, input: unknown, options: Options) {
  const engine = new classes[name](options);
  const { codec } = engine[kState];
  try {
    return { buffer: engine._processChunk(inputBytes(input), codec.finishFlush), engine };
  } finally {
    codec.handle.close();
    engine._handle = null;
  }
}

export function convert(name: string, input: unknown, options: Options | undefined, callback: unknown): void {
  const engine = new classes[name](options);
  validateFunction(callback, 'callback');
  const done = callback as (error: Error | null, result?: unknown) => void;
  const chunks: Buffer[] = [];
  let length = 0;
  engine.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    length += chunk.length;
    const excess = engine[kState].codec.excessOf(length);
    if (excess) engine.destroy(excess);
  });
  engine.on('error', done);
  engine.on('end', () => {
    const buffer = Buffer.concat(chunks, length);
    engine.destroy();
    done(null, options?.info ? { buffer, engine } : buffer);
  });
  engine.end(ArrayBuffer.isView(input) || isAnyArrayBuffer(input) ? inputBytes(input) : input);
}
