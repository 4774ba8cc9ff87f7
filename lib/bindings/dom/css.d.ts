interface Bindings {
  css: {
    /**
     * Splits at any of `separators` outside strings and brackets, and drops comments, blanks at the ends and empty parts.
     * A block also ends a part if `}` is one.
     */
    splitOutside(text: string, separators: string): string[];
  };
}
