/** `Stream`, which the others extend, and the state that the two sides of a stream have in common. */
import { Buffer } from '../buffer';
import EventEmitter = require('../events');
import type { Readable } from './readable';
import { rules } from './rules';
import type { Failure, Sink, StreamLike, StreamOptions } from './types';

export { rules };

export const errors = (): typeof import('./errors') => require('./errors');

export const native = binding('streams');

/** A class that old packages can also call as `Base.call(this, options)`. */
export type Callable<Class extends abstract new (...args: never[]) => unknown> = Class &
  ((this: InstanceType<Class>, ...args: ConstructorParameters<Class>) => void);

/** Gives a plain function the members of a class. Its methods are enumerable, since packages copy them in loops. */
export function callable<Class extends abstract new (...args: never[]) => unknown>(
  create: AnyFunction,
  members: Class,
): Callable<Class> {
  const { prototype } = members;
  for (const name of Object.getOwnPropertyNames(prototype)) {
    const isMethod = name !== 'constructor' && Object.getOwnPropertyDescriptor(prototype, name)?.value !== undefined;
    if (isMethod) Object.defineProperty(prototype, name, { enumerable: true });
  }
  for (const name of Object.getOwnPropertyNames(members)) {
    if (!Object.hasOwn(create, name)) Reflect.set(create, name, Reflect.get(members, name));
  }
  create.prototype = prototype;
  prototype.constructor = create;
  return Object.setPrototypeOf(create, Object.getPrototypeOf(members));
}

class StreamMembers extends EventEmitter {
  pipe<Destination>(destination: Destination, options?: { end?: boolean }): Destination {
    require<typeof import('./legacy')>('./legacy').pipeEvents(this, destination as Sink, options?.end !== false);
    return destination;
  }

  /** Node makes room for a stream's own events first, which shows in this order. */
  override eventNames(this: StreamLike): (string | symbol)[] {
    const output = this._writableState ? ['prefinish', 'finish', 'drain'] : [];
    const input = this._readableState ? ['data', 'end', 'readable'] : [];
    const names = super.eventNames();
    const own = output.length + input.length > 0 ? ['close', 'error', ...output, ...input] : [];
    return [...new Set([...own.filter((name) => names.includes(name)), ...names])];
  }
}

export type Stream = StreamMembers;
export const Stream = callable(function Stream(this: Stream, options?: StreamOptions) {
  EventEmitter.call(this, options);
}, StreamMembers);

const defaultMarks = { bytes: rules.byteMark, objects: 16 };

export function getDefaultHighWaterMark(objectMode?: boolean): number {
  return objectMode ? defaultMarks.objects : defaultMarks.bytes;
}

export function setDefaultHighWaterMark(objectMode: boolean, value: number): void {
  const check: (value: unknown, name: string, min: number) => void =
    require<typeof import('../../base/validate')>('../../base/validate').validateInteger;
  check(value, 'value', 0);
  defaultMarks[objectMode ? 'objects' : 'bytes'] = value;
}

export function toBuffer(view: ArrayBufferView): Buffer {
  return Buffer.from(view.buffer, view.byteOffset, view.byteLength);
}

// The machine leaves these conversions to script.

export function asBuffer(value: unknown): Buffer | undefined {
  return value instanceof Buffer ? value : ArrayBuffer.isView(value) ? toBuffer(value) : undefined;
}

export const asText = (chunk: Buffer, encoding: string): string => chunk.toString(encoding);
export const asInteger = (size: number) => (Number.isInteger(size) ? size : Number.parseInt(`${size}`, 10));
export const join = (pieces: Buffer[], areText: boolean) => (areText ? pieces.join('') : Buffer.concat(pieces));

/** Destroys the stream; or without `autoDestroy` only emits the error. */
export function fail(stream: Stream, error: Failure): void {
  native.fail.call(stream, error);
}

export class Side extends native.Side {
  constructor(isOutput: boolean) {
    super(defaultMarks.bytes, isOutput, rules.autoDestroy);
  }

  /** `objectMode` and `mark` are a duplex's options for this side alone. */
  configure(options: StreamOptions, objectMode: unknown, mark: unknown, markName: string): void {
    if (options.objectMode || objectMode) {
      this.objectMode = true;
      this.highWaterMark = defaultMarks.objects;
    }
    const { highWaterMark, defaultEncoding } = options;
    const given = highWaterMark ?? mark;
    if (given !== undefined && given !== null) {
      if (!Number.isInteger(given) || (given as number) < 0) {
        throw errors().invalidArgValue(
          `options.${Object.is(given, highWaterMark) ? 'highWaterMark' : markName}`,
          given,
        );
      }
      this.highWaterMark = given as number;
    }
    if (options.emitClose === false) this.emitClose = false;
    if (typeof options.autoDestroy === 'boolean') this.autoDestroy = options.autoDestroy;
    if (defaultEncoding === undefined || defaultEncoding === null || defaultEncoding === 'utf-8') return;
    if (!Buffer.isEncoding(defaultEncoding)) throw errors().unknownEncoding(defaultEncoding);
    this.defaultEncoding = defaultEncoding;
  }
}

/** The options that any kind of stream takes. */
export function adoptOptions(stream: Stream & Pick<Readable, '_destroy' | '_construct'>, options: StreamOptions): void {
  if (typeof options.destroy === 'function') stream._destroy = options.destroy;
  if (typeof options.construct === 'function') stream._construct = options.construct;
  if (options.signal) require<typeof import('./abort')>('./abort').addAbortSignal(options.signal, stream);
}
