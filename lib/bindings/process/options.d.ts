/** Under its long name. The value of one that takes none is empty. */
type NodeOption = [name: string, value: string];

interface Bindings {
  /** Node's options. A string in place of them says what is wrong. */
  options: {
    readWords(isForWorker: boolean, ...words: string[]): NodeOption[] | string;
    /** The text of NODE_OPTIONS. */
    readText(text: string): NodeOption[] | string;
    allowedInEnvironment(): string[];
    /** What `--expose-gc` exposes. */
    collectGarbage(): void;
  };
}
