/** `toWeb` and `fromWeb`: Node's streams as web streams, and the other way round. */
import { isAnyArrayBuffer } from '../../base/text/encodings';
import { validateBoolean, validateObject, validateOneOf } from '../../base/validate';
import { warnOnce } from '../../base/warnings';
import { ReadableStream, WritableStream } from '../../web/streams';
import { Buffer } from '../buffer';
import { Duplex } from './duplex';
import { aborted, invalidArgType, invalidArgValue, prematureClose } from './errors';
import { AT_ONCE, type FinishedOptions, finished } from './finished';
import { Readable } from './readable';
import { destroyStream, isReadable, isWritable } from './status';
import type {
  Chunk,
  Done,
  Failure,
  Sink,
  Source,
  StreamLike,
  StreamOptions,
  WebPair,
  WebSink,
  WebSource,
} from './types';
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

function readerBacking(source: WebSource): Backing {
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

function writerBacking(sink: WebSink, abortsEarlyEnd: boolean): Backing {
  const writer = sink.getWriter();
  let isClosed = false;
  const close = () => {
    isClosed = true;
    return writer.close();
  };
  return {
    options: {
      write: (chunk, _encoding, done) => relay(writer.write(chunk), done),
      writev: (writes, done) => relay(Promise.all(writes.map(({ chunk }) => writer.write(chunk))), done),
      final: (done) => relay(close(), done),
    },
    attach(stream) {
      writer.closed.then(
        () => stream.writableEnded || destroyStream(stream, prematureClose()),
        (error) => destroyStream(stream, error),
      );
    },
    stop: async (error) =>
      (error || abortsEarlyEnd ? writer.abort(error) : isClosed ? undefined : close())?.catch(() => {}),
  };
}

function checkWeb(value: unknown, Type: typeof ReadableStream | typeof WritableStream, name: string): void {
  if (!(value instanceof Type)) throw invalidArgType(name, Type.name, value);
}

/** It takes the locks only once the options have passed. */
function fromBackings<Kind extends StreamLike>(
  Type: new (options: StreamOptions) => Kind,
  options: StreamOptions,
  lock: () => Backing[],
): Kind {
  validateObject(options, 'options');
  const { highWaterMark, objectMode = false, encoding, decodeStrings = true, allowHalfOpen = false, signal } = options;
  validateBoolean(objectMode, 'options.objectMode');
  if ((Type as unknown) === Writable) validateBoolean(decodeStrings, 'options.decodeStrings');
  else if (encoding !== undefined && !Buffer.isEncoding(encoding)) throw invalidArgValue('options.encoding', encoding);
  const sides = lock();
  const destroy: StreamOptions['destroy'] = (error, done) =>
    relay(Promise.all(sides.map((side) => side.stop(error))), done, error);
  const common = { highWaterMark, objectMode, encoding, decodeStrings, allowHalfOpen, signal, destroy };
  const stream = new Type(Object.assign(common, ...sides.map((side) => side.options)));
  for (const side of sides) side.attach(stream);
  return stream;
}

export function readableFromWeb(source: unknown, options: StreamOptions = {}): Readable {
  checkWeb(source, ReadableStream, 'readableStream');
  return fromBackings(Readable, options, () => [readerBacking(source as WebSource)]);
}

export function writableFromWeb(sink: unknown, options: StreamOptions = {}): Writable {
  checkWeb(sink, WritableStream, 'writableStream');
  return fromBackings(Writable, options, () => [writerBacking(sink as WebSink, false)]);
}

export function duplexFromWeb(pair: unknown = {}, options: StreamOptions = {}): Duplex {
  validateObject(pair, 'pair');
  const { readable, writable } = pair as WebPair;
  checkWeb(readable, ReadableStream, 'pair.readable');
  checkWeb(writable, WritableStream, 'pair.writable');
  return fromBackings(Duplex, options, () => [writerBacking(writable, true), readerBacking(readable)]);
}

/** To a web stream, one that was cut short has been aborted, and bad compressed data is a TypeError. */
function forWeb(error: Failure): Failure {
  const code = `${error?.code}`;
  if (code === 'ERR_STREAM_PREMATURE_CLOSE') return aborted({ reason: error });
  const isCodecFault = /^Z_(NEED_DICT|\w*ERR(OR|NO))$|^ERR__ERROR_/.test(code);
  return isCodecFault ? Object.assign(new TypeError(undefined, { cause: error }), { code }) : error;
}

const ignore = () => {};

/** Of its listeners only one stays, which swallows late errors. */
function whenOver(stream: StreamLike, options: FinishedOptions, callback: Done): void {
  let stop: (() => void) | undefined;
  let isOver = false;
  stop = finished(stream, options, (error) => {
    isOver = true;
    stop?.();
    stream.off('error', ignore).on('error', ignore);
    callback(error);
  });
  if (isOver) stop();
}

function strategyOf(objectMode: boolean | undefined, highWaterMark: number | undefined): object {
  const size = (chunk?: { byteLength?: number; length?: number }) => chunk?.byteLength ?? chunk?.length ?? 1;
  return objectMode ? { highWaterMark } : { highWaterMark, size };
}

interface Controller {
  desiredSize: number;
  byobRequest?: { respond(count: number): void };
  enqueue(chunk: Chunk): void;
  error(reason: unknown): void;
  close(): void;
}

export function readableToWeb(given: unknown, options: { strategy?: object; type?: 'bytes' } = {}): WebSource {
  const source = given as Source;
  if (!source?._readableState) throw invalidArgType('streamReadable', 'stream.Readable', source);
  validateObject(options, 'options');
  const { type, strategy } = options;
  validateOneOf(type, 'options.type', ['bytes', undefined]);
  const isOpen = isReadable(source);
  let isOver = false;
  const start = (controller: Controller) => {
    const conclude: Done = (error) => {
      if (isOver) return;
      isOver = true;
      if (error) return controller.error(forWeb(error));
      controller.close();
      controller.byobRequest?.respond(0);
    };
    whenOver(source, { writable: false, [AT_ONCE]: true }, conclude);
    if (!isOpen) return;
    source.pause();
    source.on('data', (chunk: Chunk) => {
      if (isOver) return;
      controller.enqueue(chunk instanceof Buffer && !source.readableObjectMode ? new Uint8Array(chunk) : chunk);
      if (controller.desiredSize <= 0) source.pause();
    });
  };
  const cancel = (reason: Failure) => {
    isOver = true;
    destroyStream(source, reason);
  };
  const { readableObjectMode, readableHighWaterMark: highWaterMark } = source;
  const queuing = type ? { highWaterMark } : (strategy ?? strategyOf(readableObjectMode, highWaterMark));
  const pull = () => void (isOpen && source.resume());
  return new ReadableStream({ type, start, cancel, pull } as object, queuing);
}

function closedSink(): WebSink {
  const sink = new WritableStream();
  sink.close();
  return sink;
}

export function writableToWeb(given: unknown): WebSink {
  const sink = given as Sink;
  if (typeof sink?.write !== 'function' || typeof sink.on !== 'function') {
    throw invalidArgType('streamWritable', 'stream.Writable', sink);
  }
  if (!isWritable(sink)) return closedSink();
  let draining: PromiseWithResolvers<void> | undefined;
  let closing: PromiseWithResolvers<void> | undefined;
  const start = (controller: Pick<Controller, 'error'>) => {
    whenOver(sink, {}, (given) => {
      const error = forWeb(given);
      if (!error && closing) return closing.resolve();
      if (error) for (const waiting of [draining, closing]) waiting?.reject(error);
      controller.error(error ?? aborted());
    });
    sink.on('drain', () => draining?.resolve());
  };
  const write = (chunk: Chunk) => {
    const bytes = !sink.writableObjectMode && isAnyArrayBuffer(chunk) ? new Uint8Array(chunk) : chunk;
    return sink.write(bytes) || !sink.writableNeedDrain ? undefined : (draining = Promise.withResolvers()).promise;
  };
  const close = () => {
    if (sink.writableEnded) return undefined;
    closing = Promise.withResolvers();
    sink.end();
    return closing.promise;
  };
  const queuing = strategyOf(sink.writableObjectMode, sink.writableHighWaterMark);
  return new WritableStream({ start, write, close, abort: (reason) => destroyStream(sink, reason) }, queuing);
}

export function duplexToWeb(given: unknown, options: { readableType?: 'bytes'; type?: 'bytes' } = {}): WebPair {
  const duplex = given as StreamLike | undefined;
  if (!duplex?._readableState || !duplex._writableState) throw invalidArgType('duplex', 'stream.Duplex', duplex);
  validateObject(options, 'options');
  const type = options.readableType ?? options.type;
  if (type !== options.readableType && type) {
    const message =
      "Passing 'options.type' to Duplex.toWeb() is deprecated. To specify the ReadableStream type, use 'options.readableType'.";
    warnOnce(message, 'DEP0201');
  }
  const writable = writableToWeb(duplex);
  if (isReadable(duplex)) return { writable, readable: readableToWeb(duplex, { type }) };
  const readable = new ReadableStream({ type } as object);
  readable.cancel();
  return { writable, readable };
}
