/** Stands in for a function or a class that rondo lacks. Packages import many by name that they never call. */
export function refusal(name: string): () => never {
  // Not an arrow, so that it can be constructed and extended.
  return function () {
    throw require<typeof import('./errors')>('./errors').unsupported(name);
  };
}
