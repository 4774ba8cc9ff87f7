/** `read`, `write`, `readv` and `writev`, in each of the ways that their arguments can be given. */
import { validateBuffer, validateInteger, validateObject } from '../../base/validate';
import { errors, toData, toDescriptor } from './arguments';
import { converted, type Done, type Operation } from './steps';

const fs = binding('fs');
const { nextTick } = binding('loop');
const buffers = (): typeof import('../buffer') => require('../buffer');

interface Range {
  buffer?: unknown;
  offset?: unknown;
  length?: unknown;
  position?: unknown;
}

/** A callback gets the count, which is 0 on failure, and then the caller's own buffer. */
const withSubject = (done: Done, subject: unknown): Done =>
  done && ((error, count) => done(error, count ?? 0, subject));

function nothing(done: Done, subject: unknown): number {
  if (done) nextTick(done, null, 0, subject);
  return 0;
}

function toOffset(offset: unknown): number {
  if (offset === undefined || offset === null || offset === 0) return 0;
  validateInteger(offset, 'offset', 0);
  return offset;
}

function readPosition(position: unknown, count: number): FilePosition {
  if (position === undefined || position === null) return -1;
  if (typeof position === 'number') {
    validateInteger(position, 'position', -1);
    return position;
  }
  if (typeof position !== 'bigint') throw errors().invalidArgType('position', ['integer', 'bigint'], position);
  const last = 2n ** 63n - 1n - BigInt(count);
  if (position < -1n || position > last) throw errors().outOfRange('position', `>= -1 && <= ${last}`, position);
  return position;
}

const writePosition = (position: unknown) =>
  Number.isSafeInteger(position) || typeof position === 'bigint' ? (position as FilePosition) : -1;

function read(
  done: Done,
  fd: unknown,
  buffer?: unknown,
  offset?: unknown,
  length?: unknown,
  position?: unknown,
): unknown {
  const descriptor = toDescriptor(fd);
  if (done && offset === undefined && !ArrayBuffer.isView(buffer)) {
    if (buffer !== undefined && buffer !== null) validateObject(buffer, 'options');
    ({ buffer = buffers().Buffer.alloc(16384), offset, length, position } = (buffer ?? {}) as Range);
  } else if (
    offset !== undefined &&
    offset !== null &&
    (typeof offset === 'object' || (!Number.isFinite(offset) && length === undefined))
  ) {
    validateObject(offset, 'options');
    ({ offset, length, position } = offset as Range);
  }
  validateBuffer(buffer);
  const start = toOffset(offset);
  const room = buffer.byteLength - start;
  const count = ((length ?? room) as number) | 0;
  const from = readPosition(position, count);
  if (count === 0) return nothing(done, buffer);
  if (buffer.byteLength === 0) throw errors().invalidArgValue('buffer', buffer, 'is empty and cannot be written');
  if (count < 0 || count > room) throw errors().outOfRange('length', count < 0 ? '>= 0' : `<= ${room}`, count);
  return fs.read(withSubject(done, buffer), 'read', descriptor, from, start, count, buffer);
}

/** For a string, `offset` is the position and `length` the encoding. */
function write(
  done: Done,
  fd: unknown,
  data: unknown,
  offset?: unknown,
  length?: unknown,
  position?: unknown,
): unknown {
  const descriptor = toDescriptor(fd);
  const written = withSubject(done, data);
  if (!ArrayBuffer.isView(data)) {
    if (typeof data === 'string' && data.length % 2 === 1 && `${length}`.toLowerCase() === 'hex') {
      throw errors().invalidArgValue('encoding', length, `is invalid for data of length ${data.length}`);
    }
    const bytes = toData(data, typeof length === 'string' ? length : undefined, 'buffer');
    return fs.write(written, 'write', descriptor, writePosition(offset), 0, -1, bytes);
  }
  if (typeof offset === 'object' && offset !== null) ({ offset, length, position } = offset as Range);
  const start = toOffset(offset);
  const room = data.byteLength - start;
  const count = typeof length === 'number' ? length : room;
  if (room < 0) throw errors().outOfRange('offset', `<= ${data.byteLength}`, start);
  if (count < 0 || count > room) throw errors().outOfRange('length', count < 0 ? '>= 0' : `<= ${room}`, count);
  return fs.write(written, 'write', descriptor, writePosition(position), start, count, data);
}

function toParts(views: unknown): Uint8Array[] {
  if (!Array.isArray(views) || !views.every(ArrayBuffer.isView)) {
    throw errors().invalidArgType('buffers', 'ArrayBufferView[]', views);
  }
  return views.map(require<typeof import('../../base/text/encodings')>('../../base/text/encodings').bytesOf);
}

function readv(done: Done, fd: unknown, views: unknown, position?: unknown): unknown {
  const descriptor = toDescriptor(fd);
  const parts = toParts(views);
  const whole = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  const scatter = (count: number) => {
    let start = 0;
    for (const part of parts)
      if (part.length > 0) part.set(whole.subarray(start, Math.min(count, (start += part.length))));
    return count;
  };
  const from = writePosition(position);
  return converted(withSubject(done, views), scatter, (filled) =>
    fs.read(filled, 'readv', descriptor, from, 0, -1, whole),
  );
}

function writev(done: Done, fd: unknown, views: unknown, position?: unknown): unknown {
  const descriptor = toDescriptor(fd);
  const parts = toParts(views);
  if (parts.length === 0) return nothing(done, views);
  return fs.write(withSubject(done, views), 'writev', descriptor, writePosition(position), 0, -1, parts);
}

export const transfers = { read, readv, write, writev };

/** A promise gives one object, in which the two results have these names. */
export const RESULT_NAMES = {
  read: ['bytesRead', 'buffer'],
  readv: ['bytesRead', 'buffers'],
  write: ['bytesWritten', 'buffer'],
  writev: ['bytesWritten', 'buffers'],
};

export function withNamedResults(name: keyof typeof transfers): Operation {
  const [count, subject] = RESULT_NAMES[name];
  const operation: Operation = transfers[name];
  return (done, ...args) =>
    operation((error, bytes, buffer) => done?.(error, { __proto__: null, [count]: bytes, [subject]: buffer }), ...args);
}
