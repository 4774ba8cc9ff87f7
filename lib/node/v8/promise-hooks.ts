import { invalidArgType } from '../../base/errors';
import { kindOf } from '../../base/inspect/kinds';

type Hook = (promise: Promise<unknown>, parent?: Promise<unknown>) => void;

const EVENTS = ['init', 'before', 'after', 'settled'] as const;
type Hooks = Partial<Record<(typeof EVENTS)[number], Hook>>;

const native = binding('promise_hooks');
let enabled: Hooks[] = [];

function listener(event: number, promise: Promise<unknown>, parent?: Promise<unknown>): void {
  for (const hooks of enabled) {
    const hook = hooks[EVENTS[event]];
    try {
      if (event === 0) hook?.(promise, parent);
      else hook?.(promise);
    } catch (error) {
      binding('loop').reportException(error);
    }
  }
}

/** Returns the function that stops them. */
export function createHook({ init, before, after, settled }: Hooks = {}): () => void {
  const hooks = { init, before, after, settled };
  for (const [event, hook] of Object.entries(hooks)) {
    // An async function would make a promise of its own for each one.
    const isPlain = typeof hook === 'function' && !kindOf(hook).startsWith('Async');
    if (hook !== undefined && !isPlain) throw invalidArgType(`${event}Hook`, 'function', hook);
  }
  enabled = [...enabled, hooks];
  native.listen(listener);
  return () => {
    enabled = enabled.filter((each) => each !== hooks);
    if (enabled.length === 0) native.listen(undefined);
  };
}

export const onInit = (init: Hook) => createHook({ init: init ?? null });
export const onBefore = (before: Hook) => createHook({ before: before ?? null });
export const onAfter = (after: Hook) => createHook({ after: after ?? null });
export const onSettled = (settled: Hook) => createHook({ settled: settled ?? null });
