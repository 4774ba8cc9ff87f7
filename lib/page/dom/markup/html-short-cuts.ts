/** parse5 takes one character at a time, which is slow to interpret. These reach into it, and change no result. */
import { html as names, InsertionMode, Token } from 'parse5';
import type { Element } from '../elements/element';
import type { HtmlParser } from './html-parser';
import { dom } from '../tree/native';

interface Tokenizer extends Record<`_state${string}`, (codePoint: number) => void> {
  preprocessor: { html: string; pos: number };
  _ensureCharacterToken(type: Token.TokenType): void;
  /** Adds to the text, or the attribute's value, that is being read. */
  _flushRun(text: string): void;
  _emitCurrentCharacterToken(location: null): void;
}

/** Lets a state of the tokenizer take a run of text. `take` returns its length, or 0 to leave it to the state. */
function takeRuns(tokenizer: Tokenizer, state: string, take: (html: string, start: number) => number): void {
  const takeOne = tokenizer[`_state${state}`];
  const { preprocessor } = tokenizer;
  tokenizer[`_state${state}`] = (codePoint) => {
    // Past a surrogate pair, the position is not that of the character's start.
    const length = codePoint > 0 && codePoint <= 0xffff ? take(preprocessor.html, preprocessor.pos) : 0;
    if (length > 0) preprocessor.pos += length - 1;
    else takeOne.call(tokenizer, codePoint);
  };
}

function matching(pattern: RegExp, use: (run: string) => void) {
  return (html: string, start: number): number => {
    pattern.lastIndex = start;
    const run = pattern.exec(html)?.[0];
    if (run) use(run);
    return run?.length ?? 0;
  };
}

/** Half of the depth at which the tree is flattened. src/api/dom/markup.c keeps to the other half. */
const DEEPEST = 250;
const FIRST_LOOK = 1024;
const LONGEST_LOOK = 65_536;

const isLetter = (code: number) => (code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a;

const isInBody = ({ insertionMode }: HtmlParser) =>
  insertionMode === InsertionMode.IN_BODY || insertionMode === InsertionMode.IN_CELL;

/** Whether no open element changes what a plain tag does. */
function isPlainHere(parser: HtmlParser): boolean {
  const { openElements } = parser;
  const formatting = parser.activeFormattingElements.newest;
  if (openElements.stackTop >= DEEPEST || (formatting && 'element' in formatting)) return false;
  if (openElements.hasInButtonScope(names.TAG_ID.P) || openElements.hasInScope(names.TAG_ID.BUTTON)) return false;
  const { localName } = openElements.current as Element;
  // Anywhere else in a table, an element may be moved out in front of it.
  return parser.insertionMode === InsertionMode.IN_TABLE_BODY
    ? /^t(body|head|foot)$/.test(localName)
    : isInBody(parser);
}

/** Hands the elements that start here to C, for as long as they are plain. */
function takeElements(parser: HtmlParser, html: string, start: number): number {
  (parser.tokenizer as unknown as Tokenizer)._emitCurrentCharacterToken(null);
  // White space between rows is held back, in case other text follows.
  if (parser.insertionMode === InsertionMode.IN_TABLE_TEXT && !parser.hasNonWhitespacePendingCharacterToken) {
    for (const token of parser.pendingCharacterTokens.splice(0)) parser._insertCharacters(token);
    parser.insertionMode = parser.originalInsertionMode;
  }
  if (!isPlainHere(parser)) return 0;
  parser.treeAdapter.flush();
  let taken = -1;
  for (let look = FIRST_LOOK; taken < 0 && look <= LONGEST_LOOK; look *= 8) {
    taken = dom.appendPlainMarkup(parser.openElements.current as Element, html.slice(start, start + look));
    if (start + look >= html.length) break;
  }
  return taken;
}

export function withShortCuts(parser: HtmlParser): HtmlParser {
  const tokenizer = parser.tokenizer as unknown as Tokenizer;
  const emit = (run: string) => {
    tokenizer._ensureCharacterToken(Token.TokenType.CHARACTER);
    tokenizer._flushRun(run);
  };
  const takeRaw = matching(/[^<\0\r]+/y, emit);
  const takeText = matching(/[^<&\0\s][^<&\0\r]*/y, emit);
  takeRuns(tokenizer, 'ScriptData', takeRaw);
  takeRuns(tokenizer, 'Rawtext', takeRaw);
  takeRuns(
    tokenizer,
    'AttributeValueDoubleQuoted',
    matching(/[^"&\0\r]+/y, (run) => tokenizer._flushRun(run)),
  );
  takeRuns(tokenizer, 'Data', (html, start) => {
    if (html[start] !== '<') return isInBody(parser) ? takeText(html, start) : 0;
    // Until some content has ruled a frameset out, each tag may do so.
    return parser.framesetOk || !isLetter(html.charCodeAt(start + 1)) ? 0 : takeElements(parser, html, start);
  });
  return parser;
}
