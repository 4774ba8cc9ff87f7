/** Signals: their names, sending them, and hearing those that `process` has listeners for. */
import process = require('../process');

const numbers = binding('posix').signals;
const watched = new Set<string>();

const errors = (): typeof import('../../base/errors') => require('../../base/errors');

export function signalName(number: number): string | null {
  return Object.keys(numbers).find((name) => numbers[name] === number) ?? null;
}

export function signalNumber(signal: unknown): number {
  if (typeof signal === 'number' && signalName(signal) !== null) return signal;
  if (typeof signal === 'string' && Object.hasOwn(numbers, signal.toUpperCase())) return numbers[signal.toUpperCase()];
  throw errors().codedError(TypeError, 'ERR_UNKNOWN_SIGNAL', `Unknown signal: ${String(signal)}`);
}

/** Two names may share a number, and so one watch. */
const watchedNames = (number: number) => [...watched].filter((name) => numbers[name] === number);

export function watch(name: string): void {
  const number = numbers[name];
  if (number === undefined || binding('loop').isWorker) return;
  if (watchedNames(number).length === 0) {
    const errno = binding('signals').listen(number, () => {
      for (const each of watchedNames(number)) process.emit(each, each, number);
    });
    if (errno < 0) throw errors().errnoError(errno, 'uv_signal_start');
  }
  watched.add(name);
}

export function unwatchIfUnheard(name: string): void {
  if (process.listenerCount(name) > 0 || !watched.delete(name)) return;
  if (watchedNames(numbers[name]).length === 0) binding('signals').listen(numbers[name], null);
}

export function kill(pid: number, signal?: string | number): true {
  // biome-ignore lint/suspicious/noDoubleEquals: Node takes a numeric string too
  if (pid != (pid | 0)) throw errors().invalidArgType('pid', 'number', pid);
  const number = Number.isInteger(signal) ? (signal as number) : signalNumber(signal || 'SIGTERM');
  const errno = process._kill(pid, number);
  if (errno < 0) throw errors().errnoError(errno, 'kill');
  return true;
}

export function abort(): never {
  binding('signals').listen(numbers.SIGABRT, null);
  binding('system').kill(process.pid, numbers.SIGABRT);
  return binding('loop').stop(128 + numbers.SIGABRT);
}
