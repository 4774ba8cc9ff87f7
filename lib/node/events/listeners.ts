import type EventEmitter = require('../events');

type Listener = Parameters<EventEmitter['on']>[1];

/** Listeners that come and go together. */
export class Listeners {
  /** An emitter, a type and a listener for each. */
  #added: unknown[] = [];

  /** `how` is the emitter's method to add it with. The oldest emitters lack `prependListener`. */
  add(emitter: EventEmitter, type: string, listener: Listener, how: 'on' | 'once' | 'prependListener' = 'on'): void {
    this.#added.push(emitter, type, listener);
    (emitter[how] ?? emitter.on).call(emitter, type, listener);
  }

  removeAll(): void {
    const added = this.#added.splice(0);
    for (let i = 0; i < added.length; i += 3)
      (added[i] as EventEmitter).removeListener(added[i + 1] as string, added[i + 2] as Listener);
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
