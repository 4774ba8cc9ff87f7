interface Bindings {
  /** What a simulation must know for its verdict. In the real world these do nothing. */
  findings: {
    /** The program has tests. This one is running or is next; with no name, all have ended. */
    noteUnfinished(name?: string): void;
    /** A test that was not skipped has ended. */
    countTest(passed: boolean): void;
    /** The program has asked for something that rondo lacks, and may catch the error. */
    noteLack(sentence: string): void;
    /** All the events that a page has listened for so far, and that never fire here. */
    noteNeverFired(list: string): void;
    /** What still waits in these scripts is no hang. One name to a line. */
    noteBundles(names: string): void;
    /** The page's CSS has transitions or animations. False if they must not run, as the replayed token had none. */
    beginMotion(): boolean;
    /** It has looked at its arguments. */
    noteArguments(): void;
  };
}
