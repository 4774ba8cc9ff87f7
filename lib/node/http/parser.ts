/** The `HTTPParser` of `_http_common`, with which interceptors such as nock read what a program sends. */
import { Head, MAX_HEADER_SIZE } from './incoming';

const http = binding('http');

const ALL = 2 ** 31;
const SKIPS_BODY = 1;
const UPGRADES = 2;

interface Described {
  _lines: string;
  httpVersionMajor: number;
  httpVersionMinor: number;
  method?: string;
  url?: string;
  statusCode?: number;
  statusMessage?: string;
}

export class HTTPParser {
  static REQUEST = 1;
  static RESPONSE = 2;
  static kOnMessageBegin = 0;
  static kOnHeaders = 1;
  static kOnHeadersComplete = 2;
  static kOnBody = 3;
  static kOnMessageComplete = 4;
  static kLenientNone = 0;
  static kLenientHeaderValueRelaxed = 1024;
  static kLenientAll = 2047;

  /** The program's callbacks, by the numbers above. */
  [event: number]: ((...args: unknown[]) => unknown) | undefined;

  #parser: HttpParser | undefined;
  #upgrades = false;

  initialize(type: number, _resource?: object, headLimit?: number, flags = 0): void {
    const leniency = flags === HTTPParser.kLenientHeaderValueRelaxed ? 1 : flags ? 2 : 0;
    this.#parser = http.createParser(type === HTTPParser.RESPONSE, headLimit || MAX_HEADER_SIZE, 0, leniency);
  }

  /** Returns how many bytes were HTTP, or an error. */
  execute(bytes: Uint8Array): number | Error {
    const parser = HTTPParser.#of(this);
    parser.feed(bytes);
    return this.#pump(parser) ?? bytes.length - (this.#upgrades ? parser.takeRest().length : 0);
  }

  finish(): Error | undefined {
    const parser = HTTPParser.#of(this);
    parser.end();
    return this.#pump(parser);
  }

  close(): void {
    this.#parser = undefined;
  }

  /** Node's takes it off a server's list and ends its async resource. This one has neither. */
  remove(): void {}
  free(): void {}

  static #of(self: HTTPParser): HttpParser {
    if (!self.#parser) throw new TypeError('The parser has not been initialized');
    return self.#parser;
  }

  #pump(parser: HttpParser): Error | undefined {
    for (let event = parser.next(); event !== undefined && event !== false; event = parser.next()) {
      if (event === null) {
        const [code, reason, , bytesParsed] = parser.error();
        return Object.assign(new Error('Parse Error'), { bytesParsed, code, reason });
      }
      if (typeof event === 'number') {
        this.#announceHead(parser, event);
      } else if (typeof event !== 'string') {
        this[HTTPParser.kOnBody]?.(event);
      } else {
        if (event) this[HTTPParser.kOnHeaders]?.(http.listFields(event, ALL), '');
        this[HTTPParser.kOnMessageComplete]?.();
        if (this.#upgrades) break;
      }
    }
    return undefined;
  }

  #announceHead(parser: HttpParser, flags: number): void {
    const head: Described = { _lines: '', httpVersionMajor: 1, httpVersionMinor: 1 };
    parser.describe(head);
    this[HTTPParser.kOnMessageBegin]?.();
    const verdict = this[HTTPParser.kOnHeadersComplete]?.(
      head.httpVersionMajor,
      head.httpVersionMinor,
      http.listFields(head._lines, ALL),
      head.method && http.methods.indexOf(head.method),
      head.url,
      head.statusCode,
      head.statusMessage,
      (flags & Head.UPGRADE) !== 0,
      (flags & Head.KEEP_ALIVE) !== 0,
    );
    this.#upgrades = (flags & Head.UPGRADE) !== 0 || verdict === UPGRADES;
    if (verdict === SKIPS_BODY || verdict === UPGRADES) parser.skipBody();
  }
}
