/** Reading and writing a whole file, when that takes several trips through the pool. */
import { Buffer } from '../buffer';
import { bytesOf } from '../../base/text/encodings';
import { LARGEST_FILE, tooLarge } from '../../base/files';
import type { Signal } from '../stream/types';
import { validateBuffer } from '../../base/validate';
import { contentsForm, errors, type Options } from './arguments';
import { constants } from './constants';
import { PART_SIZE } from './operations';
import { AS_STATS, type Stats } from './stats';
import { checkSignal, type Done, type Steps, tick, unpatched } from './steps';

const fs = binding('fs');

const UNKNOWN_SIZE_PART = 64 * 1024;

function* closing<Value>(kind: string, fd: number, steps: Steps<Value>): Steps<Value> {
  try {
    return yield* steps;
  } finally {
    yield (done) => fs.close(done, kind, fd);
  }
}

/** Reads `size` bytes, or if that is 0, until the file ends. */
function* readParts(fd: number, size: number, options: Options): Steps<Buffer | string> {
  if (size > LARGEST_FILE) throw tooLarge(size);
  let bytes = Buffer.allocUnsafe(size || UNKNOWN_SIZE_PART);
  let length = 0;
  for (let count = -1; count !== 0 && (size === 0 || length < size); length += count) {
    checkSignal(options.signal);
    if (length > LARGEST_FILE / 2 && size === 0) throw tooLarge(length * 2);
    if (length === bytes.length) bytes = Buffer.concat([bytes], length * 2);
    const wanted = Math.min(bytes.length - length, PART_SIZE);
    count = yield (done) => fs.read(done, 'readFile', fd, -1, length, wanted, bytes);
  }
  const form = contentsForm(options);
  if (form) return bytes.toString(form as string, 0, length);
  return length === bytes.length ? bytes : Buffer.from(bytes.subarray(0, length));
}

export function checkBufferOption({ buffer }: Options): void {
  if (buffer === undefined || typeof buffer === 'function' || ArrayBuffer.isView(buffer)) return;
  throw errors().invalidArgType('options.buffer', ['Buffer', 'TypedArray', 'DataView', 'Function'], buffer);
}

/** The same into the caller's memory, which `options.buffer` is or gives. */
function* readPartsInto(fd: number, size: number, options: Options): Steps<Buffer | string> {
  const { buffer } = options;
  const name = typeof buffer === 'function' ? 'options.buffer()' : 'options.buffer';
  const view: unknown = typeof buffer === 'function' ? buffer(size) : buffer;
  validateBuffer(view, name);
  const tooSmall = (why: string) => errors().invalidArgValue(`${name}.byteLength`, view.byteLength, why);
  if (size > view.byteLength) throw tooSmall(`is smaller than the file size of ${size} bytes`);
  const bytes = Buffer.from(view.buffer, view.byteOffset, size || view.byteLength);
  let length = 0;
  for (let count = -1; count !== 0 && length < bytes.length; length += count) {
    checkSignal(options.signal);
    count = yield (done) =>
      fs.read(done, 'readFile', fd, -1, length, Math.min(bytes.length - length, PART_SIZE), bytes);
  }
  const mayHaveMore = size === 0 && length === bytes.length;
  if (mayHaveMore && (yield (done) => fs.read(done, 'readFile', fd, -1, 0, 1, new Uint8Array(1)))) {
    throw tooSmall('is too small to contain the entire file');
  }
  const form = contentsForm(options);
  return form ? bytes.toString(form as string, 0, length) : bytes.subarray(0, length);
}

export function* measureAndRead(fd: number, options: Options): Steps<Buffer | string> {
  const stats: Stats = yield (done) => fs.fstat(done, 'readFile', fd, AS_STATS);
  return yield* (options.buffer === undefined ? readParts : readPartsInto)(
    fd,
    stats.isFile() ? stats.size : 0,
    options,
  );
}

export function* readDescriptor(fd: number, options: Options): Steps<Buffer | string> {
  yield tick;
  const contents = yield* measureAndRead(fd, options);
  yield tick;
  return contents;
}

export const readAndClose = (fd: number, size: number, options: Options) =>
  closing('readFile', fd, readParts(fd, size, options));

export function* openAndRead(path: FilePath, flags: number, options: Options): Steps<Buffer | string> {
  const fd: number = yield (done) => fs.open(done, 'readFile', path, flags, 0o666);
  return yield* closing('readFile', fd, measureAndRead(fd, options));
}

export function readIntoBuffer(file: FilePath | number, flags: number, options: Options): Steps<Buffer | string> {
  checkBufferOption(options);
  return typeof file === 'number' ? readDescriptor(file, options) : openAndRead(file, flags, options);
}

export function* writeAll(
  kind: string,
  fd: number,
  data: ArrayBufferView | string,
  partSize: number,
  signal?: Signal,
): Steps {
  const bytes = typeof data === 'string' ? Buffer.from(data) : bytesOf(data);
  let start = 0;
  do {
    checkSignal(signal);
    start += yield (done) => fs.write(done, kind, fd, -1, start, Math.min(bytes.length - start, partSize), bytes);
  } while (start < bytes.length);
}

/** A program's own `fs.fsync` is called, as Node calls it. */
function flushFile(done: Done, kind: string, fd: number): unknown {
  const { fsync, fsyncSync }: typeof import('../fs') = require('../fs');
  if (!done) return fsyncSync(fd);
  return fsync === unpatched.fsync ? fs.fsync(done, kind, fd) : fsync(fd, done);
}

/** Runs `write` on the file, which is opened for it and closed again unless it is a descriptor. */
export function* writing(
  kind: string,
  file: FilePath | number,
  flags: number,
  mode: number,
  flush: boolean | undefined,
  write: (fd: number) => Steps,
): Steps {
  function* writeAndFlush(fd: number): Steps {
    yield* write(fd);
    if (flush) yield (done) => flushFile(done, kind, fd);
  }
  if (typeof file === 'number') return yield* writeAndFlush(file);
  const fd: number = yield (done) => fs.open(done, kind, file, flags, mode);
  yield* closing(kind, fd, writeAndFlush(fd));
}

export function truncate(path: FilePath, length: number): Steps {
  return writing('truncate', path, constants.O_RDWR, 0o666, false, function* (fd) {
    yield (done) => fs.ftruncate(done, 'truncate', fd, length);
  });
}
