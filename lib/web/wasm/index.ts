/** https://webassembly.github.io/spec/js-api/ */
import { refusal } from '../../base/refusal';
import { bytesOf, isAnyArrayBuffer } from '../../base/text/encodings';
import { defineInterface } from '../webidl';
import { type Decoded, decode, type Limits } from './decode';
import { CompileError, LinkError, lacking, RuntimeError } from './errors';
import { findInside, Global, hold, holderOf, insideOf, Memory, Table } from './externals';
import { instantiate } from './instantiate';
import { type GlobalCell, type LinearMemory, type ReferenceTable, Store } from './store';
import { fromScript, funcOf, importFunction, toScript } from './values';

type Imports = Record<string, Record<string, unknown>> | undefined;
type CompileOptions = { builtins?: string[]; importedStringConstants?: string } | undefined;

function copyOf(source: unknown): Uint8Array {
  if (ArrayBuffer.isView(source) || isAnyArrayBuffer(source)) return new Uint8Array(bytesOf(source));
  throw new TypeError('WebAssembly: Argument 0 must be a buffer source');
}

const sources = new WeakMap<object, Uint8Array>();

/** For structured clone. */
export const bytesOfModule = (module: object) => sources.get(module);

export class Module {
  constructor(source: unknown, options?: CompileOptions) {
    if (options?.builtins?.length || options?.importedStringConstants) throw lacking('built-in strings');
    const bytes = copyOf(source);
    hold(this, decode(bytes));
    sources.set(this, bytes);
  }

  static imports(module: Module) {
    return insideOf<Decoded>(module, Module).imports.map(({ module, name, kind }) => ({ module, name, kind }));
  }

  static exports(module: Module) {
    return Array.from(insideOf<Decoded>(module, Module).exports, ([name, { kind }]) => ({ name, kind }));
  }

  static customSections(module: Module, wanted: unknown): ArrayBuffer[] {
    const { custom } = insideOf<Decoded>(module, Module);
    return custom.filter(([name]) => name === `${wanted}`).map(([, bytes]) => bytes.slice().buffer);
  }
}

const fits = (size: number, maximum: number | undefined, wanted: Limits) =>
  size >= wanted.initial && (maximum ?? Infinity) <= (wanted.maximum ?? Infinity);

/** Each takes the import if it will do, and else says why not. */
const LINKERS = {
  function(value: unknown, { function: declared }: Decoded, store: Store, index: number) {
    if (typeof value !== 'function') return 'function import requires a callable';
    const func = funcOf(value) ?? importFunction(value as () => unknown, declared[index], index);
    if (func.signature.key !== declared[index].key) return 'imported function does not match the expected type';
    return void store.function.push(func);
  },
  table(value: unknown, { table: declared }: Decoded, store: Store, index: number) {
    const table = findInside<ReferenceTable>(value, Table);
    if (!table) return 'table import requires a WebAssembly.Table';
    if (table.type !== declared[index].type || !fits(table.items.length, table.maximum, declared[index]))
      return 'imported table does not match the expected type';
    return void store.table.push(table);
  },
  memory(value: unknown, { memory: declared }: Decoded, store: Store, index: number) {
    const memory = findInside<LinearMemory>(value, Memory);
    if (!memory) return 'memory import must be a WebAssembly.Memory object';
    if (!fits(memory.pages, memory.maximum, declared[index])) return 'imported memory does not match the expected size';
    return void store.memory.push(memory);
  },
  global(value: unknown, { global: declared }: Decoded, store: Store, index: number) {
    const { type, isMutable } = declared[index];
    let cell = findInside<GlobalCell>(value, Global);
    const isPlain =
      type === 'e' ||
      (type === 'r' ? value === null || funcOf(value) : typeof value === (type === 'I' ? 'bigint' : 'number'));
    if (!cell && isPlain) cell = { type, isMutable: false, value: fromScript(value, type) };
    if (cell?.type !== type || cell.isMutable !== isMutable) return 'imported global does not match the expected type';
    return void store.global.push(cell);
  },
};

function link(module: Decoded, imports: Imports): Store {
  if (Object(imports) !== imports && (imports !== undefined || module.imports.length > 0))
    throw new TypeError('WebAssembly.Instance(): Imports argument must be present and must be an object');
  const store = new Store();
  module.imports.forEach(({ module: from, name, kind, index }, at) => {
    const subject = `WebAssembly.Instance(): Import #${at} "${from}"`;
    const source = imports?.[from];
    if (!source || Object(source) !== source) throw new TypeError(`${subject}: module is not an object or function`);
    const fault = LINKERS[kind](source[name], module, store, index);
    if (fault) throw new LinkError(`${subject} "${name}": ${fault}`);
  });
  return store;
}

const HOLDERS = { table: Table, memory: Memory, global: Global };

class Instance {
  readonly #exports: Record<string, unknown> = Object.create(null);

  constructor(source: Module, imports?: Imports) {
    const module = insideOf<Decoded>(source, Module);
    const store = link(module, imports);
    instantiate(module, store);
    if (module.start !== undefined) (toScript(store.function[module.start], 'r') as () => void)();
    for (const [name, { kind, index }] of module.exports) {
      const inside = store[kind][index];
      this.#exports[name] = kind === 'function' ? toScript(inside, 'r') : holderOf(inside, HOLDERS[kind]);
    }
    Object.freeze(this.#exports);
  }

  get exports(): object {
    return this.#exports;
  }
}

/** Hosts do this work on another thread, so it settles after a trip through the pool. */
function later<Result>(work: () => Result): Promise<Result> {
  return new Promise((resolve, reject) => {
    binding('pool').visit('wasm', () => {
      try {
        resolve(work());
      } catch (error) {
        reject(error);
      }
    });
  });
}

async function compile(source: unknown, options?: CompileOptions): Promise<Module> {
  const bytes = copyOf(source);
  return await later(() => new Module(bytes, options));
}

async function compileStreaming(source: unknown, options?: CompileOptions): Promise<Module> {
  const { Response }: typeof import('../fetch/response') = require('../fetch/response');
  const response = await source;
  if (!(response instanceof Response)) throw new TypeError('WebAssembly: the source must be a Response');
  const type = response.headers.get('content-type');
  if (type !== 'application/wasm') throw new TypeError(`WebAssembly response has unsupported MIME type '${type}'`);
  if (!response.ok) throw new TypeError(`WebAssembly response has status code ${response.status}`);
  return compile(await (response as unknown as { bytes(): Promise<Uint8Array> }).bytes(), options);
}

const withInstance = (compiled: Promise<Module>, imports: Imports) =>
  compiled.then((module) => ({ module, instance: new Instance(module, imports) }));

/** @global node window worker */
export const WebAssembly = {
  compile,
  validate(source: unknown, options?: CompileOptions): boolean {
    try {
      return Boolean(new Module(source, options));
    } catch (error) {
      if (error instanceof CompileError) return false;
      throw error;
    }
  },
  instantiate: (source: unknown, imports?: Imports, options?: CompileOptions) =>
    source instanceof Module
      ? new Promise((resolve) => resolve(new Instance(source, imports)))
      : withInstance(compile(source, options), imports),
  compileStreaming,
  instantiateStreaming: (source: unknown, imports?: Imports, options?: CompileOptions) =>
    withInstance(compileStreaming(source, options), imports),
};

const INTERFACES = { Module, Instance, Table, Memory, Global };
const ABSENT = { Tag: refusal('WebAssembly.Tag'), Exception: refusal('WebAssembly.Exception') };
for (const [name, value] of Object.entries({ ...INTERFACES, ...ABSENT, CompileError, LinkError, RuntimeError }))
  Object.defineProperty(WebAssembly, name, { value, writable: true, configurable: true });
for (const Interface of Object.values(INTERFACES)) {
  defineInterface(Interface);
  Object.defineProperty(Interface.prototype, Symbol.toStringTag, { value: `WebAssembly.${Interface.name}` });
}
Object.defineProperty(WebAssembly, Symbol.toStringTag, { value: 'WebAssembly', configurable: true });
