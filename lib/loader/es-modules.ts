/** ES modules for any host: parse each, fill in its `dependencies`, and evaluate the root. Loading is the host's. */
import { importHook, prepare } from './compile';

const native = binding('compile');
const { then } = Promise.prototype;
const PENDING = 0;
const REJECTED = 2;

export type Namespace = Record<string, unknown>;

export interface ModuleRequest {
  specifier: string;
  /** The `type` of `with { type }`. */
  type: string | undefined;
}

/** One call of `import()`. */
export interface ImportRequest extends ModuleRequest {
  /** The name under which the calling code was compiled; `<input>` for code from `eval` or `Function`. */
  referrer: string;
  resolve(namespace: Namespace): void;
  reject(error: unknown): void;
}

type Attributes = { type?: string } | undefined;

export class ModuleRecord {
  /** The host fills this in: the module for each of `requests`. */
  readonly dependencies: ModuleRecord[] = [];
  #isLinked = false;

  constructor(
    readonly name: string,
    protected readonly code: Code,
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
    if (!this.#isLinked) native.linkModule(this.code, this.#collectAnswers([]));
    let done: Promise<void>;
    try {
      done = native.evaluateModule(this.code);
    } catch (error) {
      throw this.#explainLinkError(error);
    }
    if (native.promiseState(done) === REJECTED) native.forgetRejectionsWith(native.promiseResult(done));
    else if (native.promiseState(done) === PENDING) then.call(done, undefined, native.forgetRejectionsWith);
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

  #collectAnswers(answers: Code[]): Code[] {
    this.#isLinked = true;
    for (const dependency of this.dependencies) {
      answers.push(dependency.code);
      if (!dependency.#isLinked) dependency.#collectAnswers(answers);
    }
    return answers;
  }

  /** The engine names the exporter, and cuts its name short. What must be fixed is the import. */
  #explainLinkError(error: unknown): unknown {
    const parts = error instanceof SyntaxError && /^Could not find export '(.*)' in module '(.*)'$/.exec(error.message);
    if (!parts) return error;
    const [, missing, exporter] = parts;
    const { sourceNamed }: typeof import('./failure') = require('./failure');
    for (const { name, dependencies, requests } of this.graph()) {
      const request = requests[dependencies.findIndex((dependency) => dependency.name.startsWith(exporter))];
      if (!request) continue;
      const source = sourceNamed(name) ?? missing;
      const end = source.indexOf(request.specifier);
      const at = missing === 'default' ? end : source.lastIndexOf(missing, end);
      if (at < 0) continue;
      const lines = source.slice(0, at).split('\n');
      const fault = new SyntaxError(
        `The requested module '${request.specifier}' does not provide an export named '${missing}'`,
      );
      fault.stack = `${fault}\n    at ${name}:${lines.length}:${lines[lines.length - 1].length + 1}`;
      return fault;
    }
    return error;
  }
}

/** A module that has no text, such as a JSON module. `body` sets its exports. */
export class SyntheticModule extends ModuleRecord {
  isRunning = false;

  constructor(name: string, exportNames: Iterable<string>, body: (module: SyntheticModule) => void) {
    const run = () => {
      this.isRunning = true;
      try {
        body(this);
      } finally {
        this.isRunning = false;
      }
    };
    super(name, native.createModule(name, run), []);
    for (const exportName of new Set(exportNames)) native.addExport(this.code, exportName);
  }

  /** Not before `body` has been called. */
  setExport(name: string, value: unknown): void {
    native.setExport(this.code, name, value);
  }
}

export function throwIfRejected(promise: Promise<unknown>): void {
  if (native.promiseState(promise) === REJECTED) throw native.promiseResult(promise);
}

/** Compiles one module, and loads nothing. Throws its syntax error. `name` need not be unique. */
export function parseModule(source: string, name: string): ModuleRecord {
  const found: unknown[] = [];
  const code = native.parseModule(prepare(source, name, 'module'), name, found);
  const requests: ModuleRequest[] = [];
  for (let i = 0; i < found.length; i += 2) {
    requests.push({ specifier: found[i] as string, type: (found[i + 1] as Attributes)?.type });
  }
  return new ModuleRecord(name, code, requests);
}

/** A module whose only export is `default`. */
export function valueModule(name: string, value: unknown): ModuleRecord {
  return new SyntheticModule(name, ['default'], (module) => module.setExport('default', value));
}

/**
 * The engine keeps this to itself, but writes it as a flag just ahead of a module's code. So if one more `await`
 * changes that flag before anything else, there was none.
 */
export function hasTopLevelAwait(source: string): boolean {
  if (!source.includes('await')) return false;
  const before = native.moduleBytecode(source, '', []);
  const after = native.moduleBytecode(`${source}\n;await 0`, '', []);
  let i = 0;
  while (before[i] === after[i]) i++;
  return before[i] !== 0 || after[i] !== 1;
}

// The engine tells of an `import()` in one microtask, and asks for its result two later, so the order is the same.
const noted: Omit<ImportRequest, 'resolve' | 'reject'>[] = [];
let answered = 0;

export function noteImport(specifier: string, referrer: string, attributes: Attributes): void {
  noted.push({ specifier, referrer, type: attributes?.type });
}

export function answerImport(resolve: ImportRequest['resolve'], reject: ImportRequest['reject']): void {
  const request = noted[answered++];
  if (answered === noted.length) answered = noted.length = 0;
  if (!importHook.load) throw new TypeError('import() is not available here');
  importHook.load({ ...request, resolve, reject });
}
