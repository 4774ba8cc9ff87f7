interface Bindings {
  /** The journal of a replay, for `rondo repro`. In any other run these do nothing. */
  journal: {
    /** Has lib/repro/record.ts watch this thread's calls. */
    start(): void;
    /** Adds the keys of a JSON object to a new line. The program's clock is not read for it. */
    write(json: string): void;
    /** Evaluates a script as `rondo:repro/preload`, which reports and verdicts then take for rondo's own code. */
    runAsLibrary(text: string): unknown;
  };
}
