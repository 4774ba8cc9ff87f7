import EventEmitter = require('../events');
import { adoptOptions, callable, errors, isClassic, native, Stream } from './base';
import { construct, destroy, dispose, fail, undestroy } from './lifecycle';
import { acceptEnd, newDecoder, ReadableState, startFlow, toChunk } from './read-side';
import type { Chunk, Done, Failure, Listener, Signal, StreamLike, StreamOptions } from './types';

const { nextTick } = binding('loop');
const pipes = (): typeof import('./pipe') => require('./pipe');
const web = (): typeof import('./web-adapters') => require('./web-adapters');

const readNothing = (stream: Readable) => void stream.read(0);

function listenForReadable(stream: Readable, state: ReadableState): void {
  state.readableListening = state.needReadable = true;
  state.flowing = state.emittedReadable = false;
  if (state.length > 0 || state.endUnannounced) native.announceSoon(stream, state);
  if (state.length > 0) return;
  state.endUnannounced = false;
  if (!state.reading) nextTick(readNothing, stream);
}

/** A tick after a `readable` listener has gone, the stream flows again if something else wants that. */
function reconsiderFlow(stream: Readable): void {
  const state = stream._readableState;
  state.readableListening = stream.listenerCount('readable') > 0;
  if (state.resumeScheduled && state.pauseRequested === false) state.flowing = true;
  else if (state.dataListening) stream.resume();
  else if (!state.readableListening && !isClassic) state.flowing = null;
}

// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: the members of the interface are assigned below
class ReadableMembers extends Stream {
  declare _readableState: ReadableState;
  declare static ReadableState: typeof ReadableState;

  constructor(options?: StreamOptions) {
    super(options);
  }

  static from(source: unknown, options?: StreamOptions): Readable {
    return require<typeof import('./from')>('./from').from(Readable, source, options);
  }

  static fromWeb(stream: StreamLike, options?: StreamOptions): Readable {
    return web().readableFromWeb(stream, options);
  }

  static toWeb(stream: StreamLike, options?: object): StreamLike {
    return web().readableToWeb(stream, options);
  }

  static wrap(source: StreamLike, options?: StreamOptions): Readable {
    return require<typeof import('./legacy')>('./legacy').newWrapper(source, options);
  }

  _read(_size: number): void {
    throw errors().notImplemented('_read');
  }

  _destroy(error: Failure, done: Done): void {
    done(error);
  }

  unshift(given: Chunk, encoding?: string): boolean {
    const state = this._readableState;
    if (given === null) acceptEnd(this, state);
    let chunk = state.objectMode || given === null ? given : toChunk(this, state, given, encoding);
    if (chunk === null) return false;
    if (!state.objectMode && typeof given === 'string' && state.encoding) chunk = chunk.toString(state.encoding);
    if (state.objectMode || chunk.length > 0) {
      if (state.endEmitted) fail(this, errors().unshiftAfterEnd());
      else if (state.destroyed || state.errored) return false;
      else native.unshift(this, state, chunk);
    }
    return !state.ended && (state.length < state.highWaterMark || state.length === 0);
  }

  setEncoding(encoding: string): this {
    const state = this._readableState;
    const decoder = newDecoder(encoding);
    let text = '';
    while (state.queued > 0) text += decoder.write(state.dequeue());
    if (state.ended) text += decoder.end();
    if (text) state.enqueue(text);
    state.decoder = decoder;
    state.encoding = decoder.encoding;
    state.length = text.length;
    return this;
  }

  isPaused(): boolean {
    const state = this._readableState;
    return (state.pauseRequested === true && !isClassic) || state.flowing === false;
  }

  pause(): this {
    const state = this._readableState;
    if (state.destroyed) return this;
    if (state.flowing !== false) {
      state.flowing = false;
      this.emit('pause');
    }
    state.pauseRequested = true;
    return this;
  }

  resume(): this {
    const state = this._readableState;
    if (state.destroyed) return this;
    state.pauseRequested = false;
    if (state.flowing) return this;
    state.flowing = !state.readableListening;
    if (!state.resumeScheduled) nextTick(startFlow, this, state);
    state.resumeScheduled = true;
    return this;
  }

  override on(type: string | symbol, listener: Listener): this {
    super.on(type, listener);
    const state = this._readableState;
    if (type === 'data') {
      state.dataListening = true;
      if (this._events.readable !== undefined) state.readableListening = true;
      if (state.flowing !== false) this.resume();
    } else if (type === 'readable' && !state.endEmitted && !state.readableListening) {
      listenForReadable(this, state);
    }
    return this;
  }

  override removeListener(type: string | symbol, listener: Listener): this {
    super.removeListener(type, listener);
    if (type === 'readable') nextTick(reconsiderFlow, this);
    else if (type === 'data' && this._events.data === undefined) this._readableState.dataListening = false;
    return this;
  }

  override removeAllListeners(...type: [type?: string | symbol]): this {
    super.removeAllListeners(...type);
    if (type[0] === 'readable' || type[0] === undefined) nextTick(reconsiderFlow, this);
    return this;
  }

  override pipe<Destination>(destination: Destination, options?: { end?: boolean }): Destination {
    pipes().pipe(this, destination, options?.end !== false);
    return destination;
  }

  unpipe(destination?: StreamLike): this {
    if (this._readableState.pipes.length > 0) pipes().unpipe(this, destination);
    return this;
  }

  wrap(source: StreamLike): this {
    require<typeof import('./legacy')>('./legacy').wrap(this, source);
    return this;
  }

  iterator(options?: { destroyOnReturn?: boolean }): AsyncIterableIterator<Chunk> {
    return require<typeof import('./iterate')>('./iterate').iterate(this, options);
  }

  [Symbol.asyncIterator](): AsyncIterableIterator<Chunk> {
    return require<typeof import('./iterate')>('./iterate').iterate(this);
  }

  compose(next: StreamLike, options?: { signal?: Signal }): StreamLike {
    return require<typeof import('./compose')>('./compose').composeOnto(this, next, options);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return dispose(this, this.readableEnded);
  }

  [Symbol.for('nodejs.rejection')](error: Error): void {
    this.destroy(error);
  }

  get readable(): boolean {
    const state = this._readableState;
    return !!state && state.readable !== false && !state.destroyed && !state.errorEmitted && !state.endEmitted;
  }

  set readable(value: boolean) {
    if (this._readableState) this._readableState.readable = !!value;
  }

  get readableAborted(): boolean {
    const state = this._readableState;
    return state.readable !== false && (state.destroyed || !!state.errored) && !state.endEmitted;
  }

  get readableFlowing(): boolean | null {
    return this._readableState.flowing;
  }

  set readableFlowing(value: boolean | null) {
    if (this._readableState) this._readableState.flowing = value === null ? null : !!value;
  }

  get destroyed(): boolean {
    return this._readableState?.destroyed ?? false;
  }

  set destroyed(value: boolean) {
    if (this._readableState) this._readableState.destroyed = !!value;
  }

  get readableDidRead(): boolean {
    return this._readableState.dataEmitted;
  }

  get readableHighWaterMark(): number {
    return this._readableState.highWaterMark;
  }

  get readableBuffer(): Chunk[] {
    return this._readableState?.buffer;
  }

  get readableLength(): number {
    return this._readableState.length;
  }

  get readableObjectMode(): boolean {
    return this._readableState?.objectMode ?? false;
  }

  get readableEncoding(): string | null {
    return this._readableState?.encoding ?? null;
  }

  get readableEnded(): boolean {
    return this._readableState?.endEmitted ?? false;
  }

  get errored(): Failure {
    return this._readableState?.errored ?? null;
  }

  get closed(): boolean {
    return this._readableState?.closed ?? false;
  }
}

interface ReadableMembers {
  push(chunk: Chunk, encoding?: string): boolean;
  read(size?: number): Chunk;
  destroy(error?: Failure, callback?: Done): this;
  _undestroy(): void;
  _construct?(done: Done): void;
}

const { prototype } = ReadableMembers;
Object.assign(prototype, {
  push: native.push,
  read: native.read,
  destroy,
  _undestroy: undestroy,
  addListener: prototype.on,
  off: prototype.removeListener,
});
for (const name of 'drop filter flatMap map take every forEach reduce toArray some find'.split(' ')) {
  const named = {
    [name](...args: unknown[]) {
      return Reflect.apply(require<Record<string, AnyFunction>>('./operators')[name], this, args);
    },
  };
  Object.assign(prototype, named);
}
ReadableMembers.ReadableState = ReadableState;

export function startReading(stream: Readable): void {
  if (stream._readableState.needReadable) native.fillSoon(stream, stream._readableState);
}

export type Readable = ReadableMembers;
export const Readable = callable(function Readable(this: Readable, options?: StreamOptions): unknown {
  if (!(this instanceof Readable)) return Reflect.construct(Readable, [options]);
  this._readableState = new ReadableState(options);
  EventEmitter.init.call(this, options);
  if (options) {
    if (typeof options.read === 'function') this._read = options.read;
    adoptOptions(this, options);
  }
  if (this._construct) construct(this, startReading);
}, ReadableMembers);
