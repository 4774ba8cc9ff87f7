/** The readable side of a stream: its buffer, and when it asks for more, announces data and ends. */
import { Buffer } from '../../node/buffer';
import type { StringDecoder } from '../../node/string_decoder';
import { defineDefaults, errors, getDefaultHighWaterMark, isClassic, Side } from './base';
import { fail } from './lifecycle';
import type { Readable } from './readable';
import type { Chunk, Failure, StreamLike, StreamOptions } from './types';

const { nextTick } = binding('loop');

const LARGEST_READ = 2 ** 30;
const COMPACT_AFTER = 1024;

export class ReadableState extends Side {
  /** The chunks from `bufferIndex` on are unread. */
  declare buffer: Chunk[];
  declare bufferIndex: number;
  declare pipes: StreamLike[];
  /** The destinations that must drain before the flow resumes. */
  declare awaitDrainWriters: Set<StreamLike> | null;
  /** It has had several destinations at once, and so one that leaves may have been holding the others up. */
  declare sharesFlow: boolean;
  /** `null` until something consumes the stream or pauses it. */
  declare flowing: boolean | null;
  /** The last of `pause()` and `resume()` was the former; `undefined` if neither has been called. */
  declare pauseRequested: boolean | undefined;
  /** A `_read` has yet to push. */
  declare reading: boolean;
  declare readingMore: boolean;
  declare needReadable: boolean;
  declare emittedReadable: boolean;
  /** It ended while nobody was listening, so the first `readable` listener is owed an event. */
  declare endUnannounced: boolean;
  declare readableListening: boolean;
  declare dataListening: boolean;
  declare resumeScheduled: boolean;
  declare endScheduled: boolean;
  declare endEmitted: boolean;
  declare dataEmitted: boolean;
  declare decoder: StringDecoder | null;
  declare encoding: string | null;
  /** False on a duplex that has no such side. */
  declare readable: boolean | undefined;

  constructor(options?: StreamOptions, _stream?: unknown, isDuplex?: boolean) {
    super();
    this.highWaterMark = getDefaultHighWaterMark();
    this.buffer = [];
    this.length = 0;
    if (!options) return;
    const own = isDuplex ? options : undefined;
    this.configure(options, own?.readableObjectMode, own?.readableHighWaterMark, 'readableHighWaterMark');
    if (!options.encoding) return;
    this.decoder = newDecoder(options.encoding);
    this.encoding = options.encoding;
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

defineDefaults(ReadableState.prototype, {
  bufferIndex: 0,
  pipes: Object.freeze([]) as never[],
  awaitDrainWriters: null,
  sharesFlow: false,
  flowing: null,
  pauseRequested: undefined,
  reading: false,
  readingMore: false,
  needReadable: false,
  emittedReadable: false,
  endUnannounced: false,
  readableListening: false,
  dataListening: false,
  resumeScheduled: false,
  endScheduled: false,
  endEmitted: false,
  dataEmitted: false,
  decoder: null,
  encoding: null,
});

export function newDecoder(encoding: string): StringDecoder {
  const decoders: typeof import('../../node/string_decoder') = require('../../node/string_decoder');
  return new decoders.StringDecoder(encoding);
}

// --- The buffer ---

function takeChunk(state: ReadableState): Chunk {
  const { buffer } = state;
  const index = state.bufferIndex;
  const chunk = buffer[index];
  if (index + 1 === buffer.length) {
    buffer.length = 0;
    if (index > 0) state.bufferIndex = 0;
  } else if (index >= COMPACT_AFTER && index * 2 >= buffer.length) {
    buffer.splice(0, index + 1);
    state.bufferIndex = 0;
  } else {
    buffer[index] = null;
    state.bufferIndex = index + 1;
  }
  return chunk;
}

/** At most `size`, from the first chunk alone. */
function takePiece(state: ReadableState, size: number): Chunk {
  const first = state.buffer[state.bufferIndex];
  if (first.length <= size) return takeChunk(state);
  state.buffer[state.bufferIndex] = first.slice(size);
  return first.slice(0, size);
}

function take(state: ReadableState, size: number): Chunk {
  if (state.length === 0) return null;
  if (state.objectMode) return takeChunk(state);
  const first = takePiece(state, size);
  if (first.length === size) return first;
  const pieces = [first];
  for (let left = size - first.length; left > 0 && state.buffer.length > 0; ) {
    const piece = takePiece(state, left);
    pieces.push(piece);
    left -= piece.length;
  }
  return state.decoder ? pieces.join('') : Buffer.concat(pieces);
}

/** How much `read(size)` can have now. */
function available(state: ReadableState, size: number | undefined): number {
  const { length } = state;
  if ((size as number) <= 0 || (length === 0 && state.ended)) return 0;
  if (state.objectMode) return 1;
  if (size !== undefined) return size <= length ? size : state.ended ? length : 0;
  return length > 0 && (state.flowing || (!state.decoder && !isClassic)) ? state.buffer[state.bufferIndex].length : length;
}

// --- Chunks coming in ---

/** Hands the chunk straight to a flowing consumer if nothing is ahead of it, and buffers it otherwise. */
export function accept(stream: Readable, state: ReadableState, chunk: Chunk, inFront: boolean): void {
  if (state.flowing && !state.sync && state.dataListening && state.length === 0) {
    state.awaitDrainWriters?.clear();
    state.dataEmitted = true;
    stream.emit('data', chunk);
  } else {
    state.length += state.objectMode ? 1 : chunk.length;
    if (!inFront) state.buffer.push(chunk);
    else if (state.bufferIndex > 0) state.buffer[--state.bufferIndex] = chunk;
    else state.buffer.unshift(chunk);
    if (state.needReadable) announceSoon(stream, state);
  }
  if (!state.readingMore) fillSoon(stream, state);
}

export function acceptEnd(stream: Readable, state: ReadableState): void {
  state.reading = false;
  if (state.ended) return;
  const rest = state.decoder?.end();
  if (rest) {
    state.buffer.push(rest);
    state.length += state.objectMode ? 1 : rest.length;
  }
  state.ended = true;
  if (!state.sync) {
    state.needReadable = false;
    if (isClassic && state.emittedReadable) return;
    state.emittedReadable = true;
    announce(stream, state);
  } else if (isClassic || state.flowing || state.needReadable || stream._events.readable !== undefined) {
    announceSoon(stream, state);
  } else {
    state.endUnannounced = true;
  }
}

/** Reads ahead, in a tick, up to the high-water mark. */
export function fillSoon(stream: Readable, state: ReadableState): void {
  if (state.readingMore || (state.reading && !isClassic) || !state.constructed) return;
  state.readingMore = true;
  nextTick(fill, stream, state);
}

function fill(stream: Readable, state: ReadableState): void {
  for (let before = -1; before !== state.length && !state.reading && !state.ended; ) {
    before = state.length;
    if (before >= state.highWaterMark && !(state.flowing && before === 0)) break;
    stream.read(0);
  }
  state.readingMore = false;
}

// --- Chunks going out ---

export function announceSoon(stream: Readable, state: ReadableState): void {
  state.needReadable = false;
  if (state.emittedReadable) return;
  state.emittedReadable = true;
  nextTick(announce, stream, state);
}

function announce(stream: Readable, state: ReadableState): void {
  if (!state.destroyed && !state.errored && (state.length > 0 || state.ended)) {
    stream.emit('readable');
    state.emittedReadable = false;
  }
  if (isClassic) state.needReadable = false;
  if (state.flowing) flow(stream, state);
  else if (!state.ended && state.length <= state.highWaterMark) state.needReadable = true;
}

export function flow(stream: Readable, state: ReadableState): void {
  while (state.flowing && stream.read() !== null);
}

export function startFlow(stream: Readable, state: ReadableState): void {
  if (!state.reading) stream.read(0);
  state.resumeScheduled = false;
  stream.emit('resume');
  flow(stream, state);
  if (state.flowing && !state.reading) stream.read(0);
}

/** Turns the argument of `read` into a whole number or `undefined`, and raises the mark to hold that much. */
function requestedSize(state: ReadableState, given: unknown): number | undefined {
  const size = Number.isInteger(given) ? (given as number) : Number.parseInt(given as string, 10);
  if (size > LARGEST_READ && size > state.highWaterMark) throw errors().outOfRange('size', '<= 1GiB', size);
  if (size > state.highWaterMark) state.highWaterMark = 2 ** (32 - Math.clz32(size - 1));
  return Number.isNaN(size) ? undefined : size;
}

export function read(this: Readable, size?: number): Chunk {
  const state = this._readableState;
  if (size !== undefined && size !== 0) size = requestedSize(state, size);
  if (size !== 0) {
    state.emittedReadable = false;
    if (state.endUnannounced) state.endUnannounced = false;
  } else if (state.needReadable && (state.ended || state.length >= (state.highWaterMark || 1))) {
    if (state.length === 0) endSoon(this, state);
    else announceSoon(this, state);
    return null;
  }

  let count = size === 0 ? 0 : available(state, size);
  if (state.ended) {
    if (count === 0) {
      if (state.length === 0) endSoon(this, state);
      return null;
    }
  } else if (!state.reading && state.constructed && !state.destroyed && !state.errored) {
    if (state.needReadable || state.length === 0 || state.length - count < state.highWaterMark) {
      state.reading = state.sync = true;
      if (state.length === 0) state.needReadable = true;
      try {
        this._read(state.highWaterMark);
      } catch (error) {
        fail(this, error as Failure);
      }
      state.sync = false;
      if (!state.reading) count = available(state, size);
    }
  }

  const chunk = count > 0 ? take(state, count) : null;
  if (chunk === null) {
    count = 0;
    if (state.length <= state.highWaterMark) state.needReadable = true;
  } else {
    state.length -= count;
    state.awaitDrainWriters?.clear();
  }
  if (state.length === 0) {
    if (!state.ended) state.needReadable = true;
    else if (count !== size) endSoon(this, state);
  }
  if (chunk !== null && !state.errorEmitted && !state.closeEmitted) {
    state.dataEmitted = true;
    this.emit('data', chunk);
  }
  return chunk;
}

// --- The end ---

function endSoon(stream: Readable, state: ReadableState): void {
  if (state.endEmitted || (state.endScheduled && !isClassic)) return;
  state.endScheduled = true;
  nextTick(end, stream, state);
}

/** Since it was scheduled, the stream may have failed or had a chunk put back. */
function end(stream: StreamLike, state: ReadableState): void {
  state.endScheduled = false;
  if (state.errored || state.closeEmitted || state.endEmitted || state.length > 0) return;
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
