/**
 * Where Node 10's streams take another course altogether: after a write, at the end of the writes, in a transform and in
 * a pipeline. Smaller differences are marked by `isClassic` where they arise.
 */
import { native } from './base';
import { fail } from './lifecycle';
import type { Transform } from './transform';
import type { Chunk, Done, Failure, StreamLike } from './types';
import type { Writable } from './writable';
import { finish, isWrittenOut, type WritableState } from './write-side';

const { nextTick } = binding('loop');

/** Every write takes a tick of its own if it finished at once, and a failure does not stop those after it. */
export function afterWrite(stream: Writable, state: WritableState, callback: Done, error: Failure): void {
  const { sync } = state;
  const soon = (action: () => void) => (sync ? nextTick(action) : action());
  if (error) {
    state.pendingcb--;
    soon(() => callback(error));
    state.errorEmitted = true;
    if (sync) nextTick(tryToFinish, stream, state);
    fail(stream, error);
    if (!sync) tryToFinish(stream, state);
    return;
  }
  const wasLast = isWrittenOut(state) || state.destroyed;
  native.writeQueued(stream, state);
  soon(() => {
    if (!wasLast && state.needDrain && state.length === 0) {
      state.needDrain = false;
      stream.emit('drain');
    }
    state.pendingcb--;
    callback();
    tryToFinish(stream, state);
  });
}

/** The callback of the first `end` is one more listener of `finish`. That of a later one is dropped. */
export function afterEnd(stream: Writable, wasEnding: boolean, callback: Done): void {
  if (wasEnding) return;
  if (stream._writableState.finished) nextTick(callback);
  else stream.once('finish', callback);
}

/** `destroy` emits each error that it is given, but only the first if the stream is writable. */
export function emitErrorSoon(stream: StreamLike, error: Failure): void {
  const output = stream._writableState;
  if (output?.errorEmitted) return;
  if (output) output.errorEmitted = true;
  nextTick(() => stream.emit('error', error));
}

/** `_final` waits for a tick, but `finish` does not. */
export function tryToFinish(stream: StreamLike, state: WritableState): void {
  if (!isWrittenOut(state)) return;
  const prefinish = () => {
    state.prefinished = true;
    stream.emit('prefinish');
  };
  const finalized: Done = (error) => {
    state.pendingcb--;
    if (error) fail(stream, error);
    prefinish();
    tryToFinish(stream, state);
  };
  if (!state.finalCalled) {
    state.finalCalled = true;
    if (typeof stream._final !== 'function' || state.destroyed) {
      prefinish();
    } else {
      state.pendingcb++;
      nextTick(() => stream._final(finalized));
    }
  }
  if (state.pendingcb === 0 && !state.finished) finish(stream, state);
}

const kWaiting = Symbol('kWaiting');
const kWanted = Symbol('kWanted');

type ClassicTransform = Transform & { [kWaiting]?: () => void; [kWanted]?: boolean };

function transformIfWanted(stream: ClassicTransform, isWanted?: boolean): void {
  const input = stream._readableState;
  if (isWanted || input.needReadable || input.length < input.highWaterMark) stream._read(input.highWaterMark);
}

/** A chunk waits untransformed until the readable side has room, and flushing follows `prefinish`. */
export const transformMembers = {
  _final: undefined,

  _write(this: ClassicTransform, chunk: Chunk, encoding: string, done: Done): void {
    this[kWaiting] = () => {
      this._transform(chunk, encoding, (error, output) => {
        if (output !== undefined && output !== null) {
          this[kWanted] = false;
          this.push(output);
        }
        done(error);
        this._readableState.reading = false;
        transformIfWanted(this);
      });
    };
    transformIfWanted(this, this[kWanted]);
  },

  _read(this: ClassicTransform): void {
    const waiting = this[kWaiting];
    this[kWaiting] = undefined;
    if (waiting) waiting();
    else this[kWanted] = true;
  },
};

/** For Node streams alone. It calls back as soon as the last one is done, and destroys the others with no error. */
export function pipeline(streams: StreamLike[], callback: (error: Failure, value: unknown) => void): StreamLike {
  const { finished }: typeof import('./finished') = require('./finished');
  const { isClientRequest }: typeof import('./status') = require('./status');
  const open = new Set(streams);
  let firstError: Failure;
  for (const [index, stream] of streams.entries()) {
    const isLast = index === streams.length - 1;
    stream.on('close', () => open.delete(stream));
    finished(stream, { readable: !isLast, writable: index > 0 }, (error) => {
      firstError ||= error;
      if (!error) open.delete(stream);
      if (!error && !isLast) return;
      for (const each of open) if (open.delete(each)) each[isClientRequest(each) ? 'abort' : 'destroy']?.();
      if (isLast) callback(firstError, undefined);
    });
  }
  return streams.reduce((source, sink) => source.pipe(sink));
}
