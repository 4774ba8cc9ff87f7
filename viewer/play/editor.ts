/** CodeMirror, in the colours of the source panel and with its marks. */
import { defaultKeymap, history, historyKeymap, indentWithTab } from '@codemirror/commands';
import { html } from '@codemirror/lang-html';
import { javascript } from '@codemirror/lang-javascript';
import { bracketMatching, HighlightStyle, indentOnInput, syntaxHighlighting } from '@codemirror/language';
import { EditorState, type Range, StateEffect, StateField } from '@codemirror/state';
import { Decoration, type DecorationSet, EditorView, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import type { Site, SourceFile } from '../model';
import type { Editor } from '../view';
import type { Program } from './format';

const COLOURS = HighlightStyle.define([
  { tag: [tags.keyword, tags.tagName, tags.angleBracket], class: 'keyword' },
  { tag: [tags.string, tags.regexp], class: 'string' },
  { tag: [tags.number, tags.bool, tags.null], class: 'number' },
  {
    tag: [
      tags.function(tags.variableName),
      tags.function(tags.propertyName),
      tags.function(tags.definition(tags.variableName)),
    ],
    class: 'call',
  },
  { tag: tags.comment, class: 'comment' },
]);

const setMarks = StateEffect.define<DecorationSet>();

/** An edit takes them away, since they are about the text as it was. */
const marks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (old, { effects, docChanged }) =>
    effects.find((effect) => effect.is(setMarks))?.value ?? (docChanged ? Decoration.none : old),
  provide: (field) => EditorView.decorations.from(field),
});

export class CodeEditor implements Editor {
  onEdit = (_source: string) => {};
  readonly #view: EditorView;
  #path = '';
  #original = '';

  constructor(parent: HTMLElement) {
    this.#view = new EditorView({ parent });
  }

  get isInUse(): boolean {
    return this.#view.hasFocus;
  }

  get isChanged(): boolean {
    return this.#view.state.sliceDoc() !== this.#original;
  }

  isFor(file: SourceFile): boolean {
    return file.path === this.#path;
  }

  /** Returns the text as the editor has it, so that a trace's offsets are the editor's. */
  open({ file, path, source }: Program, draft: string): string {
    const plain = (text: string) => text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
    [this.#path, this.#original] = [path, plain(source)];
    const leave = { key: 'Escape', run: ({ contentDOM }: EditorView) => contentDOM.blur() ?? true };
    const extensions = [
      /\.html?$/i.test(file) ? html() : javascript({ typescript: /\.[cm]?ts$/.test(file) }),
      syntaxHighlighting(COLOURS),
      lineNumbers(),
      history(),
      indentOnInput(),
      bracketMatching(),
      marks,
      keymap.of([leave, indentWithTab, ...defaultKeymap, ...historyKeymap]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ 'aria-label': file }),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && this.onEdit(state.sliceDoc())),
    ];
    this.#view.setState(EditorState.create({ doc: plain(draft), extensions }));
    return plain(draft);
  }

  reset(): void {
    this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert: this.#original } });
  }

  mark(file?: SourceFile, site?: Site, pointedLine?: number): void {
    const { doc } = this.#view.state;
    const ranges: Range<Decoration>[] = [];
    if (file?.text === doc.toString()) {
      if (pointedLine && pointedLine <= doc.lines)
        ranges.push(Decoration.line({ class: 'pointed' }).range(doc.line(pointedLine).from));
      if (site) ranges.push(Decoration.line({ class: 'current' }).range(doc.lineAt(site.start).from));
      if (site && site.end > site.start) ranges.push(Decoration.mark({ tagName: 'mark' }).range(site.start, site.end));
    }
    const scroll =
      ranges.length > 0 && !this.isInUse ? [EditorView.scrollIntoView(ranges[0].from, { yMargin: 30 })] : [];
    this.#view.dispatch({ effects: [setMarks.of(Decoration.set(ranges, true)), ...scroll] });
  }
}
