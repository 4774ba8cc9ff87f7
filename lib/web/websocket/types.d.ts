import type { Bytes, Dispatcher, Exchange, Field } from '../fetch/types';
import type { URL } from '../url';

export interface Handshake {
  /** With `http:` or `https:`. */
  url: URL;
  headers: Field[];
  dispatcher?: Dispatcher;
}

/** The bytes that follow an upgrade. */
export interface Connection {
  /** `broken` is for an error, and `closed` follows it. */
  read(reader: { data(bytes: Bytes): void; broken(): void; closed(): void }): void;
  write(bytes: Bytes, written?: () => void): void;
  keepAlive(isWanted: boolean): void;
  destroy(): void;
}

/** The names of the headers are in lower case. */
export interface Upgraded {
  headers: Field[];
  connection: Connection;
}

/** Calls back once and later, unless it is aborted. There is no result if the server does not switch protocols. */
export type Upgrade = (handshake: Handshake, done: (result?: Upgraded) => void) => Exchange;
