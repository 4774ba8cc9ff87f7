import { invalidArgType } from '../base/errors';
import { validateFunction } from '../base/validate';
import { watchers } from '../base/watchers';

type Name = string | symbol;
type Subscriber = (message: unknown, name: Name) => void;
type Callable = (this: unknown, ...args: unknown[]) => unknown;
type Store = { run(value: unknown, callback: () => unknown): unknown };
type Trace = { result?: unknown; error?: unknown };

const { nextTick, reportException } = binding('loop');
const { apply } = Reflect;

/** A listener's fault is uncaught, but must not disturb the publisher. */
const reportLater = (error: unknown) => nextTick(reportException, error);

export class Channel {
  #subscribers: readonly Subscriber[] = [];
  readonly #stores = new Map<Store, ((message: unknown) => unknown) | undefined>();

  constructor(readonly name: Name) {}

  get hasSubscribers(): boolean {
    return this.#subscribers.length > 0 || this.#stores.size > 0;
  }

  subscribe(subscriber: Subscriber): void {
    validateFunction(subscriber, 'subscription');
    this.#subscribers = [...this.#subscribers, subscriber];
  }

  unsubscribe(subscriber: Subscriber): boolean {
    const index = this.#subscribers.indexOf(subscriber);
    if (index >= 0) this.#subscribers = this.#subscribers.toSpliced(index, 1);
    return index >= 0;
  }

  bindStore(store: Store, transform?: (message: unknown) => unknown): void {
    this.#stores.set(store, transform);
  }

  unbindStore(store: Store): boolean {
    return this.#stores.delete(store);
  }

  publish(message: unknown): void {
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(message, this.name);
      } catch (error) {
        reportLater(error);
      }
    }
  }

  runStores(message: unknown, callback: Callable, self?: unknown, ...args: unknown[]): unknown {
    let run = () => {
      this.publish(message);
      return apply(callback, self, args);
    };
    for (const [store, transform] of this.#stores) {
      const inner = run;
      run = () => {
        let value: unknown;
        try {
          value = transform ? transform(message) : message;
        } catch (error) {
          reportLater(error);
          return inner();
        }
        return store.run(value, inner);
      };
    }
    return run();
  }
}

const channels = new Map<Name, Channel>();
watchers.publish = (name, message) => channels.get(name)?.publish(message);

export function channel(name: Name): Channel {
  if (typeof name !== 'string' && typeof name !== 'symbol') throw invalidArgType('channel', ['string', 'symbol'], name);
  const found = channels.get(name) ?? new Channel(name);
  channels.set(name, found);
  return found;
}

export function hasSubscribers(name: Name): boolean {
  return channels.get(name)?.hasSubscribers ?? false;
}

export function subscribe(name: Name, subscriber: Subscriber): void {
  channel(name).subscribe(subscriber);
}

export function unsubscribe(name: Name, subscriber: Subscriber): boolean {
  return channel(name).unsubscribe(subscriber);
}

const EVENTS = ['start', 'end', 'asyncStart', 'asyncEnd', 'error'] as const;
type PerEvent<Value> = Record<(typeof EVENTS)[number], Value>;

class TracingChannel {
  declare readonly start: Channel;
  declare readonly end: Channel;
  declare readonly asyncStart: Channel;
  declare readonly asyncEnd: Channel;
  declare readonly error: Channel;

  constructor(source: string | PerEvent<Channel>) {
    if (typeof source !== 'string' && (typeof source !== 'object' || source === null)) {
      throw invalidArgType('nameOrChannels', ['string', 'object', 'TracingChannel'], source);
    }
    for (const event of EVENTS) {
      const value = typeof source === 'string' ? channel(`tracing:${source}:${event}`) : source[event];
      if (!(value instanceof Channel)) throw invalidArgType(`nameOrChannels.${event}`, ['Channel'], value);
      Object.defineProperty(this, event, { value });
    }
  }

  get hasSubscribers(): boolean {
    return EVENTS.some((event) => this[event].hasSubscribers);
  }

  subscribe(subscribers: Partial<PerEvent<Subscriber>>): void {
    for (const event of EVENTS) if (subscribers[event]) this[event].subscribe(subscribers[event]);
  }

  unsubscribe(subscribers: Partial<PerEvent<Subscriber>>): boolean {
    return !EVENTS.map((event) => !subscribers[event] || this[event].unsubscribe(subscribers[event])).includes(false);
  }

  #fail(trace: Trace, error: unknown): void {
    trace.error = error;
    this.error.publish(trace);
  }

  #span(trace: Trace, body: () => unknown): unknown {
    return this.start.runStores(trace, () => {
      try {
        return body();
      } catch (error) {
        this.#fail(trace, error);
        throw error;
      } finally {
        this.end.publish(trace);
      }
    });
  }

  traceSync(callback: Callable, trace: Trace = {}, self?: unknown, ...args: unknown[]): unknown {
    if (!this.hasSubscribers) return apply(callback, self, args);
    return this.#span(trace, () => (trace.result = apply(callback, self, args)));
  }

  tracePromise(callback: Callable, trace: Trace = {}, self?: unknown, ...args: unknown[]): unknown {
    if (!this.hasSubscribers) return apply(callback, self, args);
    const settled = () => {
      this.asyncStart.publish(trace);
      this.asyncEnd.publish(trace);
    };
    const fulfilled = (result: unknown) => {
      trace.result = result;
      settled();
      return result;
    };
    const rejected = (error: unknown) => {
      this.#fail(trace, error);
      settled();
      throw error;
    };
    return this.#span(trace, () => Promise.resolve(apply(callback, self, args)).then(fulfilled, rejected));
  }

  traceCallback(callback: Callable, position = -1, trace: Trace = {}, self?: unknown, ...args: unknown[]): unknown {
    if (!this.hasSubscribers) return apply(callback, self, args);
    const done = args.at(position) as Callable;
    validateFunction(done, 'callback');
    const tracing = this;
    args.splice(position, 1, function (this: unknown, ...results: unknown[]) {
      if (results[0]) tracing.#fail(trace, results[0]);
      else trace.result = results[1];
      return tracing.asyncStart.runStores(trace, () => {
        try {
          return apply(done, this, results);
        } finally {
          tracing.asyncEnd.publish(trace);
        }
      });
    });
    return this.#span(trace, () => apply(callback, self, args));
  }
}

export function tracingChannel(source: string | PerEvent<Channel>): TracingChannel {
  return new TracingChannel(source);
}
