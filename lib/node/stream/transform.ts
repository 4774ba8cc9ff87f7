import { callable, errors, native, rules } from './base';
import { Duplex } from './duplex';
import type { Chunk, Done, StreamOptions, Transformed } from './types';

// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: the members of the interface are assigned below
class TransformMembers extends Duplex {
  _transform(_chunk: Chunk, _encoding: string, _done: Transformed): void {
    throw errors().notImplemented('_transform');
  }

  override _final(done?: Done): void {
    const flushed: Transformed = (error, output) => {
      if (error) return done ? done(error) : rules.flushFailed(this, error);
      if (output !== undefined && output !== null) this.push(output);
      this.push(null);
      done?.();
    };
    if (typeof this._flush === 'function' && !this.destroyed) this._flush(flushed);
    else flushed();
  }
}

interface TransformMembers {
  _flush?(done: Transformed): void;
}

const flush = TransformMembers.prototype._final;
const relays = rules.transform?.members ?? { _write: native.transformWrite, _read: native.transformRead };
Object.assign(TransformMembers.prototype, relays);

/** A subclass with a `_final` of its own is flushed after it. */
function flushIfOverridden(this: Transform): void {
  if (this._final !== flush) flush.call(this);
}

export type Transform = TransformMembers;
export const Transform = callable(function Transform(this: Transform, options?: StreamOptions): unknown {
  if (!(this instanceof Transform)) return Reflect.construct(Transform, [options]);
  // A readable mark of 0 asks for no buffering at all, so the writable side's defaults to 0 too.
  if ((options?.highWaterMark ?? options?.readableHighWaterMark) === 0) {
    const writableHighWaterMark = options?.writableHighWaterMark || 0;
    options = { ...options, highWaterMark: null, readableHighWaterMark: 0, writableHighWaterMark };
  }
  Duplex.call(this, options);
  this._readableState.sync = false;
  rules.transform?.start(this);
  if (typeof options?.transform === 'function') this._transform = options.transform;
  if (typeof options?.flush === 'function') this._flush = options.flush;
  this.on('prefinish', flushIfOverridden);
}, TransformMembers);

class PassThroughMembers extends Transform {
  override _transform(chunk: Chunk, _encoding: string, done: Transformed): void {
    done(null, chunk);
  }
}

export type PassThrough = PassThroughMembers;
export const PassThrough = callable(function PassThrough(this: PassThrough, options?: StreamOptions): unknown {
  if (!(this instanceof PassThrough)) return Reflect.construct(PassThrough, [options]);
  Transform.call(this, options);
}, PassThroughMembers);
