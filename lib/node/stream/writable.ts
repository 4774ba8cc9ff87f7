import { Buffer } from '../buffer';
import EventEmitter = require('../events');
import { adoptOptions, callable, classic, errors, isClassic, native, Stream } from './base';
import { construct, destroy, dispose, fail, undestroy } from './lifecycle';
import type { Chunk, Done, Failure, StreamLike, StreamOptions } from './types';
import { failQueued, tryToFinish, WritableState, type Write } from './write-side';

const { nextTick } = binding('loop');
const web = (): typeof import('./web-adapters') => require('./web-adapters');

/** Returns why the stream cannot be ended, if that is an error. */
function beginEnding(stream: Writable, state: WritableState): Failure {
  if (state.ending || state.errored) {
    return state.finished ? errors().alreadyFinished() : state.destroyed ? errors().destroyed('end') : null;
  }
  state.ending = true;
  tryToFinish(stream, state, true);
  state.ended = true;
  return null;
}

// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: the members of the interface are assigned below
class WritableMembers extends Stream {
  declare _writableState: WritableState;
  declare static WritableState: typeof WritableState;

  constructor(options?: StreamOptions) {
    super(options);
  }

  static fromWeb(stream: StreamLike, options?: StreamOptions): Writable {
    return web().writableFromWeb(stream, options);
  }

  static toWeb(stream: StreamLike): StreamLike {
    return web().writableToWeb(stream);
  }

  _write(chunk: Chunk, encoding: string, done: Done): void {
    if (!this._writev) throw errors().notImplemented('_write');
    this._writev([{ chunk, encoding }], done);
  }

  _destroy(error: Failure, done: Done): void {
    done(error);
  }

  end(chunk?: Chunk, encoding?: string | null | Done, callback?: Done): this {
    const state = this._writableState;
    if (typeof chunk === 'function') {
      callback = chunk;
      chunk = encoding = null;
    } else if (typeof encoding === 'function') {
      callback = encoding;
      encoding = null;
    }
    const wasEnding = state.ending;
    const outcome = chunk === undefined || chunk === null || native.writeOrRefuse.call(this, chunk, encoding);
    if (state.corked > 0) {
      state.corked = 1;
      this.uncork();
    }
    const refusal = typeof outcome === 'boolean' ? beginEnding(this, state) : outcome;
    if (typeof callback !== 'function') return this;
    if (isClassic) classic().afterEnd(this, wasEnding, callback);
    else if (refusal || state.errored || state.finished) nextTick(callback, refusal || state.errored);
    else (state.endCallbacks ??= []).push(callback);
    return this;
  }

  cork(): void {
    this._writableState.corked++;
  }

  uncork(): void {
    const state = this._writableState;
    if (state.corked > 0 && --state.corked === 0 && !state.writing) native.writeQueued(this, state);
  }

  setDefaultEncoding(encoding: string): this {
    const name = typeof encoding === 'string' ? encoding.toLowerCase() : encoding;
    if (!Buffer.isEncoding(name)) throw errors().unknownEncoding(name);
    this._writableState.defaultEncoding = name === 'utf-8' ? 'utf8' : name;
    return this;
  }

  destroy(error?: Failure, callback?: Done): this {
    const state = this._writableState;
    if (!isClassic && !state.destroyed && (state.queued > 0 || state.endCallbacks)) nextTick(failQueued, this, state);
    return destroy.call(this, error, callback);
  }

  override pipe(): never {
    return fail(this, errors().cannotPipe()) as never;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return dispose(this, this.writableFinished);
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
  _writev?(chunks: { chunk: Chunk; encoding: string }[], done: Done): void;
  _final?(done: Done): void;
  _construct?(done: Done): void;
  _undestroy(): void;
}

Object.assign(WritableMembers.prototype, { write: native.write, _writev: null, _undestroy: undestroy });
WritableMembers.WritableState = WritableState;

export function adoptWriteOptions(stream: StreamLike, options: StreamOptions): void {
  if (typeof options.write === 'function') stream._write = options.write;
  if (typeof options.writev === 'function') stream._writev = options.writev;
  if (typeof options.final === 'function') stream._final = options.final;
}

export function startWriting(stream: Writable): void {
  const state = stream._writableState;
  if (!state.writing) native.writeQueued(stream, state);
  tryToFinish(stream, state, false);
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
  if (this._construct) construct(this, startWriting);
}, WritableMembers);

// A duplex extends Readable, and counts as a Writable too.
const isInstance = Function.prototype[Symbol.hasInstance];
Object.defineProperty(Writable, Symbol.hasInstance, {
  value(value: StreamLike) {
    return isInstance.call(this, value) || (this === Writable && value?._writableState instanceof WritableState);
  },
});
