/** Colours source text. It only has to look right, so a regular expression will do. */
import type { SourceFile } from './model';

export interface Token {
  start: number;
  end: number;
  kind: string;
}

const KEYWORDS =
  'async|await|break|case|catch|class|const|continue|default|delete|do|else|export|extends|finally|for|from|function|' +
  'if|import|in|instanceof|let|new|of|return|static|super|switch|this|throw|try|typeof|var|void|while|yield';

const SCRIPT = new RegExp(
  [
    /(?<comment>\/\/.*|\/\*[\s\S]*?\*\/)/.source,
    /(?<string>"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\[\s\S]|[^`\\])*`|(?<=[=(,:] ?)\/(?:\\.|[^/\\\n])+\/)/
      .source,
    /(?<number>\b(?:\d[\w.]*|true|false|null|undefined)\b)/.source,
    `(?<keyword>(?<![.\\w$])(?:${KEYWORDS})(?![\\w$]))`,
    /(?<call>(?<![\w$])[\w$]+(?=\())/.source,
  ].join('|'),
  'g',
);

const MARKUP = /(?<comment><!--[\s\S]*?-->)|(?<keyword><\/?[a-z!][\w-]*|\/?>)|(?<string>(?<==)"[^"]*")/gi;

function scan(pattern: RegExp, text: string, base: number, tokens: Token[]): void {
  for (const { 0: match, index, groups = {} } of text.matchAll(pattern)) {
    const kind = Object.keys(groups).find((name) => groups[name] !== undefined) ?? '';
    tokens.push({ start: base + index, end: base + index + match.length, kind });
  }
}

const cache = new WeakMap<SourceFile, Token[]>();

export function tokensOf(file: SourceFile): Token[] {
  let tokens = cache.get(file);
  if (tokens) return tokens;
  cache.set(file, (tokens = []));
  const isPage = /\.html?$/i.test(file.path) && file.text.trimStart().startsWith('<');
  // Markup and scripts take turns.
  const parts = isPage ? file.text.split(/(?<=<script\b[^>]{0,500}>)([\s\S]*?)(?=<\/script)/i) : ['', file.text];
  let base = 0;
  for (const [index, part] of parts.entries()) {
    scan(index % 2 ? SCRIPT : MARKUP, part, base, tokens);
    base += part.length;
  }
  return tokens;
}
