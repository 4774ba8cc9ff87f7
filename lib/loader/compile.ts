/** Where the program's text goes to the engine, on every host. ES modules go on in ./es-modules. */
import type { ImportRequest } from './es-modules';
import type { Position, SourceMap } from './source-maps';

const realms = binding('realms');

/** A `function` is a body that will be wrapped, as a CommonJS module is, so it may `return`. */
export type SourceKind = 'script' | 'function' | 'module';

/** Text to add between two tokens. It has no line break. */
export type Insertion = [offset: number, text: string];

/** Gives insertions in order of offset, or none if the text does not parse: the engine reports that. */
export type Rewrite = (origin: Origin, kind: SourceKind) => Insertion[];

/** A recorder puts its own here. It sees each text of the main realm as it was written. */
export const tracing: { rewrite?: Rewrite } = {};

/** The host's answer to `import()`. Throwing rejects it. */
export const importHook: { load?: (request: ImportRequest) => void } = {};

export interface ScriptOptions {
  realm?: Realm;
  /** Added to each line that a stack shows, */
  lineOffset?: number;
  /** and to each column of the first line. */
  columnOffset?: number;
  /** Answers `import()` in the host's place. */
  load?: (request: ImportRequest) => void;
  /** Appended to the name that the engine knows, to keep scripts with one name and other options apart. */
  serial?: string;
  /** The head of a function stands on a line of its own. */
  breaksHead?: boolean;
}

/** What is known of a text that the engine has compiled. */
export interface Origin extends ScriptOptions {
  /** The path or URL that stacks show. */
  name: string;
  source: string;
  /** Split when a place is first shown. */
  lines?: string[];
  map?: SourceMap;
  /** Where `source` starts in the engine's text: the lines and the columns ahead of it. */
  headLines: number;
  headColumns: number;
  /** The engine's text, if something was inserted. */
  rewritten?: string;
  rewrittenLines?: string[];
  /** Those that stacks have shown. */
  places?: Map<number, Position>;
}

/** By the name that the engine knows. The latest text under a name wins. */
export const origins = new Map<string, Origin>();

/** The map of each text that rondo has made from TypeScript. */
export const transpiled = new Map<string, SourceMap>();

/** As the program has set it. Only the maps of packages depend on that. */
export const sourceMapSupport = { enabled: false, nodeModules: false, generatedCode: false };

/** What some text of the program names. A search spares itself the orders that matter only to `worker.terminate`. */
export const mentions = { terminate: false };

/** The text and the name that the engine gets. `head` and `tail` go around the text. */
export function prepare(
  text: string,
  name: string,
  kind: SourceKind,
  options?: ScriptOptions,
  head = '',
  tail = '',
): { source: string; key: string } {
  let source = text[0] === '\ufeff' ? text.slice(1) : text;
  if (source[0] === '\ufffd' && source.includes('\0')) throw new SyntaxError(`${name} is UTF-16. Save it as UTF-8.`);
  if (source[0] === '#' && source[1] === '!') source = `//${source.slice(2)}`;
  const found = binding('text').findWords(source, '.terminate', 'sourceMappingURL=');
  mentions.terminate ||= found[0];
  const key = options?.serial === undefined ? name : `${name}\x01${options.serial}`;
  const headLines = head.endsWith('\n') ? 1 : 0;
  const origin: Origin = {
    ...options,
    realm: undefined,
    name,
    source,
    headLines,
    headColumns: headLines ? 0 : head.length,
  };
  origins.set(key, origin);
  if (transpiled.size > 0) origin.map = transpiled.get(text);
  if (found[1] && !origin.map && (sourceMapSupport.nodeModules || !name.includes('/node_modules/'))) {
    origin.map = require<typeof import('./source-maps')>('./source-maps').findMap(origin);
  }
  if (origin.map || origin.lineOffset || headLines) realms.translatePlaces();
  const insertions = (options?.realm ?? realms.main) === realms.main ? tracing.rewrite?.(origin, kind) : undefined;
  if (!insertions?.length) return { source: head + source + tail, key };
  const { insert }: typeof import('./rewrite/insertions') = require('./rewrite/insertions');
  origin.rewritten = head + insert(source, insertions) + tail;
  return { source: origin.rewritten, key };
}

/** A classic script, which may be run many times. `name` is the path or URL that stacks show. */
export function compileScript(text: string, name: string, options?: ScriptOptions): () => unknown {
  const { source, key } = prepare(text, name, 'script', options);
  return realms.compileScript(options?.realm ?? realms.main, source, key);
}

export function runScript(source: string, name: string): unknown {
  return compileScript(source, name)();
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
  options?: ScriptOptions,
): (...args: unknown[]) => unknown {
  let head = `(function (${parameters}) {${options?.breaksHead ? '\n' : ''}`;
  if (scopes) head = `(function () {${scopes.map((_, i) => `with (this[${i}]) `).join('')}return ${head}`;
  const { source, key } = prepare(body, name, 'function', options, head, scopes ? '\n})})' : '\n})');
  const made = realms.compileScript(options?.realm ?? realms.main, source, key)() as () => () => unknown;
  return scopes ? made.call(scopes) : made;
}
