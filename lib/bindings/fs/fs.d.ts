/** A path, as text or as bytes. */
type FilePath = string | Uint8Array;

type FileDone<Result> = (error: Error | null, result: Result) => void;

/**
 * With a function for `done`, the call goes through the pool, and `kind` is its name in reports. With `undefined` it
 * runs at once and throws its error. With `null` it runs at once and returns a negative errno in place of an error.
 */
interface FileCall<Args extends unknown[], Result> {
  (done: undefined, kind: string, ...args: Args): Result;
  (done: null, kind: string, ...args: Args): Result | number;
  (done: FileDone<Result> | undefined, kind: string, ...args: Args): Result;
}

/** The fields of FileStat in src/world/files.h, in order. They are BigInts if `bigint` is true. */
type StatFields = number[];

/** With a prototype in place of `bigint`, the result is an object that has it, and the fields of Node's Stats. */
type StatCall<File> = FileCall<[file: File, bigint: boolean], StatFields> &
  FileCall<[file: File, prototype: object], import('../../node/fs/stats').Stats>;

/** Each name, followed by its UV_DIRENT type. */
type DirectoryListing = (FilePath | number)[];

/** The name of an encoding; `false` for UTF-8; `true` for a Uint8Array; `null` for a Buffer. */
type TextForm = string | boolean | null;

type FilePosition = number | bigint;

interface Bindings {
  /** Named for the system calls, as errors are. */
  fs: {
    open: FileCall<[path: FilePath, flags: number, mode: number], number>;
    close: FileCall<[fd: number], void>;
    read: FileCall<[fd: number, position: FilePosition, start: number, length: number, into: ArrayBufferView], number>;
    /** A string is written whole, as UTF-8. */
    write: FileCall<
      [
        fd: number,
        position: FilePosition,
        start: number,
        length: number,
        data: ArrayBufferView | string | Uint8Array[],
      ],
      number
    >;
    stat: StatCall<FilePath>;
    lstat: StatCall<FilePath>;
    fstat: StatCall<number>;
    statfs: FileCall<[path: FilePath, bigint: boolean], StatFields>;
    access: FileCall<[path: FilePath, mode: number], void>;
    scandir: FileCall<[path: FilePath, form: TextForm], DirectoryListing>;
    opendir: FileCall<[path: FilePath, form: TextForm], DirectoryListing>;
    readlink: FileCall<[path: FilePath, form: TextForm], FilePath>;
    realpath: FileCall<[path: FilePath, form: TextForm], FilePath>;
    mkdir: FileCall<[path: FilePath, mode: number], void>;
    mkdtemp: FileCall<[template: FilePath, form: TextForm], FilePath>;
    rmdir: FileCall<[path: FilePath], void>;
    unlink: FileCall<[path: FilePath], void>;
    rename: FileCall<[from: FilePath, to: FilePath], void>;
    link: FileCall<[existing: FilePath, path: FilePath], void>;
    symlink: FileCall<[target: FilePath, path: FilePath], void>;
    copyfile: FileCall<[from: FilePath, to: FilePath, flags: number], void>;
    ftruncate: FileCall<[fd: number, length: number], void>;
    fsync: FileCall<[fd: number], void>;
    fdatasync: FileCall<[fd: number], void>;
    chmod: FileCall<[path: FilePath, mode: number], void>;
    fchmod: FileCall<[fd: number, mode: number], void>;
    chown: FileCall<[path: FilePath, user: number, group: number], void>;
    lchown: FileCall<[path: FilePath, user: number, group: number], void>;
    fchown: FileCall<[fd: number, user: number, group: number], void>;
    utime: FileCall<[path: FilePath, accessed: number, modified: number], void>;
    lutime: FileCall<[path: FilePath, accessed: number, modified: number], void>;
    futime: FileCall<[fd: number, accessed: number, modified: number], void>;
    /** A regular file of more than `limit` bytes is left open and unread. With 0 for that, any file is read until it ends. */
    readFile: FileCall<
      [file: FilePath | number, flags: number, limit: number, form: TextForm],
      string | Uint8Array | [fd: number, size: number]
    >;
    writeFile: FileCall<[file: FilePath | number, flags: number, mode: number, data: ArrayBufferView | string], void>;
    openFlags(): Record<`O_${'CREAT' | 'EXCL' | 'TRUNC' | 'APPEND' | 'SYNC'}`, number>;
    /** A trip through the pool that does nothing. */
    pass: FileCall<[], void>;
  };
}
