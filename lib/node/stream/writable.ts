import { Buffer } from '../buffer';
import EventEmitter = require('../events');
import { adoptOptions, callable, errors, fail, native, Side, Stream } from './base';
import type { Chunk, Done, Failure, StreamLike, StreamOptions, WebSink } from './types';

const web = (): typeof import('./web-adapters') => require('./web-adapters');

export interface Write {
  chunk: Chunk;
  encoding: string;
  callback: Done;
}

export interface WritableState extends StreamOutput {}

// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: C has the members of the interface
export class WritableState extends Side {
  constructor(options?: StreamOptions, _stream?: unknown, isDuplex?: boolean) {
    super(true);
    if (!options) return;
    const own = isDuplex ? options : undefined;
    this.configure(options, own?.writableObjectMode, own?.writableHighWaterMark, 'writableHighWaterMark');
    if (options.decodeStrings === false) this.decodeStrings = false;
  }

  getBuffer(): Write[] {
    return this.copyQueue() as Write[];
  }

  get buffered(): Write[] {
    return this.getBuffer();
  }
}

// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: the members of the interface are assigned below
class WritableMembers extends Stream {
  declare _writableState: WritableState;
  declare static WritableState: typeof WritableState;

  constructor(options?: StreamOptions) {
    super(options);
  }

  static fromWeb(stream: unknown, options?: StreamOptions): Writable {
    return web().writableFromWeb(stream, options);
  }

  static toWeb(stream: unknown): WebSink {
    return web().writableToWeb(stream);
  }

  _write(chunk: Chunk, encoding: string, done: Done): void {
    if (!this._writev) throw errors().notImplemented('_write');
    this._writev([{ chunk, encoding }], done);
  }

  _destroy(error: Failure, done: Done): void {
    done(error);
  }

  cork(): void {
    this._writableState.corked++;
  }

  setDefaultEncoding(encoding: string): this {
    const name = typeof encoding === 'string' ? encoding.toLowerCase() : encoding;
    if (!Buffer.isEncoding(name)) throw errors().unknownEncoding(name);
    this._writableState.defaultEncoding = name === 'utf-8' ? 'utf8' : name;
    return this;
  }

  override pipe(): never {
    return fail(this, errors().cannotPipe()) as never;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return require<typeof import('./finished')>('./finished').dispose(this, this.writableFinished);
  }

  [Symbol.for('nodejs.rejection')](error: Error): void {
    this.destroy(error);
  }

  get writable(): boolean {
    const state = this._writableState;
    return !!state && state.writable !== false && !(state.ending || state.ended || state.destroyed || state.errored);
  }

  set writable(value: boolean) {
    if (this._writableState) this._writableState.writable = !!value;
  }

  get destroyed(): boolean {
    return this._writableState?.destroyed ?? false;
  }

  set destroyed(value: boolean) {
    if (this._writableState) this._writableState.destroyed = !!value;
  }

  get writableNeedDrain(): boolean {
    const state = this._writableState;
    return !!state && state.needDrain && !state.ending && !state.destroyed;
  }

  get writableAborted(): boolean {
    const state = this._writableState;
    return state.writable !== false && (state.destroyed || !!state.errored) && !state.finished;
  }

  get writableEnded(): boolean {
    return this._writableState?.ending ?? false;
  }

  get writableFinished(): boolean {
    return this._writableState?.finished ?? false;
  }

  get writableObjectMode(): boolean {
    return this._writableState?.objectMode ?? false;
  }

  get writableBuffer(): Write[] {
    return this._writableState?.getBuffer();
  }

  get writableHighWaterMark(): number {
    return this._writableState?.highWaterMark;
  }

  get writableCorked(): number {
    return this._writableState?.corked ?? 0;
  }

  get writableLength(): number {
    return this._writableState?.length;
  }

  get errored(): Failure {
    return this._writableState?.errored ?? null;
  }

  get closed(): boolean {
    return this._writableState?.closed ?? false;
  }
}

interface WritableMembers {
  write(chunk: Chunk, encoding?: string | null | Done, callback?: Done): boolean;
  end(chunk?: Chunk, encoding?: string | null | Done, callback?: Done): this;
  uncork(): void;
  destroy(error?: Failure, callback?: Done): this;
  _writev?(chunks: { chunk: Chunk; encoding: string }[], done: Done): void;
  _final?(done: Done): void;
  _construct?(done: Done): void;
  _undestroy(): void;
}

const { write, end, uncork, destroy, undestroy: _undestroy } = native;
Object.assign(WritableMembers.prototype, { write, end, uncork, destroy, _undestroy, _writev: null });
WritableMembers.WritableState = WritableState;

export function adoptWriteOptions(stream: Writable, options: StreamOptions): void {
  if (typeof options.write === 'function') stream._write = options.write;
  if (typeof options.writev === 'function') stream._writev = options.writev;
  if (typeof options.final === 'function') stream._final = options.final;
}

export type Writable = WritableMembers;
export const Writable = callable(function Writable(this: Writable, options?: StreamOptions): unknown {
  if (!(this instanceof Writable)) return Reflect.construct(Writable, [options]);
  this._writableState = new WritableState(options, this);
  EventEmitter.init.call(this, options);
  if (options) {
    adoptWriteOptions(this, options);
    adoptOptions(this, options);
  }
  if (typeof this._construct === 'function') native.construct.call(this);
}, WritableMembers);

// A duplex extends Readable, and counts as a Writable too.
const isInstance = Function.prototype[Symbol.hasInstance];
Object.defineProperty(Writable, Symbol.hasInstance, {
  value(value?: StreamLike) {
    return isInstance.call(this, value) || (this === Writable && value?._writableState instanceof WritableState);
  },
});
