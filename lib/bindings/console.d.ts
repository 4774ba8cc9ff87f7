interface Bindings {
  console: {
    readonly console: import('../web/console/methods').ConsoleMethods;
    /**
     * Says that `process.stdout` (1) or `process.stderr` (2) exists. While `stream.write` is `plainWrite`, the console
     * passes the stream by and writes to the loop. Give null when it must not, as when the stream is corked.
     */
    attach(descriptor: 1 | 2, stream: object, plainWrite: AnyFunction | null): void;
    /** Whether the console may write straight to the loop now. */
    isDirect(descriptor: 1 | 2): boolean;
    streamOf(descriptor: 1 | 2): object | undefined;
    /** False if it is no terminal and FORCE_COLOR is unset. */
    mayHaveColors(descriptor: 1 | 2): boolean;
    /** `util.format` of plain data, and otherwise undefined. */
    formatPlain(...args: unknown[]): string | undefined;
    /** The program can reach `inspect.defaultOptions`, which C does not read. */
    stopInspecting(): void;
    /** Inside a group, the library writes every line. */
    setIndented(isIndented: boolean): void;
  };
}
