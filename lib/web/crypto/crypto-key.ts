/** https://w3c.github.io/webcrypto/#cryptokey-interface */
import { defineInterface, illegalConstructor, inspectFields } from '../webidl';
import { keepSecret } from './key-bytes';

export type KeyAlgorithm = { name: string; length?: number; hash?: { name: string } };

export interface KeyFacts {
  algorithm: KeyAlgorithm;
  extractable: boolean;
  usages: string[];
  bytes: Uint8Array;
}

const permit = Symbol();

/** Undefined for anything but a key. The program sees copies of these, which it may change. */
export let factsOf: (key: unknown) => KeyFacts | undefined;

/** @global node window worker */
export class CryptoKey {
  readonly #facts: KeyFacts;
  readonly #algorithm: KeyAlgorithm;
  readonly #usages: string[];

  constructor(token: symbol, facts: KeyFacts) {
    if (token !== permit) throw illegalConstructor();
    const { algorithm, usages, bytes } = facts;
    this.#facts = facts;
    this.#algorithm = algorithm.hash ? { ...algorithm, hash: { ...algorithm.hash } } : { ...algorithm };
    this.#usages = [...usages];
    keepSecret(this, bytes);
  }

  get type(): string {
    return 'secret';
  }

  get extractable(): boolean {
    return this.#facts.extractable;
  }

  get algorithm(): KeyAlgorithm {
    return this.#algorithm;
  }

  get usages(): string[] {
    return this.#usages;
  }

  static {
    factsOf = (key) => (typeof key === 'object' && key !== null && #facts in key ? key.#facts : undefined);
  }
}

defineInterface(CryptoKey);
inspectFields(CryptoKey, ['type', 'extractable', 'algorithm', 'usages']);

export const makeKey = (facts: KeyFacts) => new CryptoKey(permit, facts);
