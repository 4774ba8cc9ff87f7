/** Reading and writing a whole file, when that takes several trips through the pool. */
import { Buffer } from '../buffer';
import { bytesOf } from '../../base/text/encodings';
import { LARGEST_FILE, tooLarge } from '../../base/files';
import type { Signal } from '../stream/types';
import { contentsForm, type Options } from './arguments';
import { constants } from './constants';
import { PART_SIZE } from './operations';
import { AS_STATS, type Stats } from './stats';
import { checkSignal, type Steps, tick } from './steps';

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

export function* measureAndRead(fd: number, options: Options): Steps<Buffer | string> {
  const stats: Stats = yield (done) => fs.fstat(done, 'readFile', fd, AS_STATS);
  return yield* readParts(fd, stats.isFile() ? stats.size : 0, options);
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
    if (flush) yield (done) => fs.fsync(done, kind, fd);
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
