type Derived = import('../../node/buffer').Buffer;
type DeriveCallback = (error: Error | null, key?: Derived) => void;

interface Bindings {
  /** With a callback the work goes to the thread pool. Null means that the digest or the parameters will not do. */
  derive: {
    pbkdf2(
      callback: DeriveCallback | undefined,
      password: Uint8Array,
      salt: Uint8Array,
      length: number,
      iterations: number,
      digest: string,
    ): Derived | undefined | null;
    scrypt(
      callback: DeriveCallback | undefined,
      password: Uint8Array,
      salt: Uint8Array,
      length: number,
      ...parameters: [cost: number, blockSize: number, parallelism: number, mostMemory: number]
    ): Derived | undefined | null;
  };
}
