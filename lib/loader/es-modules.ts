/** ES modules for any host: parse each, fill in its `dependencies`, and evaluate the root. Loading is the host's. */
import { importHook, origins, prepare, type ScriptOptions } from './compile';

const native = binding('modules');
const loop = binding('loop');
const { promiseDetails } = binding('introspect');
const { then } = Promise.prototype;
const PENDING = 0;
const REJECTED = 2;

export type Namespace = Record<string, unknown>;

export interface ModuleRequest {
  specifier: string;
  /** The `type` of `with { type }`. */
  type: string | undefined;
  attributes: Attributes;
}

/** One call of `import()`. */
export interface ImportRequest extends ModuleRequest {
  /** The name under which the calling code was compiled; `<input>` for code from `eval` or `Function`. */
  referrer: string;
  resolve(namespace: Namespace): void;
  reject(error: unknown): void;
}

type Attributes = Record<string, string>;

export function requestFor(specifier: string, attributes: Attributes = Object.create(null)): ModuleRequest {
  return { specifier, attributes, type: attributes.type };
}

/** Node's message, with the way out. `line` is that of the import. */
function missingFromCommonJs(name: string, specifier: string, line: string): string {
  const names = /\{.*\}/.exec(line)?.[0].replaceAll(/\s+as\s+/g, ': ');
  return (
    `Named export '${name}' not found. The requested module '${specifier}' is a CommonJS module, which may not support ` +
    'all module.exports as named exports.\nCommonJS modules can always be imported via the default export, for example ' +
    `using:\n\nimport pkg from '${specifier}';\n${names ? `const ${names} = pkg;\n` : ''}`
  );
}

export class ModuleRecord {
  /** The host fills this in: the module for each of `requests`. */
  readonly dependencies: ModuleRecord[] = [];
  /** It stands for a CommonJS module. */
  isCommonJs = false;
  #isLinked = false;

  constructor(
    readonly name: string,
    protected readonly code: CompiledModule,
    readonly requests: ModuleRequest[],
  ) {}

  /** The module's `import.meta`, empty until the host fills it. */
  get meta(): Record<string, unknown> {
    return native.metaOf(this.code);
  }

  /** Once `evaluate` has been called. */
  get namespace(): Namespace {
    return native.namespaceOf(this.code);
  }

  /** Its body is on the stack, or waits for that of an import which is. */
  get isRunning(): boolean {
    return native.isRunning(this.code);
  }

  get hasTopLevelAwait(): boolean {
    return native.hasTopLevelAwait(this.code);
  }

  /** For each of `requests`, the names that it takes from that module. `*` stands for all. */
  importedNames(): string[][] {
    const names = this.requests.map((): string[] => []);
    const pairs = native.importsOf(this.code);
    for (let at = 0; at < pairs.length; at += 2) names[pairs[at] as number].push(pairs[at + 1] as string);
    return names;
  }

  /** It and all that it imports, directly or not. */
  graph(): Set<ModuleRecord> {
    const found = new Set<ModuleRecord>([this]);
    for (const record of found) for (const dependency of record.dependencies) found.add(dependency);
    return found;
  }

  /**
   * Runs what has not yet run of the graph, which must be complete, as far as it goes without waiting. Throws if an
   * import names no export. What a body throws rejects the result, which never counts as an unhandled rejection.
   * Calls must not nest while their graphs share a module that is running.
   */
  evaluate(): Promise<void> {
    this.#link();
    let done: Promise<void>;
    try {
      done = native.evaluateModule(this.code);
    } catch (error) {
      throw this.#explainLinkError(error);
    }
    if (promiseDetails(done)[0] === REJECTED) loop.forgetRejection(done);
    else if (promiseDetails(done)[0] === PENDING) then.call(done, undefined, () => {});
    return done;
  }

  /** Evaluates it. `failed` is called before this returns if the failure is known by then; `done` never is. */
  run(done: (namespace: Namespace) => void, failed: (error: unknown) => void): void {
    let evaluation: Promise<void>;
    try {
      evaluation = this.evaluate();
      throwIfRejected(evaluation);
    } catch (error) {
      failed(error);
      return;
    }
    then.call(evaluation, () => done(this.namespace), failed);
  }

  #link(): void {
    const open = new Set<ModuleRecord>([this]);
    for (const record of open) {
      if (record.#isLinked) continue;
      for (let index = 0; index < record.requests.length; index++) {
        native.link(record.code, index, record.dependencies[index].code);
        open.add(record.dependencies[index]);
      }
    }
    for (const record of open) record.#isLinked = true;
  }

  /** The engine names the exporter, and cuts its name short. What must be fixed is the import. */
  #explainLinkError(error: unknown): unknown {
    const parts = error instanceof SyntaxError && /^Could not find export '(.*)' in module '(.*)'$/.exec(error.message);
    if (!parts) return error;
    const [, missing, exporter] = parts;
    const { sourceNamed }: typeof import('./failure') = require('./failure');
    for (const record of this.graph()) {
      const { name, dependencies, requests } = record;
      const takesIt = (names: string[], index: number) =>
        names.includes(missing) && dependencies[index].name.startsWith(exporter);
      const index = record.importedNames().findIndex(takesIt);
      if (index < 0) continue;
      const request = requests[index];
      const source = sourceNamed(name) ?? '';
      const end = source.indexOf(request.specifier);
      const at = Math.max(0, missing === 'default' ? end : source.lastIndexOf(missing, end));
      const lines = source.slice(0, at).split('\n');
      const fault = new SyntaxError(
        dependencies[index].isCommonJs
          ? missingFromCommonJs(missing, request.specifier, source.split('\n', lines.length)[lines.length - 1])
          : `The requested module '${request.specifier}' does not provide an export named '${missing}'`,
      );
      fault.stack = `${fault}\n    at ${name}:${lines.length}:${lines[lines.length - 1].length + 1}`;
      return fault;
    }
    return error;
  }
}

/** A module that has no text, such as a JSON module. `body` sets its exports. */
export class SyntheticModule extends ModuleRecord {
  constructor(name: string, exportNames: Iterable<string>, body: (module: SyntheticModule) => void) {
    super(
      name,
      native.create(name, () => body(this)),
      [],
    );
    for (const exportName of new Set(exportNames)) native.addExport(this.code, exportName);
  }

  /** Not before `body` has been called. */
  setExport(name: string, value: unknown): void {
    native.setExport(this.code, name, value);
  }
}

export function throwIfRejected(promise: Promise<unknown>): void {
  const [state, reason] = promiseDetails(promise);
  if (state === REJECTED) throw reason;
}

/** Compiles one module, and loads nothing. Throws its syntax error. `name` need not be unique. */
export function parseModule(text: string, name: string, options?: ScriptOptions): ModuleRecord {
  const { source, key } = prepare(text, name, 'module', options);
  const code = native.parse(source, key);
  const requests = native.requestsOf(code).map(({ specifier, attributes }) => requestFor(specifier, attributes));
  return new ModuleRecord(name, code, requests);
}

/** A module whose only export is `default`. */
export function valueModule(name: string, value: unknown): ModuleRecord {
  return new SyntheticModule(name, ['default'], (module) => module.setExport('default', value));
}

/** The engine's microtask for an `import()`. The turns that each host takes are counted from two microtasks later. */
export function startImport(
  resolve: ImportRequest['resolve'],
  reject: ImportRequest['reject'],
  key: string | null,
  specifier: string,
  attributes?: Attributes,
): void {
  const origin = origins.get(key ?? '');
  const start = () => {
    try {
      const load = origin?.load ?? importHook.load;
      if (!load) throw new TypeError('import() is not available here');
      load({ ...requestFor(specifier, attributes), referrer: origin?.name ?? '<input>', resolve, reject });
    } catch (error) {
      reject(error);
    }
  };
  loop.queueMicrotask(() => loop.queueMicrotask(start));
}
