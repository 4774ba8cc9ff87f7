/** src/loop/host.h explains each. */
interface HostRules {
  resultsWaitAsTasks: boolean;
  readsTakeATask: boolean;
  followsWebIdl: boolean;
  deadlinesKeepAlive: boolean;
  portsAreHandles: boolean;
  rejectionIsFatal: boolean;
  hasExceptionMonitor: boolean;
  awaitWrapsPromises: boolean;
  announcesSpawn: boolean;
  classicStreams: boolean;
  readFileSteps: number;
  writeFileSteps: number;
  badCallbackCode: string;
}

type QueueName = 'network' | 'system' | 'pending' | 'closing' | 'messages' | 'dom' | 'input';

interface Bindings {
  loop: {
    readonly rules: HostRules;
    /** The host's own library module. Lower layers reach what only the host has through it. */
    readonly host: import('../../base/host').HostServices;
    /** The same module, for code that only Node reaches. */
    readonly node: import('../../base/host').NodeServices;
    readonly scope: 'node' | 'window' | 'worker';
    readonly isWorker: boolean;
    readonly isSimulatedChild: boolean;

    /** Calls a function of the program: reports what it throws, and holds a checkpoint if the stack is then empty. */
    invoke(callback: AnyFunction, self?: unknown, ...args: unknown[]): unknown;
    /** HTML's microtask checkpoint, if none of the program's callbacks is on the stack. */
    checkpoint(): void;
    /** Hands an error to the host as uncaught. */
    reportException(error: unknown): void;
    /**
     * Queues a function of the library, which runs with the program's stack empty.
     * `kind` is one word for reports and traces. Tasks with the same `queue` keep their order.
     */
    queueTask(queue: QueueName, kind: string, task: () => void): void;
    /** A page's task that can run at any place among those of other queues: by default last, or else first. */
    queueLooseTask(queue: QueueName, kind: string, task: () => void, goesFirst?: boolean): void;
    nextTick<Args extends unknown[]>(callback: (...args: Args) => void, ...args: Args): void;
    queueMicrotask(callback: () => void): void;

    /** Each `ref` keeps the loop alive until its `unref`. */
    ref(): void;
    unref(): void;
    /** The status that the run will end with. */
    status: number;
    /** Ends this thread at once, with no further event. */
    stop(status: number): never;
    /** Ends it with rondo's own error: prints `rondo: ` and the message, with status 2. */
    refuse(message: string): never;
    /** Prints an uncaught error on standard error, and keeps the text for reports and embedders. */
    printFailure(text: string): void;
    /** Keeps the text of a failure that has been shown some other way, as by a test's reporter. */
    noteFailure(text: string): void;
    /** Standard output or standard error. Returns 0 or a negative errno. */
    write(stream: 1 | 2, data: string | ArrayBufferView): number;

    /** Milliseconds since the program started, with a fraction. */
    now(): number;
    /** The same, for the program: in a search, time that nothing has shown yet may pass here. */
    readClock(): number;
    fillRandom(bytes: ArrayBufferView): void;
    /** The async context, which every callback and every promise reaction carries along. */
    context: unknown;
    /** What `make` returns, which must depend on `source` alone. Other orders and test files then need not call it. */
    makeOnce(source: string, make: () => string): string;
    /** Keeps a rejected promise from being reported. */
    forgetRejection(promise: Promise<unknown>): void;
  };
}
