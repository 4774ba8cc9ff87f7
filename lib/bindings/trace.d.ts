interface Bindings {
  /** Only for a loop that a recorder listens to. */
  trace: {
    /** Whether the recorder still wants statements, and whether it wants those of packages too. */
    wantsSteps(isPackage: boolean): boolean;
    /** Gives the page a file to show. Returns its number, which is the same for the same path and text. */
    addFile(path: string, text: string): number;
    /** Runs the recorder's own work, during which no simulated time passes and no other thread runs. */
    unobserved<Result>(work: () => Result): Result;
  };
}
