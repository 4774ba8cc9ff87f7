/** For answers that are made in memory, and that a search lets take time. */
const loop = binding('loop');

/** As LateSource in src/world/world.h. */
export enum Source {
  FETCH,
  XHR,
  DATABASE,
}

/** Calls back once the time is over, unless the result is called first. A page waits for it as for any request. */
export function afterDelay(delay: number, over: () => void): () => void {
  let isWaiting = true;
  const cancel = () => {
    if (isWaiting) loop.unref();
    isWaiting = false;
    timer.close();
  };
  const timer = binding('timers').startTimer(() => {
    cancel();
    over();
  }, delay);
  loop.ref();
  return cancel;
}
