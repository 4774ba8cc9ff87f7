/** The callback and synchronous forms of the operations in node/fs. */
import {
  errors,
  type GivenOptions,
  nameForm,
  pathText,
  toDescriptor,
  toLength,
  toMode,
  toOptions,
  toOwner,
  toPath,
  toTime,
  warnings,
} from './arguments';
import { constants } from './constants';
import * as operations from './operations';
import { type Callback, type Done, type FileError, type Operation, run, unpatched } from './steps';
import { RESULT_NAMES, transfers } from './transfer';
import { defineLate, exportLate } from '../../base/late';
import { validateFunction } from '../../base/validate';

const native = binding('fs');
const streams = (): typeof import('./streams') => require('./streams');

const PROMISIFY = Symbol.for('nodejs.util.promisify.custom');

type Public = (...args: unknown[]) => unknown;

const named = (name: string, value: Public) => Object.defineProperty(value, 'name', { value: name });

/** These name a bad argument ahead of a missing callback. */
const EARLY_CHECKS: Record<string, Public | undefined> = {
  fchmod: (_fd, mode) => toMode(mode),
  fchown: (_fd, user, group) => [toOwner(user, 'uid'), toOwner(group, 'gid')],
  ftruncate: (_fd, length) => toLength(length),
  truncate: (_path, length) => toLength(length),
  read: toDescriptor,
  write: toDescriptor,
  opendir: (_path, options, callback) => validateFunction(callback ?? options, 'callback'),
};

/** The callback is the last argument, after as many of the optional ones as are given. */
function withCallback(operation: Operation, checkEarly?: Public): Public {
  return (a, b, c, d, e, f) => {
    if (typeof b === 'function' && c === undefined) return void operation(b as Callback, a);
    if (typeof c === 'function') return void operation(c as Callback, a, b);
    if (typeof d === 'function') return void operation(d as Callback, a, b, c);
    if (typeof e === 'function' && f === undefined) return void operation(e as Callback, a, b, c, d);
    if (typeof f === 'function') return void operation(f as Callback, a, b, c, d, e);
    checkEarly?.(a, b, c);
    throw errors().invalidArgType('cb', 'function', f ?? e ?? d ?? c);
  };
}

function withoutCallback(operation: Operation): Public {
  return (a, b, c, d, e) => operation(undefined, a, b, c, d, e);
}

function realpath(done: Done, given: unknown, options?: GivenOptions): unknown {
  const path = pathText(toPath(given));
  const form = nameForm(toOptions(options));
  const direct = done || path.includes('..') ? 0 : native.realpath(null, '', path, form);
  if (typeof direct !== 'number') return direct;
  return run(done, require<typeof import('./trees')>('./trees').resolveLinks(path, form));
}

const glob: Operation = (done, pattern, options) =>
  run(done, require<typeof import('./glob')>('./glob').glob(pattern, options));

const { PART_SIZE: _size, writeWhole: _helper, ...simple } = operations;
const all = { ...simple, ...transfers, realpath, glob };

type Forms = { [Name in keyof typeof all as Name | `${Name}Sync`]: Public };
const fs = {} as Forms;
for (const [name, operation] of Object.entries<Operation>(all)) {
  fs[name as keyof Forms] = named(name, withCallback(operation, EARLY_CHECKS[name]));
  fs[`${name}Sync` as keyof Forms] = named(`${name}Sync`, withoutCallback(operation));
}
unpatched.fsync = fs.fsync;
Object.assign(fs.realpath, { native: withCallback(operations.realpath) });
Object.assign(fs.realpathSync, { native: withoutCallback(operations.realpath) });

function rethrow(error: unknown): void {
  if (error) throw error;
}

fs.close = function close(fd, callback = rethrow) {
  validateFunction(callback, 'cb');
  operations.close(callback as Callback, fd);
};

for (const [name, value] of Object.entries(RESULT_NAMES)) {
  Object.defineProperty(fs[name as keyof Forms], Symbol.for('nodejs.util.promisify.customArgs'), { value });
}

function checkedPath(path: unknown, warning?: string): FilePath | undefined {
  try {
    return toPath(path);
  } catch (error) {
    if (warning && (error as FileError).code === 'ERR_INVALID_ARG_TYPE') warnings().warnOnce(warning, 'DEP0187');
    return undefined;
  }
}

function exists(given: unknown, callback: (exists: boolean) => void): void {
  validateFunction(callback, 'cb');
  const path = checkedPath(given);
  if (path === undefined) callback(false);
  else native.access((error) => callback(!error), 'exists', path, 0);
}
Object.defineProperty(exists, PROMISIFY, {
  value: named('exists', (path) => new Promise((resolve) => exists(path, resolve))),
});

// Functions, since programs call them with `new` too.
function createReadStream(path: unknown, options?: object | string) {
  return new (streams().ReadStream)(path, options);
}

function createWriteStream(path: unknown, options?: object | string) {
  return new (streams().WriteStream)(path, options);
}

const openAsBlobSync = (path: unknown, options?: object) =>
  require<typeof import('./blob')>('./blob').openAsBlob(path, options);

const others = {
  exists,

  existsSync(given: unknown): boolean {
    const path = checkedPath(given, 'Passing invalid argument types to fs.existsSync is deprecated');
    return path !== undefined && native.access(null, '', path, 0) === undefined;
  },

  createReadStream,
  createWriteStream,

  mkdtempDisposableSync(prefix: unknown, options?: GivenOptions) {
    const path = operations.mkdtemp(undefined, prefix, options);
    const place = operations.realpath(undefined, path);
    const remove = () => void operations.rm(undefined, place, { recursive: true, force: true });
    return { path, remove, [Symbol.dispose]: remove };
  },

  openAsBlob: (path: unknown, options?: object) => Promise.resolve(openAsBlobSync(path, options)),
  openAsBlobSync,

  _toUnixTimestamp: toTime,
  constants,
};
Object.assign(fs, others);

exportLate(fs, (): typeof import('./poll') => require('./poll'), ['watchFile', 'unwatchFile']);
exportLate(fs, (): typeof import('./stats') => require('./stats'), ['Dirent', 'Stats']);
exportLate(fs, (): typeof import('./directory') => require('./directory'), ['Dir']);
exportLate(fs, (): typeof import('./watch') => require('./watch'), ['watch']);
exportLate(fs, streams, ['ReadStream', 'WriteStream']);
defineLate(fs, ['FileReadStream', 'FileWriteStream'], (name) => Reflect.get(streams(), name.slice('File'.length)));
defineLate(fs, ['promises'], () => require('./promises'));

export = fs as Forms & typeof others & Pick<ReturnType<typeof streams>, 'ReadStream' | 'WriteStream'>;
