interface Bindings {
  /** For lib/runners, in a process that walks through tests. */
  walk: {
    /** The answer of the helper on Node. It blocks, so the simulation notices nothing, and is asked for only once. */
    ask(question: string): string;
    readonly hasSlowNetwork: boolean;
    /** Writes a line for the command that has started this process. */
    tell(line: string): void;
    /** src/world/simulated/tests.h describes these four. `error` is empty if the test has passed. */
    begin(test: string, isInside: boolean): void;
    conclude(error: string): void;
    ignoreReadingsIn(folder: string): void;
    missingServer(): string | undefined;
    /** A callback of a test may compute for a share of the budget, and one that loads files for longer. */
    setPatience(isInTest: boolean): void;
    /** Totals so far: the orders that are one departure away, and milliseconds of processor time. */
    progress(): [alternatives: number, milliseconds: number];
    /**
     * Searches the orders from here on, and returns the result as JSON. It also returns once in each order, with
     * undefined. `upTo` bounds the departures, 0 is no bound, and `near` is a token.
     */
    search(milliseconds: number, runs: number, upTo: number, jobs: number, near?: string): string | undefined;
    /** Takes the order of the token that is being replayed, and shows the output, from here on. */
    follow(): void;
    /** From here on every choice takes its default. */
    stopChoosing(): void;
    /** Milliseconds that slow operations have added to this run. */
    delay(): number;
    /** A timer whose start is no choice, and makes none of the start of others. */
    startWatchdog(callback: () => void, delay: number): Timeout;
    /** Has events follow the DOM's rules. Returns what loads each global that only a window has. */
    openWindow(): Record<string, () => unknown>;
  };
}
