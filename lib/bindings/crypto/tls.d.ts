/** One end of a TLS connection, which touches no socket. Failures are thrown, with OpenSSL's reason. */
interface TlsSession {
  /** Ahead of the handshake: the other end's certificate is to be distrusted unless it is for this name or address. */
  expectHost(host: string): void;
  /** Bytes from the other end. */
  feed(bytes: ArrayBufferView): void;
  /** Bytes for the other end. */
  takeOutput(): NodeBuffer | undefined;
  /** The secrets that the handshake has made since the last call, as lines of an SSLKEYLOGFILE. */
  takeKeyLog(): string;
  /** Takes the handshake as far as it can go, and returns whether it is done. */
  handshake(): boolean;
  /** Undefined if more must be fed first, and null once the other end has closed. */
  read(): NodeBuffer | undefined | null;
  write(data: string | ArrayBufferView, encoding?: string): void;
  shutdown(): void;
  /** Once the handshake is done. */
  describe(): {
    protocol: string;
    cipher: string;
    standardName: string;
    servername?: string;
    alpn: string;
    /** From the other end's own certificate on. */
    chain: NodeBuffer[];
    dhBits?: number;
    /** Why the other end's certificate is not to be trusted. */
    distrust?: [code: string, message: string];
  };
}

interface TlsContext {
  /** Each takes PEM. */
  addAuthorities(pem: string | ArrayBufferView): void;
  setCertificates(pem: string | ArrayBufferView): void;
  setKey(pem: string | ArrayBufferView, passphrase: string): void;
  addRevocations(pem: string | ArrayBufferView): void;
  setDhParameters(pem: string | ArrayBufferView): void;
  chooseDhParameters(): void;
  trustSystem(): void;
  allowPartialChain(): void;
  /** OpenSSL's `SSL_OP_` bits. */
  addOptions(bits: number): void;
  /** Each takes a list in OpenSSL's form. Suites are the ciphers of TLS 1.3. */
  setCiphers(list: string): void;
  setSuites(list: string): void;
  setGroups(list: string): void;
  setSignatures(list: string): void;
  /** `protocols` is an ALPN list, as on the wire. */
  createSession(
    isServer: boolean,
    servername: string,
    protocols: ArrayBufferView,
    asksForCertificate: boolean,
  ): TlsSession;
}

interface Bindings {
  tls: {
    /** Versions are as on the wire, such as 0x303. */
    createContext(minVersion: number, maxVersion: number): TlsContext;
    /** Names come as lines of `KEY=value`, and alternative names as `KIND:value`, with nothing escaped. */
    describeCertificate(der: ArrayBufferView): Record<
      'subject' | 'issuer' | 'valid_from' | 'valid_to' | 'serialNumber',
      string
    > & {
      alternatives: string[];
      ca: boolean;
      pubkey?: NodeBuffer;
    };
  };
}
