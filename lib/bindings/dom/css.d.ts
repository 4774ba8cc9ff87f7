interface Bindings {
  css: {
    /**
     * Splits at any of `separators` outside strings and brackets, and drops comments, blanks at the ends and empty parts.
     * A block also ends a part if `}` is one.
     */
    splitOutside(text: string, separators: string): string[];
    /**
     * For each selector of the list, an id, a class or a lower-case type that its subject must have, or else an empty
     * string. None if the list is not valid.
     */
    keysOf(selectors: string): string[];
  };
}
