/** `opendir`. The directory is listed when it is opened, and handed out in the trips that Node would make. */
import paths = require('../path');
import { codedError, invalidThis, missingArgs } from '../../base/errors';
import { validateFunction, validateUint32 } from '../../base/validate';
import { nameForm, type Options, pathText } from './arguments';
import { type Dirent, toDirents } from './stats';
import { type Callback, converted, type Done, promised } from './steps';

const fs = binding('fs');
const { nextTick } = binding('loop');

const closedError = () => codedError(Error, 'ERR_DIR_CLOSED', 'Directory handle was closed');

export class Dir {
  readonly #path: FilePath;
  readonly #options: Options;
  readonly #entries: Dirent[];
  /** How many of the entries are the directory's own, how many of them have been fetched, and how many handed out. */
  readonly #ownCount: number;
  #fetched = 0;
  #taken = 0;
  #isClosed = false;
  /** While a trip is under way, the calls that wait for it. */
  #waiting: (() => void)[] | null = null;

  constructor(listing: DirectoryListing, path: FilePath, options: Options) {
    if (listing === undefined) throw missingArgs('handle');
    this.#path = path;
    this.#options = options;
    this.#entries = toDirents(listing, path);
    this.#ownCount = this.#entries.length;
  }

  get path(): FilePath {
    if (!(#path in this)) throw invalidThis('Dir');
    return this.#path;
  }

  #take(): Dirent | null {
    if (this.#taken === this.#entries.length) return null;
    if (this.#taken === this.#fetched)
      this.#fetched = Math.min(this.#ownCount, this.#taken + (this.#options.bufferSize ?? 32));
    const entry = this.#entries[this.#taken++];
    if (this.#options.recursive && entry.isDirectory()) {
      const path = paths.join(pathText(entry.parentPath), pathText(entry.name));
      for (const child of toDirents(fs.opendir(undefined, '', path, nameForm(this.#options)), path))
        this.#entries.push(child);
    }
    return entry;
  }

  #read(done: Callback, mayAnswerNow: boolean): void {
    if (this.#isClosed) throw closedError();
    if (this.#waiting) return void this.#waiting.push(() => this.#read(done, mayAnswerNow));
    const answer = (report: Callback) => {
      let entry: Dirent | null;
      try {
        entry = this.#take();
      } catch (error) {
        return report(error as Error);
      }
      report(null, entry);
    };
    if (this.#taken !== this.#fetched && this.#taken < this.#entries.length) {
      answer(mayAnswerNow ? done : (...outcome) => nextTick(done, ...outcome));
      return;
    }
    const waiting: (() => void)[] = (this.#waiting = []);
    fs.pass(() => {
      nextTick(() => {
        this.#waiting = null;
        for (const call of waiting) call();
      });
      answer(done);
    }, 'readdir');
  }

  #checkIdle(): void {
    if (this.#isClosed) throw closedError();
    if (!this.#waiting) return;
    const message = 'Cannot do synchronous work on directory handle with concurrent asynchronous operations';
    throw codedError(Error, 'ERR_DIR_CONCURRENT_OPERATION', message);
  }

  read(callback?: Callback): Promise<Dirent | null> | undefined {
    if (callback === undefined) return promised((done) => this.#read(done as Callback, true), []);
    validateFunction(callback, 'callback');
    this.#read(callback, false);
  }

  readSync(): Dirent | null {
    this.#checkIdle();
    return this.#take();
  }

  close(callback?: Callback): Promise<void> | undefined {
    if (callback === undefined)
      return this.#isClosed ? Promise.reject(closedError()) : promised((done) => this.close(done), []);
    validateFunction(callback, 'callback');
    if (this.#isClosed) {
      nextTick(callback, closedError());
    } else if (this.#waiting) {
      this.#waiting.push(() => this.close(callback));
    } else {
      this.#isClosed = true;
      fs.pass(callback, 'closedir');
    }
  }

  closeSync(): void {
    this.#checkIdle();
    this.#isClosed = true;
  }

  async *entries(): AsyncGenerator<Dirent> {
    try {
      for (let entry = await this.read(); entry; entry = await this.read()) yield entry;
    } finally {
      await this.close();
    }
  }

  [Symbol.asyncIterator](): AsyncGenerator<Dirent> {
    return this.entries();
  }

  [Symbol.dispose](): void {
    if (!this.#isClosed) this.closeSync();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (!this.#isClosed) await this.close();
  }
}

export function openDirectory(done: Done, path: FilePath, options: Options): unknown {
  if (options.bufferSize !== undefined) validateUint32(options.bufferSize, 'options.bufferSize', true);
  const convert = (listing: DirectoryListing) => new Dir(listing, path, options);
  return converted(done, convert, (listed) => fs.opendir(listed, 'opendir', path, nameForm(options)));
}
