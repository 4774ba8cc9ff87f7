/** Line editing on a terminal: the keys, the history, completion and redrawing. */
import { displayWidth, stripEscapes } from '../../base/inspect/width';
import { sequences } from './cursor';
import type { Interface } from './interface';
import type { Key } from './keys';

type Completion = [matches: string[], stem: string];

const WORD_BEFORE = /(?:\w+|[^\w\s]+)?\s*$/;
const WORD_AFTER = /^(?:\s+|[^\w\s]+|\w+)\s*/;

/** Where the cursor ends up after `text`, on a screen that wraps. */
export function positionAfter(text: string, { columns, tabSize }: Interface): { cols: number; rows: number } {
  let rows = 0;
  let offset = 0;
  for (const character of stripEscapes(text)) {
    if (character === '\n') {
      rows += Math.ceil(offset / columns) || 1;
      offset = 0;
    } else if (character === '\t') {
      offset += tabSize - (offset % tabSize);
    } else {
      const width = displayWidth(character);
      // A wide character is not split over two rows.
      offset += width === 2 && (offset + 1) % columns === 0 ? 3 : width;
    }
  }
  return { cols: offset % columns, rows: rows + Math.floor(offset / columns) };
}

/** One to a row, if the screen's width is unknown. */
function inColumns(words: string[], screenWidth: number): string {
  const width = words.reduce((most, word) => Math.max(most, displayWidth(word)), 0) + 2;
  const perRow = (Number.isFinite(screenWidth) && Math.floor(screenWidth / width)) || 1;
  const endsRow = (index: number) => (index + 1) % perRow === 0 || index === words.length - 1;
  return words.map((word, index) => word + (endsRow(index) ? '\r\n' : ' '.repeat(width - displayWidth(word)))).join('');
}

export class Editor {
  readonly #owner: Interface;
  readonly #submit: (line: string) => void;
  /** The row of the cursor, counted from that of the prompt. */
  #row = 0;
  #historyIndex = -1;
  /** What had been typed when the walk through the history began. Only entries that start with it are shown. */
  #search: string | undefined;
  #killed = '';
  #previousKey: string | undefined;

  constructor(owner: Interface, submit: (line: string) => void) {
    this.#owner = owner;
    this.#submit = submit;
  }

  #send(text: string): void {
    if (text) this.#owner.output?.write(text);
  }

  redraw(): void {
    const owner = this.#owner;
    const text = owner.getPrompt() + owner.line;
    const end = positionAfter(text, owner);
    const cursor = owner.getCursorPos();
    this.#send(sequences.moveCursor(0, -this.#row));
    this.#send(sequences.cursorTo(0));
    this.#send(sequences.clearScreenDown());
    owner._writeToOutput(text);
    // A terminal opens the next row only when something is written to it.
    if (end.cols === 0) owner._writeToOutput(' ');
    this.#send(sequences.cursorTo(cursor.cols));
    this.#send(sequences.moveCursor(0, cursor.rows - end.rows));
    this.#row = cursor.rows;
  }

  #moveTo(index: number): void {
    const owner = this.#owner;
    const before = owner.getCursorPos();
    owner.cursor = Math.max(0, Math.min(index, owner.line.length));
    const after = owner.getCursorPos();
    if (before.rows === after.rows) this.#send(sequences.moveCursor(after.cols - before.cols, 0));
    else this.redraw();
  }

  #replace(start: number, end: number, text: string): void {
    const owner = this.#owner;
    const { line } = owner;
    owner.line = line.slice(0, start) + text + line.slice(end);
    owner.cursor = start + text.length;
    if (start === line.length && owner.getCursorPos().rows === this.#row) owner._writeToOutput(text);
    else this.redraw();
  }

  #remove(start: number, end: number, keeps: boolean): void {
    if (start >= end) return;
    if (keeps) this.#killed = this.#owner.line.slice(start, end);
    this.#replace(start, end, '');
  }

  clear(): void {
    const owner = this.#owner;
    this.#moveTo(Infinity);
    owner._writeToOutput('\r\n');
    owner.line = '';
    owner.cursor = this.#row = 0;
  }

  #enter(): void {
    const { line, history, historySize, removeHistoryDuplicates } = this.#owner;
    this.#historyIndex = -1;
    if (historySize > 0 && line.trim() !== '') {
      const earlier = history[0] === line ? 0 : removeHistoryDuplicates ? history.indexOf(line) : -1;
      if (earlier >= 0) history.splice(earlier, 1);
      if (history.unshift(line) > historySize) history.pop();
      this.#owner.emit('history', history);
    }
    this.clear();
    this.#submit(line);
  }

  /** `step` is 1 for an older entry and -1 for a newer one. */
  #recall(step: number): void {
    const owner = this.#owner;
    const { history } = owner;
    const search = (this.#search ??= owner.line.slice(0, owner.cursor));
    let index = this.#historyIndex + step;
    if (index < -1 || index > history.length || history.length === 0) return;
    while (index in history && (!history[index].startsWith(search) || history[index] === owner.line)) index += step;
    this.#historyIndex = index;
    owner.line = history[index] ?? search;
    owner.cursor = owner.line.length;
    this.redraw();
  }

  /** Adds what all matches share. If that is nothing, a second Tab lists them. */
  #complete(isRepeated: boolean): void {
    const owner = this.#owner;
    const apply = (error: unknown, completion?: Completion) => {
      owner.resume();
      const matches = completion?.[0].filter(Boolean) ?? [];
      if (error || !completion || matches.length === 0) return;
      let shared = matches[0];
      while (!matches.every((match) => match.startsWith(shared))) shared = shared.slice(0, -1);
      const stem = completion[1];
      if (shared.startsWith(stem) && shared !== stem)
        return this.#replace(owner.cursor, owner.cursor, shared.slice(stem.length));
      if (!isRepeated) return;
      owner._writeToOutput(`\r\n${inColumns(matches, owner.columns)}\r\n`);
      this.#row = 0;
      this.redraw();
    };
    owner.pause();
    const result = owner.completer?.(owner.line.slice(0, owner.cursor), apply);
    if (result instanceof Promise) result.then((completion) => apply(null, completion), apply);
    else if (result) apply(null, result as Completion);
  }

  #actions(key: Key, previous: string | undefined): Record<string, (() => unknown) | undefined> {
    const owner = this.#owner;
    const { line, cursor } = owner;
    const left = cursor - ((line.codePointAt(cursor - 2) ?? 0) > 0xffff ? 2 : 1);
    const right = cursor + ((line.codePointAt(cursor) ?? 0) > 0xffff ? 2 : 1);
    const wordStart = () => line.slice(0, cursor).search(WORD_BEFORE);
    const wordEnd = () => cursor + (WORD_AFTER.exec(line.slice(cursor))?.[0].length ?? 0);
    const byWord = {
      left: () => this.#moveTo(wordStart()),
      right: () => this.#moveTo(wordEnd()),
      backspace: () => this.#remove(wordStart(), cursor, false),
      delete: () => this.#remove(cursor, wordEnd(), false),
    };
    const plain = {
      left: () => this.#moveTo(left),
      right: () => this.#moveTo(right),
      home: () => this.#moveTo(0),
      end: () => this.#moveTo(Infinity),
      up: () => this.#recall(1),
      down: () => this.#recall(-1),
      backspace: () => this.#remove(Math.max(left, 0), cursor, false),
      delete: () => this.#remove(cursor, Math.min(right, line.length), false),
      return: () => this.#enter(),
      enter: () => previous === 'return' || this.#enter(),
      tab: owner.completer && (() => this.#complete(previous === 'tab')),
    };
    if (key.meta)
      return { b: byWord.left, f: byWord.right, d: byWord.delete, backspace: byWord.backspace, delete: byWord.delete };
    if (!key.ctrl) return plain;
    return {
      ...byWord,
      a: plain.home,
      b: plain.left,
      c: () => owner.emit('SIGINT') || owner.close(),
      d: line === '' ? () => owner.close() : plain.delete,
      e: plain.end,
      f: plain.right,
      h: plain.backspace,
      k: () => this.#remove(cursor, line.length, true),
      l: () => {
        this.#send(sequences.cursorTo(0, 0) + sequences.clearScreenDown());
        this.redraw();
      },
      n: plain.down,
      p: plain.up,
      u: () => this.#remove(0, cursor, true),
      w: byWord.backspace,
      y: () => this.#replace(cursor, cursor, this.#killed),
      z: () => owner.emit('SIGTSTP'),
    };
  }

  press(text: string | undefined, key: Key = {}): void {
    const previous = this.#previousKey;
    this.#previousKey = key.name;
    if (key.name !== 'up' && key.name !== 'down') this.#search = undefined;
    const action = key.name ? this.#actions(key, previous)[key.name] : undefined;
    if (action) return void action();
    if (key.ctrl || key.meta || typeof text !== 'string') return;
    for (const [index, piece] of text.split(/\r\n|[\r\n]/).entries()) {
      if (index > 0) this.#enter();
      if (piece) this.#replace(this.#owner.cursor, this.#owner.cursor, piece);
    }
  }
}
