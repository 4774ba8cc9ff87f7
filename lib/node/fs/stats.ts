/** What the file system says of a file: `Stats`, `StatFs` and `Dirent`. @inert */
import { warnings } from './arguments';

const S_IFMT = 0o170000;
/** For each test: its value of `mode`, and its UV_DIRENT type. */
const KINDS = {
  isDirectory: [0o040000, 2],
  isFile: [0o100000, 1],
  isBlockDevice: [0o060000, 7],
  isCharacterDevice: [0o020000, 6],
  isSymbolicLink: [0o120000, 3],
  isFIFO: [0o010000, 4],
  isSocket: [0o140000, 5],
} as const;
const COUNTS = ['dev', 'mode', 'nlink', 'uid', 'gid', 'rdev', 'blksize', 'ino', 'size', 'blocks'] as const;
const TIMES = ['atime', 'mtime', 'ctime', 'birthtime'] as const;
const kType = Symbol('type');

type Tests = Record<keyof typeof KINDS, () => boolean>;
type Counts = Record<(typeof COUNTS)[number], number>;
type Time = (typeof TIMES)[number];

export interface Stats extends Tests, Counts, Record<`${Time}Ms`, number>, Record<Time, Date> {}

/** Packages make these with `Object.create(Stats.prototype)` or without `new`, so it is a plain function. */
export function Stats(this: Stats | undefined, ...fields: number[]): void {
  warnings().warnOnce('fs.Stats constructor is deprecated.', 'DEP0180');
  for (const [i, name] of [...COUNTS, ...TIMES.map((time) => `${time}Ms`)].entries())
    Reflect.set(this ?? {}, name, fields[i]);
}
function BigIntStats(): void {}

const common = {};
Object.setPrototypeOf(Stats.prototype, common);
Object.setPrototypeOf(BigIntStats.prototype, common);

export interface Dirent extends Tests {}
// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: the loop below defines the tests
export class Dirent {
  name: string;
  parentPath: string;
  declare [kType]: number;

  constructor(name: FilePath, type: number, parentPath: FilePath) {
    this.name = name as string;
    this.parentPath = parentPath as string;
    this[kType] = type;
  }
}

for (const [name, [mode, type]] of Object.entries(KINDS)) {
  Reflect.set(common, name, function (this: Stats) {
    const bits = this.mode;
    return ((typeof bits === 'number' ? bits : Number(bits)) & S_IFMT) === mode;
  });
  const value = function (this: Dirent) {
    return this[kType] === type;
  };
  Object.defineProperty(Dirent.prototype, name, { value, writable: true, configurable: true });
}

// Each Date is made when first read.
for (const name of TIMES) {
  const set = function (this: Stats, value: Date) {
    Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
  };
  const get = function (this: Stats) {
    const date = new Date(Math.round(Number(this[`${name}Ms`])));
    set.call(this, date);
    return date;
  };
  Object.defineProperty(common, name, { get, set, enumerable: true, configurable: true });
}

export function direntType(stats: Stats): number {
  return Object.values(KINDS).find(([mode]) => (stats.mode & S_IFMT) === mode)?.[1] ?? 0;
}

export function newBigStats(fields: StatFields): Stats {
  const stats = Object.create(BigIntStats.prototype);
  const nanoseconds = TIMES.map((_, i) => BigInt(fields[10 + 2 * i]) * 1_000_000_000n + BigInt(fields[11 + 2 * i]));
  for (const [i, name] of COUNTS.entries()) stats[name] = fields[i];
  for (const [i, name] of TIMES.entries()) stats[`${name}Ms`] = nanoseconds[i] / 1_000_000n;
  for (const [i, name] of TIMES.entries()) stats[`${name}Ns`] = nanoseconds[i];
  return stats;
}

/** Given this, the binding makes a Stats. */
export const AS_STATS: object = Stats.prototype;

class StatFs {}

export function newStatFs([type, bsize, frsize, blocks, bfree, bavail, files, ffree]: StatFields): StatFs {
  return Object.assign(new StatFs(), { type, bsize, frsize, blocks, bfree, bavail, files, ffree });
}

export function toDirents(listing: DirectoryListing, parentPath: FilePath): Dirent[] {
  const entries = [];
  for (let i = 0; i < listing.length; i += 2) {
    entries.push(new Dirent(listing[i] as FilePath, listing[i + 1] as number, parentPath));
  }
  return entries;
}
