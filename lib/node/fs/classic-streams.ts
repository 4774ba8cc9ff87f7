/**
 * File streams on Node 10. They open at once, with no `_construct` to hold reads and writes back, and a failure closes the
 * file without an event.
 */
import type { Done, Failure, StreamLike } from '../stream/types';

const isOpen = (stream: StreamLike) => typeof stream.fd === 'number';

export function begin(stream: StreamLike, open: (this: StreamLike, done: Done) => void): void {
  const state = stream._readableState ?? stream._writableState;
  Object.defineProperty(stream, 'autoClose', { value: state.autoDestroy, writable: true, enumerable: true });
  state.autoDestroy = state.emitClose = false;
  if (stream._readableState) stream.on('end', () => stream.autoClose && stream.destroy());
  if (isOpen(stream)) return;
  if (typeof stream.open === 'function') {
    stream.open();
    return;
  }
  open.call(stream, (error) => {
    if (error && stream.autoClose) stream.destroy();
    if (error) stream.emit('error', error);
  });
}

function waitForFile(prototype: StreamLike, name: string): void {
  const method = prototype[name];
  prototype[name] = function (this: StreamLike, ...args: unknown[]) {
    if (isOpen(this)) method.apply(this, args);
    else this.once('open', () => method.apply(this, args));
  };
}

export function adapt(reading: StreamLike, writing: StreamLike): void {
  const close = reading._destroy;
  for (const prototype of [reading, writing]) {
    prototype._construct = undefined;
    prototype._destroy = function (this: StreamLike, reason: Failure, done: Done) {
      close.call(this, reason, (error: Failure) => {
        done(error);
        if (!error) this.emit('close');
      });
    };
    waitForFile(prototype, '_destroy');
  }
  waitForFile(reading, '_read');
  for (const name of ['_write', '_writev']) waitForFile(writing, name);
  writing._final = function (this: StreamLike, done: Done) {
    if (this.autoClose) this.destroy();
    done();
  };
}
