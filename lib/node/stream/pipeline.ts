/** `stream.pipeline`: connects stages of any kind, and takes them all down when one fails. */
import { missingArgs } from '../../base/errors';
import { validateAbortSignal, validateFunction } from '../../base/validate';
import { newController, onAbort } from './abort';
import { rules } from './base';
import * as errors from './errors';
import { finished } from './finished';
import * as status from './status';
import type { Done, Failure, Signal, Sink, Source, StreamLike, Values, WebSink } from './types';

const { nextTick } = binding('loop');
const pumps = (): typeof import('./pump') => require('./pump');
const duplexFrom = (source: unknown) => require<typeof import('./duplex')>('./duplex').Duplex.from(source);

type PipelineCallback = (error: Failure, value?: unknown) => void;

export interface PipelineOptions {
  signal?: Signal;
  end?: boolean;
}

/** These only say that something else went wrong, so a later error replaces them. */
const isSymptom = (error: NonNullable<Failure>) =>
  error.code === 'ERR_STREAM_PREMATURE_CLOSE' || error.name === 'AbortError';

const outputOf = (stage: unknown) => (status.isWebPair(stage) ? stage.readable : stage);

async function* iterateForeign(stream: StreamLike): AsyncGenerator<unknown> {
  yield* require<typeof import('./iterate')>('./iterate').iterate(stream);
}

function asIterable(source: unknown): Values {
  if (status.isIterable(source)) return source;
  if (status.hasReadableSide(source)) return iterateForeign(source);
  throw errors.invalidArgType('val', ['Readable', 'Iterable', 'AsyncIterable'], source);
}

class Pipeline {
  readonly #callback: PipelineCallback;
  readonly #forgetSignal: (() => void) | undefined;
  /** Made only if a stage is a function, which is all that can see it. */
  #controller: ReturnType<typeof newController> | undefined;
  #destroyers: Done[] = [];
  /** They leave a last stage that is still readable as it was found. */
  #cleanups: (() => void)[] = [];
  #running = 0;
  #error: Failure;
  #value: unknown;
  #hasReported = false;

  constructor(callback: PipelineCallback, signal: Signal | undefined) {
    this.#callback = callback;
    this.#forgetSignal = signal && onAbort(signal, () => this.fail(errors.aborted(signal)));
  }

  fail(error: Failure): void {
    if (error && (!this.#error || isSymptom(this.#error))) this.#error = error;
    if (this.#error) this.#shutDown();
  }

  #shutDown(): void {
    while (this.#destroyers.length > 0) this.#destroyers.shift()?.(this.#error);
    this.#forgetSignal?.();
    this.#controller?.abort();
  }

  /** Counts one more thing to wait for, and returns the function that it calls. */
  #expect(): Done {
    this.#running++;
    return (error) => {
      const isLast = --this.#running === 0;
      this.fail(error);
      if (!isLast || this.#hasReported) return;
      this.#hasReported = true;
      this.#shutDown();
      if (!this.#error) for (const cleanup of this.#cleanups) cleanup();
      nextTick(this.#callback, this.#error, this.#value);
    };
  }

  #context(): { signal: Signal } {
    return { signal: (this.#controller ??= newController()).signal };
  }

  /** Has the stream destroyed with the pipeline, unless it is done by then. */
  #own(stream: StreamLike, readable: boolean, writable: boolean): () => void {
    let isDone = false;
    stream.on('close', () => (isDone = true));
    this.#destroyers.push((error) => {
      if (!isDone) status.destroyStream(stream, error || errors.destroyed('pipe'));
    });
    return finished(stream, { readable, writable }, (error) => (isDone = !error));
  }

  watch(stream: StreamLike, isFirst: boolean, isLast: boolean, ends: boolean): void {
    const failed: Done = (error) => void (error && !isSymptom(error) && this.fail(error));
    const disown = ends ? this.#own(stream, !isLast, !isFirst) : undefined;
    stream.on('error', failed);
    if (!isLast || !status.isReadable(stream)) return;
    this.#cleanups.push(() => {
      disown?.();
      stream.removeListener('error', failed);
    });
  }

  /** Each of the following takes a stage, and returns what the next one reads. */
  start(stage: unknown): unknown {
    if (typeof stage !== 'function') {
      return status.isIterable(stage) || status.hasReadableSide(stage) || status.isWebPair(stage)
        ? stage
        : duplexFrom(stage);
    }
    const source = stage(this.#context());
    if (!status.isIterable(source)) throw errors.badReturn('Iterable, AsyncIterable or Stream', 'source', source);
    return source;
  }

  call(source: unknown, stage: (source: Values, context: object) => unknown): unknown {
    return stage(asIterable(outputOf(source)), this.#context());
  }

  /** What a last function returns goes into a stream, since the pipeline must return one. */
  collect(result: unknown, ends: boolean): StreamLike {
    const { PassThrough }: typeof import('./transform') = require('./transform');
    const output = new PassThrough({ objectMode: true });
    const values = outputOf(result);
    if (status.isThenable(result)) {
      const done = this.#expect();
      const fulfilled = (value: unknown) => {
        this.#value = value;
        if (value !== undefined && value !== null) output.write(value);
        if (ends) output.end();
        nextTick(done);
      };
      result.then(fulfilled, (error) => {
        output.destroy(error);
        nextTick(done, error);
      });
    } else if (status.isAsyncIterable(values)) {
      pumps().pumpToNode(values, output, ends, this.#expect());
    } else {
      throw errors.badReturn('AsyncIterable or Promise', 'destination', result);
    }
    this.#cleanups.push(this.#own(output, false, true));
    return output;
  }

  connect(source: unknown, sink: unknown, isLast: boolean, ends: boolean): unknown {
    const isNode = status.hasReadableSide(source);
    if (!isNode && !status.isIterable(outputOf(source))) {
      const kinds = ['Readable', 'Iterable', 'AsyncIterable', 'ReadableStream', 'TransformStream'];
      throw errors.invalidArgType('val', kinds, source);
    }
    if (!status.isNodeStream(sink)) {
      const input = status.isWebPair(sink) ? sink.writable : (sink as WebSink);
      pumps().pumpToWeb(asIterable(outputOf(source)), input, ends, this.#expect());
    } else if (isNode) {
      const cleanup = this.#pipe(source, sink as Sink, ends);
      if (isLast && status.isReadable(sink)) this.#cleanups.push(cleanup);
    } else {
      pumps().pumpToNode(outputOf(source) as Values, sink as Sink, ends, this.#expect());
    }
    return sink;
  }

  #pipe(source: Source, sink: Sink, ends: boolean): () => void {
    const sourceDone = this.#expect();
    const sinkDone = this.#expect();
    let hasEnded = false;
    const end = () => {
      hasEnded = true;
      sink.end();
    };
    sink.on('close', () => void (hasEnded || this.fail(errors.prematureClose())));
    source.pipe(sink, { end: false });
    if (!ends) sinkDone();
    else if (status.hasEmittedEnd(source)) nextTick(end);
    else source.once('end', end);

    finished(source, { readable: true, writable: false }, (error) => {
      // Some sources close once they have pushed their last chunk, and still go on to emit `end`.
      const state = source._readableState;
      const willEnd =
        error?.code === 'ERR_STREAM_PREMATURE_CLOSE' && state?.ended && !state.errored && !state.errorEmitted;
      if (willEnd) source.once('end', sourceDone).once('error', sourceDone);
      else sourceDone(error);
    });
    return finished(sink, { readable: false, writable: true }, sinkDone);
  }
}

export function runPipeline(given: unknown[], callback: PipelineCallback, options?: PipelineOptions): unknown {
  const stages: unknown[] = given.length === 1 && Array.isArray(given[0]) ? given[0] : given;
  if (stages.length < 2) throw missingArgs('streams');
  const signal = options?.signal;
  validateAbortSignal(signal, 'options.signal');
  if (rules.pipeline && !options && stages.every(status.isNodeStream)) return rules.pipeline(stages, callback);
  const pipeline = new Pipeline(callback, signal);
  let output: unknown;
  for (let index = 0; index < stages.length; index++) {
    const stage = stages[index];
    const isLast = index === stages.length - 1;
    const ends = !isLast || options?.end !== false;
    if (status.isNodeStream(stage)) {
      const next = stages[index + 1] as StreamLike | undefined;
      if (next?.closed || next?.destroyed) throw errors.unableToPipe();
      pipeline.watch(stage, index === 0, isLast, ends);
    }
    if (index === 0) {
      output = pipeline.start(stage);
    } else if (typeof stage === 'function') {
      output = pipeline.call(output, stage as () => unknown);
      if (isLast) output = pipeline.collect(output, ends);
      else if (!status.isAsyncIterable(output))
        throw errors.badReturn('AsyncIterable', `transform[${index - 1}]`, output);
    } else {
      const isStream = status.isNodeStream(stage) || status.isWebStream(stage);
      output = isStream ? pipeline.connect(output, stage, isLast, ends) : duplexFrom(stage);
    }
  }
  if (signal?.aborted) nextTick(() => pipeline.fail(errors.aborted(signal)));
  return output;
}

export function pipeline(...stages: unknown[]): unknown {
  const callback = stages.pop();
  validateFunction(callback, 'streams[stream.length - 1]');
  return runPipeline(stages, callback as PipelineCallback);
}
