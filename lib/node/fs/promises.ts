/**
 * The promise forms of the operations in node/fs. Node's pass through more promises, but no program can count
 * those: a request calls back with no other microtask waiting.
 */
import { fileErrors, type GivenOptions, toOptions } from './arguments';
import { constants } from './constants';
import type { GlobOptions } from './glob';
import type { FileHandle } from './handle';
import * as operations from './operations';
import { converted, type Operation, promised, run } from './steps';

type Handles = typeof import('./handle');
let loadedHandles: Handles | undefined;
const handles = () => (loadedHandles ??= require<Handles>('./handle'));
const isHandle = (value: unknown): value is FileHandle => !!loadedHandles && value instanceof loadedHandles.FileHandle;

const PLAIN = [
  'access',
  'chmod',
  'chown',
  'copyFile',
  'cp',
  'lchown',
  'link',
  'lstat',
  'lutimes',
  'mkdir',
  'mkdtemp',
  'opendir',
  'readdir',
  'readlink',
  'realpath',
  'rename',
  'rm',
  'rmdir',
  'stat',
  'statfs',
  'symlink',
  'truncate',
  'unlink',
  'utimes',
] as const;

const plain = {} as Record<(typeof PLAIN)[number], (...args: unknown[]) => Promise<unknown>>;
for (const name of PLAIN) {
  const operation: Operation = Reflect.get(operations, name);
  plain[name] = Object.defineProperty((...args: unknown[]) => promised(operation, args), 'name', { value: name });
}

function fitsOneTrip(data: unknown): boolean {
  if (ArrayBuffer.isView(data)) return data.byteLength <= operations.PART_SIZE;
  if (typeof data !== 'string') return false;
  return data.length * 3 <= operations.PART_SIZE || binding('text').utf8Length(data) <= operations.PART_SIZE;
}

const write: Operation = (done, kind: operations.Writer, path, data, options) =>
  (fitsOneTrip(data) ? operations.writeWhole : handles().writeInParts)(done, kind, path, data, toOptions(options));

const open: Operation = (done, path, flags, mode) =>
  converted(
    done,
    (fd) => new (handles().FileHandle)(fd),
    (opened) => operations.open(opened, path, flags, mode),
  );

export = Object.assign(plain, {
  constants,

  open: (path: unknown, flags?: unknown, mode?: unknown): Promise<FileHandle> => promised(open, [path, flags, mode]),

  readFile: (file: unknown, options?: GivenOptions) =>
    isHandle(file) ? file.readFile(options) : promised(operations.readFile, [file, options]),

  writeFile: (file: unknown, data: unknown, options?: GivenOptions) =>
    isHandle(file) ? file.writeFile(data, options) : promised(write, ['writeFile', file, data, options]),

  appendFile: (file: unknown, data: unknown, options?: GivenOptions) =>
    isHandle(file) ? file.writeFile(data, options) : promised(write, ['appendFile', file, data, options]),

  async mkdtempDisposable(prefix: unknown, options?: GivenOptions) {
    const path = await plain.mkdtemp(prefix, options);
    const place = operations.realpath(undefined, path);
    const remove = () => plain.rm(place, { recursive: true, force: true });
    return { path, remove, [Symbol.asyncDispose]: remove };
  },

  async *glob(pattern: unknown, options?: GlobOptions) {
    const { glob }: typeof import('./glob') = require('./glob');
    yield* await promised(run, [glob(pattern, options)]);
  },

  async lchmod(): Promise<never> {
    throw fileErrors().notImplemented('lchmod()');
  },

  watch: (path: unknown, options?: object) => require<typeof import('./watch')>('./watch').watchChanges(path, options),
});
