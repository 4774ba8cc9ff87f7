interface Bindings {
  /** An `encoding` is any of Node's names, and UTF-8 by default. */
  text: {
    encode(text: string, encoding?: string): Uint8Array<ArrayBuffer>;
    /** Keeps a byte order mark, and replaces what is ill-formed. */
    decode(bytes: ArrayBufferView | ArrayBufferLike, encoding?: string): string;
    utf8Length(text: string): number;
    isLatin1(text: string): boolean;
    /** Or -1 if there is anything else but blanks and correct padding. */
    countBase64Digits(text: string): number;
    /** Whether the text has each of them. The engine's own search is far slower on long text. */
    findWords(text: string, ...words: string[]): boolean[];
    /** At CR LF, CR, LF, U+2028 and U+2029. The last item is what follows the last of those. */
    splitLines(text: string): string[];
    /** Writes as many whole characters as fit, and returns the number of bytes. */
    write(target: ArrayBufferView, text: string, offset: number, most: number, encoding?: string): number;
    isAscii(bytes: ArrayBufferView | ArrayBufferLike): boolean;
    isUtf8(bytes: ArrayBufferView | ArrayBufferLike): boolean;
  };
}
