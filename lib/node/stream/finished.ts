/** `stream.finished`: one callback for whichever way a stream comes to an end. */
import { validateFunction } from '../../base/validate';
import { checkStream, onAbort, signalOf } from './abort';
import { errors, rules } from './base';
import { Listeners } from '../events/listeners';
import * as status from './status';
import type { Done, Failure, MessageLike, Signal, StreamLike } from './types';

const loop = binding('loop');

/** An option of the library's own: a stream that is over already is reported with no tick. */
export const AT_ONCE = Symbol('at once');

export interface FinishedOptions {
  [AT_ONCE]?: boolean;
  /** Which sides to wait for; by default those that the stream has. */
  readable?: boolean;
  writable?: boolean;
  error?: boolean;
  signal?: Signal;
  cleanup?: boolean;
}

function errorOf(stream: StreamLike): Failure {
  const error =
    stream.writableErrored ||
    stream._writableState?.errored ||
    stream.readableErrored ||
    stream._readableState?.errored;
  return error && (error as unknown) !== true ? error : null;
}

function isClosed(stream: MessageLike): boolean {
  if (typeof stream.closed === 'boolean') return stream.closed;
  return !!(stream._writableState?.closed || stream._readableState?.closed || (stream.setHeader && stream._closed));
}

function willClose(stream: MessageLike): boolean {
  const state = stream._writableState || stream._readableState;
  if (!state) return rules.messagesClose && typeof stream._sent100 === 'boolean';
  return !!state.autoDestroy && !!state.emitClose && state.closed === false;
}

class Watch extends Listeners {
  readonly #stream: MessageLike;
  readonly #wantsEnd: boolean;
  readonly #wantsFinish: boolean;
  #hasEnd: boolean;
  #hasFinish: boolean;
  /** A `close` will follow the sides that are watched, and is the better moment to report. */
  #waitsForClose: boolean;

  constructor(stream: MessageLike, options: FinishedOptions) {
    super();
    const readable = status.hasReadableSide(stream);
    const writable = status.hasWritableSide(stream);
    this.#stream = stream;
    this.#wantsEnd = options.readable ?? readable;
    this.#wantsFinish = options.writable ?? writable;
    this.#hasEnd = status.isReadOut(stream);
    this.#hasFinish = status.isWrittenOut(stream);
    this.#waitsForClose = willClose(stream) && readable === this.#wantsEnd && writable === this.#wantsFinish;
  }

  #verdictAtClose(): Failure {
    const stream = this.#stream;
    const canPause = stream.pause && stream.resume && status.hasReadableSide(stream);
    const lacksEnd = this.#wantsEnd && !this.#hasEnd && canPause && !status.isReadOut(stream);
    const lacksFinish = this.#wantsFinish && !this.#hasFinish && !status.isWrittenOut(stream);
    return errorOf(stream) ?? (lacksEnd || lacksFinish ? errors().prematureClose() : null);
  }

  /** The error, or `null`, if no event is left to wait for. Otherwise `undefined`. */
  verdictNow(): Failure {
    const stream = this.#stream;
    const { _readableState: input, _writableState: output } = stream;
    if (isClosed(stream)) return this.#verdictAtClose();
    if (input?.errorEmitted || output?.errorEmitted) return this.#waitsForClose ? undefined : errorOf(stream);
    const { isReadable, isWritable } = status;
    const wroteAll = !this.#wantsEnd && !output?.pendingcb && (this.#hasFinish || isWritable(stream) === false);
    const readAll = !this.#wantsFinish && (this.#hasEnd || isReadable(stream) === false);
    const isOver =
      (wroteAll && (!this.#waitsForClose || isReadable(stream))) ||
      (readAll && (!this.#waitsForClose || isWritable(stream))) ||
      (input && stream.req && stream.aborted);
    return isOver ? errorOf(stream) : undefined;
  }

  listen(hearsErrors: boolean, report: Done): void {
    const stream = this.#stream;
    const sideDone = (otherIsOpen: boolean | undefined, wantsOther: boolean, hasOther: boolean) => {
      if (stream.destroyed) this.#waitsForClose = false;
      if (wantsOther ? hasOther && !this.#waitsForClose : otherIsOpen || !this.#waitsForClose) report();
    };
    const ended = () => {
      this.#hasEnd = true;
      sideDone(stream.writable, this.#wantsFinish, this.#hasFinish);
    };
    const finished = () => {
      this.#hasFinish = true;
      sideDone(stream.readable, this.#wantsEnd, this.#hasEnd);
    };
    const closed = () => report(this.#verdictAtClose());

    if (status.isClientRequest(stream)) {
      const started = () => this.add(stream.req as StreamLike, 'finish', finished);
      this.add(stream, 'complete', finished);
      if (!this.#waitsForClose) this.add(stream, 'abort', closed);
      if (stream.req) started();
      else this.add(stream, 'request', started);
    } else if (this.#wantsFinish && !stream._writableState) {
      for (const type of ['end', 'close']) this.add(stream, type, () => void (stream.writable || finished()));
    }
    if (!this.#waitsForClose && typeof stream.aborted === 'boolean') this.add(stream, 'aborted', closed);
    this.add(stream, 'end', ended);
    this.add(stream, 'finish', finished);
    if (hearsErrors) this.add(stream, 'error', report);
    this.add(stream, 'close', closed);
  }
}

/** Returns a function that removes the listeners, which otherwise stay to swallow late errors. */
export function finished(stream: object, callback: Done): () => void;
export function finished(stream: object, options: FinishedOptions | null | undefined, callback: Done): () => void;
export function finished(stream: object, ...rest: unknown[]): () => void {
  const options = ((rest.length > 1 ? rest[0] : undefined) ?? {}) as FinishedOptions;
  let callback = rest[rest.length > 1 ? 1 : 0] as Done | null;
  const signal = signalOf(options);
  validateFunction(callback, 'callback');
  const isNode = status.isNodeStream(stream);
  if (!isNode) checkStream(status.isWebPair(stream) ? undefined : stream);

  const { context } = loop;
  let forgetSignal: (() => void) | undefined;
  const report: Done = (error) => {
    const waiting = callback;
    if (!waiting) return;
    callback = null;
    forgetSignal?.();
    const outer = loop.context;
    loop.context = context ?? outer;
    try {
      Reflect.apply(waiting, stream, error ? [error] : []);
    } finally {
      loop.context = outer;
    }
  };

  const watch = isNode ? new Watch(stream, options) : undefined;
  let verdict = watch?.verdictNow();
  if (verdict !== undefined && options.error !== false) watch?.add(stream as StreamLike, 'error', () => {});
  if (verdict === undefined && signal?.aborted) verdict = errors().aborted(signal);
  if (verdict !== undefined) {
    if (options[AT_ONCE]) report(verdict);
    else loop.nextTick(report, verdict);
  } else {
    const reportSoon: Done = (error) => loop.nextTick(report, error);
    if (watch) watch.listen(options.error !== false, report);
    else require<typeof import('../../web/streams')>('../../web/streams').whenClosed(stream, reportSoon);
    forgetSignal =
      signal &&
      onAbort(signal, () => {
        watch?.removeAll();
        report(errors().aborted(signal));
      });
  }
  return () => {
    callback = null;
    watch?.removeAll();
  };
}

/** `await using`: destroys the stream, as aborted unless it `isDone`, and waits for it to close. */
export async function dispose(stream: StreamLike, isDone: boolean): Promise<void> {
  const reason = stream.destroyed || isDone ? null : errors().aborted();
  if (!stream.destroyed) stream.destroy?.(reason);
  await new Promise((resolve, reject) => {
    finished(stream, (error) => (error && error !== reason ? reject(error) : resolve(null)));
  });
}
