/** The same under TLS, for `wss:`. */
import type { Bytes } from '../../../web/fetch/types';
import type { URL } from '../../../web/url';
import { Line, type LineReader } from './line';

const TLS_1_2 = 0x303;
const TLS_1_3 = 0x304;

const context = binding('tls').createContext(TLS_1_2, TLS_1_3);
context.trustSystem();

export class SecureLine extends Line {
  #session!: TlsSession;
  #connected: (() => void) | undefined;

  constructor(readonly plainReader: LineReader) {
    super({ data: (bytes) => this.#advance(bytes), ended: (error) => plainReader.ended(error) });
  }

  override open(url: URL, connected: () => void): void {
    const host = url.hostname.replace(/^\[|\]$/g, '');
    this.#session = context.createSession(
      false,
      binding('sockets').ipVersion(host) ? '' : host,
      new Uint8Array(0),
      false,
    );
    this.#session.expectHost(host);
    this.#connected = connected;
    super.open(url, () => this.#advance(new Uint8Array(0)));
  }

  override write(bytes: Uint8Array, written?: () => void): void {
    this.#attempt(() => this.#session.write(bytes), written);
  }

  #attempt<Result>(action: () => Result, written?: () => void): Result | undefined {
    try {
      const result = action();
      const output = this.#session.takeOutput();
      if (output) super.write(output, written);
      return result;
    } catch (error) {
      return void this.fail(error as Error);
    }
  }

  #advance(bytes: Bytes): void {
    const session = this.#session;
    const connected = this.#connected;
    session.feed(bytes);
    if (connected) {
      if (!this.#attempt(() => session.handshake())) return;
      const { distrust } = session.describe();
      if (distrust) return void this.fail(new Error(distrust[1]));
      this.#connected = undefined;
      connected();
    }
    for (;;) {
      const plain = this.#attempt(() => session.read());
      if (plain === null) this.fail();
      if (!plain) return;
      this.plainReader.data(plain as Bytes);
    }
  }
}
