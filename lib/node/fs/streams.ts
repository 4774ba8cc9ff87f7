/** `fs.ReadStream` and `fs.WriteStream`. They call the public `fs`, so that a patch on it, or `options.fs`, applies. */
import { Buffer } from '../buffer';
import { invalidArgType, invalidThis, outOfRange } from '../../base/errors';
import { callable, errors, fail, rules } from '../stream/base';
import { Readable } from '../stream/readable';
import type { Done, Failure, StreamLike, StreamOptions } from '../stream/types';
import { Writable } from '../stream/writable';
import { validateBoolean, validateFunction, validateInteger } from '../../base/validate';
import { type GivenOptions, toDescriptor, toOptions, toPath } from './arguments';
import { incompatibleOptions, notImplemented, unavailable } from './error';
import type { FileHandle } from './handle';
import type { Callback } from './steps';

const { nextTick } = binding('loop');

const classic = rules.filesOpenAtOnce ? require<typeof import('./classic-streams')>('./classic-streams') : undefined;

const MOST_EMPTY_WRITES = 5;

const kCalls = Symbol('kCalls');
/** While a read or write is under way: `null`, or the close that waits for it. Otherwise `undefined`. */
const kAfterTransfer = Symbol('kAfterTransfer');

interface FileStreamOptions extends Omit<StreamOptions, 'flush'> {
  fd?: unknown;
  flags?: string | number;
  mode?: number;
  start?: number;
  end?: number;
  autoClose?: boolean;
  flush?: boolean;
  fs?: object;
  windowsHandle?: unknown;
}

/** `fs`, or what stands in for it. */
type Calls = Record<'open' | 'read' | 'write' | 'writev' | 'fsync' | 'close', (...args: unknown[]) => void>;

export interface FileStream {
  fd: number | null;
  path?: FilePath;
  flags?: string | number;
  mode?: number;
  start: number | undefined;
  pos: number | undefined;
  flush?: boolean;
  autoClose: boolean;
  /** A subclass's own. */
  open?(): void;
  close(): void;
  [kCalls]: Calls;
  [kAfterTransfer]: Done | null | undefined;
}

/** The same calls as `fs` has, made on a handle, which stays open for the stream. */
function callsOfHandle(handle: FileHandle): object {
  const release = handle[require<typeof import('./handle')>('./handle').kRetain]();
  const through = (method: 'read' | 'write' | 'writev' | 'sync' | 'close', before?: () => void) => {
    return (_fd: number, ...args: unknown[]) => {
      const done = args.pop() as Callback;
      before?.();
      (handle[method](...(args as [])) as Promise<undefined>).then(
        (result?: { bytesRead?: number; bytesWritten?: number }) =>
          done(null, result?.bytesRead ?? result?.bytesWritten, args[0]),
        done,
      );
    };
  };
  return {
    read: through('read'),
    write: through('write'),
    writev: through('writev'),
    fsync: through('sync'),
    close: through('close', release),
  };
}

/** Sets the fields that both kinds have, and returns the options for the base class. */
function setUp(stream: StreamLike & FileStream, path: unknown, given: unknown, flags: string): FileStreamOptions {
  const options: FileStreamOptions = {};
  const source = toOptions(given as GivenOptions);
  for (const name in source) Reflect.set(options, name, Reflect.get(source, name));
  const { fd, start } = options;
  stream[kCalls] = (options.fs as Calls) || require('../fs');
  stream[kAfterTransfer] = undefined;
  if (options.windowsHandle !== undefined && options.windowsHandle !== null) {
    throw fd === undefined || fd === null ? unavailable('windowsHandle') : incompatibleOptions('windowsHandle', 'fd');
  }
  if (fd === undefined || fd === null) {
    validateFunction(stream[kCalls].open, 'options.fs.open');
    Object.assign(stream, { fd: null, path: toPath(path), flags: options.flags ?? flags, mode: options.mode ?? 0o666 });
  } else if (typeof fd === 'number') {
    stream.fd = toDescriptor(fd);
  } else if (fd instanceof require<typeof import('./handle')>('./handle').FileHandle) {
    if (options.fs) throw notImplemented('FileHandle with fs');
    stream.fd = toDescriptor(fd.fd);
    stream[kCalls] = callsOfHandle(fd) as Calls;
    fd.on('close', () => stream.close());
  } else {
    throw invalidArgType('options.fd', ['number', 'FileHandle'], fd);
  }
  if (start !== undefined) validateInteger(start, 'start', 0);
  stream.start = stream.pos = start;
  options.autoDestroy = options.autoClose ?? true;
  if (options.autoDestroy) validateFunction(stream[kCalls].close, 'options.fs.close');
  return options;
}

/** A subclass with an `open` of its own, as in graceful-fs, tells how that went by an event. */
function openThroughSubclass(stream: StreamLike & FileStream, done: Done): void {
  const { emit } = stream;
  stream.emit = (type: string, ...args: unknown[]) => {
    if (type === 'open' || type === 'error') {
      stream.emit = emit;
      done(type === 'error' ? (args[0] as Failure) : undefined);
    }
    return type === 'error' || emit.call(stream, type, ...args);
  };
  stream.open?.();
}

function open(this: StreamLike & FileStream, done: Done): void {
  if (typeof this.fd === 'number') {
    done();
    return;
  }
  if (typeof this.open === 'function') {
    openThroughSubclass(this, done);
    return;
  }
  this[kCalls].open(this.path, this.flags, this.mode, (error: Failure, fd: number) => {
    if (error) return done(error);
    this.fd = fd;
    done();
    this.emit('open', fd);
    this.emit('ready');
  });
}

/** A descriptor that the pool is using must not be closed, so this waits for the transfer. */
function close(this: FileStream, reason: Failure, done: Done): void {
  const closeNow: Done = (earlier) => {
    this[kCalls].close(this.fd, (error: Failure) => done(error || reason || earlier));
    this.fd = null;
  };
  const flushAndClose: Done = (earlier) => {
    if (!this.fd) done(reason || earlier);
    else if (this.flush) this[kCalls].fsync(this.fd, (error: Failure) => closeNow(earlier || error));
    else closeNow(earlier);
  };
  if (this[kAfterTransfer] === undefined) flushAndClose();
  else this[kAfterTransfer] = flushAndClose;
}

function endTransfer(stream: FileStream): Done | null | undefined {
  const waiting = stream[kAfterTransfer];
  stream[kAfterTransfer] = undefined;
  return waiting;
}

function defineCommon(prototype: object, side: '_readableState' | '_writableState'): void {
  const stateOf = (stream: StreamLike) => {
    if (!stream[side]) throw invalidThis(prototype.constructor.name);
    return stream[side];
  };
  Object.assign(prototype, { _construct: open, _destroy: close });
  Object.defineProperties(prototype, {
    pending: {
      get(this: FileStream) {
        return this.fd === null;
      },
      configurable: true,
    },
    autoClose: {
      get(this: StreamLike) {
        return stateOf(this).autoDestroy;
      },
      set(this: StreamLike, value: boolean) {
        stateOf(this).autoDestroy = value;
      },
    },
  });
}

// biome-ignore lint/correctness/noUnusedVariables: it merges with the class
interface ReadStreamMembers extends FileStream {}
// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: the members of the interface are assigned below
class ReadStreamMembers extends Readable {
  declare end: number;
  declare bytesRead: number;

  constructor(_path: unknown, _options?: FileStreamOptions | string) {
    super();
  }

  override _read(size: number): void {
    if (this.destroyed) return;
    const wanted = Math.min(size, this.end - (this.pos ?? this.bytesRead) + 1);
    if (wanted <= 0) return void this.push(null);
    const buffer = Buffer.allocUnsafe(wanted);
    this[kAfterTransfer] = null;
    this[kCalls].read(this.fd, buffer, 0, wanted, this.pos, (error: Failure, count: number) => {
      const waiting = endTransfer(this);
      if (this.destroyed) return waiting?.(error);
      if (error) classic?.closeAfterFailure(this);
      if (error) return fail(this, error);
      if (this.pos !== undefined) this.pos += count;
      this.bytesRead += count;
      // A short chunk is copied, so that it does not keep the whole buffer alive.
      this.push(count === wanted ? buffer : count > 0 ? Buffer.from(buffer.subarray(0, count)) : null);
    });
  }

  close(callback?: Done): void {
    if (typeof callback === 'function')
      require<typeof import('../stream/finished')>('../stream/finished').finished(this, callback);
    this.destroy();
  }
}
defineCommon(ReadStreamMembers.prototype, '_readableState');

export type ReadStream = ReadStreamMembers;
export const ReadStream = callable(function ReadStream(this: ReadStream, path: unknown, given: unknown): unknown {
  if (!(this instanceof ReadStream)) return Reflect.construct(ReadStream, [path, given]);
  const options = setUp(this, path, given, 'r');
  const { start = 0, end = Infinity } = options;
  validateFunction(this[kCalls].read, 'options.fs.read');
  if (end !== Infinity) validateInteger(end, 'end', 0);
  if (start > end) throw outOfRange('start', `<= "end" (here: ${end})`, start);
  this.end = end;
  this.bytesRead = 0;
  options.highWaterMark ??= 64 * 1024;
  Readable.call(this, options as StreamOptions);
  classic?.begin(this, open);
}, ReadStreamMembers);

type WriteMethod = 'write' | 'writev';

/** Writes the chunks with `method`, and again whatever that leaves. */
function writeRest(
  stream: WriteStream,
  method: WriteMethod,
  chunks: Buffer[],
  size: number,
  position: number | undefined,
  emptyWrites: number,
  done: Done,
): void {
  const written = (error: Failure, count = 0) => {
    let failure: Failure;
    if (error && error.code !== 'EAGAIN') {
      failure = error;
    } else if (stream.destroyed) {
      failure = errors().destroyed(method);
    } else {
      stream.bytesWritten += count;
      if (count !== size && (count > 0 || emptyWrites < MOST_EMPTY_WRITES)) {
        const rest = [Buffer.concat(chunks).subarray(count)];
        const next = position === undefined ? undefined : position + count;
        return writeRest(stream, method, rest, size - count, next, count > 0 ? 0 : emptyWrites + 1, done);
      }
      if (count !== size) failure = error ?? new Error(`${method} failed`);
    }
    const waiting = endTransfer(stream);
    if (failure) classic?.closeAfterFailure(stream);
    done(failure);
    waiting?.(failure);
  };
  if (method === 'write') stream[kCalls].write(stream.fd, chunks[0], 0, size, position, written);
  else stream[kCalls].writev(stream.fd, chunks, position, written);
}

function writeAll(stream: WriteStream, method: WriteMethod, chunks: Buffer[], size: number, done: Done): void {
  const position = stream.pos;
  if (position !== undefined) stream.pos = position + size;
  stream[kAfterTransfer] = null;
  writeRest(stream, method, chunks, size, position, 0, done);
}

// biome-ignore lint/correctness/noUnusedVariables: it merges with the class
interface WriteStreamMembers extends FileStream {}
// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: the members of the interface are assigned below
class WriteStreamMembers extends Writable {
  declare bytesWritten: number;

  constructor(_path: unknown, _options?: FileStreamOptions | string) {
    super();
  }

  override _write(chunk: Buffer, _encoding: string, done: Done): void {
    writeAll(this, typeof this[kCalls].write === 'function' ? 'write' : 'writev', [chunk], chunk.length, done);
  }

  override _writev(writes: { chunk: Buffer; encoding: string }[], done: Done): void {
    const chunks = [];
    let size = 0;
    for (let i = 0; i < writes.length; i++) {
      chunks[i] = writes[i].chunk;
      size += chunks[i].length;
    }
    writeAll(this, 'writev', chunks, size, done);
  }

  close(callback?: Done): void {
    if (callback && this.closed) {
      nextTick(callback);
      return;
    }
    if (callback) this.on('close', callback);
    if (!this.autoClose) this.on('finish', this.destroy);
    this.end();
  }

  destroySoon(): this {
    return this.end();
  }
}
defineCommon(WriteStreamMembers.prototype, '_writableState');

export type WriteStream = WriteStreamMembers;
export const WriteStream = callable(function WriteStream(this: WriteStream, path: unknown, given: unknown): unknown {
  if (!(this instanceof WriteStream)) return Reflect.construct(WriteStream, [path, given]);
  const options = setUp(this, path, given, 'w');
  const calls = this[kCalls];
  validateFunction(calls.write ?? calls.writev, 'options.fs.write');
  if (calls.writev) validateFunction(calls.writev, 'options.fs.writev');
  else Object.assign(this, { _writev: null });
  this.flush = options.flush ?? false;
  validateBoolean(this.flush, 'options.flush');
  this.bytesWritten = 0;
  Writable.call(this, { ...options, decodeStrings: true } as StreamOptions);
  if (options.encoding) this.setDefaultEncoding(options.encoding);
  classic?.begin(this, open);
}, WriteStreamMembers);

classic?.adapt(ReadStream.prototype, WriteStream.prototype);
