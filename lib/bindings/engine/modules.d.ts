interface CompiledModule {
  readonly module: unique symbol;
}

interface Bindings {
  /** For lib/loader/es-modules.ts, which must link every request of a graph before it evaluates that. */
  modules: {
    parse(source: string, name: string): CompiledModule;
    requestsOf(module: CompiledModule): { specifier: string; attributes?: Record<string, string> }[];
    /** Pairs of a request's index and a name that is taken from it, which is `*` for all. */
    importsOf(module: CompiledModule): (number | string)[];
    link(module: CompiledModule, request: number, dependency: CompiledModule): void;
    /** Throws if a name cannot be bound. No module of the graph may be running. */
    evaluateModule(module: CompiledModule): Promise<void>;
    create(name: string, body: () => void): CompiledModule;
    /** Before it is linked. */
    addExport(module: CompiledModule, name: string): void;
    /** Once its body has started. */
    setExport(module: CompiledModule, name: string, value: unknown): void;
    namespaceOf(module: CompiledModule): Record<string, unknown>;
    metaOf(module: CompiledModule): Record<string, unknown>;
    isRunning(module: CompiledModule): boolean;
    hasTopLevelAwait(module: CompiledModule): boolean;
  };
}
