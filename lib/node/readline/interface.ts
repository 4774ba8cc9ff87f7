/** What `readline` and `readline/promises` share: lines from a stream, prompts and questions. */
import EventEmitter = require('../events');
import { StringDecoder } from '../string_decoder';
import { AbortError, aborted, codedError, invalidArgValue } from '../../base/errors';
import { Listeners } from '../events/listeners';
import type { Signal, Sink, Source } from '../stream/types';
import { validateAbortSignal, validateArray, validateNumber, validateUint32 } from '../../base/validate';
import type { Editor } from './editor';
import type { Key } from './keys';

const loop = binding('loop');
const { splitLines } = binding('text');
const editing = (): typeof import('./editor') => require('./editor');
const aborting = (): typeof import('../stream/abort') => require('../stream/abort');

type Completer = (line: string, done: (error: unknown, completion?: [string[], string]) => void) => unknown;

type Input = Source & { isRaw?: boolean; setRawMode?(isRaw: boolean): void };
type Output = Sink & { isTTY?: boolean; columns?: number };

export interface InterfaceOptions {
  input: Input;
  output?: Output;
  completer?: Completer;
  terminal?: boolean;
  history?: string[];
  historySize?: number;
  removeHistoryDuplicates?: boolean;
  prompt?: string;
  crlfDelay?: number;
  escapeCodeTimeout?: number;
  tabSize?: number;
  signal?: Signal;
}

export const kAsk = Symbol('kAsk');
export const kComplete = Symbol('kComplete');
export const kInterrupt = Symbol('kInterrupt');

export class Interface extends EventEmitter {
  input: Input;
  output: Output;
  terminal: boolean;
  completer: Completer | undefined;
  history: string[];
  historySize: number;
  removeHistoryDuplicates: boolean;
  crlfDelay: number;
  escapeCodeTimeout: number;
  tabSize: number;
  historyIndex = -1;
  /** Off while pasted text is read, whose tabs are only tabs. */
  isCompletionEnabled = true;
  line = '';
  cursor = 0;
  paused = false;
  closed = false;

  #prompt: string;
  #question: { earlierPrompt: string; answer(line: string): void; fail?(error: Error): void } | undefined;
  readonly #editor: Editor | undefined;
  readonly #decoder = new StringDecoder('utf8');
  #unfinished = '';
  /** When a chunk last ended in a carriage return, whose line feed may be in the next. */
  #returnTime: number | undefined;
  #lines: AsyncIterableIterator<string> | undefined;

  constructor(given: InterfaceOptions | Input, ...[output, completer, terminal]: [Output?, Completer?, boolean?]) {
    super();
    const options: InterfaceOptions = (given as InterfaceOptions)?.input
      ? (given as InterfaceOptions)
      : { input: given as Input, output, completer, terminal };
    const { input, history = [], historySize = 30, escapeCodeTimeout = 500, tabSize = 8, signal } = options;
    if (options.completer !== undefined && typeof options.completer !== 'function') {
      throw invalidArgValue('completer', options.completer);
    }
    if (!Number.isFinite(escapeCodeTimeout)) throw invalidArgValue('input.escapeCodeTimeout', escapeCodeTimeout);
    validateUint32(tabSize, 'tabSize', true);
    validateArray(history, 'history');
    validateNumber(historySize, 'historySize', 0);
    validateAbortSignal(signal, 'options.signal');
    this.input = input;
    this.output = options.output as Output;
    this.terminal = !!(options.terminal ?? this.output?.isTTY);
    this.completer = options.completer;
    this.history = history;
    this.historySize = historySize;
    this.removeHistoryDuplicates = !!options.removeHistoryDuplicates;
    this.crlfDelay = Math.max(100, options.crlfDelay || 0);
    this.escapeCodeTimeout = escapeCodeTimeout;
    this.tabSize = tabSize;
    this.#prompt = options.prompt ?? '> ';
    this.#editor = this.terminal ? new (editing().Editor)(this, (line) => this.#deliver(line)) : undefined;
    this.#listen();
    if (signal?.aborted) loop.nextTick(() => this.close());
    else if (signal)
      this.once(
        'close',
        aborting().onAbort(signal, () => this.close()),
      );
    input.resume();
  }

  #listen(): void {
    const { input, output } = this;
    const editor = this.#editor;
    const listeners = new Listeners();
    listeners.add(input, 'error', (error: Error) => this.emit('error', error));
    if (editor) {
      require<typeof import('./keys')>('./keys').emitKeypressEvents(input, this);
      listeners.add(input, 'keypress', (text: string, key: Key) => editor.press(text, key));
      if (output) listeners.add(output, 'resize', () => editor.redraw());
      input.setRawMode?.(true);
    } else {
      listeners.add(input, 'data', (chunk: Uint8Array | string) => this.#receive(chunk));
    }
    listeners.add(input, 'end', () => {
      const rest = editor ? this.line : this.#unfinished;
      if (rest) this.emit('line', rest);
      this.close();
    });
    this.once('close', () => listeners.removeAll());
  }

  #receive(chunk: Uint8Array | string): void {
    let text = this.#decoder.write(chunk);
    if (this.#returnTime !== undefined && loop.now() - this.#returnTime <= this.crlfDelay)
      text = text.replace(/^\n/, '');
    this.#returnTime = text.endsWith('\r') ? loop.now() : undefined;
    const lines = splitLines(text);
    lines[0] = this.#unfinished + lines[0];
    this.#unfinished = lines.pop() as string;
    for (let i = 0; i < lines.length; i++) this.#deliver(lines[i]);
  }

  #deliver(line: string): void {
    const question = this.#question;
    if (!question) return void this.emit('line', line);
    this.#endQuestion();
    question.answer(line);
  }

  #endQuestion(): void {
    this.#prompt = this.#question?.earlierPrompt ?? this.#prompt;
    this.#question = undefined;
  }

  #checkOpen(): void {
    if (this.closed) throw codedError(Error, 'ERR_USE_AFTER_CLOSE', 'readline was closed');
  }

  /** While another question is open, this only shows that one again. */
  [kAsk](
    query: string,
    signal: Signal | undefined,
    answer: (line: string) => void,
    fail?: (error: Error) => void,
  ): void {
    validateAbortSignal(signal, 'options.signal');
    if (signal?.aborted) {
      fail?.(aborted(signal));
      return;
    }
    this.#checkOpen();
    const cancel = () => {
      if (this.#question) this.clearLine();
      this.#endQuestion();
      fail?.(aborted(signal as Signal));
    };
    const forgetSignal = signal && aborting().onAbort(signal, cancel);
    if (!this.#question) {
      const answered = (line: string) => {
        forgetSignal?.();
        answer(line);
      };
      this.#question = { earlierPrompt: this.#prompt, answer: answered, fail };
      this.#prompt = query;
    }
    this.prompt();
  }

  /** A completer with two parameters calls back, and any other returns its answer. */
  [kComplete](text: string, done: Parameters<Completer>[1]): void {
    const completer = this.completer as Completer;
    const result = completer.call(this, text, done);
    if (result instanceof Promise) result.then((completion) => done(null, completion), done);
    else if (completer.length !== 2) done(null, result as never);
  }

  [kInterrupt](keys: string): void {
    this.close();
    this.#question?.fail?.(new AbortError(`Aborted with ${keys}`));
  }

  get columns(): number {
    return this.output?.columns || Infinity;
  }

  setPrompt(prompt: string): void {
    this.#prompt = prompt;
  }

  getPrompt(): string {
    return this.#prompt;
  }

  getCursorPos(): { cols: number; rows: number } {
    return editing().positionAfter(this.#prompt + this.line.slice(0, this.cursor), this);
  }

  /** Inquirer and its like call these two. */
  _getCursorPos(): { cols: number; rows: number } {
    return this.getCursorPos();
  }

  _refreshLine(): void {
    this.#editor?.redraw();
  }

  /** Programs replace this to hide a password. */
  _writeToOutput(text: string): void {
    this.output?.write(text);
  }

  prompt(preserveCursor?: boolean): void {
    if (this.paused) this.resume();
    if (!this.#editor) {
      this._writeToOutput(this.#prompt);
      return;
    }
    if (!preserveCursor) this.cursor = 0;
    this.#editor.redraw();
  }

  clearLine(): void {
    if (this.#editor) this.#editor.clear();
    else this._writeToOutput('\r\n');
  }

  /** As if it had been typed. */
  write(data: string | Uint8Array | null | undefined, key?: Key): void {
    this.#checkOpen();
    if (this.paused) this.resume();
    if (this.#editor)
      this.#editor.press(data === null || data === undefined ? undefined : this.#decoder.write(data), key);
    else if (data !== undefined) this.#receive(data as string);
  }

  pause(): this | undefined {
    this.#checkOpen();
    if (this.paused) return undefined;
    this.input.pause();
    this.paused = true;
    this.emit('pause');
    return this;
  }

  resume(): this | undefined {
    this.#checkOpen();
    if (!this.paused) return undefined;
    this.input.resume();
    this.paused = false;
    this.emit('resume');
    return this;
  }

  close(): void {
    if (this.closed) return;
    this.pause();
    if (this.terminal) this.input.setRawMode?.(false);
    this.closed = true;
    this.emit('close');
  }

  [Symbol.dispose](): void {
    this.close();
  }

  [Symbol.asyncIterator](): AsyncIterableIterator<string> {
    return (this.#lines ??= require<typeof import('./lines')>('./lines').iterateLines(this));
  }
}
