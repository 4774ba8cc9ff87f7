/** The callback and synchronous forms of the operations in node/fs. */
import { errors, type GivenOptions, nameForm, pathText, toOptions, toPath, toTime } from './arguments';
import { constants } from './constants';
import * as operations from './operations';
import { type Callback, type Done, type Operation, run } from './steps';
import { RESULT_NAMES, transfers } from './transfer';
import { defineLate, exportLate } from '../../base/late';
import { validateFunction } from '../../base/validate';

const native = binding('fs');
const streams = (): typeof import('./streams') => require('./streams');

const PROMISIFY = Symbol.for('nodejs.util.promisify.custom');

type Public = (...args: unknown[]) => unknown;

const named = (name: string, value: Public) => Object.defineProperty(value, 'name', { value: name });

/** The callback is the last argument, after as many of the optional ones as are given. */
function withCallback(operation: Operation): Public {
  return (a, b, c, d, e, f) => {
    if (typeof b === 'function' && c === undefined) return void operation(b as Callback, a);
    if (typeof c === 'function') return void operation(c as Callback, a, b);
    if (typeof d === 'function') return void operation(d as Callback, a, b, c);
    if (typeof e === 'function' && f === undefined) return void operation(e as Callback, a, b, c, d);
    if (typeof f !== 'function') throw errors().invalidArgType('cb', 'function', f ?? e ?? d ?? c);
    operation(f as Callback, a, b, c, d, e);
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
  fs[name as keyof Forms] = named(name, withCallback(operation));
  fs[`${name}Sync` as keyof Forms] = named(`${name}Sync`, withoutCallback(operation));
}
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

function checkedPath(path: unknown): FilePath | undefined {
  try {
    return toPath(path);
  } catch {
    return undefined;
  }
}

function exists(given: unknown, callback: (exists: boolean) => void): void {
  validateFunction(callback, 'cb');
  const path = checkedPath(given);
  if (path === undefined) callback(false);
  else native.access((error) => callback(!error), 'exists', path, 0);
}
Object.defineProperty(exists, PROMISIFY, { value: (path: unknown) => new Promise((resolve) => exists(path, resolve)) });

const others = {
  exists,

  existsSync(given: unknown): boolean {
    const path = checkedPath(given);
    return path !== undefined && native.access(null, '', path, 0) === undefined;
  },

  createReadStream: (path: unknown, options?: object | string) => new (streams().ReadStream)(path, options),
  createWriteStream: (path: unknown, options?: object | string) => new (streams().WriteStream)(path, options),

  mkdtempDisposableSync(prefix: unknown, options?: GivenOptions) {
    const path = operations.mkdtemp(undefined, prefix, options);
    const place = operations.realpath(undefined, path);
    const remove = () => void operations.rm(undefined, place, { recursive: true, force: true });
    return { path, remove, [Symbol.dispose]: remove };
  },

  /** The file is read at once, and not when the Blob is. */
  async openAsBlob(path: unknown, options?: { type?: string }) {
    const { Blob }: typeof import('../../web/blob') = require('../../web/blob');
    return new Blob([operations.readFile(undefined, toPath(path)) as Uint8Array], options);
  },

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
