/** A compiled script or module. */
interface Code {
  readonly code: unique symbol;
}

interface Bindings {
  /** For lib/loader/compile.ts and lib/loader/es-modules.ts. */
  compile: {
    compileScript(source: string, name: string): Code;
    runCode(script: Code): unknown;
    /** A new global object with the language's own built-ins, as the function that runs a script there. */
    createRealm(): (source: string, name: string) => unknown;

    /** Appends a specifier and its attributes (or undefined) to `requests` for each import. */
    parseModule(source: string, name: string, requests: unknown[]): Code;
    moduleBytecode(source: string, name: string, requests: unknown[]): Uint8Array;
    /** `answers` has the module for each request that is still open, in depth-first order. */
    linkModule(module: Code, answers: Code[]): void;
    /** Throws if a name cannot be bound. The module and all that it imports must not be half-way through running. */
    evaluateModule(module: Code): Promise<void>;
    createModule(name: string, body: () => void): Code;
    /** Before it is linked. */
    addExport(module: Code, name: string): void;
    /** Once its body has started. */
    setExport(module: Code, name: string, value: unknown): void;
    namespaceOf(module: Code): Record<string, unknown>;
    metaOf(module: Code): Record<string, unknown>;

    /** 0 if pending, 1 if fulfilled, 2 if rejected, and -1 if it is no promise. */
    promiseState(value: unknown): number;
    promiseResult(promise: Promise<unknown>): unknown;
    forgetRejectionsWith(reason: unknown): void;
    /** The engine's own text for the frames that are running. */
    captureFrames(): string;
  };
}
