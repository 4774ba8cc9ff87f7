/** Gzip, Inflate and the other transforms. Each chunk of output is one trip through the thread pool, as on Node. */
import { Buffer } from '../buffer';
import { finished } from '../stream/finished';
import { Transform } from '../stream/transform';
import { validateFunction } from '../../base/validate';
import { convertAll, faultOf, inputBytes, inRange, type Options, openCodec, tooLarge } from './codec';
import { constants, MODES } from '../../base/zlib-constants';

type Done = (error?: Error | null) => void;
type ClassName = keyof typeof MODES;

const kState = Symbol('zlib');
const { nextTick } = binding('loop');

export interface Zlib extends Transform {
  [kState]: ReturnType<typeof openCodec> & { resume?: () => void };
  _handle: ZlibCodec | null;
  bytesWritten: number;
  flush(kind?: number | Done, done?: Done): void;
}

/** A flush waits its turn among the writes, as an empty chunk that is known by its identity. */
const FLUSH_MARKERS = Array.from({ length: constants.Z_BLOCK + 1 }, () => Buffer.alloc(0));

function convertChunk(stream: Zlib, chunk: Uint8Array, flush: number, done: Done): void {
  const state = stream[kState];
  let unread = chunk.length;
  const step = (input?: Uint8Array) =>
    stream._handle ? stream._handle.step(input, flush, state.chunkSize, stepped) : done();

  function stepped(failure: Error | null, result: ZlibStep): void {
    if (stream.destroyed) return void done();
    const error = failure ?? faultOf(result);
    if (error) return void stream.destroy(error);
    stream.bytesWritten += unread - result.unread;
    unread = result.unread;
    const wantsMore = result.output.length === 0 || stream.push(result.output);
    if (result.output.length < state.chunkSize) {
      // What follows the end of the compressed data is ignored.
      if (unread > 0) stream.push(null);
      done();
    } else if (wantsMore || stream.destroyed) step();
    else state.resume = step;
  }

  step(chunk);
}

// Not classes: packages call them without `new`, and on objects of their own.
function Zlib(this: Zlib, options: Options | undefined, mode: number): void {
  this[kState] = openCodec(mode, options);
  this._handle = this[kState].codec;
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
    const { flush, finishFlush } = this[kState];
    const isLast = this.writableEnded && this.writableLength === chunk.length;
    const marked = FLUSH_MARKERS.indexOf(chunk);
    convertChunk(this, chunk, isLast ? finishFlush : marked >= 0 ? marked : flush, done);
  },

  _flush(this: Zlib, done: Done) {
    convertChunk(this, Buffer.alloc(0), this[kState].finishFlush, done);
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
    this[kState].codec.close();
    this._handle = null;
    done(error);
  },

  /** Undocumented, but minizlib, and so tar, is built on it. */
  _processChunk(this: Zlib, chunk: Uint8Array, flush: number) {
    const { codec, maxOutputLength } = this[kState];
    return convertAll(codec, chunk, flush, maxOutputLength).output;
  },

  flush(this: Zlib, kind?: number | Done, done?: Done) {
    if (typeof kind === 'function') return this.flush(undefined, kind);
    const marker = FLUSH_MARKERS[inRange(kind, 'kind', 0, constants.Z_BLOCK, constants.Z_FULL_FLUSH)];
    if (!this.writableEnded) this.write(marker, undefined, done);
    else if (done && this.writableFinished) nextTick(done);
    else if (done) this.once('end', done);
  },

  params(this: Zlib, level: number, strategy: number, done?: () => void) {
    const newLevel = inRange(level, 'level', -1, 9, -1);
    const newStrategy = inRange(strategy, 'strategy', 0, constants.Z_FIXED, 0);
    this.flush(constants.Z_SYNC_FLUSH, () => {
      this._handle?.setParams(newLevel, newStrategy);
      if (this._handle) done?.();
    });
  },

  reset(this: Zlib) {
    this[kState].codec.reset();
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

export function convert(name: string, input: unknown, options: Options | undefined, callback: unknown): void {
  const bytes = inputBytes(input);
  validateFunction(callback, 'callback');
  const done = callback as (error: Error | null, result?: unknown) => void;
  const engine = new classes[name](options);
  const most = engine[kState].maxOutputLength;
  const chunks: Buffer[] = [];
  let length = 0;
  engine.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    length += chunk.length;
    if (length > most) engine.destroy(tooLarge(most));
  });
  engine.on('error', done);
  engine.on('end', () => {
    const buffer = Buffer.concat(chunks, length);
    engine.destroy();
    done(null, options?.info ? { buffer, engine } : buffer);
  });
  engine.end(bytes);
}
