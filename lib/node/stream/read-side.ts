/** The readable side of a stream: its end, and the rare cases that src/api/streams/stream_reading.c leaves to script. */
import { Buffer } from '../buffer';
import type { StringDecoder } from '../string_decoder';
import { errors, getDefaultHighWaterMark, isClassic, native, Side, toBuffer } from './base';
import { fail } from './lifecycle';
import type { Readable } from './readable';
import type { Chunk, Failure, StreamLike, StreamOptions } from './types';

const { nextTick } = binding('loop');

const LARGEST_READ = 2 ** 30;

export class ReadableState extends Side {
  declare pipes: StreamLike[];
  /** It has had several destinations at once, and so one that leaves may have been holding the others up. */
  declare sharesFlow: boolean;
  /** The last of `pause()` and `resume()` was the former; `undefined` if neither has been called. */
  declare pauseRequested: boolean | undefined;
  declare readableListening: boolean;
  declare resumeScheduled: boolean;
  declare endScheduled: boolean;
  declare endEmitted: boolean;
  /** False on a duplex that has no such side. */
  declare readable: boolean | undefined;

  constructor(options?: StreamOptions, _stream?: unknown, isDuplex?: boolean) {
    super(getDefaultHighWaterMark());
    if (!options) return;
    const own = isDuplex ? options : undefined;
    this.configure(options, own?.readableObjectMode, own?.readableHighWaterMark, 'readableHighWaterMark');
    if (!options.encoding) return;
    this.decoder = newDecoder(options.encoding);
    this.encoding = options.encoding;
  }

  get buffer(): Chunk[] {
    return this.copyQueue();
  }

  get pipesCount(): number {
    return this.pipes.length;
  }

  get paused(): boolean {
    return this.pauseRequested === true;
  }

  set paused(value: boolean) {
    this.pauseRequested = !!value;
  }
}

Object.assign(ReadableState.prototype, {
  pipes: Object.freeze([]),
  sharesFlow: false,
  readableListening: false,
  resumeScheduled: false,
  endScheduled: false,
  endEmitted: false,
});

export function newDecoder(encoding: string): StringDecoder {
  const decoders: typeof import('../string_decoder') = require('../string_decoder');
  return new decoders.StringDecoder(encoding);
}

/** A chunk of a byte stream as a Buffer, or as a string if it is decoded already. `null` if it has failed the stream. */
export function toChunk(
  stream: Readable,
  state: ReadableState,
  chunk: unknown,
  given?: string,
): Buffer | string | null {
  const encoding = given || state.defaultEncoding;
  if (typeof chunk === 'string') return encoding === state.encoding ? chunk : Buffer.from(chunk, encoding);
  if (chunk instanceof Buffer || chunk === undefined) return (chunk as Buffer) ?? '';
  if (ArrayBuffer.isView(chunk)) return toBuffer(chunk);
  fail(stream, errors().badChunk(chunk));
  return null;
}

/** Takes exactly `size` from the buffer, whose `first` chunk has been taken out already. */
function join(_stream: Readable, state: ReadableState, first: Chunk, size: number): Chunk {
  const pieces = [first];
  let excess = first.length - size;
  while (excess < 0 && state.queued > 0) {
    const next = state.dequeue();
    pieces.push(next);
    excess += next.length;
  }
  if (excess > 0) {
    const last = pieces.pop();
    state.enqueue(last.slice(-excess), true);
    pieces.push(last.slice(0, -excess));
  }
  return pieces.length === 1 ? pieces[0] : state.decoder ? pieces.join('') : Buffer.concat(pieces);
}

/** Turns the argument of `read` into a whole number or NaN, and raises the mark to hold that much. */
function requestedSize(_stream: Readable, state: ReadableState, given: unknown): number {
  const size = Number.isInteger(given) ? (given as number) : Number.parseInt(given as string, 10);
  if (size > LARGEST_READ && size > state.highWaterMark) throw errors().outOfRange('size', '<= 1GiB', size);
  if (size > state.highWaterMark) state.highWaterMark = 2 ** (32 - Math.clz32(size - 1));
  return size;
}

export function startFlow(stream: Readable, state: ReadableState): void {
  if (!state.reading) stream.read(0);
  state.resumeScheduled = false;
  stream.emit('resume');
  native.flow(stream, state);
  if (state.flowing && !state.reading) stream.read(0);
}

// --- The end ---

export function acceptEnd(stream: Readable, state: ReadableState): void {
  state.reading = false;
  if (state.ended) return;
  const rest = state.decoder?.end();
  if (rest) {
    state.enqueue(rest);
    state.length += state.objectMode ? 1 : rest.length;
  }
  state.ended = true;
  if (!state.sync) {
    state.needReadable = false;
    if (isClassic && state.emittedReadable) return;
    state.emittedReadable = true;
    native.announce(stream, state);
  } else if (isClassic || state.flowing || state.needReadable || stream._events.readable !== undefined) {
    native.announceSoon(stream, state);
  } else {
    state.endUnannounced = true;
  }
}

function endSoon(stream: Readable, state: ReadableState): void {
  if (state.endEmitted || (state.endScheduled && !isClassic)) return;
  state.endScheduled = true;
  nextTick(end, stream, state);
}

/** Since it was scheduled, the stream may have failed or had a chunk put back. */
function end(stream: StreamLike, state: ReadableState): void {
  state.endScheduled = false;
  if (state.endEmitted || state.length > 0 || ((state.errored || state.closeEmitted) && !isClassic)) return;
  state.endEmitted = true;
  if (isClassic && stream.allowHalfOpen === false) nextTick(endOtherSide, stream);
  stream.emit('end');
  const output = stream._writableState;
  if (stream.allowHalfOpen === false && stream.writable) nextTick(endOtherSide, stream);
  else if (!state.autoDestroy) return;
  else if (!output || (output.autoDestroy && (output.finished || output.writable === false))) stream.destroy();
}

function endOtherSide(stream: StreamLike): void {
  if (stream.writable && !stream.writableEnded && !stream.destroyed) stream.end();
}

native.connect({
  toChunk,
  join,
  requestedSize,
  acceptEnd,
  endSoon,
  refusePush: (stream: Readable) => fail(stream, errors().pushAfterEnd()),
  failReading: (stream: Readable, _state: ReadableState, error: Failure) => fail(stream, error),
});
