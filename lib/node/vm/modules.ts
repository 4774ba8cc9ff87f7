/** What `--experimental-vm-modules` switches on. The engine has modules only in the main context. */
import { codedError, invalidArgType, unsupported } from '../../base/errors';
import { kindOf } from '../../base/inspect/kinds';
import * as records from '../../loader/es-modules';
import { type ImportOption, loaderFor, validateImportOption } from './imports';

type Status = 'unlinked' | 'linking' | 'linked' | 'evaluating' | 'evaluated' | 'errored';
type Linker = (specifier: string, referrer: Module, extra: { attributes: object }) => unknown;

interface Options {
  context?: object;
  identifier?: string;
}

interface TextOptions extends Options {
  lineOffset?: number;
  columnOffset?: number;
  cachedData?: unknown;
  initializeImportMeta?(meta: object, module: Module): void;
  importModuleDynamically?: ImportOption;
}

const notModule = () => codedError(Error, 'ERR_VM_MODULE_NOT_MODULE', 'Provided module is not an instance of Module');
const badStatus = (rule: string) => codedError(Error, 'ERR_VM_MODULE_STATUS', `Module status ${rule}`);

const modules = new WeakMap<records.ModuleRecord, Module>();
let count = 0;

export async function namespaceFrom(answer: unknown): Promise<records.Namespace> {
  const found = await answer;
  if (found instanceof Module && found.status === 'errored') throw found.error;
  if (found instanceof Module) return found.namespace;
  if (kindOf(found) === 'Module') return found as records.Namespace;
  throw notModule();
}

export class Module {
  readonly identifier: string;
  readonly context: object | undefined;
  readonly #record: records.ModuleRecord;
  #status: Status;
  #error: unknown;
  #requested: Promise<void> | undefined;
  #evaluation: Promise<void> | undefined;

  /** `make` is called before the subclass has its fields. */
  constructor(options: Options, make: (identifier: string, module: Module) => records.ModuleRecord) {
    if (new.target === Module) throw new TypeError('Module is not a constructor');
    if (options.context !== undefined) throw unsupported(`A vm.${new.target.name} in another context`);
    this.identifier = options.identifier ?? `vm:module(${count++})`;
    this.#record = make(this.identifier, this);
    this.#status = this.#record instanceof records.SyntheticModule ? 'linked' : 'unlinked';
    modules.set(this.#record, this);
  }

  get status(): Status {
    return this.#status;
  }

  get error(): unknown {
    if (this.#status !== 'errored') throw badStatus('must be errored');
    return this.#error;
  }

  get namespace(): records.Namespace {
    if (this.#status.includes('link') && this.#status !== 'linked') throw badStatus('must not be unlinked or linking');
    if (this.#status === 'linked') throw unsupported('The namespace of a vm module that has not been evaluated');
    return this.#record.namespace;
  }

  get dependencySpecifiers(): string[] {
    return [...new Set(this.#record.requests.map(({ specifier }) => specifier))];
  }

  /** Asks for its own imports, once. Those that come in a cycle are asked for by whoever gets to them first. */
  #request(linker: Linker): Promise<void> {
    const answers = new Map<string, unknown>();
    const find = async ({ specifier, attributes }: records.ModuleRequest) => {
      if (!answers.has(specifier)) answers.set(specifier, linker(specifier, this, { attributes }));
      const found = await answers.get(specifier);
      if (!(found instanceof Module)) throw notModule();
      if (found.#status !== 'errored') return found.#record;
      throw codedError(Error, 'ERR_VM_MODULE_LINK_FAILURE', `request for '${specifier}' resolved to an errored module`);
    };
    if (this.#status === 'unlinked') this.#status = 'linking';
    this.#requested ??= Promise.all(this.#record.requests.map(find)).then((found) => {
      this.#record.dependencies.push(...found);
    });
    return this.#requested;
  }

  #graph(): Module[] {
    return [...this.#record.graph()].map((record) => modules.get(record) as Module);
  }

  #move(members: Module[], from: Status, to: Status, error?: unknown): void {
    for (const member of members.filter((each) => each.#status === from)) {
      member.#status = to;
      member.#error = error;
    }
  }

  async link(linker: Linker): Promise<void> {
    if (typeof linker !== 'function') throw invalidArgType('linker', 'function', linker);
    if (this.#record instanceof records.SyntheticModule) return;
    if (this.#status === 'linked')
      throw codedError(Error, 'ERR_VM_MODULE_ALREADY_LINKED', 'Module has already been linked');
    if (this.#status !== 'unlinked') throw badStatus('must be unlinked');
    try {
      for (let known = 0, graph = [this as Module]; graph.length > known; graph = this.#graph()) {
        known = graph.length;
        await Promise.all(graph.map((member) => member.#request(linker)));
      }
    } catch (error) {
      this.#move([this], 'linking', 'errored', error);
      throw error;
    }
    this.#move(this.#graph(), 'linking', 'linked');
  }

  async evaluate(options: { timeout?: number; breakOnSigint?: boolean } = {}): Promise<void> {
    if (options.timeout !== undefined || options.breakOnSigint)
      throw unsupported('An option of evaluating a vm module');
    if (this.#status === 'errored') throw this.#error;
    if (this.#status === 'unlinked' || this.#status === 'linking')
      throw badStatus('must be one of linked, evaluated, or errored');
    const graph = this.#graph();
    this.#move(graph, 'linked', 'evaluating');
    try {
      this.#evaluation ??= this.#record.evaluate();
      this.#move(graph, 'evaluating', 'evaluated');
      records.throwIfRejected(this.#evaluation);
      await this.#evaluation;
    } catch (error) {
      this.#move([this], this.#status, 'errored', error);
      throw error;
    }
  }
}

export class SourceTextModule extends Module {
  constructor(text: string, options: TextOptions = {}) {
    if (typeof text !== 'string') throw invalidArgType('code', 'string', text);
    const { lineOffset, columnOffset, importModuleDynamically, initializeImportMeta, cachedData } = options;
    if (cachedData !== undefined) throw unsupported('The cachedData of a vm module');
    validateImportOption(importModuleDynamically);
    let meta!: object;
    super(options, (identifier, module) => {
      const load = loaderFor(importModuleDynamically, () => module);
      const record = records.parseModule(text, identifier, {
        lineOffset,
        columnOffset,
        load,
        serial: `module ${count++}`,
      });
      meta = record.meta;
      return record;
    });
    initializeImportMeta?.(meta, this);
  }
}

export class SyntheticModule extends Module {
  /** The engine takes exports only once the body has started. */
  readonly #values: Map<string, unknown>;
  #running: records.SyntheticModule | undefined;

  constructor(names: string[], body: (this: SyntheticModule) => void, options: Options = {}) {
    if (!Array.isArray(names)) throw invalidArgType('exportNames', 'Array', names);
    if (typeof body !== 'function') throw invalidArgType('evaluateCallback', 'function', body);
    const run = (record: records.SyntheticModule) => {
      this.#running = record;
      for (const [name, value] of this.#values) record.setExport(name, value);
      body.call(this);
    };
    super(options, (identifier) => new records.SyntheticModule(identifier, names, run));
    this.#values = new Map(names.map((name) => [name, undefined]));
  }

  setExport(name: string, value: unknown): void {
    if (!this.#values.has(name)) throw new ReferenceError(`Export '${name}' is not defined in module`);
    this.#values.set(name, value);
    this.#running?.setExport(name, value);
  }
}
