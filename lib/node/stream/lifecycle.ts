/** How a stream of any kind starts (`_construct`) and stops (`_destroy`, `error`, `close`). */
import { classic, errors, isClassic, type Side } from './base';
import type { Done, Failure, StreamLike } from './types';

const { nextTick } = binding('loop');

/** Holds the destruction that was asked for during `_construct`. */
const kDeferredDestroy = Symbol('kDeferredDestroy');

function recordError(stream: StreamLike, error: Failure): void {
  const { _readableState: input, _writableState: output } = stream;
  if (isClassic) return;
  if (input && !input.errored) input.errored = error;
  if (output && !output.errored) output.errored = error;
}

function mark(stream: StreamLike, flag: 'destroyed' | 'closed' | 'closeEmitted' | 'errorEmitted'): void {
  const { _readableState: input, _writableState: output } = stream;
  if (input) input[flag] = true;
  if (output) output[flag] = true;
}

function either(stream: StreamLike, flag: keyof Side): boolean {
  return stream._readableState?.[flag] || stream._writableState?.[flag];
}

function emitError(stream: StreamLike, error: Failure): void {
  if (either(stream, 'errorEmitted')) return;
  mark(stream, 'errorEmitted');
  stream.emit('error', error);
}

function emitClose(stream: StreamLike, error: Failure): void {
  if (error) emitError(stream, error);
  mark(stream, 'closeEmitted');
  if (either(stream, 'emitClose')) stream.emit('close');
}

function release(stream: StreamLike, reason: Failure, callback: Done | undefined): void {
  let isReleased = false;
  const released: Done = (error) => {
    if (isReleased) return;
    isReleased = true;
    if (error) recordError(stream, error);
    mark(stream, 'closed');
    if (isClassic && error && !callback) classic().emitErrorSoon(stream, error);
    if (isClassic) nextTick(emitClose, stream, null);
    if (typeof callback === 'function') callback(error);
    if (!isClassic) nextTick(emitClose, stream, error);
  };
  try {
    stream._destroy(reason || null, released);
  } catch (error) {
    released(error as Failure);
  }
}

export function destroy(this: StreamLike, error?: Failure, callback?: Done): StreamLike {
  if (either(this, 'destroyed')) {
    if (typeof callback === 'function') callback();
    else if (isClassic && error) classic().emitErrorSoon(this, error);
    return this;
  }
  if (error) recordError(this, error);
  mark(this, 'destroyed');
  if ((this._writableState || this._readableState).constructed) release(this, error, callback);
  else this[kDeferredDestroy] = { error, callback };
  return this;
}

/** For a socket that connects again. */
export function undestroy(this: StreamLike): void {
  const { _readableState: input, _writableState: output } = this;
  const fresh = { constructed: true, destroyed: false, closed: false, closeEmitted: false, errorEmitted: false };
  if (input) {
    const ended = input.readable === false;
    Object.assign(input, fresh, { errored: null, reading: false, ended, endEmitted: ended });
  }
  if (output) {
    const ended = output.writable === false;
    Object.assign(output, fresh, { errored: null, finalCalled: false, prefinished: false });
    output.ended = output.ending = output.finished = ended;
  }
}

/** Destroys the stream; or without `autoDestroy` only emits the error, in a tick if `later`. */
export function fail(stream: StreamLike, error: Failure, later?: boolean): void {
  if (either(stream, 'destroyed') && (!isClassic || either(stream, 'autoDestroy'))) return;
  if (either(stream, 'autoDestroy')) {
    stream.destroy(error);
  } else if (error && isClassic) {
    stream.emit('error', error);
  } else if (error) {
    recordError(stream, error);
    if (later) nextTick(emitError, stream, error);
    else emitError(stream, error);
  }
}

function setConstructed(stream: StreamLike, value: boolean): void {
  if (stream._readableState) stream._readableState.constructed = value;
  if (stream._writableState) stream._writableState.constructed = value;
}

/** Holds reads and writes back until `_construct` has called back, and then runs `start`. */
export function construct<Kind>(stream: StreamLike & Kind, start: (stream: Kind) => void): void {
  if (typeof stream._construct !== 'function') return;
  let answers = 0;
  const answered: Done = (error) => {
    if (answers++ > 0) return fail(stream, error ?? errors().multipleCallback());
    setConstructed(stream, true);
    const deferred = stream[kDeferredDestroy];
    if (deferred) release(stream, errors().combine(error, deferred.error), deferred.callback);
    else if (error) fail(stream, error, true);
    else if (!either(stream, 'destroyed')) start(stream);
  };
  setConstructed(stream, false);
  nextTick(() => {
    try {
      stream._construct((error: Failure) => nextTick(answered, error));
    } catch (error) {
      nextTick(answered, error as Failure);
    }
  });
}

/** `await using`: destroys the stream, as aborted unless it `isDone`, and waits for it to close. */
export async function dispose(stream: StreamLike, isDone: boolean): Promise<void> {
  const reason = stream.destroyed || isDone ? null : errors().aborted();
  if (!stream.destroyed) stream.destroy(reason);
  const { finished }: typeof import('./finished') = require('./finished');
  await new Promise((resolve, reject) => {
    finished(stream, (error) => (error && error !== reason ? reject(error) : resolve(null)));
  });
}
