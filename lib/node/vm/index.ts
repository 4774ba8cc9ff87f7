import { invalidArgType, unsupported } from '../../base/errors';
import { hasOption } from '../../base/node-options';
import {
  validateArray,
  validateBoolean,
  validateBuffer,
  validateInt32,
  validateObject,
  validateString,
} from '../../base/validate';
import { compileScript, compileFunction as makeFunction, type ScriptOptions } from '../../loader/compile';
import { type ContextOptions, contextOf, createContext, isContext, validateCodeGeneration } from './contexts';
import { constants, type ImportOption, loaderFor, validateImportOption } from './imports';
import { displayingErrors, type RunOptions, run } from './running';

interface CompileOptions {
  filename?: string;
  lineOffset?: number;
  columnOffset?: number;
  cachedData?: ArrayBufferView;
  produceCachedData?: boolean;
  importModuleDynamically?: ImportOption;
}

interface NewContextOptions extends RunOptions {
  contextName?: string;
  contextOrigin?: string;
  contextCodeGeneration?: ContextOptions['codeGeneration'];
  microtaskMode?: ContextOptions['microtaskMode'];
}

type Options = (CompileOptions & NewContextOptions) | string;

const { main } = binding('realms');
const functionText = Function.prototype.toString;
let lastSerial = 0;

const spelledOut = (options: Options = {}) => (typeof options === 'string' ? { filename: options } : options);

function settingsFrom(options: CompileOptions, referrer: () => unknown): ScriptOptions {
  const { filename = '', lineOffset = 0, columnOffset = 0, cachedData, produceCachedData = false } = options;
  const { importModuleDynamically } = options;
  validateString(filename, 'options.filename');
  validateInt32(lineOffset, 'options.lineOffset');
  validateInt32(columnOffset, 'options.columnOffset');
  if (cachedData !== undefined) validateBuffer(cachedData, 'options.cachedData');
  validateBoolean(produceCachedData, 'options.produceCachedData');
  validateImportOption(importModuleDynamically);
  const loader = typeof importModuleDynamically === 'function' ? ++lastSerial : typeof importModuleDynamically;
  const serial = `${lineOffset} ${columnOffset} ${loader}`;
  return { lineOffset, columnOffset, serial, load: loaderFor(importModuleDynamically, referrer) };
}

/** Bytecode from outside is never loaded. So cached data saves no time, and only tells which text it was made for. */
function cachedDataFor(source: string) {
  return require<typeof import('../buffer')>('../buffer').Buffer.from(`rondo's cache for ${source.length} units`);
}

function reportCache(target: object, source: string, { cachedData, produceCachedData }: CompileOptions): void {
  if (cachedData) {
    const given = new Uint8Array(cachedData.buffer, cachedData.byteOffset, cachedData.byteLength);
    Object.assign(target, { cachedDataRejected: given.join() !== cachedDataFor(source).join() });
  } else if (produceCachedData) {
    Object.assign(target, { cachedData: cachedDataFor(source), cachedDataProduced: true });
  }
}

function contextOptionsFrom(options: NewContextOptions = {}): ContextOptions {
  const {
    contextName: name,
    contextOrigin: origin,
    contextCodeGeneration: codeGeneration,
    microtaskMode,
  } = options ?? {};
  if (name !== undefined) validateString(name, 'options.contextName');
  if (origin !== undefined) validateString(origin, 'options.contextOrigin');
  validateCodeGeneration(codeGeneration, 'options.contextCodeGeneration');
  if (microtaskMode !== undefined) validateString(microtaskMode, 'options.microtaskMode');
  return { name, origin, codeGeneration, microtaskMode };
}

/** The value of the last comment such as `//# sourceMappingURL=…`. */
function magicComment(source: string, name: string): string | undefined {
  if (!binding('text').findWords(source, `${name}=`)[0]) return undefined;
  return require<typeof import('../../loader/source-maps')>('../../loader/source-maps').commentIn(source, name);
}

/** The realm that the next script is sure to run in, so that it is not compiled for the main one as well. */
let nextRealm = main;

class Script {
  readonly #compile: (realm: Realm) => () => unknown;
  readonly #compiled = new WeakMap<Realm, () => unknown>();
  readonly #source: string;
  readonly sourceURL: string | undefined;
  readonly sourceMapURL: string | undefined;

  constructor(code: string, given?: Options) {
    const realm = nextRealm;
    nextRealm = main;
    const source = (this.#source = `${code}`);
    const options = spelledOut(given);
    validateObject(options, 'options');
    const settings = settingsFrom(options, () => this);
    this.sourceURL = magicComment(source, 'sourceURL');
    this.sourceMapURL = magicComment(source, 'sourceMappingURL');
    const name = this.sourceURL ?? options.filename ?? 'evalmachine.<anonymous>';
    this.#compile = (realm) => compileScript(source, name, { ...settings, realm });
    displayingErrors(() => this.#codeFor(realm));
    reportCache(this, source, options);
  }

  #codeFor(realm: Realm): () => unknown {
    const code = this.#compiled.get(realm) ?? this.#compile(realm);
    this.#compiled.set(realm, code);
    return code;
  }

  createCachedData() {
    return cachedDataFor(this.#source);
  }

  runInThisContext(options?: RunOptions): unknown {
    return run(this.#codeFor(main), undefined, options);
  }

  runInContext(object: object, options?: RunOptions): unknown {
    const context = contextOf(object);
    return run(this.#codeFor(context.realm), context, options);
  }

  runInNewContext(sandbox?: object, options?: NewContextOptions): unknown {
    return this.runInContext(createContext(sandbox, contextOptionsFrom(options)), options);
  }
}

function createScript(code: string, options?: Options): Script {
  return new Script(code, options);
}

function runInThisContext(code: string, options?: Options): unknown {
  return new Script(code, options).runInThisContext(spelledOut(options));
}

function runInContext(code: string, object: object, options?: Options): unknown {
  const settings = { ...spelledOut(options) };
  nextRealm = contextOf(object).realm;
  return new Script(code, settings).runInContext(object, settings);
}

function runInNewContext(code: string, sandbox?: object, options?: Options): unknown {
  return runInContext(code, createContext(sandbox, contextOptionsFrom(spelledOut(options))), options);
}

function compileFunction(
  code: string,
  parameters: string[] = [],
  options: CompileOptions & { parsingContext?: object; contextExtensions?: object[] } = {},
): unknown {
  validateString(code, 'code');
  validateArray(parameters, 'params');
  for (const [index, name] of parameters.entries()) validateString(name, `params[${index}]`);
  validateObject(options, 'options');
  const { filename = '', parsingContext, contextExtensions = [] } = options;
  const settings: ScriptOptions = settingsFrom(options, () => made);
  settings.breaksHead = true;
  settings.serial += ' function';
  if (parsingContext !== undefined) {
    const isValid = typeof parsingContext === 'object' && parsingContext !== null && isContext(parsingContext);
    if (!isValid) throw invalidArgType('options.parsingContext', 'Context', parsingContext);
    settings.realm = contextOf(parsingContext).realm;
  }
  validateArray(contextExtensions, 'options.contextExtensions');
  for (const [index, scope] of contextExtensions.entries())
    validateObject(scope, `options.contextExtensions[${index}]`);
  const scopes = contextExtensions.length > 0 ? contextExtensions : undefined;
  const made: object = displayingErrors(() => makeFunction(code, filename, parameters.join(', '), scopes, settings));
  // The body is pasted between braces, which it could have closed.
  if (typeof made !== 'function' || functionText.call(made).length < code.length)
    throw new SyntaxError("Unexpected token '}'");
  reportCache(made, code, options);
  return made;
}

function measureMemory(): never {
  throw unsupported('vm.measureMemory');
}

function moduleClasses() {
  const { Module, SourceTextModule, SyntheticModule }: typeof import('./modules') = require('./modules');
  return { Module, SourceTextModule, SyntheticModule };
}

export = {
  Script,
  createContext,
  createScript,
  runInContext,
  runInNewContext,
  runInThisContext,
  isContext,
  compileFunction,
  measureMemory,
  constants,
  ...(hasOption('--experimental-vm-modules') && moduleClasses()),
};
