interface Bindings {
  url: {
    /**
     * The parts of a web or file URL, if it needs no change but for a default port. One that starts with its path has
     * null for the first three.
     */
    cutPlain(
      url: string,
    ):
      | [
          scheme: string | null,
          host: string | null,
          port: string | null,
          path: string,
          query: string | null,
          fragment: string | null,
        ]
      | undefined;
    /** As application/x-www-form-urlencoded. */
    formEncode(text: string): string;
    /** Decodes nothing. */
    cutQuery(query: string): [name: string, value: string][];
  };
}
