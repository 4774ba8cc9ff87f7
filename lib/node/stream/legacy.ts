/** Streams of the oldest kind, which only emit `data` and `end`. */
import { fail } from './base';
import { Listeners } from '../events/listeners';
import { Readable } from './readable';
import { destroyStream } from './status';
import type { Chunk, Failure, Sink, StreamLike, StreamOptions } from './types';

/** `Stream#pipe`. */
export function pipeEvents(source: StreamLike, destination: Sink, ends: boolean): void {
  const listeners = new Listeners();
  listeners.add(source, 'data', (chunk: Chunk) => {
    if (destination.writable && destination.write(chunk) === false) source.pause?.();
  });
  listeners.add(destination, 'drain', () => source.readable && source.resume?.());
  if (ends && !destination._isStdio) {
    let isOver = false;
    for (const [type, method] of Object.entries({ end: 'end', close: 'destroy' } as const)) {
      listeners.add(source, type, () => {
        if (isOver) return;
        isOver = true;
        destination[method]?.();
      });
    }
  }
  for (const stream of [source, destination]) {
    const failed = (error: Failure) => {
      listeners.removeAll();
      if (!stream._events?.error) stream.emit('error', error);
    };
    listeners.add(stream, 'error', failed, 'prependListener');
    listeners.add(stream, 'close', () => listeners.removeAll());
  }
  listeners.add(source, 'end', () => listeners.removeAll());
  destination.emit('pipe', source);
}

/** Feeds `stream` from `source`, and lends it those of the source's own methods that it lacks. */
export function wrap(stream: Readable, source: StreamLike): void {
  let isPaused = false;
  source.on('data', (chunk: Chunk) => {
    if (stream.push(chunk) || !source.pause) return;
    isPaused = true;
    source.pause();
  });
  source.on('end', () => stream.push(null));
  source.on('error', (error: Failure) => fail(stream, error));
  for (const type of ['close', 'destroy']) source.on(type, () => stream.destroy());
  stream._read = () => {
    if (!isPaused || !source.resume) return;
    isPaused = false;
    source.resume();
  };
  for (const name of Object.keys(source)) {
    const method: unknown = Reflect.get(stream, name) === undefined && Reflect.get(source, name);
    if (typeof method === 'function') Reflect.set(stream, name, method.bind(source));
  }
}

export function newWrapper(source: StreamLike, options?: StreamOptions): Readable {
  const objectMode = source.readableObjectMode ?? source.objectMode ?? true;
  const destroy: StreamOptions['destroy'] = (error, done) => {
    destroyStream(source, error);
    done(error);
  };
  return new Readable({ objectMode, ...options, destroy }).wrap(source);
}
