/** Each binding adds itself to this, in the file of its name. */
interface Bindings {
  library: {
    /** Whether there is a module with this id, such as `node/fs`. */
    has(id: string): boolean;
    /** Whether it has been loaded, so that a caller can skip work that only its users need. */
    isLoaded(id: string): boolean;
    ids(): string[];
  };
}

/** The C side of an API, made on first use. */
declare function binding<Name extends keyof Bindings>(name: Name): Bindings[Name];

/**
 * Loads a module late: `const stream: typeof import('./stream') = require('./stream')`.
 * A computed argument must be an id, which is the path under lib/ without `.ts`.
 */
declare function require<Exports>(id: string): Exports;

/** Any function at all. */
type AnyFunction = (...args: never[]) => unknown;
