/** Writes the values of an iterable to a stream, with back-pressure. Each function calls `done` once. */
import { errors } from './base';
import { finished } from './finished';
import { Slot } from '../events/listeners';
import type { Done, Failure, StreamLike } from './types';

/** The engine's `for await` calls `return` on the way out of a failure, but does not wait for it. This keeps its result. */
class Closable {
  closing: unknown;
  readonly values: StreamLike;

  constructor(source: StreamLike) {
    const open = () => {
      const iterator = source[Symbol.asyncIterator]();
      return { next: () => iterator.next(), return: () => (this.closing = iterator.return?.()) ?? {} };
    };
    this.values = source[Symbol.asyncIterator] ? { [Symbol.asyncIterator]: open } : source;
  }
}

export async function pumpToNode(source: StreamLike, sink: StreamLike, ends: boolean, done: Done): Promise<void> {
  const input = new Closable(source);
  let failure: Failure;
  const sleeper = new Slot();
  const wake: Done = (error) => {
    failure = error || failure;
    sleeper.release();
  };
  const news = () =>
    new Promise<void>((resolve, reject) => {
      sleeper.held = () => (failure ? reject(failure) : resolve());
      if (failure) sleeper.release();
    });

  sink.on('drain', wake);
  const stopWatching = finished(sink, { readable: false }, wake);
  try {
    if (sink.writableNeedDrain) await news();
    for await (const chunk of input.values) if (!sink.write(chunk)) await news();
    if (ends) {
      sink.end();
      await news();
    }
    done();
  } catch (error) {
    try {
      if (input.closing) await input.closing;
    } catch {
      // The error that stopped the loop is the one to report.
    }
    done(errors().combine(failure, error as Failure));
  }
  stopWatching();
  sink.off('drain', wake);
}

export async function pumpToWeb(source: StreamLike, sink: StreamLike, ends: boolean, done: Done): Promise<void> {
  const writer = sink.getWriter();
  const input = new Closable(source);
  let failure: unknown;
  try {
    for await (const chunk of input.values) {
      await writer.ready;
      // A failed write shows in the next `ready`.
      writer.write(chunk).catch(() => {});
    }
    await writer.ready;
    if (ends) await writer.close();
  } catch (error) {
    failure = error;
    try {
      if (input.closing) await Promise.allSettled([input.closing]);
      await writer.abort(error);
    } catch (abortError) {
      failure = abortError;
    }
  }
  done(failure as Failure);
}
