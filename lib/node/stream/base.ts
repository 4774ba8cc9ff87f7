/** `Stream`, which the others extend, and the state that the two sides of a stream have in common. */
import { Buffer } from '../buffer';
import EventEmitter = require('../events');
import type { StreamLike, StreamOptions } from './types';

export const errors = (): typeof import('./errors') => require('./errors');

/** Whether streams have Node 10's order. */
export const isClassic = binding('loop').rules.classicStreams;
export const classic = (): typeof import('./classic') => require('./classic');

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
    require<typeof import('./legacy')>('./legacy').pipeEvents(this, destination, options?.end !== false);
    return destination;
  }
}

export type Stream = StreamMembers;
export const Stream = callable(function Stream(this: Stream, options?: StreamOptions) {
  EventEmitter.call(this, options);
}, StreamMembers);

const defaultMarks = { bytes: (isClassic ? 16 : 64) * 1024, objects: 16 };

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

export const native = binding('streams');
native.connect({ bufferPrototype: Buffer.prototype });

/** The fields that C has no use for start on the prototype, so that they cost a new stream nothing. */
export class Side extends native.Side {
  declare closed: boolean;
  declare emitClose: boolean;
  declare autoDestroy: boolean;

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
    if (options.autoDestroy === isClassic) this.autoDestroy = isClassic;
    if (defaultEncoding === undefined || defaultEncoding === null || defaultEncoding === 'utf-8') return;
    if (!Buffer.isEncoding(defaultEncoding)) throw errors().unknownEncoding(defaultEncoding);
    this.defaultEncoding = defaultEncoding;
  }
}

Object.assign(Side.prototype, { closed: false, emitClose: true, autoDestroy: !isClassic });

/** The options that any kind of stream takes. */
export function adoptOptions(stream: StreamLike, options: StreamOptions): void {
  if (typeof options.destroy === 'function') stream._destroy = options.destroy;
  if (typeof options.construct === 'function') stream._construct = options.construct;
  if (options.signal) require<typeof import('./abort')>('./abort').addAbortSignal(options.signal, stream);
}
