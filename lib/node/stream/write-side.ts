/** The writable side of a stream: its end, and the rare cases that src/api/streams/stream_writing.c leaves to script. */
import { Buffer } from '../buffer';
import { classic, errors, getDefaultHighWaterMark, isClassic, native, Side, toBuffer } from './base';
import { fail } from './lifecycle';
import type { Chunk, Done, Failure, StreamLike, StreamOptions } from './types';
import type { Writable } from './writable';

const { nextTick } = binding('loop');

const noCallback: Done = () => {};

export interface Write {
  chunk: Chunk;
  encoding: string;
  callback: Done;
}

export class WritableState extends Side {
  declare finalCalled: boolean;
  declare prefinished: boolean;
  declare finished: boolean;
  /** Those that were passed to `end()`. */
  declare endCallbacks: Done[] | null;
  /** False on a duplex that has no such side. */
  declare writable: boolean | undefined;

  constructor(options?: StreamOptions, _stream?: unknown, isDuplex?: boolean) {
    super(getDefaultHighWaterMark());
    if (!options) return;
    const own = isDuplex ? options : undefined;
    this.configure(options, own?.writableObjectMode, own?.writableHighWaterMark, 'writableHighWaterMark');
    if (options.decodeStrings === false) this.decodeStrings = false;
  }

  getBuffer(): Write[] {
    const values = this.copyQueue();
    return Array.from({ length: this.bufferedRequestCount }, (_, index) => {
      const [chunk, encoding, callback] = values.slice(index * 3, index * 3 + 3);
      return { chunk, encoding, callback: callback ?? noCallback };
    });
  }

  get buffered(): Write[] {
    return this.getBuffer();
  }

  get bufferedRequestCount(): number {
    return this.queued / 3;
  }
}

Object.assign(WritableState.prototype, { finalCalled: false, prefinished: false, finished: false, endCallbacks: null });

function takeWrite(state: WritableState): Write {
  return { chunk: state.dequeue(), encoding: state.dequeue(), callback: state.dequeue() ?? noCallback };
}

/** The chunk and the encoding, as `_write` is to get them. */
function toWrite(_stream: Writable, state: WritableState, chunk: unknown, encoding?: string): [Chunk, string] {
  const isText = typeof chunk === 'string';
  if (chunk === null) throw errors().nullValue();
  if (!encoding) encoding = state.defaultEncoding;
  else if (encoding === 'buffer' ? isText : !Buffer.isEncoding(encoding)) throw errors().unknownEncoding(encoding);
  if (isText) return state.decodeStrings ? [Buffer.from(chunk, encoding), 'buffer'] : [chunk, encoding];
  if (ArrayBuffer.isView(chunk)) return [chunk instanceof Buffer ? chunk : toBuffer(chunk), 'buffer'];
  throw errors().badChunk(chunk);
}

function refuseWrite(stream: Writable, state: WritableState, callback: Done | null): Error {
  const refusal = state.ending ? errors().writeAfterEnd() : errors().destroyed('write');
  if (isClassic) fail(stream, refusal);
  if (callback) nextTick(callback, refusal);
  if (!isClassic) fail(stream, refusal, true);
  return refusal;
}

/** Passes all that is queued to `_writev`. */
function writeTogether(stream: Writable, state: WritableState): void {
  const writes: Write[] = [];
  const callbacks: Done[] = [];
  let allBuffers = true;
  for (let count = state.bufferedRequestCount; count > 0; count--) {
    const write = takeWrite(state);
    writes.push(write);
    if (write.callback !== noCallback) callbacks.push(write.callback);
    allBuffers &&= write.encoding === 'buffer';
  }
  const callAll: Done = (error) => {
    for (const callback of callbacks) callback(error);
  };
  state.pendingcb -= writes.length - 1;
  state.writelen = state.length;
  state.writecb = callbacks.length > 0 ? callAll : null;
  state.writing = state.sync = true;
  stream._writev?.(Object.assign(writes, { allBuffers }), state.onwrite);
  state.sync = false;
}

/** `_write` has called back twice, or with an error, or on Node 10. */
function afterOddWrite(
  stream: StreamLike,
  state: WritableState,
  isFirst: boolean,
  given: Done | null,
  error: Failure,
): void {
  const callback = given ?? noCallback;
  if (!isFirst) {
    fail(stream, errors().multipleCallback());
    return;
  }
  if (isClassic) {
    classic().afterWrite(stream, state, callback, error);
    return;
  }
  const report = () => {
    state.pendingcb--;
    callback(error);
    failQueued(stream, state);
    fail(stream, error);
  };
  state.errored ||= error;
  if (stream._readableState) stream._readableState.errored ||= error;
  if (state.sync) nextTick(report);
  else report();
}

/** Tells all who wait that their writes will not happen. */
export function failQueued(_stream: Writable, state: WritableState): void {
  if (state.writing) return;
  while (state.queued > 0) {
    const { chunk, callback } = takeWrite(state);
    state.length -= state.objectMode ? 1 : chunk.length;
    if (callback !== noCallback) callback(state.errored ?? errors().destroyed('write'));
  }
  if (state.endCallbacks) callEndCallbacks(state, state.errored ?? errors().destroyed('end'));
}

// --- From end() to `finish` ---

function callEndCallbacks(state: WritableState, error: Failure): void {
  const callbacks = state.endCallbacks;
  if (!callbacks) return;
  state.endCallbacks = null;
  for (const callback of callbacks) callback(error);
}

export function isWrittenOut(state: WritableState): boolean {
  const isQueueEmpty = state.queued === 0 && !state.bufferProcessing;
  return state.ending && state.length === 0 && !state.writing && isQueueEmpty && state.constructed && !state.finished;
}

function canFinish(state: WritableState): boolean {
  return isWrittenOut(state) && !state.destroyed && !state.errored && !state.errorEmitted && !state.closeEmitted;
}

function runFinal(stream: Writable, state: WritableState): void {
  const finalized: Done = (error) => {
    if (state.prefinished) return fail(stream, error ?? errors().multipleCallback());
    state.pendingcb--;
    if (error) {
      callEndCallbacks(state, error);
      fail(stream, error, state.sync);
    } else if (canFinish(state)) {
      prefinish(stream, state);
      state.pendingcb++;
      nextTick(() => {
        state.pendingcb--;
        finish(stream, state);
      });
    }
  };
  state.pendingcb++;
  state.sync = true;
  try {
    stream._final?.(finalized);
  } catch (error) {
    finalized(error as Failure);
  }
  state.sync = false;
}

function prefinish(stream: Writable, state: WritableState): void {
  state.prefinished = true;
  stream.emit('prefinish');
}

export function tryToFinish(stream: Writable, state: WritableState, inTick: boolean): void {
  if (isClassic) {
    classic().tryToFinish(stream, state);
    return;
  }
  if (!canFinish(state)) return;
  if (!state.finalCalled && !state.prefinished) {
    state.finalCalled = true;
    if (typeof stream._final === 'function') runFinal(stream, state);
    else prefinish(stream, state);
  }
  if (state.pendingcb !== 0) return;
  state.pendingcb++;
  if (inTick) nextTick(finishIfAble, stream, state);
  else finishIfAble(stream, state);
}

function finishIfAble(stream: Writable, state: WritableState): void {
  state.pendingcb--;
  if (canFinish(state)) finish(stream, state);
}

export function finish(stream: StreamLike, state: WritableState): void {
  state.finished = true;
  callEndCallbacks(state, null);
  stream.emit('finish');
  callEndCallbacks(state, null);
  const input = stream._readableState;
  const isInputDone = !input || (input.autoDestroy && (input.endEmitted || input.readable === false));
  if (state.autoDestroy && isInputDone) stream.destroy();
}

native.connect({
  toWrite,
  refuseWrite,
  writeTogether,
  afterOddWrite,
  failQueued,
  tryToFinish,
  abandonWrite: (_stream: Writable, state: WritableState) => state.onwrite(errors().destroyed('write')),
});
