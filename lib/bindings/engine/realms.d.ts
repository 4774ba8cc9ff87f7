/** A global object with its built-ins. */
interface Realm {
  readonly realm: unique symbol;
}

/** Five items for each frame: a name, a file (undefined if it is native), a line, a column, and whether it is a class's. */
type RawFrames = unknown[];

interface Bindings {
  realms: {
    /** The program's own. */
    readonly main: Realm;
    /** With a sandbox, the new global object is a live view of that. */
    create(sandbox: object | undefined, forbidsEval: boolean, hasOwnMicrotasks: boolean): Realm;
    /** The globals that do not show on the sandbox. Without one, that is the global object. */
    ownGlobalsOf(realm: Realm): typeof globalThis;
    /** A copy of a module of the library, whose objects belong to the realm. */
    requireIn<Exports>(realm: Realm, id: string): Exports;
    /** For lib/loader/compile.ts. The result runs the script. */
    compileScript(realm: Realm, source: string, name: string): () => unknown;
    /** Empties the realm's own queue. */
    runMicrotasks(realm: Realm): void;
    /** From now on the places in reports and traces go through `placeAt` in lib/loader/stack.ts. */
    translatePlaces(): void;
    /** From the caller of `above` on. Native frames do not count towards the limit. */
    framesBelow(above: AnyFunction, limit: number): RawFrames;
  };
}
