import type { Listener, StreamLike } from '../stream/types';

/** Listeners that come and go together. */
export class Listeners {
  /** An emitter, a type and a listener for each. */
  #added: StreamLike[] = [];

  /** `how` is the emitter's method to add it with. */
  add(emitter: StreamLike, type: string, listener: Listener, how = 'on'): void {
    this.#added.push(emitter, type, listener);
    emitter[how](type, listener);
  }

  removeAll(): void {
    const added = this.#added.splice(0);
    for (let i = 0; i < added.length; i += 3) added[i].removeListener(added[i + 1], added[i + 2]);
  }
}

/** Holds at most one callback, until something releases it. */
export class Slot<Args extends unknown[] = []> {
  held: ((...args: Args) => void) | null = null;

  readonly release = (...args: Args): void => {
    const { held } = this;
    this.held = null;
    held?.(...args);
  };
}
