/** `fs.watch` and its promise form. */
import EventEmitter = require('../events');
import { codedError, invalidArgType, invalidArgValue, systemError } from '../../base/errors';
import { holdLoop, releaseLoop } from '../../base/handles';
import { onAbort } from '../stream/abort';
import { validateBoolean, validateInteger, validateObject, validateOneOf } from '../../base/validate';
import { type GivenOptions, inForm, nameForm, type Options, pathText, toOptions, toPath, warnings } from './arguments';
import { AS_STATS, toDirents } from './stats';
import { checkSignal } from './steps';

const fs = binding('fs');
const loop = binding('loop');
const native = binding('watch');

type WatchOptions = Options & { persistent?: boolean; ignore?: unknown; throwIfNoEntry?: boolean };
type Listener = (eventType: string, filename: FilePath) => void;

function isDirectory(path: string, stat = fs.lstat): boolean {
  const stats = stat(null, '', path, AS_STATS);
  return typeof stats !== 'number' && stats.isDirectory();
}

/** A glob with no slash is matched against the last name of a path. */
function toFilter(pattern: unknown, name: string): (path: string) => unknown {
  if (typeof pattern === 'function') return pattern as never;
  if (pattern instanceof RegExp) return (path) => pattern.test(path);
  if (typeof pattern !== 'string') throw invalidArgType(name, ['string', 'RegExp', 'Function'], pattern);
  if (pattern === '') throw invalidArgValue(name, pattern, 'must be a non-empty string');
  const picomatch: (pattern: string, options: object) => (path: string) => boolean = require('picomatch');
  const matches = picomatch(pattern, {
    nonegate: true,
    posix: true,
    basename: !pattern.includes('/'),
    strictSlashes: true,
  });
  return (path) => matches(path);
}

function toFilters(ignore: unknown): ReturnType<typeof toFilter>[] {
  if (Array.isArray(ignore)) return ignore.map((each, index) => toFilter(each, `options.ignore[${index}]`));
  return ignore === undefined || ignore === null ? [] : [toFilter(ignore, 'options.ignore')];
}

class FSWatcher extends EventEmitter {
  readonly #root: string;
  readonly #options: Options;
  /** The system's watches, by the path from the root with a slash after it. It has one for each directory. */
  readonly #watches = new Map<string, number>();
  readonly #filters: ReturnType<typeof toFilters>;

  constructor(root: string, options: WatchOptions) {
    super();
    const { persistent = true, recursive = false, signal } = options;
    validateBoolean(persistent, 'options.persistent');
    validateBoolean(recursive, 'options.recursive');
    this.#filters = toFilters(options.ignore);
    this.#root = root;
    this.#options = { recursive: recursive && isDirectory(root, fs.stat), encoding: options.encoding };
    const status = this.#add('', false);
    if (status === -binding('posix').errno.ENOENT && options.throwIfNoEntry === false) return;
    if (status < 0) throw Object.assign(systemError(status, 'watch', { path: root }), { filename: root });
    if (persistent) this.ref();
    if (signal?.aborted) loop.nextTick(() => this.close());
    else if (signal)
      this.once(
        'close',
        onAbort(signal, () => this.close()),
      );
  }

  #ignores(path: string): boolean {
    return this.#filters.some((filter) => filter(path));
  }

  #report(isRename: boolean, path: string): void {
    if (this.#ignores(path)) return;
    const name = inForm(path, nameForm(this.#options));
    if (this.#watches.size > 0) this.emit('change', isRename ? 'rename' : 'change', name);
  }

  /** A new directory may have been filled before it was watched, so what it holds is reported. */
  #add(folder: string, isNew: boolean): number {
    if (folder && this.#ignores(folder.slice(0, -1))) return 0;
    const path = folder ? `${this.#root}/${folder}` : this.#root;
    const watch = native.start(path, (isRename, name) => this.#changed(isRename, folder, `${name}`));
    if (watch < 0) return watch;
    this.#watches.set(folder, watch);
    const listing = this.#options.recursive ? fs.scandir(null, '', path, false) : 0;
    for (const entry of typeof listing === 'number' ? [] : toDirents(listing, path)) {
      if (isNew) loop.nextTick(() => this.#report(true, folder + entry.name));
      const status = entry.isDirectory() ? this.#add(`${folder}${entry.name}/`, isNew) : 0;
      if (status < 0) this.#failed(status, `${path}/${entry.name}`);
    }
    return 0;
  }

  #failed(errno: number, path: string): void {
    const error = systemError(errno, 'watch', { path });
    if (error.code !== 'ENOENT') loop.nextTick(() => this.emit('error', error));
  }

  #remove(prefix: string): void {
    for (const [folder, watch] of this.#watches) {
      if (folder.startsWith(prefix) && this.#watches.delete(folder)) native.stop(watch);
    }
  }

  #changed(isRename: boolean, folder: string, name: string): void {
    const path = folder + name;
    if (isRename && this.#options.recursive) {
      // A directory that has gone reports that to its own watch too, and its parent's report is enough.
      if (folder && !isDirectory(`${this.#root}/${folder}`)) return;
      if (this.#watches.has(`${path}/`)) this.#remove(`${path}/`);
      const status = isDirectory(`${this.#root}/${path}`) ? this.#add(`${path}/`, true) : 0;
      if (status < 0) this.#failed(status, `${this.#root}/${path}`);
    }
    this.#report(isRename, path);
  }

  ref(): this {
    if (this.#watches.size > 0) holdLoop(this, 'FSEventWrap');
    return this;
  }

  unref(): this {
    releaseLoop(this);
    return this;
  }

  close(): void {
    if (this.#watches.size === 0) return;
    this.unref().#remove('');
    loop.nextTick(() => this.emit('close'));
  }
}

export function watch(path: unknown, options?: GivenOptions | Listener, listener?: Listener): FSWatcher {
  const watcher = new FSWatcher(pathText(toPath(path)), toOptions(options as GivenOptions));
  const given = typeof options === 'function' ? options : listener;
  return given ? watcher.on('change', given) : watcher;
}

type QueueOptions = WatchOptions & { maxQueue?: number; overflow?: string };

export async function* watchChanges(path: unknown, options: QueueOptions = {}): AsyncGenerator<object> {
  toPath(path);
  validateObject(options, 'options');
  const { signal, maxQueue = 2048, overflow = 'ignore' }: QueueOptions = toOptions(options);
  validateInteger(maxQueue, 'options.maxQueue');
  validateOneOf(overflow, 'options.overflow', ['ignore', 'error']);
  checkSignal(signal);
  const queue: object[] = [];
  let wake: (value?: unknown) => void = () => {};
  const add = (item: object) => wake(queue.push(item));
  const watcher = watch(path, options, (eventType, filename) => {
    if (queue.length < maxQueue) return add({ __proto__: null, eventType, filename });
    if (overflow === 'ignore') return warnings().warn('fs.watch maxQueue exceeded');
    queue.length = 0;
    add(codedError(Error, 'ERR_FS_WATCH_QUEUE_OVERFLOW', `fs.watch() queued more than ${maxQueue} events`));
  });
  watcher.on('error', add);
  const forgetSignal = signal && onAbort(signal, () => wake());
  try {
    for (;;) {
      if (queue.length === 0 && !signal?.aborted) await new Promise((resolve) => (wake = resolve));
      const item = queue.shift();
      if (item instanceof Error) throw item;
      if (item) yield item;
      else checkSignal(signal);
    }
  } finally {
    forgetSignal?.();
    watcher.close();
  }
}
