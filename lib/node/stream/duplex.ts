import EventEmitter = require('../events');
import { adoptOptions, callable, native } from './base';
import { Readable, ReadableState } from './readable';
import type { Chunk, Done, StreamOptions, WebPair } from './types';
import { adoptWriteOptions, Writable, WritableState } from './writable';

const web = (): typeof import('./web-adapters') => require('./web-adapters');

// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: the members of the interface are assigned below
class DuplexMembers extends Readable {
  declare _writableState: WritableState;
  declare allowHalfOpen: boolean;

  static override from(source: unknown): Duplex {
    return require<typeof import('./duplex-from')>('./duplex-from').duplexFrom(source, 'body');
  }

  static override fromWeb(pair: unknown, options?: StreamOptions): Duplex {
    return web().duplexFromWeb(pair, options);
  }

  static override toWeb(duplex: unknown, options?: object): WebPair {
    return web().duplexToWeb(duplex, options);
  }

  override get destroyed(): boolean {
    return !!(this._readableState?.destroyed && this._writableState?.destroyed);
  }

  override set destroyed(value: boolean) {
    if (!this._readableState || !this._writableState) return;
    this._readableState.destroyed = this._writableState.destroyed = !!value;
  }
}

interface DuplexMembers extends Pick<Writable, Extract<keyof Writable, `writable${string}`>> {
  write(chunk: Chunk, encoding?: string | null | Done, callback?: Done): boolean;
  end(chunk?: Chunk, encoding?: string | null | Done, callback?: Done): this;
  cork(): void;
  uncork(): void;
  setDefaultEncoding(encoding: string): this;
  _write(chunk: Chunk, encoding: string, done: Done): void;
  _writev?(chunks: { chunk: Chunk; encoding: string }[], done: Done): void;
  _final?(done: Done): void;
}

for (const name of Object.getOwnPropertyNames(Writable.prototype)) {
  if (name in Readable.prototype) continue;
  const member = Object.getOwnPropertyDescriptor(Writable.prototype, name) as PropertyDescriptor;
  Object.defineProperty(DuplexMembers.prototype, name, member);
}

export type Duplex = DuplexMembers;
export const Duplex = callable(function Duplex(this: Duplex & Writable, options?: StreamOptions): unknown {
  if (!(this instanceof Duplex)) return Reflect.construct(Duplex, [options]);
  const input = (this._readableState = new ReadableState(options, this, true));
  const output = (this._writableState = new WritableState(options, this, true));
  this.allowHalfOpen = options?.allowHalfOpen !== false;
  EventEmitter.init.call(this, options);
  if (options) {
    if (options.readable === false) Object.assign(input, { readable: false, ended: true, endEmitted: true });
    if (options.writable === false)
      Object.assign(output, { writable: false, ending: true, ended: true, finished: true });
    if (typeof options.read === 'function') this._read = options.read;
    adoptWriteOptions(this, options);
    adoptOptions(this, options);
  }
  if (typeof this._construct === 'function') native.construct.call(this);
}, DuplexMembers);
