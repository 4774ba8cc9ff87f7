/** `toWeb` and `fromWeb`: Node's streams as web streams, and the other way round. */
import { Buffer } from '../buffer';
import { ReadableStream, WritableStream } from '../../web/streams';
import { validateObject } from '../../base/validate';
import { Duplex } from './duplex';
import { aborted, invalidArgType, prematureClose } from './errors';
import { finished } from './finished';
import { Readable } from './readable';
import { destroyStream, isReadable, isWritable } from './status';
import type { Chunk, Done, Failure, StreamLike, StreamOptions } from './types';
import { Writable } from './writable';

const { nextTick } = binding('loop');

/** Calls `done` outside the promise's reaction, so that what it throws is an uncaught exception. */
function relay(promise: Promise<unknown>, done: Done, fallback?: Failure): void {
  promise.then(
    () => nextTick(done, fallback),
    (error) => nextTick(done, error ?? fallback),
  );
}

/** One side of a Node stream that a web stream backs. */
interface Backing {
  options: StreamOptions;
  attach(stream: StreamLike): void;
  stop(error: Failure): Promise<unknown>;
}

function readerBacking(source: StreamLike, name: string): Backing {
  if (!(source instanceof ReadableStream)) throw invalidArgType(name, 'ReadableStream', source);
  const reader = source.getReader();
  return {
    options: {
      read() {
        reader.read().then(
          ({ done, value }) => this.push(done ? null : value),
          (error) => destroyStream(this, error),
        );
      },
    },
    attach: (stream) => void reader.closed.catch((error) => destroyStream(stream, error)),
    stop: (error) => reader.cancel(error).catch(() => {}),
  };
}

function writerBacking(sink: StreamLike, name: string): Backing {
  if (!(sink instanceof WritableStream)) throw invalidArgType(name, 'WritableStream', sink);
  const writer = sink.getWriter();
  let isClosing = false;
  const close = () => {
    isClosing = true;
    return writer.close();
  };
  return {
    options: {
      write(chunk, _encoding, done) {
        const write = () => writer.write(chunk);
        relay(writer.ready.then(write), done);
      },
      final: (done) => relay(close(), done),
    },
    attach(stream) {
      writer.closed.then(
        () => stream.writableEnded || destroyStream(stream, prematureClose()),
        (error) => destroyStream(stream, error),
      );
    },
    stop: async (error) => isClosing || (error ? writer.abort(error) : close()).catch(() => {}),
  };
}

function fromBackings<Kind>(
  Type: new (options: StreamOptions) => Kind,
  options: StreamOptions,
  sides: Backing[],
): Kind {
  validateObject(options, 'options');
  const { highWaterMark, objectMode, encoding, decodeStrings, allowHalfOpen = false, signal } = options;
  const destroy: StreamOptions['destroy'] = (error, done) =>
    relay(Promise.all(sides.map((side) => side.stop(error))), done, error);
  const common = { highWaterMark, objectMode, encoding, decodeStrings, allowHalfOpen, signal, destroy };
  const stream = new Type(Object.assign(common, ...sides.map((side) => side.options)));
  for (const side of sides) side.attach(stream);
  return stream;
}

export function readableFromWeb(source: StreamLike, options: StreamOptions = {}): Readable {
  return fromBackings(Readable, options, [readerBacking(source, 'readableStream')]);
}

export function writableFromWeb(sink: StreamLike, options: StreamOptions = {}): Writable {
  return fromBackings(Writable, options, [writerBacking(sink, 'writableStream')]);
}

export function duplexFromWeb(pair: StreamLike, options: StreamOptions = {}): Duplex {
  validateObject(pair, 'pair');
  const { readable, writable }: StreamLike = pair;
  return fromBackings(Duplex, options, [
    readerBacking(readable, 'pair.readable'),
    writerBacking(writable, 'pair.writable'),
  ]);
}

/** To a web stream, one that was cut short has been aborted. */
function forWeb(error: Failure): Failure {
  return error?.code === 'ERR_STREAM_PREMATURE_CLOSE' ? Object.assign(aborted(), { cause: error }) : error;
}

function strategyOf(objectMode: boolean, highWaterMark: number): object {
  return objectMode ? { highWaterMark } : { highWaterMark, size: (chunk: Chunk) => chunk.byteLength ?? chunk.length };
}

export function readableToWeb(source: StreamLike, options: { strategy?: object; type?: 'bytes' } = {}): StreamLike {
  if (!source?._readableState) throw invalidArgType('streamReadable', 'stream.Readable', source);
  const { type, strategy } = options;
  let isCancelled = false;
  const start = (controller: StreamLike) => {
    finished(source, { writable: false }, (error) => {
      if (isCancelled) return;
      if (error) return controller.error(forWeb(error));
      controller.close();
      controller.byobRequest?.respond(0);
    });
    if (!isReadable(source)) return;
    source.pause().on('data', (chunk: Chunk) => {
      if (isCancelled) return;
      controller.enqueue(chunk instanceof Buffer && !source.readableObjectMode ? new Uint8Array(chunk) : chunk);
      if (controller.desiredSize <= 0) source.pause();
    });
  };
  const cancel = (reason: Failure) => {
    isCancelled = true;
    destroyStream(source, reason);
  };
  const { readableObjectMode, readableHighWaterMark } = source;
  const queuing = strategy ?? strategyOf(readableObjectMode || type === 'bytes', readableHighWaterMark);
  return new ReadableStream({ type, start, cancel, pull: () => void source.resume() } as StreamLike, queuing);
}

export function writableToWeb(sink: StreamLike): StreamLike {
  if (typeof sink?.write !== 'function' || typeof sink.on !== 'function') {
    throw invalidArgType('streamWritable', 'stream.Writable', sink);
  }
  /** The write that waits for `drain`, or the close that waits for `finish`. */
  let waiting: PromiseWithResolvers<void> | undefined;
  const wait = () => (waiting = Promise.withResolvers()).promise;
  const start = (controller: StreamLike) => {
    sink.on('drain', () => waiting?.resolve());
    finished(sink, { readable: false }, (error) => {
      if (error) waiting?.reject(forWeb(error));
      else waiting?.resolve();
      if (error || !waiting) controller.error(forWeb(error) ?? aborted());
    });
  };
  const write = (chunk: Chunk) => {
    const bytes = chunk instanceof ArrayBuffer && !sink.writableObjectMode ? new Uint8Array(chunk) : chunk;
    return sink.write(bytes) || !sink.writableNeedDrain ? undefined : wait();
  };
  const close = () => {
    if (!isWritable(sink)) return undefined;
    sink.end();
    return wait();
  };
  const queuing = strategyOf(sink.writableObjectMode, sink.writableHighWaterMark);
  return new WritableStream({ start, write, close, abort: (reason) => destroyStream(sink, reason) }, queuing);
}

export function duplexToWeb(duplex: StreamLike, options: { readableType?: 'bytes' } = {}): StreamLike {
  if (!duplex?._readableState || !duplex._writableState) throw invalidArgType('duplex', 'stream.Duplex', duplex);
  return { writable: writableToWeb(duplex), readable: readableToWeb(duplex, { type: options.readableType }) };
}
