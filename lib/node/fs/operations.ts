/** The operations of `fs`, each under its name and with its arguments. steps.ts explains `done`. */
import { readWhole } from '../../base/files';
import { validateBoolean, validateInteger, validateObject, validateOneOf } from '../../base/validate';
import {
  contentsForm,
  errors,
  fileErrors,
  type GivenOptions,
  nameForm,
  NO_OPTIONS,
  type Options,
  pathText,
  toBits,
  toData,
  toDescriptor,
  toFile,
  toFlags,
  toLength,
  toMode,
  toOptions,
  toOwner,
  toPath,
  toTime,
  warnings,
} from './arguments';
import { type Callback, converted, type Done, run } from './steps';

const fs = binding('fs');
const { rules } = binding('loop');

const contents = (): typeof import('./contents') => require('./contents');
const trees = (): typeof import('./trees') => require('./trees');
let loadedStats: typeof import('./stats') | undefined;
const stats = (): typeof import('./stats') => (loadedStats ??= require<typeof import('./stats')>('./stats'));

const UTF8: Options = { encoding: 'utf8' };

/** Up to this size, a file is read in one trip through the pool. A larger one takes a trip for each such part. */
export const PART_SIZE = 512 * 1024;

// --- Names ---

export const access = (done: Done, path: unknown, mode?: unknown) =>
  fs.access(done, 'access', toPath(path), toBits(mode));
export const unlink = (done: Done, path: unknown) => fs.unlink(done, 'unlink', toPath(path));
export const rename = (done: Done, from: unknown, to: unknown) =>
  fs.rename(done, 'rename', toPath(from, 'oldPath'), toPath(to, 'newPath'));
export const link = (done: Done, existing: unknown, path: unknown) =>
  fs.link(done, 'link', toPath(existing, 'existingPath'), toPath(path, 'newPath'));
export const readlink = (done: Done, path: unknown, options?: GivenOptions) =>
  fs.readlink(done, 'readlink', toPath(path), nameForm(toOptions(options)));
export const realpath = (done: Done, path: unknown, options?: GivenOptions) =>
  fs.realpath(done, 'realpath', toPath(path), nameForm(toOptions(options)));
export const copyFile = (done: Done, from: unknown, to: unknown, mode?: unknown) =>
  fs.copyfile(done, 'copyFile', toPath(from, 'src'), toPath(to, 'dest'), toBits(mode));

export function symlink(done: Done, target: unknown, path: unknown, type?: unknown): void {
  validateOneOf(type, 'type', ['dir', 'file', 'junction', null, undefined]);
  fs.symlink(done, 'symlink', toPath(target, 'target'), toPath(path));
}

export const cp = (done: Done, from: unknown, to: unknown, options?: object) =>
  run(done, require<typeof import('./copy')>('./copy').copy(from, to, options));

export function rm(done: Done, path: unknown, options: Options = {}): unknown {
  validateObject(options, 'options');
  const { force = false, recursive = false, maxRetries = 0, retryDelay = 100 } = options;
  validateBoolean(force, 'options.force');
  validateBoolean(recursive, 'options.recursive');
  validateInteger(retryDelay, 'options.retryDelay', 0, 2 ** 31 - 1);
  validateInteger(maxRetries, 'options.maxRetries', 0, 2 ** 32 - 1);
  return run(done, trees().remove(toPath(path), { force, recursive, maxRetries, retryDelay }));
}

// --- Directories ---

export function mkdir(done: Done, path: unknown, given?: Options | number | string | null): unknown {
  const { recursive = false, mode } = (typeof given === 'object' ? given : { mode: given }) ?? {};
  const directory = toPath(path);
  validateBoolean(recursive, 'options.recursive');
  if (recursive) return run(done, trees().makeDirectories(pathText(directory), toMode(mode, 0o777)));
  return fs.mkdir(done, 'mkdir', directory, toMode(mode, 0o777));
}

export function mkdtemp(done: Done, given: unknown, options?: GivenOptions): FilePath {
  const prefix = pathText(toPath(given, 'prefix'));
  if (prefix.endsWith('X')) {
    const reference = 'For details see: https://nodejs.org/api/fs.html';
    warnings().warnOnce(`mkdtemp() templates ending with X are not portable. ${reference}`);
  }
  return fs.mkdtemp(done, 'mkdtemp', `${prefix}XXXXXX`, nameForm(toOptions(options)));
}

export function rmdir(done: Done, path: unknown, options?: Options): void {
  const recursive = options?.recursive;
  if (recursive !== undefined) throw errors().invalidArgValue('options.recursive', recursive, 'is no longer supported');
  fs.rmdir(done, 'rmdir', toPath(path));
}

function namesOf(listing: DirectoryListing): unknown[] {
  const names = [];
  for (let i = 0; i < listing.length; i += 2) names.push(listing[i]);
  return names;
}

export function readdir(done: Done, path: unknown, given?: GivenOptions): unknown {
  const options = toOptions(given);
  const directory = toPath(path);
  if (options.recursive !== undefined && options.recursive !== null)
    validateBoolean(options.recursive, 'options.recursive');
  if (options.recursive) return run(done, trees().listTree(pathText(directory), options));
  const convert = options.withFileTypes
    ? (listing: DirectoryListing) => stats().toDirents(listing, directory)
    : namesOf;
  return converted(done, convert, (listed) => fs.scandir(listed, 'readdir', directory, nameForm(options)));
}

export const opendir = (done: Done, path: unknown, options?: GivenOptions) =>
  require<typeof import('./directory')>('./directory').openDirectory(done, toPath(path), toOptions(options));

// --- Metadata ---

const ENOENT = -2;
const ENOTDIR = -20;

/** Calls back at once if the signal aborts, and then drops the result. */
function abortable(done: Callback, signal: NonNullable<Options['signal']>): Callback {
  let waiting: Callback | undefined = done;
  const finish: Callback = (...outcome) => {
    const callback = waiting;
    waiting = undefined;
    signal.removeEventListener('abort', abort);
    callback?.(...outcome);
  };
  const abort = () => finish(fileErrors().aborted(signal));
  signal.addEventListener('abort', abort);
  return finish;
}

function statWith<File>(done: Done, call: StatCall<File>, file: File, options?: Options): unknown {
  if (!options) return call(done, call.name, file, stats().AS_STATS);
  // The binding's overloads cannot be chosen at run time, so both results count as unknown.
  const ask = call as FileCall<[File, unknown], unknown>;
  const form = options.bigint ? true : stats().AS_STATS;
  const convert = (result: unknown) => (options.bigint ? stats().newBigStats(result as StatFields) : result);
  const mayBeMissing = options.throwIfNoEntry === false;
  if (!done) {
    const result = mayBeMissing ? ask(null, '', file, form) : 0;
    if (result === ENOENT || result === ENOTDIR) return undefined;
    return convert(typeof result === 'number' ? ask(undefined, '', file, form) : result);
  }
  const signal = options.signal && toOptions(options).signal;
  if (signal?.aborted) return done(fileErrors().aborted(signal));
  const report = signal ? abortable(done, signal) : done;
  const received: Callback = (error, result) => {
    if (!error) report(null, convert(result));
    else report(mayBeMissing && (error.errno === ENOENT || error.errno === ENOTDIR) ? null : error);
  };
  return ask(received, call.name, file, form);
}

export const stat = (done: Done, path: unknown, options?: Options) => statWith(done, fs.stat, toPath(path), options);
export const lstat = (done: Done, path: unknown, options?: Options) => statWith(done, fs.lstat, toPath(path), options);
export const fstat = (done: Done, fd: unknown, options?: Options) =>
  statWith(done, fs.fstat, toDescriptor(fd), options);
export const statfs = (done: Done, path: unknown, options?: Options) =>
  converted(done, stats().newStatFs, (received) => fs.statfs(received, 'statfs', toPath(path), !!options?.bigint));

export const chmod = (done: Done, path: unknown, mode: unknown) => fs.chmod(done, 'chmod', toPath(path), toMode(mode));
export const fchmod = (done: Done, fd: unknown, mode: unknown) =>
  fs.fchmod(done, 'fchmod', toDescriptor(fd), toMode(mode));

function settingOwner<File>(call: FileCall<[File, number, number], void>, check: (file: unknown) => File) {
  return (done: Done, file: unknown, user: unknown, group: unknown) =>
    call(done, call.name, check(file), toOwner(user, 'uid'), toOwner(group, 'gid'));
}

export const chown = settingOwner(fs.chown, toPath);
export const lchown = settingOwner(fs.lchown, toPath);
export const fchown = settingOwner(fs.fchown, toDescriptor);

function settingTimes<File>(call: FileCall<[File, number, number], void>, check: (file: unknown) => File) {
  return (done: Done, file: unknown, accessed: unknown, modified: unknown) =>
    call(done, `${call.name}s`, check(file), toTime(accessed), toTime(modified));
}

export const utimes = settingTimes(fs.utime, toPath);
export const lutimes = settingTimes(fs.lutime, toPath);
export const futimes = settingTimes(fs.futime, toDescriptor);

// --- Descriptors. transfer.ts reads and writes. ---

export const open = (done: Done, path: unknown, flags?: unknown, mode?: unknown) =>
  fs.open(done, 'open', toPath(path), toFlags(flags), toMode(mode, 0o666));
export const close = (done: Done, fd: unknown) => fs.close(done, 'close', toDescriptor(fd));
export const fsync = (done: Done, fd: unknown) => fs.fsync(done, 'fsync', toDescriptor(fd));
export const fdatasync = (done: Done, fd: unknown) => fs.fdatasync(done, 'fdatasync', toDescriptor(fd));

export const ftruncate = (done: Done, fd: unknown, length?: unknown) =>
  fs.ftruncate(done, 'ftruncate', toDescriptor(fd), toLength(length));
export const truncate = (done: Done, path: unknown, length?: unknown) =>
  run(done, contents().truncate(toPath(path), toLength(length)));

// --- Whole files ---

export function readFile(done: Done, path: unknown, given?: GivenOptions): unknown {
  const options = given === undefined ? NO_OPTIONS : given === 'utf8' ? UTF8 : toOptions(given);
  const { encoding, flag, signal } = options;
  const file = typeof path === 'number' ? toFile(path) : toPath(path);
  const flags = flag ? toFlags(flag, 'options.flag') : 0;
  const form = !encoding ? null : encoding === 'utf8' || encoding === 'utf-8' ? false : contentsForm(options);
  if (options.buffer !== undefined) return run(done, contents().readIntoBuffer(file, flags, options));
  if (!done) return readWhole(file, flags, form);
  if (typeof file === 'number') return run(done, contents().readDescriptor(file, options));
  if (signal?.aborted) return done(fileErrors().aborted(signal));
  if (rules.readFileSteps > 1) return run(done, contents().openAndRead(file, flags, options));
  const received: Callback = (error, result) => {
    if (error) done(error);
    else if (Array.isArray(result)) run(done, contents().readAndClose(result[0], result[1], options));
    else if (signal?.aborted) done(fileErrors().aborted(signal));
    else done(null, result);
  };
  return fs.readFile(received, 'readFile', file, flags, PART_SIZE, form);
}

export type Writer = 'writeFile' | 'appendFile';

export function writeWhole(done: Done, kind: Writer, path: unknown, given: unknown, options: Options): unknown {
  const { encoding, flag, flush, signal } = options;
  if (flush !== undefined && flush !== null) validateBoolean(flush, 'options.flush');
  const data = toData(given, encoding, 'data');
  const file = toFile(path);
  const flags = toFlags(flag || (kind === 'appendFile' ? 'a' : 'w'), 'options.flag');
  const mode = options.mode === undefined ? 0o666 : toMode(options.mode, 0o666);
  if (done && signal?.aborted) return done(fileErrors().aborted(signal));
  if (flush || (done && rules.writeFileSteps > 1)) {
    const { writeAll, writing } = contents();
    return run(
      done,
      writing(kind, file, flags, mode, flush, (fd) => writeAll(kind, fd, data, Infinity, signal)),
    );
  }
  const written: Done =
    done && signal ? (error) => done(error ?? (signal.aborted ? fileErrors().aborted(signal) : null)) : done;
  return fs.writeFile(written, kind, file, flags, mode, data);
}

export const writeFile = (done: Done, path: unknown, data: unknown, options?: GivenOptions) =>
  writeWhole(done, 'writeFile', path, data, toOptions(options));
export const appendFile = (done: Done, path: unknown, data: unknown, options?: GivenOptions) =>
  writeWhole(done, 'appendFile', path, data, toOptions(options));
