/** Writes the values of an iterable to a stream, with back-pressure. Each function calls `done` once. */
import { AsyncLoop } from '../../base/async-loop';
import { errors } from './base';
import { finished } from './finished';
import { Slot } from '../events/listeners';
import type { Done, Failure, Sink, Values, WebSink } from './types';

export async function pumpToNode(source: Values, sink: Sink, ends: boolean, done: Done): Promise<void> {
  const input = new AsyncLoop(source);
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
    for await (const chunk of input.values) {
      input.enter();
      if (!sink.write(chunk)) await news();
    }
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

export async function pumpToWeb(source: Values, sink: WebSink, ends: boolean, done: Done): Promise<void> {
  const writer = sink.getWriter();
  const input = new AsyncLoop(source);
  let failure: unknown;
  try {
    for await (const chunk of input.values) {
      input.enter();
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
