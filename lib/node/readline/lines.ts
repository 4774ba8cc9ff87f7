/** `for await` over the lines of an interface. */
import type { Interface } from './interface';

/** With more than this many unread, the input is paused. */
const MOST_UNREAD = 1024;

const asyncIteratorPrototype = Object.getPrototypeOf(Object.getPrototypeOf(async function* () {}.prototype));

type Result = IteratorResult<string, undefined>;

export function iterateLines(source: Interface): AsyncIterableIterator<string> {
  const unread: string[] = [];
  const waiting: PromiseWithResolvers<Result>[] = [];
  let taken = 0;
  let isHeldBack = false;
  let isOver = source.closed;
  let failure: unknown;

  const receive = (value: string) => {
    if (waiting.length > 0) return waiting.shift()?.resolve({ value, done: false });
    if (unread.push(value) - taken <= MOST_UNREAD || isHeldBack) return;
    isHeldBack = true;
    source.pause();
  };
  const stop = (): Promise<Result> => {
    const result: Result = { value: undefined, done: true };
    isOver = true;
    source.off('line', receive).off('error', fail).off('close', stop);
    for (const each of waiting.splice(0)) each.resolve(result);
    return Promise.resolve(result);
  };
  const fail = (error: unknown) => {
    if (waiting.length > 0) waiting.shift()?.reject(error);
    else failure = error;
    stop();
  };
  const next = (): Promise<Result> => {
    if (taken < unread.length) {
      const value = unread[taken++];
      if (taken === unread.length) {
        taken = unread.length = 0;
        if (isHeldBack && !source.closed) source.resume();
        isHeldBack = false;
      }
      return Promise.resolve({ value, done: false });
    }
    const error = failure;
    failure = undefined;
    if (isOver) return error ? Promise.reject(error) : stop();
    const request = Promise.withResolvers<Result>();
    waiting.push(request);
    return request.promise;
  };
  source.on('line', receive).on('error', fail).on('close', stop);
  return Object.setPrototypeOf({ next, return: stop }, asyncIteratorPrototype);
}
