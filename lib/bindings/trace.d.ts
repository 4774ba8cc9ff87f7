interface Bindings {
  /** It is empty unless a recorder listens to the loop. */
  trace: {
    /** The callbacks of a frame or an idle period, which the loop knows only as one task. */
    requested?(queue: 'frames' | 'idle', id: number, callback: AnyFunction): void;
    cancelled?(queue: 'frames' | 'idle', id: number): void;
    begins?(queue: 'frames' | 'idle', id: number): void;
    ends?(queue: 'frames' | 'idle', id: number): void;
    /** A value that has been put into the environment. */
    addSecret?(value: string): void;

    /** Whether the recorder still wants statements, and whether it wants those of packages too. */
    wantsSteps(isPackage: boolean): boolean;
    /** Gives the page a file to show. Returns its number, which is the same for the same path and text. */
    addFile(path: string, text: string): number;
    /** Runs the recorder's own work, during which no simulated time passes and no other thread runs. */
    unobserved<Result>(work: () => Result): Result;
  };
}
