/** Operations that walk a path or a tree, one system call at a time. @inert */
import type { Options } from './arguments';
import { fileErrors, inForm, nameForm, pathText } from './arguments';
import { AS_STATS, type Dirent, type Stats, toDirents } from './stats';
import { type FileError, type Step, type Steps, tick, together, unless } from './steps';

const fs = binding('fs');
const paths = (): typeof import('../path') => require('../path');

const ENOENT = -2;
const EEXIST = -17;
const ENOTDIR = -20;
const RETRIED = ['EBUSY', 'EMFILE', 'ENFILE', 'ENOTEMPTY', 'EPERM'];

/** Gives `undefined` if there is no such file. */
export function* look(kind: string, path: FilePath, follows = false): Steps<Stats | undefined> {
  return yield* unless((done) => (follows ? fs.stat : fs.lstat)(done, kind, path, AS_STATS), 'ENOENT');
}

/** Gives 0, or the errno that the step returns or fails with. Returning one spares making an error. */
function* errnoOf(step: Step): Steps<number> {
  try {
    return (yield step) ?? 0;
  } catch (error) {
    const { errno } = error as FileError;
    if (errno === undefined) throw error;
    return errno;
  }
}

/** Gives the first directory that it had to make. */
export function* makeDirectories(path: string, mode: number): Steps<string | undefined> {
  let first: string | undefined;
  for (const missing = [path]; missing.length > 0; ) {
    const next = missing.pop() as string;
    let errno = yield* errnoOf((done) => fs.mkdir((done ?? null) as null, 'mkdir', next, mode));
    const parent = errno === ENOENT ? next.replace(/\/+[^/]*$/, '') : '';
    if (errno === 0) {
      first ??= next;
    } else if (parent !== next && parent !== '') {
      missing.push(next, parent);
    } else {
      try {
        if (errno === EEXIST) {
          if (((yield (done) => fs.stat(done, 'mkdir', next, AS_STATS)) as Stats).isDirectory()) continue;
          if (missing.length > 0) errno = ENOTDIR;
        }
      } catch (statError) {
        errno = (statError as FileError).errno as number;
      }
      throw fileErrors().fileError(errno, 'mkdir', path);
    }
  }
  return first;
}

/** Names need not be UTF-8, so those that are not stay bytes. */
function childOf(directory: FilePath, name: Uint8Array): FilePath {
  const text = binding('text');
  if (typeof directory === 'string' && text.isUtf8(name)) return `${directory}/${text.decode(name)}`;
  return Uint8Array.from([...(typeof directory === 'string' ? text.encode(directory) : directory), 0x2f, ...name]);
}

function* removeEntry(path: FilePath, options: Options): Steps {
  const stats = yield* look('rm', path);
  if (!stats) return;
  if (!stats.isDirectory()) return yield (done) => fs.unlink(done, 'rm', path);
  const errno = yield* errnoOf((done) => fs.rmdir((done ?? null) as null, 'rm', path));
  if (errno === 0) return;
  const { ENOTEMPTY, EPERM } = binding('posix').errno;
  if (errno !== -ENOTEMPTY && errno !== EEXIST && errno !== -EPERM)
    throw fileErrors().fileError(errno, 'rmdir', pathText(path));
  const listing: DirectoryListing = yield (done) => fs.scandir(done, 'rm', path, true);
  const children = listing.filter((entry) => entry instanceof Uint8Array).map((name) => childOf(path, name));
  if (children.length > 0) yield together(children.map((child) => removeWithRetries(child, options)));
  yield (done) => fs.rmdir(done, 'rm', path);
}

function pause(delay: number): Step {
  return (done) =>
    done
      ? binding('timers').startTimer(() => done(null), delay)
      : Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, delay);
}

function* removeWithRetries(path: FilePath, options: Options): Steps {
  for (let retries = 1; ; retries++) {
    try {
      return yield* removeEntry(path, options);
    } catch (error) {
      const { code = '' } = error as FileError;
      if (code === 'ENOENT') return;
      if (!RETRIED.includes(code) || retries > (options.maxRetries as number)) throw error;
      yield pause(retries * (options.retryDelay as number));
    }
  }
}

export function* remove(path: FilePath, options: Options): Steps {
  const stats = yield* unless((done) => fs.lstat(done, 'rm', path, AS_STATS), options.force ? 'ENOENT' : '');
  if (stats && !options.recursive && stats.isDirectory()) {
    throw fileErrors().refusal('ERR_FS_EISDIR', 'Path is a directory', 'rm', 'EISDIR', 'is a directory', path);
  }
  yield* removeWithRetries(path, options);
}

function walk(root: string, options: Options): (Dirent | FilePath)[] {
  const form = nameForm(options);
  const found: (Dirent | FilePath)[] = [];
  const folders = [''];
  for (const folder of folders) {
    const path = folder ? paths().join(root, folder) : root;
    for (const entry of toDirents(fs.scandir(undefined, '', path, false), path)) {
      const relative = folder ? `${folder}/${entry.name}` : entry.name;
      const target = entry.isSymbolicLink() ? fs.stat(null, '', `${path}/${entry.name}`, AS_STATS) : 0;
      if (typeof target === 'number' ? entry.isDirectory() : target.isDirectory()) folders.push(relative);
      found.push(
        options.withFileTypes ? Object.assign(entry, { name: inForm(entry.name, form) }) : inForm(relative, form),
      );
    }
  }
  return found;
}

/** Node does this in one piece of work, so it takes one trip through the pool. The walk is made when that is back. */
export function* listTree(root: string, options: Options): Steps<(Dirent | FilePath)[]> {
  yield (done) => fs.pass(done, 'readdir');
  return walk(root, options);
}

/** `fs.realpath`, which unlike the system's takes `..` by the letter and looks at each part in a trip of its own. */
export function* resolveLinks(given: string, form: TextForm): Steps<FilePath> {
  const { resolve } = paths();
  const plain = new Set<string>();
  let path = resolve(given);
  for (let end = 0; ; ) {
    yield tick;
    if (end === path.length || path === '/') break;
    end = `${path}/`.indexOf('/', end + 1);
    const part = path.slice(0, end);
    if (plain.has(part)) continue;
    if (!((yield (done) => fs.lstat(done, 'realpath', part, AS_STATS)) as Stats).isSymbolicLink()) {
      plain.add(part);
      continue;
    }
    const stats: Stats = yield (done) => fs.stat(done, 'realpath', part, AS_STATS);
    path = resolve(part, '..', yield (done) => fs.readlink(done, 'realpath', part, false), `.${path.slice(end)}`);
    // The link of a descriptor under /proc may lead to a name that is no file's.
    end = stats.isFIFO() || stats.isSocket() ? path.length : 0;
  }
  return inForm(path, form);
}
