interface Bindings {
  browser: {
    /** A page has one request of each kind at a time. `null` withdraws it, and running it uses it up. */
    requestFrame(step: (() => void) | null): void;
    requestIdlePeriod(period: (() => void) | null): void;
    /**
     * Runs once the page is idle; or, if input races, whenever its target is shown. `findTarget` must change nothing,
     * and without it the input never races. Reports call it by `title`.
     */
    requestInput(action: () => void, title: string, findTarget?: (mindsHiding: boolean) => number): void;
    /** As `is_flat` and `early_input` in src/world/simulated/create.h. */
    readonly isFlat: boolean;
    readonly hasEarlyInput: boolean;
    /** Milliseconds until the next timer or frame, at most 50. */
    idleTimeLeft(): number;
    hasRunnableTask(): boolean;
    /** An open stream keeps the page alive, and holds input back as an interval does. */
    countStreams(change: 1 | -1): void;
  };
}
