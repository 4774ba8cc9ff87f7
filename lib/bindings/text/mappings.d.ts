interface Bindings {
  mappings: {
    /**
     * Five 32-bit numbers for each segment, in the order of the first two: its line and column, and its source with the
     * line and the column there. All count from 0, and the source is -1 if there is none.
     */
    decode(mappings: string): ArrayBuffer;
  };
}
