/** The writable side of a stream: its queue of writes, their callbacks, and the steps from `end()` to `finish`. */
import { classic, defineDefaults, errors, getDefaultHighWaterMark, isClassic, Side } from './base';
import { fail } from './lifecycle';
import type { Chunk, Done, Failure, StreamLike, StreamOptions } from './types';
import type { Writable } from './writable';

const { nextTick } = binding('loop');

const COMPACT_AFTER = 256;

export const noCallback: Done = () => {};

export interface Write {
  chunk: Chunk;
  encoding: string;
  callback: Done;
}

/** Writes that finished at once and share a callback also share the tick that calls it. */
interface Batch {
  callback: Done;
  count: number;
}

export class WritableState extends Side {
  declare decodeStrings: boolean;
  /** The writes from `bufferedIndex` on wait for their turn. `null` if there are none. */
  declare queue: Write[] | null;
  declare bufferedIndex: number;
  declare bufferProcessing: boolean;
  declare corked: number;
  /** A `_write` has yet to call back. `writelen` and `writecb` are that write's. */
  declare writing: boolean;
  declare writelen: number;
  declare writecb: Done | null;
  declare onwrite: Done;
  /** How many callbacks must run before `finish`. */
  declare pendingcb: number;
  declare batch: Batch | null;
  declare afterWriteScheduled: boolean;
  declare needDrain: boolean;
  declare ending: boolean;
  declare finalCalled: boolean;
  declare prefinished: boolean;
  declare finished: boolean;
  /** Those that were passed to `end()`. */
  declare endCallbacks: Done[] | null;
  /** False on a duplex that has no such side. */
  declare writable: boolean | undefined;

  constructor(options: StreamOptions | undefined, stream: Writable, isDuplex?: boolean) {
    super();
    this.highWaterMark = getDefaultHighWaterMark();
    this.length = 0;
    this.pendingcb = 0;
    this.onwrite = (error) => written(stream, this, error);
    if (!options) return;
    const own = isDuplex ? options : undefined;
    this.configure(options, own?.writableObjectMode, own?.writableHighWaterMark, 'writableHighWaterMark');
    if (options.decodeStrings === false) this.decodeStrings = false;
  }

  getBuffer(): Write[] {
    return this.queue?.slice(this.bufferedIndex) ?? [];
  }

  get buffered(): Write[] {
    return this.queue ?? [];
  }

  get bufferedRequestCount(): number {
    return this.buffered.length - this.bufferedIndex;
  }
}

defineDefaults(WritableState.prototype, {
  decodeStrings: true,
  queue: null,
  bufferedIndex: 0,
  bufferProcessing: false,
  corked: 0,
  writing: false,
  writelen: 0,
  writecb: null,
  batch: null,
  afterWriteScheduled: false,
  needDrain: false,
  ending: false,
  finalCalled: false,
  prefinished: false,
  finished: false,
  endCallbacks: null,
});

/** Starts the write or queues it. Returns whether there is room for more. */
export function submit(stream: Writable, state: WritableState, chunk: Chunk, encoding: string, callback: Done): boolean {
  const size = state.objectMode ? 1 : chunk.length;
  state.pendingcb++;
  state.length += size;
  // Node 10 counts the chunk even if it is written at once.
  const wasFull = isClassic && state.length >= state.highWaterMark;
  if (wasFull) state.needDrain = true;
  if (state.writing || state.corked > 0 || state.errored || !state.constructed) {
    (state.queue ??= []).push({ chunk, encoding, callback });
  } else {
    begin(state, size, callback);
    stream._write(chunk, encoding, state.onwrite);
    state.sync = false;
  }
  if (isClassic) return !wasFull;
  if (state.length < state.highWaterMark || state.length === 0) return !state.destroyed && !state.errored;
  state.needDrain = true;
  return false;
}

function begin(state: WritableState, size: number, callback: Done): void {
  state.writelen = size;
  state.writecb = callback;
  state.writing = state.sync = true;
}

function clearQueue(state: WritableState): void {
  state.queue = null;
  state.bufferedIndex = 0;
}

function writeTogether(stream: Writable, state: WritableState): void {
  const writes = state.getBuffer();
  const callbacks = writes.map((write) => write.callback).filter((callback) => callback !== noCallback);
  const callAll: Done = (error) => {
    for (const callback of callbacks) callback(error);
  };
  state.pendingcb -= writes.length - 1;
  begin(state, state.length, callbacks.length > 0 ? callAll : noCallback);
  const allBuffers = writes.every((write) => write.encoding === 'buffer');
  stream._writev?.(Object.assign(writes, { allBuffers }), state.onwrite);
  state.sync = false;
  clearQueue(state);
}

/** Goes on for as long as the writes finish at once. */
function writeInTurn(stream: Writable, state: WritableState, queue: (Write | null)[]): void {
  let index = state.bufferedIndex;
  do {
    const { chunk, encoding, callback } = queue[index] as Write;
    queue[index++] = null;
    begin(state, state.objectMode ? 1 : chunk.length, callback);
    if (state.destroyed) state.onwrite(errors().destroyed('write'));
    else stream._write(chunk, encoding, state.onwrite);
    state.sync = false;
  } while (index < queue.length && !state.writing);
  if (index === queue.length) return clearQueue(state);
  if (index > COMPACT_AFTER && index * 2 >= queue.length) index -= queue.splice(0, index).length;
  state.bufferedIndex = index;
}

export function writeQueued(stream: Writable, state: WritableState): void {
  const { queue } = state;
  if (!queue || state.corked > 0 || state.bufferProcessing || state.destroyed || !state.constructed) return;
  state.bufferProcessing = true;
  if (stream._writev && queue.length - state.bufferedIndex > 1) writeTogether(stream, state);
  else writeInTurn(stream, state, queue);
  state.bufferProcessing = false;
}

function written(stream: Writable, state: WritableState, error: Failure): void {
  if (!state.writing) return fail(stream, errors().multipleCallback());
  const { sync } = state;
  const callback = state.writecb ?? noCallback;
  state.writing = false;
  state.writecb = null;
  state.length -= state.writelen;
  state.writelen = 0;
  if (isClassic) return classic().afterWrite(stream, state, callback, error);
  if (error) {
    const input = (stream as StreamLike)._readableState;
    state.errored ||= error;
    if (input) input.errored ||= error;
    if (sync) nextTick(afterFailedWrite, stream, state, callback, error);
    else afterFailedWrite(stream, state, callback, error);
    return;
  }
  if (state.queue) writeQueued(stream, state);
  if (!sync) {
    afterWrite(stream, state, callback, 1);
  } else if (callback !== noCallback) {
    joinBatch(stream, state, callback);
  } else if (!state.afterWriteScheduled && (state.objectMode || (state.needDrain && state.length === 0))) {
    // A write with no callback takes a tick only to emit `drain`, though in object mode Node always takes one.
    state.afterWriteScheduled = true;
    nextTick(afterWrite, stream, state, callback, 1);
  } else {
    state.pendingcb--;
    if (state.ending) tryToFinish(stream, state, true);
  }
}

function joinBatch(stream: Writable, state: WritableState, callback: Done): void {
  if (state.batch?.callback === callback) {
    state.batch.count++;
    return;
  }
  state.batch = { callback, count: 1 };
  state.afterWriteScheduled = true;
  nextTick(afterBatch, stream, state, state.batch);
}

function afterBatch(stream: Writable, state: WritableState, batch: Batch): void {
  state.batch = null;
  afterWrite(stream, state, batch.callback, batch.count);
}

function afterWrite(stream: Writable, state: WritableState, callback: Done, count: number): void {
  state.afterWriteScheduled = false;
  if (state.needDrain && state.length === 0 && !state.ending && !state.destroyed) {
    state.needDrain = false;
    stream.emit('drain');
  }
  for (; count > 0; count--) {
    state.pendingcb--;
    callback(null);
  }
  if (state.destroyed) failQueued(state);
  if (state.ending) tryToFinish(stream, state, true);
}

function afterFailedWrite(stream: Writable, state: WritableState, callback: Done, error: Failure): void {
  state.pendingcb--;
  callback(error);
  failQueued(state);
  fail(stream, error);
}

/** Tells all who wait that their writes will not happen. */
export function failQueued(state: WritableState): void {
  if (state.writing) return;
  for (let index = state.bufferedIndex; index < state.buffered.length; index++) {
    const { chunk, callback } = state.buffered[index];
    state.length -= state.objectMode ? 1 : chunk.length;
    if (callback !== noCallback) callback(state.errored ?? errors().destroyed('write'));
  }
  if (state.endCallbacks) callEndCallbacks(state, state.errored ?? errors().destroyed('end'));
  clearQueue(state);
}

// --- From end() to `finish` ---

function callEndCallbacks(state: WritableState, error: Failure): void {
  const callbacks = state.endCallbacks;
  if (!callbacks) return;
  state.endCallbacks = null;
  for (const callback of callbacks) callback(error);
}

export function isWrittenOut(state: WritableState): boolean {
  return state.ending && state.length === 0 && !state.writing && !state.queue && state.constructed && !state.finished;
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
  if (isClassic) return classic().tryToFinish(stream, state);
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
  if (!isClassic) callEndCallbacks(state, null);
  stream.emit('finish');
  callEndCallbacks(state, null);
  const input = stream._readableState;
  const isInputDone = !input || (input.autoDestroy && (input.endEmitted || input.readable === false));
  if (state.autoDestroy && isInputDone) stream.destroy();
}
