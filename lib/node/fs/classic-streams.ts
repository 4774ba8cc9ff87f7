/**
 * File streams on Node 10. They open at once, with no `_construct` to hold reads and writes back, and a failure closes the
 * file without an event.
 */
import type { Readable } from '../stream/readable';
import type { Done, Failure, StreamLike } from '../stream/types';
import type { FileStream } from './streams';

type Stream = StreamLike &
  FileStream &
  Pick<Readable, '_destroy' | '_construct'> & { destroy(): unknown; _final?(done: Done): void };

const isOpen = (stream: Stream) => typeof stream.fd === 'number';

export function closeAfterFailure(stream: Stream): void {
  if (stream.autoClose) stream.destroy();
}

export function begin(stream: Stream, open: (this: Stream, done: Done) => void): void {
  const state = (stream._readableState ?? stream._writableState) as StreamSide;
  Object.defineProperty(stream, 'autoClose', { value: state.autoDestroy, writable: true, enumerable: true });
  state.autoDestroy = state.emitClose = false;
  if (stream._readableState) stream.on('end', () => stream.autoClose && stream.destroy());
  if (isOpen(stream)) return;
  if (typeof stream.open === 'function') {
    stream.open();
    return;
  }
  open.call(stream, (error) => {
    if (error) closeAfterFailure(stream);
    if (error) stream.emit('error', error);
  });
}

function waitForFile(prototype: Stream, name: string): void {
  const method = Reflect.get(prototype, name);
  Reflect.set(prototype, name, function (this: Stream, ...args: unknown[]) {
    if (isOpen(this)) method.apply(this, args);
    else this.once('open', () => method.apply(this, args));
  });
}

export function adapt(reading: Stream, writing: Stream): void {
  const close = reading._destroy;
  for (const prototype of [reading, writing]) {
    prototype._construct = undefined;
    prototype._destroy = function (this: Stream, reason: Failure, done: Done) {
      close.call(this, reason, (error: Failure) => {
        done(error);
        if (!error) this.emit('close');
      });
    };
    waitForFile(prototype, '_destroy');
  }
  waitForFile(reading, '_read');
  for (const name of ['_write', '_writev']) waitForFile(writing, name);
  writing._final = function (this: Stream, done: Done) {
    if (this.autoClose) this.destroy();
    done();
  };
}
