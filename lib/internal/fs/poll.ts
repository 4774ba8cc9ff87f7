/** `fs.watchFile`, which polls with `stat`. */
import EventEmitter = require('../../node/events');
import paths = require('../../node/path');
import { validateFunction, validateUint32 } from '../validate';
import { pathText, toPath } from './arguments';
import { newStats } from './stats';

const fs = binding('fs');

type Listener = (...stats: unknown[]) => void;

interface PollOptions {
  interval?: number;
  persistent?: boolean;
  bigint?: boolean;
}

const FIELD_COUNT = 18;
/** Reading a file changes these fields, its time of access, and that is no change. */
const IGNORED_FIELDS = [10, 11];

class StatWatcher extends EventEmitter {
  #timer: Timeout | undefined;
  #isReferenced: boolean;
  #isStopped = false;

  constructor(path: string, { interval = 5007, persistent = true, bigint = false }: PollOptions) {
    super();
    validateUint32(interval, 'interval');
    this.#isReferenced = persistent;
    const missing: StatFields = new Array(FIELD_COUNT).fill(bigint ? 0n : 0);
    let seen: StatFields | undefined;
    let lastPresent = missing;
    const compare: FileDone<StatFields> = (error, fields = missing) => {
      if (this.#isStopped) return;
      const before = seen;
      const previous = lastPresent;
      seen = fields;
      if (!error) lastPresent = fields;
      this.#timer = binding('timers').startTimer(poll, interval);
      if (!this.#isReferenced) this.#timer.unref();
      const differs = before ? fields.some((field, i) => field !== before[i] && !IGNORED_FIELDS.includes(i)) : error;
      if (differs) this.emit('change', newStats(fields), newStats(previous));
    };
    const poll = () => fs.stat(compare, 'watchFile', path, bigint);
    poll();
  }

  ref(): this {
    this.#isReferenced = true;
    this.#timer?.ref();
    return this;
  }

  unref(): this {
    this.#isReferenced = false;
    this.#timer?.unref();
    return this;
  }

  stop(): void {
    this.#isStopped = true;
    this.#timer?.close();
    binding('loop').nextTick(() => this.emit('stop'));
  }
}

const watchers = new Map<string, StatWatcher>();
const keyOf = (path: unknown) => paths.resolve(pathText(toPath(path)));

export function watchFile(path: unknown, ...rest: [PollOptions, Listener] | [Listener]): StatWatcher {
  const key = keyOf(path);
  const [options, listener] = typeof rest[0] === 'object' ? (rest as [PollOptions, Listener]) : [{}, rest[0]];
  validateFunction(listener, 'listener');
  const watcher = watchers.get(key) ?? new StatWatcher(key, options ?? {});
  watchers.set(key, watcher);
  return watcher.on('change', listener);
}

export function unwatchFile(path: unknown, listener?: Listener): void {
  const key = keyOf(path);
  const watcher = watchers.get(key);
  if (typeof listener === 'function') watcher?.off('change', listener);
  else watcher?.removeAllListeners('change');
  if (watcher?.listenerCount('change') !== 0) return;
  watcher.stop();
  watchers.delete(key);
}
