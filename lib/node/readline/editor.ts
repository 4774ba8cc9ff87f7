/** Line editing on a terminal: the keys, the history, completion and redrawing. */
import { show } from '../../base/errors';
import { displayWidth, stripEscapes } from '../../base/inspect/width';
import { type Completion, inColumns, sharedStart } from './completion';
import { sequences } from './cursor';
import { type Interface, kComplete, kInterrupt } from './interface';
import type { Key } from './keys';

type Edit = Pick<Interface, 'line' | 'cursor'>;

const UNDO = '\x1f';
const REDO = '\x1e';
const MOST_EDITS = 2048;
const MOST_KILLED = 32;
const { now } = binding('loop');

/** It is matched backwards from the cursor. */
const WORD_BEFORE = /(?<=((?:\w+|[^\w\s]+)?\s*))/y;
const WORD_AFTER = /^(?:\s+|[^\w\s]+|\w+)\s*/;

/** Where the cursor ends up after `text`, on a screen that wraps. */
export function positionAfter(text: string, { columns, tabSize }: Interface): { cols: number; rows: number } {
  let rows = 0;
  let offset = 0;
  for (const piece of stripEscapes(text).match(/[ -~]+|./gsu) ?? []) {
    if (piece === '\n') {
      rows += Math.ceil(offset / columns) || 1;
      offset = 0;
    } else if (piece === '\t') {
      offset += tabSize - (offset % tabSize);
    } else if (piece >= ' ' && piece < '\x7f') {
      offset += piece.length;
    } else {
      const width = displayWidth(piece);
      // A wide character is not split over two rows.
      offset += width === 2 && (offset + 1) % columns === 0 ? 3 : width;
    }
  }
  return { cols: offset % columns, rows: rows + Math.floor(offset / columns) };
}

export class Editor {
  readonly #owner: Interface;
  readonly #submit: (line: string) => void;
  /** The row of the cursor, counted from that of the prompt. */
  #row = 0;
  /** What had been typed when the walk through the history began. Only entries that start with it are shown. */
  #search: string | undefined;
  /** Newest first. */
  readonly #killed: string[] = [];
  #done: Edit[] = [];
  #undone: Edit[] = [];
  #previousKey: Key = {};
  #returnTime = 0;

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
    const { line, cursor } = owner;
    if (this.#done.push({ line, cursor }) > MOST_EDITS) this.#done.shift();
    owner.line = line.slice(0, start) + text + line.slice(end);
    owner.cursor = start + text.length;
    if (start === line.length && owner.getCursorPos().rows === this.#row) owner._writeToOutput(text);
    else this.redraw();
  }

  #remove(start: number, end: number, keeps: boolean): void {
    if (start >= end) return;
    const text = this.#owner.line.slice(start, end);
    if (keeps && text !== this.#killed[0] && this.#killed.unshift(text) > MOST_KILLED) this.#killed.pop();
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
    this.#owner.historyIndex = -1;
    this.#done = [];
    this.#undone = [];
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
    const search = this.#search ?? '';
    let index = owner.historyIndex + step;
    if (index < -1 || index > history.length || history.length === 0) return;
    while (index in history && (!history[index].startsWith(search) || history[index] === owner.line)) index += step;
    owner.historyIndex = index;
    owner.line = history[index] ?? search;
    owner.cursor = owner.line.length;
    this.redraw();
  }

  /** Adds what all matches share. If that is nothing, a second Tab lists them. */
  #complete(isRepeated: boolean): void {
    const owner = this.#owner;
    const apply = (error: unknown, completion?: Completion) => {
      owner.resume();
      if (error) return owner._writeToOutput(`Tab completion error: ${show(error)}`);
      const [matches, stem] = completion ?? [[], ''];
      if (!matches?.length) return;
      const shared = sharedStart(matches.filter(Boolean));
      if (stem.startsWith(shared)) {
        if (!isRepeated) return;
        owner._writeToOutput(inColumns(matches, owner.columns));
        this.#row = 0;
        return this.redraw();
      }
      const kept = shared.startsWith(stem) ? stem.length : 0;
      this.#replace(owner.cursor - stem.length + kept, owner.cursor, shared.slice(kept));
    };
    owner.pause();
    owner[kComplete](owner.line.slice(0, owner.cursor), apply);
  }

  /** Undoes an edit, or redoes it. */
  #travel(from: Edit[], to: Edit[]): void {
    const { line, cursor } = this.#owner;
    if (from.length === 0) return;
    to.push({ line, cursor });
    Object.assign(this.#owner, from.pop());
    this.redraw();
  }

  /** With `again`, the text that was just yanked gives way to the one killed before it. */
  #yank(again: boolean): void {
    const { cursor } = this.#owner;
    const ring = this.#killed;
    if (ring.length < (again ? 2 : 1)) return;
    const start = again ? cursor - ring[0].length : cursor;
    if (again) ring.push(ring.shift() as string);
    this.#replace(start, cursor, ring[0]);
  }

  #suspend(): void {
    const owner = this.#owner;
    const process = binding('loop').node.process();
    process.once('SIGCONT', () => {
      if (owner.pause()) owner.emit('SIGCONT');
      owner.input.setRawMode?.(true);
      this.redraw();
    });
    owner.input.setRawMode?.(false);
    process.kill(process.pid, 'SIGTSTP');
  }

  #actions(key: Key, previous: Key): Record<string, (() => unknown) | undefined> {
    const owner = this.#owner;
    const { line, cursor } = owner;
    const left = cursor - ((line.codePointAt(cursor - 2) ?? 0) > 0xffff ? 2 : 1);
    const right = cursor + ((line.codePointAt(cursor) ?? 0) > 0xffff ? 2 : 1);
    const wordStart = () => {
      WORD_BEFORE.lastIndex = cursor;
      return cursor - (WORD_BEFORE.exec(line)?.[1].length ?? 0);
    };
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
      return: () => {
        this.#returnTime = now();
        this.#enter();
      },
      escape() {},
      enter: () => (previous.name === 'return' && now() - this.#returnTime <= owner.crlfDelay) || this.#enter(),
      tab: owner.completer && owner.isCompletionEnabled ? () => this.#complete(previous.name === 'tab') : undefined,
    };
    const killBefore = () => this.#remove(0, cursor, true);
    const killAfter = () => this.#remove(cursor, line.length, true);
    if (key.ctrl && key.shift) return { backspace: killBefore, delete: killAfter };
    if (key.meta && !key.ctrl) {
      const y = () => previous.name === 'y' && (previous.ctrl || previous.meta) && this.#yank(true);
      return {
        b: byWord.left,
        f: byWord.right,
        d: byWord.delete,
        backspace: byWord.backspace,
        delete: byWord.delete,
        y,
      };
    }
    if (!key.ctrl) return plain;
    return {
      ...byWord,
      a: plain.home,
      b: plain.left,
      c: () => owner.emit('SIGINT') || owner[kInterrupt]('Ctrl+C'),
      d: line === '' ? () => owner[kInterrupt]('Ctrl+D') : plain.delete,
      e: plain.end,
      f: plain.right,
      h: plain.backspace,
      k: killAfter,
      l: () => {
        this.#send(sequences.cursorTo(0, 0) + sequences.clearScreenDown());
        this.redraw();
      },
      n: plain.down,
      p: plain.up,
      u: killBefore,
      w: byWord.backspace,
      y: () => this.#yank(false),
      z: () => owner.emit('SIGTSTP') || this.#suspend(),
    };
  }

  press(text: string | undefined, key: Key = {}): void {
    const previous = this.#previousKey;
    const owner = this.#owner;
    this.#previousKey = key;
    if ((key.name === 'up' || key.name === 'down') && !key.ctrl && !key.meta && !key.shift) {
      this.#search ??= owner.line.slice(0, owner.cursor);
    } else if (this.#search !== undefined) {
      this.#search = undefined;
      if (owner.historyIndex === owner.history.length) owner.historyIndex = -1;
    }
    if (key.sequence === UNDO) return void this.#travel(this.#done, this.#undone);
    if (key.sequence === REDO) return void this.#travel(this.#undone, this.#done);
    const action = key.name ? this.#actions(key, previous)[key.name] : undefined;
    if (action) return void action();
    if (key.ctrl || key.meta || typeof text !== 'string') return;
    for (const [index, piece] of text.split(/\r\n|[\r\n]/).entries()) {
      if (index > 0) this.#enter();
      if (piece) this.#replace(this.#owner.cursor, this.#owner.cursor, piece);
    }
  }
}
