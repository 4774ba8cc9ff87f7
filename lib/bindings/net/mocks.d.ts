interface Bindings {
  /** For a `fetch` or an `XMLHttpRequest` that the program has replaced. Only a search or a replay gets here. */
  mocks: {
    /** Whether the network is slow. If it is not, the report names that as not tried. */
    mayBeLate(): boolean;
    /** By how many milliseconds the answer to this request is late. */
    chooseLateness(url: string, isFetch: boolean): number;
  };
}
