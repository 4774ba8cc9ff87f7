/** Each member throws ERR_CRYPTO_HASH_FINALIZED after `finish`. */
interface Digester {
  /** Undefined if the output may have any length. */
  readonly size: number | undefined;
  update(data: string | ArrayBufferView | ArrayBufferLike, encoding?: string): void;
  /** `length` counts only if there is no `size`. */
  finish(encoding?: undefined, length?: number): import('../../node/buffer').Buffer;
  finish(encoding: string | undefined, length?: number): string | import('../../node/buffer').Buffer;
  copy(): Digester;
}

interface Bindings {
  digest: {
    /** A hash, or with a key an HMAC. Undefined if there is no such algorithm. */
    create(algorithm: string, key?: Uint8Array): Digester | undefined;
    /** Under `explore`, gets OpenSSL and this algorithm ready for all the runs at once. */
    expectUse(algorithm: string): void;
    /** All that OpenSSL has heard of, each followed by a space. */
    names(): string;
    /** In constant time. */
    areEqual(left: ArrayBufferView | ArrayBufferLike, right: ArrayBufferView | ArrayBufferLike): boolean;
  };
}
