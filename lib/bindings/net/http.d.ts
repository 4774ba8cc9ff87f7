/** src/base/http_parser.h says more. */
interface HttpParser {
  feed(bytes: ArrayBufferView): void;
  /** No more will be fed. */
  end(): void;
  /**
   * A head, as its flags (lib/node/http/incoming.ts); a piece of a body; the trailer lines, which end a message;
   * null for an error; or, when the input is used up, false in the middle of a message and otherwise undefined.
   */
  next(): number | NodeBuffer | string | null | false | undefined;
  /** Just after a head: sets the message's version, its `_lines`, and its method and URL or its status. */
  describe(message: object): void;
  skipBody(): void;
  takeRest(): NodeBuffer;
  /** Whether part of a message has come, and not all of it. */
  isBusy(): boolean;
  /** In milliseconds, from the last head's Keep-Alive field. */
  keepAliveTimeout(): number;
  /** With the newest input, and how much of that was good. */
  error(): [code: string, reason: string, input: NodeBuffer, position: number];
}

/** By lower-case name. */
type HeaderStore = Record<string, [name: string, value: unknown]>;

interface Bindings {
  http: {
    readonly methods: string[];
    createParser(readsResponses: boolean, headLimit: number, fieldLimit: number, leniency: number): HttpParser;
    /** Header lines as Node's `headers`, with repeated fields joined or dropped. At most `most` are read. */
    mergeFields(lines: string, most: number, joinsAll: boolean): Record<string, string | string[] | undefined>;
    /** Names and values in turn. */
    listFields(lines: string, most: number): string[];
    /** Gives the message a `_readableState` of its own, in front of its prototype's accessor. */
    defineState(message: object, state: object): void;
    isToken(text: unknown): boolean;
    /** Whether it can stand in a request line: Latin-1, with no blank or control character. */
    isTarget(text: unknown): boolean;
    /** These throw Node's errors for a name or a value that HTTP does not allow. */
    checkName(name: unknown, label?: string): void;
    checkValue(name: string, value: unknown, leniency?: number): void;
    setField(store: HeaderStore, name: unknown, value: unknown, leniency?: number): void;
    /**
     * Sets the message's `_header`, from an object of values, from names and values in turn, or else from its own
     * fields. True if it has an Expect header.
     */
    storeHead(message: object, firstLine: string, fields: object | undefined, leniency: number): boolean;
  };
}
