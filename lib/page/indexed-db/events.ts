/** Takes the place of fake-indexeddb's own scheduling and event targets, so that they follow the page's loop. */
import { afterDelay, Source } from '../../base/lateness';

const loop = binding('loop');
const { countTurns } = binding('window');

/** What the package sees of a listener's error, which has been reported by then. It aborts the transaction. */
const THROWN = Symbol('thrown');

/** While the disk is slow: the steps that wait for it. */
let stalled: (() => void)[] | undefined;
let lastAsked = -1;

/** In each task that gives the database work, a search may have that take time. */
function mayStall(): void {
  if (stalled || lastAsked === countTurns()) return;
  lastAsked = countTurns();
  const delay = binding('lateness').choose('a request to IndexedDB', Source.DATABASE);
  if (delay === 0) return;
  const steps: (() => void)[] = (stalled = []);
  afterDelay(delay, () => {
    stalled = undefined;
    for (const step of steps) queueTask(step);
  });
}

export function queueTask(step: () => void): void {
  loop.queueLooseTask('system', 'database', () => {
    if (stalled) return void stalled.push(step);
    try {
      step();
    } catch (error) {
      if (error !== THROWN) throw error;
    }
  });
}

interface DatabaseEvent {
  type: string;
  bubbles: boolean;
  /** The targets above this one, from the outside in. */
  eventPath: DatabaseTarget[];
  eventPhase: number;
  target: DatabaseTarget;
  currentTarget: DatabaseTarget | null;
  canceled: boolean;
  propagationStopped: boolean;
  immediatePropagationStopped: boolean;
}

interface Listener {
  type: string;
  callback: EventCallback;
  capture: boolean;
  once?: boolean;
}

type Options = boolean | ListenerOptions | undefined;

const captures = (options: Options) => Boolean(typeof options === 'object' ? options?.capture : options);

/** By transaction, the task in which it takes requests: the one that made it, or the last to answer a request. */
const activeIn = new WeakMap<object, number>();

export const isActive = (transaction: object): boolean => activeIn.get(transaction) === countTurns();

export class DatabaseTarget {
  #listeners: Listener[] = [];

  constructor() {
    activeIn.set(this, countTurns());
    mayStall();
  }

  #find(type: string, callback: EventCallback, capture: boolean): Listener | undefined {
    return this.#listeners.find((each) => each.type === type && each.callback === callback && each.capture === capture);
  }

  addEventListener(type: string, callback: EventCallback, options: Options = undefined): void {
    const capture = captures(options);
    if (!callback || this.#find(type, callback, capture)) return;
    this.#listeners.push({ type, callback, capture, once: typeof options === 'object' && options?.once });
  }

  removeEventListener(type: string, callback: EventCallback, options: Options = undefined): void {
    const found = this.#find(type, callback, captures(options));
    this.#listeners = this.#listeners.filter((each) => each !== found);
  }

  /** Returns whether a listener threw. */
  #tell(event: DatabaseEvent, capture: boolean): boolean {
    const { type } = event;
    let threw = false;
    const call = (callback: EventCallback) => {
      if (!callback || event.immediatePropagationStopped) return;
      let hasReturned = false;
      loop.invoke(() => {
        if (typeof callback === 'function') Reflect.apply(callback, this, [event]);
        else Reflect.apply(callback.handleEvent, callback, [event]);
        hasReturned = true;
      });
      threw ||= !hasReturned;
    };
    event.currentTarget = this;
    event.eventPhase = this === event.target ? 2 : capture ? 1 : 3;
    for (const listener of this.#listeners.filter((each) => each.type === type && each.capture === capture)) {
      if (!this.#listeners.includes(listener)) continue;
      if (listener.once) this.removeEventListener(type, listener.callback, capture);
      call(listener.callback);
    }
    if (!capture) call(Reflect.get(this, `on${type}`) as EventCallback);
    return threw;
  }

  dispatchEvent(event: DatabaseEvent): boolean {
    const { transaction } = this as { transaction?: unknown };
    if (transaction && typeof transaction === 'object') activeIn.set(transaction, countTurns());
    event.target = this;
    const path = [...event.eventPath, this];
    let threw = false;
    for (const each of path) if (!event.propagationStopped) threw = each.#tell(event, true) || threw;
    for (const each of event.bubbles ? path.toReversed() : [this])
      if (!event.propagationStopped) threw = each.#tell(event, false) || threw;
    Object.assign(event, { currentTarget: null, eventPhase: 0 });
    if (threw && transaction && typeof transaction === 'object') throw THROWN;
    return !event.canceled;
  }
}

// The package imports its base class as a default export.
Object.assign(exports, { __esModule: true, default: DatabaseTarget });
