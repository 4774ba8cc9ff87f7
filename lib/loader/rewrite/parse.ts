/** acorn, for the few texts that need rewriting. It is some thirty times slower than the engine's parser. */
import { type AnyNode, type Options, Parser } from 'acorn';

export interface Text {
  source: string;
  /** The name that the engine knows. */
  name: string;
  /** `eval` is a direct one, which sees its caller's scope. */
  kind: 'script' | 'module' | 'eval';
  realm: Realm;
}

/** Sees each node once it is complete, so children come first. `next` is the token behind it. */
export type Visit = (node: AnyNode, next: unknown) => void;

/** The part of acorn that its plugins use. */
interface PluginParser {
  value: unknown;
  finishNode(node: AnyNode, type: string): AnyNode;
  enterScope(flags: number): void;
  nextToken(): void;
  parseStatement(): AnyNode;
  parse(): AnyNode;
}

class Visitor extends (Parser as unknown as new (options: Options, text: string) => PluginParser) {
  visit: Visit | undefined;

  override finishNode(unfinished: AnyNode, type: string): AnyNode {
    const node = super.finishNode(unfinished, type);
    this.visit?.(node, this.value);
    return node;
  }
}

const ANYWHERE = { allowSuperOutsideMethod: true, allowImportExportEverywhere: true, checkPrivateFields: false };
const ASYNC_GENERATOR_SCOPE = 0b1110;

function parserFor(source: string, options: Partial<Options>, visit: Visit): Visitor {
  return Object.assign(new Visitor({ ecmaVersion: 'latest', preserveParens: true, ...options }, source), { visit });
}

/** With `isValid`, the engine has accepted the text where it stands. */
export function parseText({ source, kind }: Text, isValid: boolean, visit: Visit): void {
  const sourceType = kind === 'module' ? kind : isValid ? 'commonjs' : 'script';
  parserFor(source, { sourceType, ...(isValid && ANYWHERE) }, visit).parse();
}

/** Parses the statement that `source` starts with, as if it were in an async generator. */
export function parseStatement(source: string, visit: Visit): AnyNode {
  const parser = parserFor(source, ANYWHERE, visit);
  parser.enterScope(ASYNC_GENERATOR_SCOPE);
  parser.nextToken();
  return parser.parseStatement();
}

const KEYWORD =
  /^(break|case|catch|class|const|continue|debugger|default|delete|do|else|export|extends|false|finally|for|function|if|import|in|instanceof|new|null|return|super|switch|this|throw|true|try|typeof|var|void|while|with)$/;
const TOKEN = /^(?:[\p{ID_Continue}$]+|=>|\.\.\.|[=!]==?|&&|\|\||\?\?|\?\.|.)/su;

/** V8's message for the commonest of acorn's errors. */
export function wordingOf(fault: unknown, source: string): string | undefined {
  const { message, pos = 0 } = fault as Error & { pos?: number };
  if (message.startsWith("'import' and 'export' may")) return 'Cannot use import statement outside a module';
  if (/^(Unterminated (string|comment)|Unexpected character|Identifier directly)/.test(message)) {
    return 'Invalid or unexpected token';
  }
  if (message.startsWith("'return' outside")) return 'Illegal return statement';
  if (message.startsWith("Identifier '")) return message.replace(/ \(\d+:\d+\)$/, '');
  if (!message.startsWith('Unexpected token')) return undefined;
  const rest = source.slice(pos, pos + 100);
  if (/\bawait\s+$/.test(source.slice(Math.max(0, pos - 20), pos))) {
    return 'await is only valid in async functions and the top level bodies of modules';
  }
  // The brackets that close a function's wrapper are not the program's.
  if (rest === '' || (source.endsWith('\n})') && rest.length <= 2)) return 'Unexpected end of input';
  if (/^\.?\d/.test(rest)) return 'Unexpected number';
  if (/^['"]/.test(rest)) return 'Unexpected string';
  if (rest[0] === '`') return 'Unexpected template string';
  const token = TOKEN.exec(rest)?.[0] ?? '';
  return `Unexpected ${/^[\p{ID_Start}_$]/u.test(token) && !KEYWORD.test(token) ? 'identifier' : 'token'} '${token}'`;
}
