/** A context is a realm of its own, whose global object is a live view of the sandbox. */
import { invalidArgType } from '../../base/errors';
import { validateBoolean, validateObject, validateOneOf, validateString } from '../../base/validate';
import { constants, type ImportOption, validateImportOption } from './imports';

export interface ContextOptions {
  name?: string;
  origin?: string;
  codeGeneration?: { strings?: boolean; wasm?: boolean };
  microtaskMode?: 'afterEvaluate';
  importModuleDynamically?: ImportOption;
}

export interface Context {
  realm: Realm;
  hasOwnMicrotasks: boolean;
}

type Globals = Record<string, unknown>;

const realms = binding('realms');
const contexts = new WeakMap<object, Context>();
const outer = globalThis as unknown as Globals;

/** V8's console, which only an inspector hears. */
function silentConsole(): object {
  const names = Object.keys(binding('console').console).filter((name) => /^[a-z]/.test(name));
  return Object.fromEntries(names.map((name) => [name, () => {}]));
}

function withoutCompiling(namespace: Globals): object {
  const Failure = namespace.CompileError as ErrorConstructor;
  const refusal = (name: string) => new Failure(`WebAssembly.${name}(): Wasm code generation disallowed by embedder`);
  const refusing: Globals = {
    Module: function Module() {
      throw refusal('Module');
    },
  };
  for (const name of ['compile', 'compileStreaming', 'instantiate', 'instantiateStreaming']) {
    refusing[name] = () => Promise.reject(refusal(name));
  }
  return Object.create(namespace, Object.getOwnPropertyDescriptors(refusing));
}

/** The language's globals that are written in the library, each made when it is first used. */
function addLateGlobals(realm: Realm, allowsWasm: boolean): void {
  const globals = realms.ownGlobalsOf(realm);
  const disposal = (name: string) => realms.requireIn<Globals>(realm, 'base/language/disposal')[name];
  const makers: Record<string, (name: string) => unknown> = {
    console: silentConsole,
    Intl: () => outer.Intl,
    WebAssembly: () => (allowsWasm ? outer.WebAssembly : withoutCompiling(outer.WebAssembly as Globals)),
    SuppressedError: disposal,
    DisposableStack: disposal,
    AsyncDisposableStack: disposal,
  };
  for (const [name, make] of Object.entries(makers)) {
    const set = (value: unknown) => {
      Object.defineProperty(globals, name, { value, writable: true, configurable: true });
      return value;
    };
    Object.defineProperty(globals, name, { get: () => set(make(name)), set, configurable: true });
  }
}

export function isContext(object: object): boolean {
  if (typeof object !== 'object' || object === null) throw invalidArgType('object', 'object', object);
  return contexts.has(object);
}

export function contextOf(object: object, name = 'contextifiedObject'): Context {
  if (typeof object !== 'object' || object === null) throw invalidArgType(name, 'object', object);
  const context = contexts.get(object);
  if (!context) throw invalidArgType(name, 'vm.Context', object);
  return context;
}

export function validateCodeGeneration(value: unknown, name: string): void {
  if (value === undefined) return;
  validateObject(value, name);
  const { strings = true, wasm = true } = value as NonNullable<ContextOptions['codeGeneration']>;
  validateBoolean(strings, `${name}.strings`);
  validateBoolean(wasm, `${name}.wasm`);
}

export function createContext(sandbox: object | symbol = {}, options: ContextOptions = {}): object {
  const hasSandbox = sandbox !== constants.DONT_CONTEXTIFY;
  if (hasSandbox && isContext(sandbox as object)) return sandbox as object;
  validateObject(options, 'options');
  // Only an inspector shows a name or an origin.
  const { name = '', origin = '', codeGeneration, microtaskMode, importModuleDynamically } = options;
  validateString(name, 'options.name');
  validateString(origin, 'options.origin');
  validateCodeGeneration(codeGeneration, 'options.codeGeneration');
  validateOneOf(microtaskMode, 'options.microtaskMode', ['afterEvaluate', undefined]);
  validateImportOption(importModuleDynamically);

  const hasOwnMicrotasks = microtaskMode !== undefined;
  const realm = realms.create(
    hasSandbox ? (sandbox as object) : undefined,
    codeGeneration?.strings === false,
    hasOwnMicrotasks,
  );
  addLateGlobals(realm, codeGeneration?.wasm !== false);
  const object = hasSandbox ? (sandbox as object) : realms.ownGlobalsOf(realm);
  contexts.set(object, { realm, hasOwnMicrotasks });
  return object;
}
