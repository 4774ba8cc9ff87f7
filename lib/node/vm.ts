/**
 * A context is a realm of its own, whose global object inherits from the sandbox. The engine cannot intercept the
 * globals that a script declares, so those are copied to and from the sandbox around each run.
 */
import { compileScript, compileFunction as makeFunction } from '../loader/compile';
import { invalidArgType, unsupported } from '../base/errors';
import { validateString } from '../base/validate';

type Scope = Record<PropertyKey, unknown>;

interface Options {
  filename?: string;
  lineOffset?: number;
  timeout?: number;
  microtaskMode?: string;
  parsingContext?: object;
  contextExtensions?: object[];
}

const DEFAULT_NAME = 'evalmachine.<anonymous>';

export const constants = Object.freeze({
  USE_MAIN_CONTEXT_DEFAULT_LOADER: Symbol('vm_dynamic_import_main_context_default'),
  DONT_CONTEXTIFY: Symbol('vm_context_no_contextify'),
});

class Realm {
  readonly #evaluate = binding('compile').createRealm();
  readonly global = this.#evaluate('globalThis', '') as Scope;
  readonly #builtins: Set<PropertyKey>;

  constructor(readonly sandbox?: Scope) {
    const { global } = this;
    // A simulation owns time and chance only in the first realm.
    global.Date = Date;
    (global.Math as Math).random = Math.random;
    this.#builtins = new Set(Reflect.ownKeys(global));
    if (sandbox) Object.setPrototypeOf(global, Object.create(sandbox));
  }

  /** An assignment would shadow an inherited value, so each name gets a setter between the global and the sandbox. */
  #forward(sandbox: Scope, key: PropertyKey): void {
    const accessors = { get: () => sandbox[key], set: (value: unknown) => Reflect.set(sandbox, key, value) };
    Object.defineProperty(Object.getPrototypeOf(this.global), key, { ...accessors, configurable: true });
  }

  run(source: string, name: string): unknown {
    const { global, sandbox } = this;
    if (!sandbox) return this.#evaluate(source, name);
    const before = new Map<PropertyKey, unknown>();
    for (const key of Reflect.ownKeys(sandbox)) {
      this.#forward(sandbox, key);
      const { value, writable } = Object.getOwnPropertyDescriptor(sandbox, key) as PropertyDescriptor;
      // A `var` of the same name must find the value, so one that may be declared is copied in too.
      const mayBeDeclared = writable && typeof key === 'string' && source.includes('var') && source.includes(key);
      if (!mayBeDeclared && !Object.hasOwn(global, key)) continue;
      if (Object.hasOwn(global, key)) Reflect.set(global, key, sandbox[key]);
      else Reflect.defineProperty(global, key, { value, writable, enumerable: true, configurable: true });
      before.set(key, global[key]);
    }
    try {
      return this.#evaluate(source, name);
    } finally {
      for (const key of Reflect.ownKeys(global)) {
        const isChanged = before.has(key) ? !Object.is(before.get(key), global[key]) : !this.#builtins.has(key);
        if (isChanged) Reflect.set(sandbox, key, global[key]);
        if (this.#builtins.has(key) || !(key in sandbox)) continue;
        Reflect.deleteProperty(global, key);
        this.#forward(sandbox, key);
      }
    }
  }
}

const realms = new WeakMap<object, Realm>();

function realmOf(context: object): Realm {
  const realm = realms.get(context);
  if (!realm) throw invalidArgType('contextifiedObject', 'vm.Context', context);
  return realm;
}

function optionsOf(options: Options | string = {}): Options {
  if (typeof options === 'string') return { filename: options };
  if (options.timeout !== undefined) throw unsupported("vm's timeout option");
  if (options.microtaskMode !== undefined) throw unsupported("vm's microtaskMode option");
  return options;
}

const onItsLine = (source: string, { lineOffset = 0 }: Options) => '\n'.repeat(Math.max(0, lineOffset)) + source;

export function isContext(object: object): boolean {
  if (typeof object !== 'object' || object === null) throw invalidArgType('object', 'object', object);
  return realms.has(object);
}

export function createContext(sandbox: object | symbol = {}, options?: Options): object {
  optionsOf(options);
  if (sandbox !== constants.DONT_CONTEXTIFY && isContext(sandbox as object)) return sandbox as object;
  const realm = new Realm(typeof sandbox === 'symbol' ? undefined : (sandbox as Scope));
  const context = realm.sandbox ?? realm.global;
  realms.set(context, realm);
  return context;
}

export class Script {
  readonly #source: string;
  readonly #name: string;
  readonly #run: () => unknown;

  constructor(code: string, options?: Options | string) {
    const settings = optionsOf(options);
    this.#name = settings.filename ?? DEFAULT_NAME;
    this.#source = onItsLine(`${code}`, settings);
    this.#run = compileScript(this.#source, this.#name);
  }

  runInThisContext(options?: Options | string): unknown {
    optionsOf(options);
    return this.#run();
  }

  runInContext(context: object, options?: Options | string): unknown {
    optionsOf(options);
    return realmOf(context).run(this.#source, this.#name);
  }

  runInNewContext(sandbox?: object, options?: Options | string): unknown {
    return this.runInContext(createContext(sandbox), options);
  }
}

export function createScript(code: string, options?: Options | string): Script {
  return new Script(code, options);
}

export function runInThisContext(code: string, options?: Options | string): unknown {
  return new Script(code, options).runInThisContext();
}

export function runInContext(code: string, context: object, options?: Options | string): unknown {
  return new Script(code, options).runInContext(context);
}

export function runInNewContext(code: string, sandbox?: object, options?: Options | string): unknown {
  return new Script(code, options).runInNewContext(sandbox);
}

export function compileFunction(code: string, parameters: string[] = [], options: Options = {}): unknown {
  validateString(code, 'code');
  const { filename = DEFAULT_NAME, parsingContext, contextExtensions } = options;
  const body = onItsLine(code, options);
  if (!parsingContext) return makeFunction(body, filename, parameters.join(', '), contextExtensions);
  if (contextExtensions?.length) throw unsupported('vm.compileFunction with both parsingContext and contextExtensions');
  return realmOf(parsingContext).run(`(function (${parameters.join(', ')}) {${body}\n})`, filename);
}
