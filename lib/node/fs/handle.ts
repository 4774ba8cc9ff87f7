/** `FileHandle`, and the promise forms of the operations that take one. */
import { AsyncLoop } from '../../base/async-loop';
import EventEmitter = require('../events');
import { isIterable } from '../stream/status';
import type { Values } from '../stream/types';
import { validateBoolean, validateObject } from '../../base/validate';
import {
  errors,
  type GivenOptions,
  type Options,
  toData,
  toFlags,
  toMode,
  toOptions,
  toPath,
  warnings,
} from './arguments';
import { checkBufferOption, measureAndRead, writeAll, writing } from './contents';
import * as operations from './operations';
import { checkSignal, type Done, type Operation, promised, run, type Steps } from './steps';
import { withNamedResults } from './transfer';

const streams = (): typeof import('./streams') => require('./streams');

/** Writes a string, a buffer, or each chunk of an iterable. */
function* writeChunks(kind: string, fd: number, data: unknown, { encoding, signal }: Options): Steps {
  function* writeChunk(chunk: unknown): Steps {
    const bytes = toData(chunk, encoding, 'data');
    if (bytes !== '' && (bytes as ArrayBufferView).byteLength !== 0)
      yield* writeAll(kind, fd, bytes, operations.PART_SIZE, signal);
    checkSignal(signal);
  }
  const writeEach = async () => {
    const input = new AsyncLoop(data as Values);
    for await (const chunk of input.values) {
      input.enter();
      await promised(run, [writeChunk(chunk)]);
    }
  };
  checkSignal(signal);
  if (!isChunks(data)) yield* writeChunk(data);
  else yield (done) => writeEach().then(() => done?.(null), done);
  checkSignal(signal);
}

const isChunks = (data: unknown) => typeof data === 'object' && !ArrayBuffer.isView(data) && isIterable(data);

/** The promise form of `writeFile` for iterables and large data, which are written a part at a time. */
export function writeInParts(
  done: Done,
  kind: operations.Writer,
  path: unknown,
  data: unknown,
  options: Options,
): unknown {
  const chunks = isChunks(data) ? data : toData(data, options.encoding, 'data');
  const flags = toFlags(options.flag || (kind === 'appendFile' ? 'a' : 'w'));
  const write = (fd: number) => writeChunks(kind, fd, chunks, options);
  checkSignal(options.signal);
  return run(done, writing(kind, toPath(path), flags, toMode(options.mode, 0o666), options.flush, write));
}

export const kRetain = Symbol('kRetain');

export class FileHandle extends EventEmitter {
  #fd: number;
  /** Operations under way and streams, which the descriptor must outlast. */
  #users = 0;
  #isLocked = false;
  #closing: PromiseWithResolvers<void> | undefined;

  constructor(fd: number) {
    super();
    this.#fd = fd;
  }

  get fd(): number {
    return this.#fd;
  }

  /** Keeps the descriptor open until the returned function is called. */
  [kRetain](): () => void {
    this.#users++;
    return () => {
      this.#users--;
      this.#closeIfUnused();
    };
  }

  #closeIfUnused(): void {
    const closing = this.#closing;
    const fd = this.#fd;
    if (!closing || this.#users > 0 || fd < 0) return;
    this.#fd = -1;
    operations.close((error) => (error ? closing.reject(error) : closing.resolve()), fd);
  }

  /** An arrow, since programs pass it on by itself. */
  close = (): Promise<void> => {
    if (this.#fd < 0) return Promise.resolve();
    if (this.#closing) return this.#closing.promise;
    const { promise } = (this.#closing = Promise.withResolvers());
    this.#closeIfUnused();
    this.emit('close');
    return promise;
  };

  #use(syscall: string, operation: Operation, args: unknown[]): Promise<unknown> {
    if (this.#fd < 0) return Promise.reject(Object.assign(new Error('file closed'), { code: 'EBADF', syscall }));
    const result = promised(operation, [this.#fd, ...args]);
    const release = this[kRetain]();
    return result.then(
      (value) => {
        release();
        return value;
      },
      (error) => {
        release();
        throw error;
      },
    );
  }

  read(...args: unknown[]) {
    return this.#use('read', withNamedResults('read'), ArrayBuffer.isView(args[0]) ? args : [args[0]]);
  }

  readv(...args: unknown[]) {
    return this.#use('readv', withNamedResults('readv'), args);
  }

  write(...args: unknown[]) {
    return this.#use('write', withNamedResults('write'), args);
  }

  writev(...args: unknown[]) {
    return this.#use('writev', withNamedResults('writev'), args);
  }

  readFile(options?: GivenOptions) {
    const readAll: Operation = (done, fd) => {
      checkBufferOption(toOptions(options));
      checkSignal(toOptions(options).signal);
      run(done, measureAndRead(fd, toOptions(options)));
    };
    return this.#use('readFile', readAll, []);
  }

  writeFile(data: unknown, options?: GivenOptions) {
    return this.#use('writeFile', (done, fd) => run(done, writeChunks('writeFile', fd, data, toOptions(options))), []);
  }

  appendFile(data: unknown, options?: GivenOptions) {
    return this.writeFile(data, options);
  }

  stat(options?: Options) {
    return this.#use('fstat', operations.fstat, [options]);
  }

  truncate(length?: number) {
    return this.#use('ftruncate', operations.ftruncate, [length]);
  }

  chmod(mode: unknown) {
    return this.#use('fchmod', operations.fchmod, [mode]);
  }

  chown(user: number, group: number) {
    return this.#use('fchown', operations.fchown, [user, group]);
  }

  utimes(accessed: unknown, modified: unknown) {
    return this.#use('futimes', operations.futimes, [accessed, modified]);
  }

  sync() {
    return this.#use('fsync', operations.fsync, []);
  }

  datasync() {
    return this.#use('fdatasync', operations.fdatasync, []);
  }

  createReadStream(options?: object) {
    return new (streams().ReadStream)(undefined, { ...options, fd: this });
  }

  createWriteStream(options?: object) {
    return new (streams().WriteStream)(undefined, { ...options, fd: this });
  }

  readLines(options?: object) {
    const { createInterface }: typeof import('../readline') = require('../readline');
    return createInterface({ input: this.createReadStream(options), crlfDelay: Infinity });
  }

  readableWebStream(options: { type?: unknown; autoClose?: boolean } = {}) {
    const obstacle = this.#fd < 0 ? 'closed' : this.#closing ? 'closing' : this.#isLocked && 'locked';
    if (obstacle) throw errors().invalidState(`The FileHandle is ${obstacle}`);
    this.#isLocked = true;
    validateObject(options, 'options');
    const { type = 'bytes', autoClose = false } = options;
    validateBoolean(autoClose, 'options.autoClose');
    if (type !== 'bytes') {
      const message = 'A non-"bytes" options.type has no effect. A byte-oriented steam is always created.';
      warnings().warn(message, 'ExperimentalWarning');
    }
    const { ReadableStream }: typeof import('../../web/streams') = require('../../web/streams');
    let controller: { close(): void; byobRequest?: { view: Uint8Array; respond(count: number): void } };
    const end = () => {
      controller.close();
      controller.byobRequest?.respond(0);
    };
    const finish = () => {
      this.off('close', end);
      return autoClose ? this.close() : undefined;
    };
    const pull = async () => {
      const { bytesRead } = (await this.read(controller.byobRequest?.view)) as { bytesRead: number };
      if (this.#closing) return;
      if (bytesRead > 0) return controller.byobRequest?.respond(bytesRead);
      const closed = finish();
      controller.close();
      await closed;
      controller.byobRequest?.respond(0);
    };
    const start = (given: typeof controller) => {
      controller = given;
      this.once('close', end);
    };
    return new ReadableStream({ type: 'bytes', autoAllocateChunkSize: 16384, start, pull, cancel: finish } as object);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
