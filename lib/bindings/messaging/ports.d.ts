/** The last three are Node's. The library calls these through the binding, since a program can patch the prototype. */
interface NativePort extends NativeEventTarget {
  postMessage(value: unknown, transfer?: unknown): void;
  start(): void;
  close(): void;
  ref(): void;
  unref(): void;
  hasRef(): boolean;
}

/** Gets each message, and then `undefined, true` once the other end has closed. */
type PortRecipient = (data: never, isEnd?: true) => void;

interface Bindings {
  ports: {
    [Name in Exclude<keyof NativePort, keyof NativeEventTarget>]: (
      this: NativePort,
      ...args: Parameters<NativePort[Name]>
    ) => ReturnType<NativePort[Name]>;
  } & {
    isOpen(this: NativePort): boolean;
    /** True from the call of `close` on, while it may still be open. */
    isClosing(this: NativePort): boolean;
    structuredClone<Value>(value: Value, options?: { transfer?: Iterable<object> }): Value;
    newPair(): [NativePort, NativePort];
    joinBroadcast(name: string): NativePort;
    /**
     * Makes it one of the library's own ports, whose messages go to an event target or a function. `details` are the
     * other fields of its events. Messages that the same thread sent earlier to `companion` are delivered first.
     */
    forward(port: NativePort, recipient: object | PortRecipient, details?: object, companion?: NativePort): void;
    receive(port: NativePort): { message: unknown } | undefined;
    isPort(value: unknown): value is NativePort;
    markAsUncloneable(value: unknown): void;
    markAsUntransferable(value: unknown): void;
    isMarkedAsUntransferable(value: unknown): boolean;
  };
}
