/** The language's own, which a module that loads late cannot take from the global: programs replace that. */
export const NativePromise = (async () => {})().constructor as PromiseConstructor;
