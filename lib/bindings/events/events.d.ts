interface EventInit {
  bubbles?: boolean;
  cancelable?: boolean;
  composed?: boolean;
}

interface ListenerOptions {
  capture?: boolean;
  once?: boolean;
  passive?: boolean;
  signal?: object;
}

type EventCallback = AnyFunction | { handleEvent: AnyFunction } | null;

interface NativeEvent {
  readonly type: string;
  readonly target: NativeEventTarget | null;
  readonly currentTarget: NativeEventTarget | null;
  readonly eventPhase: number;
  readonly timeStamp: number;
  readonly bubbles: boolean;
  readonly cancelable: boolean;
  readonly composed: boolean;
  readonly isTrusted: boolean;
  readonly defaultPrevented: boolean;
  preventDefault(): void;
  stopPropagation(): void;
  stopImmediatePropagation(): void;
  composedPath(): NativeEventTarget[];
  initEvent(type: string, bubbles?: boolean, cancelable?: boolean): void;
}

interface NativeEventTarget {
  addEventListener(type: string, callback: EventCallback, options?: boolean | ListenerOptions): void;
  removeEventListener(type: string, callback: EventCallback, options?: boolean | ListenerOptions): void;
  dispatchEvent(event: NativeEvent): boolean;
}

interface Bindings {
  /** lib/web/events.ts is the way in for most of the library. */
  events: {
    Event: { new (type: string, init?: EventInit | null): NativeEvent; prototype: NativeEvent };
    EventTarget: { new (): NativeEventTarget; prototype: NativeEventTarget };

    /** Sets the fields of a subclass. `kind` is EVENT_IS_MOUSE, EVENT_IS_ERROR or 0. */
    fill(event: NativeEvent, details: object, data: unknown, relatedTarget: unknown, kind: number): void;
    detailsOf(event: NativeEvent): Record<string, unknown>;
    getData(this: NativeEvent): unknown;
    getRelatedTarget(this: NativeEvent): unknown;
    /** The event whose listener is running. */
    currentEvent(): NativeEvent | undefined;

    fire(target: object, event: NativeEvent, apparentTarget?: object): boolean;
    isEventTarget(value: unknown): value is NativeEventTarget;
    handlerGetter(type: string): () => unknown;
    handlerSetter(type: string): (handler: unknown) => void;
    setHandler(target: object, type: string, handler: unknown): void;
    /** `flags` are of ListenerFlag. Returns the listener's serial number, or 0 if nothing was added. */
    listen(target: object, type: string, callback: EventCallback, flags: number): number;
    unlisten(target: object, type: string, callback: EventCallback, flags: number, serial: number): void;
    /** From now on Node's check for leaks also hears of targets with more listeners of a type than this. */
    watchForLeaks(limit: number): void;
    countListeners(target: object, type: string): number;
    countCapturing(target: object, type: string): number;
    /** By type, what hears of a target's first listener, and of how many it has of all types. It has no prototype. */
    watchTypes(watchers: Record<string, (target: object, type: string, count: number) => void>): void;
    listListeners(target: object, type: string): EventCallback[];
    /** A target has at most one watcher, which hears of each listener or handler that is added or removed. */
    watchListeners(target: object, watcher: (type: string, count: number) => void): void;
  };
}
