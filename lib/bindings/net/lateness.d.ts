interface Bindings {
  /** For answers that are made in memory, and would really take time. */
  lateness: {
    /** Whether the network is slow. If it is not, the report names that as not tried. */
    mocksMayBeLate(): boolean;
    /** By how many milliseconds the answer is late: 0, but in a search or a replay. A report says "the answer to TITLE". */
    choose(title: string, source: import('../../base/lateness').Source): number;
  };
}
