interface Bindings {
  /** What lib/suite shares with the reports that are written in C. */
  reports: {
    /** The words for each kind of failure, and for each kind of chance that a search may leave alone. */
    kinds: Record<string, string>;
    chances: Record<string, string>;
    escapeXml(text: string): string;
    escapeShell(word: string): string;
    /** Replaces the file whole or not at all. Returns why it could not, if so. */
    save(file: string, text: string): string | undefined;
  };
}
