interface StartedWorker {
  id: number;
  /** The library's channel to it. Once that has closed, the thread has ended. */
  control: NativePort;
  /** The program's. */
  port: NativePort;
}

interface WorkerEnding {
  status: number;
  ranOutOfMemory: boolean;
  /** What it wrote and had not yet sent. */
  stdout: Uint8Array[];
  stderr: Uint8Array[];
}

interface Bindings {
  workers: {
    /** This thread's, in bytes. */
    readonly memoryLimit: number;
    /** The bytes of stack on which script recurses about as deep as in a worker of Node's. */
    readonly usualStackSize: number;
    /**
     * The new thread calls `start(control, port, payload, id)` in node/worker_threads/inside on Node, and in
     * page/workers/worker-scope in a browser. A memory limit of 0 means this thread's. A number is a negative errno.
     */
    start(
      payload: unknown,
      transfer: unknown[] | undefined,
      memoryLimit: number,
      mayBeTerminated?: boolean,
      stackSize?: number,
      leavesFilesOpen?: boolean,
    ): StartedWorker | number;
    /** The worker of this thread's that is the thread `id`, or has it among its descendants; otherwise 0. */
    childTowards(id: number): number;
    /** Interrupts it. */
    stop(id: number): void;
    /** Call it once the control channel has closed. If rondo itself ended the worker, it ends this thread too. */
    join(id: number): WorkerEnding;
    expectAnnouncement(id: number): void;

    // Inside a worker.
    /** Posts to the control channel. Unless the parent expects that, a simulation makes no event of it. */
    announce(message: unknown): void;
    closeAfterTask(): void;
    /** The parent has taken what was last sent of this stream. */
    resumeOutput(stream: 1 | 2): void;
  };
}
