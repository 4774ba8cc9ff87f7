interface Bindings {
  browser: {
    /** A page has one request of each kind at a time. `null` withdraws it, and running it uses it up. */
    requestFrame(step: (() => void) | null): void;
    requestIdlePeriod(period: (() => void) | null): void;
    /**
     * Runs once the page is idle; or, if input races, whenever `hasTarget`, which must change nothing. Without that it
     * never races. Reports call it by `title`.
     */
    requestInput(action: () => void, title: string, hasTarget?: () => boolean): void;
    /** Milliseconds until the next timer or frame, at most 50. */
    idleTimeLeft(): number;
    hasRunnableTask(): boolean;
    /** An open stream keeps the page alive, and holds input back as an interval does. */
    countStreams(change: 1 | -1): void;
  };
}
