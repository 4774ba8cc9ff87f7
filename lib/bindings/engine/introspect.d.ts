interface Bindings {
  /** Ask `kindOf` in base/inspect/kinds first: each of these trusts that it is given the right kind of object. */
  introspect: {
    /** The engine's number for the object's class, and 0 for a primitive. */
    classOf(value: unknown): number;
    /** The state is pending (0), fulfilled (1) or rejected (2). */
    promiseDetails(promise: object): [state: 0 | 1 | 2, result: unknown];
    /** Both are null once it is revoked. */
    proxyDetails(proxy: object): [target: object | null, handler: object | null];
    /** What a Map's or a Set's iterator has left, and whether it yields keys (0), values (1) or both (2). */
    peekIterator(iterator: object): [yields: 0 | 1 | 2, ...entries: [key: unknown, value: unknown][]];
    /** Own keys, without those that are array indexes. */
    namedKeys(object: object, onlyEnumerable: boolean): (string | symbol)[];
  };
}
