import EventEmitter = require('../events');
import type { StringDecoder } from '../string_decoder';
import { adoptOptions, callable, errors, native, Side, Stream } from './base';
import type { Chunk, Done, Failure, Listener, Signal, Sink, StreamLike, StreamOptions } from './types';
import type { Duplex } from './duplex';

const pipes = (): typeof import('./pipe') => require('./pipe');
const web = (): typeof import('./web-adapters') => require('./web-adapters');
const { listenerAdded, listenerRemoved } = native;

function newDecoder(encoding: string): StringDecoder {
  const decoders: typeof import('../string_decoder') = require('../string_decoder');
  return new decoders.StringDecoder(encoding);
}

export interface ReadableState extends StreamInput {
  pipes: readonly Sink[];
}

// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: C has the members of the interface
export class ReadableState extends Side {
  constructor(options?: StreamOptions, _stream?: unknown, isDuplex?: boolean) {
    super(false);
    if (!options) return;
    const own = isDuplex ? options : undefined;
    this.configure(options, own?.readableObjectMode, own?.readableHighWaterMark, 'readableHighWaterMark');
    if (!options.encoding) return;
    this.decoder = newDecoder(options.encoding);
    this.encoding = options.encoding;
  }

  get buffer(): Chunk[] {
    return this.copyQueue();
  }

  get pipesCount(): number {
    return this.pipes.length;
  }
}
Object.assign(ReadableState.prototype, { pipes: Object.freeze([]), bufferIndex: 0 });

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

  static fromWeb(stream: unknown, options?: StreamOptions): Readable {
    return web().readableFromWeb(stream, options);
  }

  static toWeb(stream: unknown, options?: object): object {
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

  setEncoding(encoding: string): this {
    const state = this._readableState;
    const decoder = newDecoder(encoding);
    let text = '';
    for (const chunk of state.copyQueue()) text += decoder.write(chunk as Uint8Array);
    native.decode.call(this, decoder, state.ended ? text + decoder.end() : text);
    state.encoding = decoder.encoding;
    return this;
  }

  override on(type: string | symbol, listener: Listener): this {
    super.on(type, listener);
    if (type === 'readable' || type === 'data') listenerAdded.call(this, type);
    return this;
  }

  override removeListener(type: string | symbol, listener: Listener): this {
    super.removeListener(type, listener);
    if (type === 'readable' || type === 'data') listenerRemoved.call(this, type);
    return this;
  }

  override removeAllListeners(...type: [type?: string | symbol]): this {
    super.removeAllListeners(...type);
    if (type[0] === 'readable' || type[0] === undefined) listenerRemoved.call(this, 'readable');
    return this;
  }

  override pipe<Destination>(destination: Destination, options?: { end?: boolean }): Destination {
    pipes().pipe(this, destination as Sink, options?.end !== false);
    return destination;
  }

  unpipe(destination?: Sink): this {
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

  compose(next: unknown, options?: { signal?: Signal }): Duplex {
    return require<typeof import('./compose')>('./compose').composeOnto(this, next, options);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return require<typeof import('./finished')>('./finished').dispose(this, this.readableEnded);
  }

  [Symbol.for('Stream.toAsyncStreamable')](): never {
    throw errors().needsIterFlag();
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
  unshift(chunk: Chunk, encoding?: string): boolean;
  read(size?: number): Chunk;
  pause(): this;
  resume(): this;
  isPaused(): boolean;
  destroy(error?: Failure, callback?: Done): this;
  _undestroy(): void;
  _construct?(done: Done): void;
}

const { prototype } = ReadableMembers;
const { push, unshift, read, pause, resume, isPaused, destroy, undestroy: _undestroy } = native;
Object.assign(prototype, { push, unshift, read, pause, resume, isPaused, destroy, _undestroy });
Object.assign(prototype, { addListener: prototype.on, off: prototype.removeListener });
ReadableMembers.ReadableState = ReadableState;

export type Readable = ReadableMembers;
export const Readable = callable(function Readable(this: Readable, options?: StreamOptions): unknown {
  if (!(this instanceof Readable)) return Reflect.construct(Readable, [options]);
  this._readableState = new ReadableState(options);
  EventEmitter.init.call(this, options);
  if (options) {
    if (typeof options.read === 'function') this._read = options.read;
    adoptOptions(this, options);
  }
  if (typeof this._construct === 'function') native.construct.call(this);
}, ReadableMembers);

// Unlike the other methods, these are not enumerable.
const OPERATORS = {
  drop: 1,
  filter: 2,
  flatMap: 2,
  map: 2,
  take: 1,
  every: 1,
  forEach: 2,
  reduce: 3,
  toArray: 1,
  some: 1,
  find: 2,
};
for (const [name, length] of Object.entries(OPERATORS)) {
  const { [name]: value } = {
    [name](...args: unknown[]) {
      return Reflect.apply(require<Record<string, AnyFunction>>('./operators')[name], this, args);
    },
  };
  Object.defineProperty(value, 'length', { value: length });
  Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
}
