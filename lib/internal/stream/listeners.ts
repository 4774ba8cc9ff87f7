import type { Listener, StreamLike } from './types';

/** Listeners that come and go together. */
export class Listeners {
  #added: [emitter: StreamLike, type: string, listener: Listener][] = [];

  /** `how` is the emitter's method to add it with. */
  add(emitter: StreamLike, type: string, listener: Listener, how = 'on'): void {
    this.#added.push([emitter, type, listener]);
    emitter[how](type, listener);
  }

  removeAll(): void {
    for (const [emitter, type, listener] of this.#added.splice(0)) emitter.removeListener(type, listener);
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
