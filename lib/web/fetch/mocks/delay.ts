const loop = binding('loop');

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
