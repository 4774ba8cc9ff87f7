/** `fs.cp`. */
import paths = require('../path');
import { validateBoolean, validateFunction, validateObject } from '../../base/validate';
import { pathText, toBits, toPath } from './arguments';
import { incompatibleOptions, refusal } from './error';
import { AS_STATS, type Stats } from './stats';
import { type Step, type Steps, together, unless } from './steps';
import { look, makeDirectories } from './trees';

const fs = binding('fs');

const SWITCHES = {
  dereference: false,
  errorOnExist: false,
  force: true,
  preserveTimestamps: false,
  recursive: false,
  verbatimSymlinks: false,
};

type CopyOptions = typeof SWITCHES & { mode?: number; filter?: (from: string, to: string) => unknown };

const invalid = (why: string, path: string) =>
  refusal('ERR_FS_CP_EINVAL', 'Invalid src or dest', 'cp', 'EINVAL', why, path);
const taken = (path: string) =>
  refusal('ERR_FS_CP_EEXIST', 'Target already exists', 'cp', 'EEXIST', `${path} already exists`, path);
const isInside = (inner: string, outer: string) =>
  `${paths.resolve(inner)}/`.startsWith(paths.join(paths.resolve(outer), '/'));

function* isWanted(from: string, to: string, { filter }: CopyOptions): Steps<unknown> {
  const answer = filter ? filter(from, to) : true;
  if (!(answer instanceof Promise)) return answer;
  return yield (done) => {
    if (!done)
      throw require<typeof import('../stream/errors')>('../stream/errors').badReturn('boolean', 'filter', answer);
    answer.then((wanted) => done(null, wanted), done);
  };
}

function checkPair(from: string, to: string, source: Stats, present: Stats | undefined): void {
  if (present?.ino === source.ino && present.dev === source.dev) throw invalid('src and dest cannot be the same', to);
  if (present && source.isDirectory() && !present.isDirectory()) {
    const why = `cannot overwrite non-directory ${to} with directory ${from}`;
    throw refusal('ERR_FS_CP_DIR_TO_NON_DIR', 'Cannot overwrite non-directory with directory', 'cp', 'EISDIR', why, to);
  }
  if (present?.isDirectory() && !source.isDirectory()) {
    const why = `cannot overwrite directory ${to} with non-directory ${from}`;
    throw refusal(
      'ERR_FS_CP_NON_DIR_TO_DIR',
      'Cannot overwrite directory with non-directory',
      'cp',
      'ENOTDIR',
      why,
      to,
    );
  }
  if (source.isDirectory() && isInside(to, from))
    throw invalid(`cannot copy ${from} to a subdirectory of self ${to}`, to);
}

const copyTimes =
  (source: Stats, to: string): Step =>
  (done) =>
    fs.utime(done, 'cp', to, source.atimeMs / 1e3, source.mtimeMs / 1e3);

function* copyFile(from: string, to: string, source: Stats, isPresent: boolean, options: CopyOptions): Steps {
  if (isPresent && !options.force) {
    if (!options.errorOnExist) return;
    throw taken(to);
  }
  if (isPresent) yield (done) => fs.unlink(done, 'cp', to);
  yield (done) => fs.copyfile(done, 'cp', from, to, options.mode ?? 0);
  if (options.preserveTimestamps) yield copyTimes(source, to);
  yield (done) => fs.chmod(done, 'cp', to, source.mode);
}

function* copyLink(from: string, to: string, present: Stats | undefined, options: CopyOptions): Steps {
  const text: string = yield (done) => fs.readlink(done, 'cp', from, false);
  const target = options.verbatimSymlinks ? text : paths.resolve(from, '..', text);
  if (present?.isSymbolicLink()) {
    const former = paths.resolve(to, '..', yield (done) => fs.readlink(done, 'cp', to, false));
    const isDirectory = (yield* look('cp', from, true))?.isDirectory();
    if (isDirectory && isInside(former, target))
      throw invalid(`cannot copy ${target} to a subdirectory of self ${former}`, to);
    if (isDirectory && isInside(target, former)) {
      const title = 'Cannot overwrite symlink in subdirectory of self';
      throw refusal(
        'ERR_FS_CP_SYMLINK_TO_SUBDIRECTORY',
        title,
        'cp',
        'EINVAL',
        `cannot overwrite ${former} with ${target}`,
        to,
      );
    }
    yield (done) => fs.unlink(done, 'cp', to);
  }
  yield (done) => fs.symlink(done, 'cp', target, to);
}

function* copyDirectory(from: string, to: string, source: Stats, isPresent: boolean, options: CopyOptions): Steps {
  if (!options.recursive) {
    const title = 'Recursive option is required to copy a directory';
    throw refusal('ERR_FS_EISDIR', title, 'cp', 'EISDIR', `${from} is a directory (not copied)`, from);
  }
  if (isPresent && options.errorOnExist && !options.force) throw taken(to);
  if (!isPresent) yield (done) => fs.mkdir(done, 'cp', to, 0o777);
  const listing: DirectoryListing = yield (done) => fs.scandir(done, 'cp', from, false);
  for (const name of listing) {
    if (typeof name === 'string') yield* copyEntry(paths.join(from, name), paths.join(to, name), options, false);
  }
  if (options.preserveTimestamps) yield copyTimes(source, to);
  if (!isPresent) yield (done) => fs.chmod(done, 'cp', to, source.mode);
}

/** A link among the destination's parents could lead back into the source, and the copy would never end. */
function* makeParent(from: string, to: string, source: Stats): Steps {
  const parent = paths.dirname(to);
  if (!(yield* look('cp', parent, true))) yield* makeDirectories(parent, 0o777);
  const realParent: string = yield (done) => fs.realpath(done, 'cp', parent, false);
  if (!source.isDirectory() || !isInside(realParent, fs.realpath(undefined, '', from, false) as string)) return;
  throw invalid(`cannot copy ${from} to a subdirectory of self ${to}`, to);
}

function* copyEntry(from: string, to: string, options: CopyOptions, isRoot: boolean): Steps {
  if (!(yield* isWanted(from, to, options))) return;
  const { dereference } = options;
  const lookAtSource = unless((done) => (dereference ? fs.stat : fs.lstat)(done, 'cp', from, AS_STATS));
  const [source, present]: [Stats, Stats?] = yield together([lookAtSource, look('cp', to, dereference)]);
  checkPair(from, to, source, present);
  if (isRoot) yield* makeParent(from, to, source);
  if (source.isDirectory()) return yield* copyDirectory(from, to, source, !!present, options);
  if (source.isSymbolicLink()) return yield* copyLink(from, to, present, options);
  if (source.isSocket() || source.isFIFO()) {
    const [code, kind] = source.isSocket() ? ['SOCKET', 'socket file'] : ['FIFO_PIPE', 'FIFO pipe'];
    throw refusal(`ERR_FS_CP_${code}`, `Cannot copy a ${kind}`, 'cp', 'EINVAL', `cannot copy a ${kind}: ${to}`, to);
  }
  yield* copyFile(from, to, source, !!present, options);
}

export function copy(from: unknown, to: unknown, given: object = {}): Steps {
  validateObject(given, 'options');
  const options: CopyOptions = { ...SWITCHES, ...given };
  for (const name of Object.keys(SWITCHES)) validateBoolean(Reflect.get(options, name), `options.${name}`);
  options.mode = toBits(options.mode);
  if (options.filter !== undefined) validateFunction(options.filter, 'options.filter');
  if (options.dereference && options.verbatimSymlinks) throw incompatibleOptions('dereference', 'verbatimSymlinks');
  return copyEntry(pathText(toPath(from, 'src')), pathText(toPath(to, 'dest')), options, true);
}
