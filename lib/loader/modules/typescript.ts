/** TypeScript as JavaScript, on the same lines. Types are not checked. */
import type { Options } from 'sucrase';
import { readText } from '../../base/files';
import { transpiled } from '../compile';
import { SourceMap } from '../source-maps';
import { dirname } from './paths';
import { configFor } from './tsconfig';

const NAMESPACE = /^[ \t]*(?:export\s+)?(?:namespace|module)\s+[\w$.]+\s*\{/gm;
const VALUE = /(?:^|[;{}])\s*(?:export\s+)?(?:async\s+|abstract\s+)?(?:const|let|var|function|class|enum)[\s*]/m;

const { makeOnce } = binding('loop');

const transform = (source: string, options: Options) =>
  require<typeof import('sucrase')>('sucrase').transform(source, options);

const lineAt = (text: string, offset: number) => text.slice(0, offset).split('\n').length;

function refuse(file: string, line: number, what: string): never {
  return binding('loop').refuse(`cannot run ${file}:${line}: rondo does not compile ${what}. Compile the file first.`);
}

/** Sucrase drops every namespace, as if it held only types. */
function refuseNamespaces(file: string, source: string, code: string): void {
  for (const { 0: head, index } of source.matchAll(NAMESPACE)) {
    const line = lineAt(source, index);
    // What is still there is in a string or a comment.
    if (code.split('\n', line)[line - 1].includes(head.trim())) continue;
    let end = index + head.length;
    for (let depth = 1; depth > 0 && end < source.length; end++) {
      depth += Number(source[end] === '{') - Number(source[end] === '}');
    }
    const isAmbient = /\bdeclare\s+(module|namespace|global)\b[^{]*\{(?![\s\S]*\n\})/.test(source.slice(0, index));
    if (!isAmbient && VALUE.test(source.slice(index + head.length, end)))
      refuse(file, line, 'a namespace that holds values');
  }
}

function optionsFor(file: string, toCommonJs: boolean): Options {
  const config = configFor(dirname(file));
  const transforms: Options['transforms'] = ['typescript'];
  if (file.endsWith('x')) transforms.push('jsx');
  if (toCommonJs) transforms.push('imports');
  return {
    transforms,
    filePath: file,
    disableESTransforms: true,
    preserveDynamicImport: true,
    injectCreateRequireForImportRequire: !toCommonJs,
    keepUnusedImports: config.verbatimModuleSyntax,
    production: true,
    jsxRuntime: config.jsx?.startsWith('react-jsx') ? 'automatic' : 'classic',
    jsxImportSource: config.jsxImportSource,
    jsxPragma: config.jsxFactory,
    jsxFragmentPragma: config.jsxFragmentFactory,
  };
}

function compile(file: string, source: string, options: Options): string {
  try {
    return transform(source, options).code;
  } catch (error) {
    const { pos, loc, message } = error as Error & { pos?: number; loc?: { line: number; column: number } };
    if (!loc) throw error;
    if (source[pos ?? 0] === '@') refuse(file, loc.line, 'decorators');
    const fault = new SyntaxError(message.replace(/^Error transforming .*?: | \(\d+:\d+\)$/g, ''));
    fault.stack = `${fault}\n    at ${file}:${loc.line}:${loc.column}`;
    throw fault;
  }
}

/** Importing CommonJS reads a file more than once. */
const latest = new Map<string, { source: string; code: string }>();

export function transpile(file: string, toCommonJs: boolean): string {
  const source = readText(file);
  const known = latest.get(file);
  if (known?.source === source) return known.code;
  const options = optionsFor(file, toCommonJs);
  const input = JSON.stringify(options) + source;
  const code = makeOnce(input, () => {
    // The comment keeps the texts of two files apart.
    const text = `${compile(file, source, options)}\n// ${encodeURI(file)}`;
    refuseNamespaces(file, source, text);
    return text;
  });
  const makeMap = () =>
    makeOnce(`map of ${input}`, () => {
      const { sourceMap } = transform(source, { ...options, sourceMapOptions: { compiledFilename: file } });
      return JSON.stringify({ ...sourceMap, sourcesContent: [source] });
    });
  transpiled.set(code, new SourceMap(makeMap, file));
  latest.set(file, { source, code });
  return code;
}
