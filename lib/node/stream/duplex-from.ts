/** `Duplex.from`: a duplex out of streams, functions, iterables and promises. */
import { newController } from './abort';
import { Duplex } from './duplex';
import * as errors from './errors';
import { finished } from './finished';
import { from } from './from';
import { Slot } from '../events/listeners';
import { Readable } from './readable';
import * as status from './status';
import type { Chunk, Done, Failure, Sink, Source, StreamLike, StreamOptions } from './types';
import { Writable } from './writable';

const { nextTick } = binding('loop');

/** A duplex that stands in front of other streams, and closes only after they have. */
export class Front {
  readonly duplex: Duplex;
  readonly drained = new Slot();
  readonly finished = new Slot();
  readonly #closed = new Slot<[Failure]>();
  /** Whether an error or the end of the streams behind may still come. */
  #isAlive = true;

  constructor(
    input: unknown,
    output: unknown,
    readable: boolean,
    writable: boolean,
    stop: (error: Failure, isAlive: boolean) => void,
  ) {
    const writableObjectMode = !!(input as StreamLike | undefined)?.writableObjectMode;
    this.duplex = new Duplex({
      writableObjectMode,
      readableObjectMode: !!(output as StreamLike | undefined)?.readableObjectMode,
      readable,
      writable,
    });
    this.duplex._destroy = (error, done) => {
      this.drained.held = this.finished.held = null;
      const isAlive = this.#isAlive;
      if (isAlive) this.#closed.held = done;
      stop(isAlive ? error || errors.aborted() : error, isAlive);
      if (!isAlive) done(error);
    };
  }

  /** Tells that the streams behind are over. Returns whether that has closed the duplex. */
  settle(error: Failure): boolean {
    const isClosing = this.#closed.held !== null;
    this.#isAlive = false;
    if (isClosing) this.#closed.release(error);
    else if (error) this.duplex.destroy(error);
    return isClosing || !!error;
  }

  /** The owner releases `finished`. */
  writeTo(sink: Sink): void {
    this.duplex._write = (chunk, encoding, done) => {
      if (sink.write(chunk, encoding)) done();
      else this.drained.held = done;
    };
    this.duplex._final = (done) => {
      sink.end();
      this.finished.held = done;
    };
    sink.on('drain', () => this.drained.release());
  }
}

function join(given: StreamLike | undefined, sink: Sink | undefined): Duplex {
  const source = given && typeof given.read !== 'function' ? Readable.wrap(given) : (given as Source | undefined);
  const readable = !!status.isReadable(source);
  const writable = !!status.isWritable(sink);
  const hungry = new Slot();
  const front = new Front(sink, source, readable, writable, (error, isAlive) => {
    hungry.held = null;
    if (!isAlive) return;
    status.destroyStream(sink, error);
    status.destroyStream(source, error);
  });
  const { duplex } = front;
  const tie = (stream: StreamLike, other?: StreamLike) =>
    finished(stream, (error) => {
      if (error) status.destroyStream(other, error);
      front.settle(error);
    });
  if (sink && writable) {
    tie(sink, source);
    front.writeTo(sink);
    sink.on('finish', () => front.finished.release());
  }
  if (source && readable) {
    const pull = () => {
      for (let chunk = source.read(); chunk !== null; chunk = source.read()) if (!duplex.push(chunk)) return;
      hungry.held = pull;
    };
    tie(source, sink);
    source.on('readable', () => hungry.release());
    source.on('end', () => duplex.push(null));
    duplex._read = pull;
  }
  return duplex;
}

type Body = (written: AsyncIterable<Chunk>, context: object) => unknown;

/** Calls `body` with an async iterable of what is written, and returns its result with the options that feed it. */
function feed(body: Body): [result: unknown, options: StreamOptions & { final(done: Done): void }] {
  const controller = newController();
  const { signal } = controller;
  let next = Promise.withResolvers<{ chunk?: Chunk; isEnd?: boolean; done: Done }>();
  async function* written() {
    for (;;) {
      const { chunk, isEnd, done } = await next.promise;
      nextTick(done);
      if (isEnd) return;
      if (signal.aborted) throw errors.aborted(signal);
      next = Promise.withResolvers();
      yield chunk;
    }
  }
  return [
    body(written(), { signal }),
    {
      objectMode: true,
      write: (chunk, _encoding, done) => next.resolve({ chunk, done }),
      final: (done: Done) => next.resolve({ isEnd: true, done }),
      destroy(error, done) {
        controller.abort(error);
        next.resolve({ isEnd: true, done() {} });
        done(error);
      },
    },
  ];
}

function fromFunction(body: Body, name: string): Duplex {
  const [result, options] = feed(body);
  if (status.isDuplex(result)) return result as Duplex;
  if (status.isIterable(result)) return from(Duplex, result, options);
  if (!status.isThenable(result)) throw errors.badReturn('Iterable, AsyncIterable or AsyncFunction', name, result);

  let isEnding = false;
  const returned = (value: unknown) => {
    if (value !== undefined && value !== null) throw errors.badReturn('nully', 'body', value);
    if (!isEnding) status.destroyStream(duplex);
  };
  const settled = result.then(returned, (error) => status.destroyStream(duplex, error));
  const final = (done: Done) => {
    const doneSoon = (error?: Failure) => nextTick(done, error ?? null);
    isEnding = true;
    options.final(() => settled.then(() => doneSoon(), doneSoon));
  };
  const duplex: Duplex = new Duplex({ ...options, readable: false, final });
  return duplex;
}

function fromPromise(promise: PromiseLike<unknown>): Duplex {
  const duplex = new Duplex({ objectMode: true, writable: false, read() {} });
  const fulfilled = (value: unknown) => {
    if (value !== undefined && value !== null) duplex.push(value);
    duplex.push(null);
  };
  promise.then(fulfilled, (error) => status.destroyStream(duplex, error));
  return duplex;
}

export function duplexFrom(body: unknown, name: string): Duplex {
  if (status.isDuplex(body)) return body as Duplex;
  if (status.hasReadableSide(body)) return join(body, undefined);
  if (status.isNodeStream(body)) return join(undefined, status.hasWritableSide(body) ? body : undefined);
  if (status.isWebReadable(body)) return join(Readable.fromWeb(body), undefined);
  if (status.isWebWritable(body)) return join(undefined, Writable.fromWeb(body));
  if (typeof body === 'function') return fromFunction(body as Body, name);
  const blob = body as { [Symbol.toStringTag]: string; arrayBuffer(): Promise<unknown> };
  if (['Blob', 'File'].includes(blob?.[Symbol.toStringTag])) return fromPromise(blob.arrayBuffer());
  if (status.isIterable(body)) return from(Duplex, body, { writable: false });
  const { readable, writable } = (body ?? {}) as { readable?: Source; writable?: Sink };
  if (status.isWebReadable(readable) && status.isWebWritable(writable)) return Duplex.fromWeb(body);
  if (typeof readable === 'object' || typeof writable === 'object') {
    return join(
      !readable || status.hasReadableSide(readable) ? readable : duplexFrom(readable, name),
      !writable || status.hasWritableSide(writable) ? writable : duplexFrom(writable, name),
    );
  }
  if (status.isThenable(body)) return fromPromise(body);
  const kinds = 'Blob ReadableStream WritableStream Stream Iterable AsyncIterable Function'.split(' ');
  throw errors.invalidArgType(name, [...kinds, '{ readable, writable } pair', 'Promise'], body);
}
