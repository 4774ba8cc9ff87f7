/** In a search, the result may settle in any later callback than `promise` does. Anywhere else it is `promise`. */
export function late<Value>(promise: Promise<Value>): Promise<Value>;

/** In a search, each whole number from 0 to `count - 1`. Anywhere else, 0. `count` is at most 32. */
export function choose(count: number): number;
