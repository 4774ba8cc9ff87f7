/** A mock of `fetch` is called at once, and its promise is held back. */
import { afterDelay, Source } from '../../../base/lateness';

type Arguments = [input: { url?: string; signal?: Signal }, init?: { signal?: Signal }];
type Signal = { reason: unknown; addEventListener?(type: string, listener: () => void): void };

/** A mock may call the one before it, and only the outer answer is the network's. */
let depth = 0;

function apply(fetch: AnyFunction, self: unknown, args: Arguments): unknown {
  const [input, init] = args;
  const delay = depth === 0 ? binding('lateness').choose(`fetch of ${input?.url ?? input}`, Source.FETCH) : 0;
  let answer: unknown;
  try {
    depth++;
    answer = Reflect.apply(fetch, self, args);
  } finally {
    depth--;
  }
  if (delay === 0) return answer;
  const signal = init?.signal ?? input?.signal;
  return new Promise((resolve, reject) => {
    const cancel = afterDelay(delay, () => resolve(answer));
    Promise.resolve(answer).catch(() => {});
    signal?.addEventListener?.('abort', () => {
      cancel();
      reject(signal.reason);
    });
  });
}

export const traps = { apply };
