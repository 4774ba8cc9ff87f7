/** The one place where the program's text becomes code, on every host. ES modules go on in ./es-modules. */
import type { ImportRequest } from './es-modules';

const native = binding('compile');
const { findWords } = binding('text');
const { awaitWrapsPromises } = binding('loop').rules;

/** A `function` is a body that will be wrapped, as a CommonJS module is, so it may `return`. */
export type SourceKind = 'script' | 'function' | 'module';

/** Text to add between two tokens. It has no line break. */
export type Insertion = [offset: number, text: string];

/** Gives insertions in order of offset, or none if the text does not parse: the engine reports that. */
export type Rewrite = (source: string, name: string, kind: SourceKind) => Insertion[];

/** Applied in order, ahead of the rewrite of awaits. The first sees the text as it was written. */
export const rewrites: Rewrite[] = [];

/** The latest text under each name that is no file, for error reports. */
export const unsavedSources = new Map<string, string>();

/** How many columns of wrapper precede the first line of each function body. */
export const wrapperWidths = new Map<string, number>();

/** What some text of the program names. A search spares itself the orders that matter only to `worker.terminate`. */
export const mentions = { terminate: false };

/** The host's answer to `import()`. Throwing rejects it. */
export const importHook: { load?: (request: ImportRequest) => void } = {};

/** The text that the engine gets. */
export function prepare(text: string, name: string, kind: SourceKind): string {
  let source = text[0] === '\ufeff' ? text.slice(1) : text;
  if (source[0] === '\ufffd' && source.includes('\0')) throw new SyntaxError(`${name} is UTF-16. Save it as UTF-8.`);
  if (source[0] === '#' && source[1] === '!') source = `//${source.slice(2)}`;
  if (name[0] !== '/' && !name.startsWith('file:')) unsavedSources.set(name, source);
  const found = findWords(source, 'RegExp.$', '.terminate', 'await', 'yield');
  const { 0: hasLastMatch, 1: hasTerminate, 2: hasAwait, 3: hasYield } = found;
  if (hasLastMatch) require('../base/language/last-match');
  mentions.terminate ||= hasTerminate;
  const mayAwait = hasAwait || (awaitWrapsPromises && source.includes('async'));
  let steps = rewrites;
  if (hasYield && require<typeof import('./rewrite/yields/find')>('./rewrite/yields/find').mayYieldInHead(source)) {
    steps = [...steps, require<typeof import('./rewrite/yields/rewrite')>('./rewrite/yields/rewrite').hoistYields];
  }
  if (mayAwait && require<typeof import('./rewrite/awaits/find')>('./rewrite/awaits/find').needsRewriting(source)) {
    steps = [...steps, require<typeof import('./rewrite/awaits/rewrite')>('./rewrite/awaits/rewrite').rewriteAwaits];
  }
  if (steps.length === 0) return source;
  return require<typeof import('./rewrite/insertions')>('./rewrite/insertions').rewrite(source, name, kind, steps);
}

/** A classic script, which may be run many times. `name` is the path or URL that stacks show. */
export function compileScript(source: string, name: string): () => unknown {
  const code = native.compileScript(prepare(source, name, 'script'), name);
  return () => native.runCode(code);
}

export function runScript(source: string, name: string): unknown {
  return native.runCode(native.compileScript(prepare(source, name, 'script'), name));
}

/**
 * A function with this body. `parameters` is a list with commas. Names that the body does not declare are looked up
 * in `scopes`, from the last to the first, and then in the global object.
 */
export function compileFunction(
  body: string,
  name: string,
  parameters: string,
  scopes?: readonly object[],
): (...args: unknown[]) => unknown {
  let head = `(function (${parameters}) {`;
  if (scopes) head = `(function () {${scopes.map((_, i) => `with (this[${i}]) `).join('')}return ${head}`;
  wrapperWidths.set(name, head.length);
  const text = `${head}${prepare(body, name, 'function')}\n})${scopes ? '})' : ''}`;
  const made = native.runCode(native.compileScript(text, name)) as () => () => unknown;
  return scopes ? made.call(scopes) : made;
}
