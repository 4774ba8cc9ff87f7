/** A method that fails returns null or false. */
interface CipherState {
  readonly keyLength: number;
  readonly ivLength: number;
  readonly authenticates: boolean;
  start(key: Uint8Array, iv: Uint8Array): boolean;
  update(input: Uint8Array): import('../../node/buffer').Buffer | null;
  /** Data that is authenticated but not encrypted. */
  authenticate(input: Uint8Array): import('../../node/buffer').Buffer | null;
  finish(): import('../../node/buffer').Buffer | null;
  /** Fills `tag`, after `finish`. */
  readTag(tag: Uint8Array): boolean;
  expectTag(tag: Uint8Array): boolean;
  setPadding(pads: boolean): boolean;
}

interface Bindings {
  cipher: {
    /** Undefined if OpenSSL has no such cipher, and null if rondo does not offer its mode. */
    create(algorithm: string, encrypts: boolean): CipherState | undefined | null;
  };
}
