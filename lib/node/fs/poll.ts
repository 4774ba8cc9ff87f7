/** `fs.watchFile`, which polls with `stat`. */
import EventEmitter = require('../events');
import paths = require('../path');
import { validateFunction, validateUint32 } from '../../base/validate';
import { pathText, toPath } from './arguments';
import { stat } from './operations';
import { AS_STATS, newBigStats, type Stats } from './stats';
import type { Callback } from './steps';

type Listener = (...stats: unknown[]) => void;

interface PollOptions {
  interval?: number;
  persistent?: boolean;
  bigint?: boolean;
}

/** Reading a file changes its time of access, and that is no change. */
const COMPARED = ['dev', 'ino', 'mode', 'uid', 'gid', 'size', 'mtimeMs', 'ctimeMs'] as const;

/** What stands for a missing file: all zeros. */
function absentStats(bigint: boolean): Stats {
  const big = newBigStats(new Array(18).fill(0n));
  const fields = Object.keys(big).filter((name) => !name.endsWith('Ns'));
  return bigint ? big : Object.assign(Object.create(AS_STATS), Object.fromEntries(fields.map((name) => [name, 0])));
}

class StatWatcher extends EventEmitter {
  #timer: Timeout | undefined;
  #isReferenced: boolean;
  #isStopped = false;

  constructor(path: string, { interval = 5007, persistent = true, bigint = false }: PollOptions) {
    super();
    validateUint32(interval, 'interval');
    this.#isReferenced = persistent;
    const missing = absentStats(bigint);
    let seen: Stats | undefined;
    let lastPresent = missing;
    const compare: Callback = (error, stats: Stats = missing) => {
      if (this.#isStopped) return;
      const before = seen;
      const previous = lastPresent;
      seen = stats;
      if (!error) lastPresent = stats;
      this.#timer = binding('timers').startTimer(poll, interval);
      if (!this.#isReferenced) this.#timer.unref();
      const differs = before ? COMPARED.some((name) => stats[name] !== before[name]) : error;
      if (differs) this.emit('change', stats, previous);
    };
    const poll = () => stat(compare, path, { bigint });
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
    if (this.#isStopped) return;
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
