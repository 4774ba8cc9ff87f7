/** The source, with the current statement marked. */
import { byId, html, reveal, show } from '../elements';
import { tokensOf } from '../highlight';
import { fileAt, type Place, parsePlace, placeOf, queuedPlace } from '../labels';
import { countUpTo, originOf, type Run, type Site, type SourceFile } from '../model';
import { laneOf } from '../moment';
import type { Editor, View } from '../view';
import { words } from '../words';

/** A long file is shown three of these at a time. */
const PAGE_LINES = 60;
const LONGEST_LINE = 400;
const DEEPEST_HANG = 16;
const MOST_TABS = 3;

let file: SourceFile | undefined;
let editor: Editor | undefined;
let lastLine = 1;
let site: Site | undefined;
/** A line that is pointed at without being run: where an operation was queued, or where its callback is. */
let pointed: Place | undefined;

function drawLine(shown: SourceFile, number: number): HTMLElement {
  const { text, lineStarts } = shown;
  const mark = site?.file === shown ? site : { start: 0, end: 0 };
  let start = lineStarts[number - 1];
  let end = (lineStarts[number] ?? text.length + 1) - 1;
  const isCurrent = mark.end > 0 && mark.start >= start && mark.start <= end;
  if (end - start > LONGEST_LINE) {
    if (isCurrent) start = Math.max(start, mark.start - 20);
    end = Math.min(end, start + LONGEST_LINE);
  }
  const indent = start + Math.max(0, text.slice(start, end).search(/\S/));
  const markEnd = mark.start + text.slice(mark.start, mark.end).trimEnd().length;
  const tokens = tokensOf(shown);
  const code = html('code', { style: `--hang: ${Math.min(indent - start, DEEPEST_HANG) + 4}ch` });
  for (let offset = start; offset < end; ) {
    const next = tokens[countUpTo(tokens, offset, (token) => token.end)];
    const token = next && next.start <= offset ? next : undefined;
    const cuts = [end, indent, mark.start, markEnd, token?.end ?? next?.start ?? end];
    const cut = Math.min(...cuts.filter((position) => position > offset));
    const isMarked = offset >= Math.max(mark.start, indent) && offset < markEnd;
    code.append(html(isMarked ? 'mark' : 'span', { class: token?.kind }, text.slice(offset, cut)));
    offset = cut;
  }
  const isPointed = pointed?.path === shown.path && pointed.line === number;
  const state = isCurrent ? '.current' : isPointed ? '.pointed' : '';
  return html(`div.line${state}`, {}, html('span.gutter', {}, String(number)), code);
}

function drawLines(around: number): void {
  lastLine = around;
  const isEdited = editor !== undefined && (!file || editor.isFor(file));
  byId('source').hidden = isEdited;
  byId('editor').hidden = !isEdited;
  if (isEdited) {
    editor?.mark(
      file,
      site?.file === file ? site : undefined,
      pointed?.path === file?.path ? pointed?.line : undefined,
    );
    return;
  }
  const count = file ? file.lineStarts.length - Number(file.text.endsWith('\n')) : 0;
  const first = Math.max(0, Math.floor(around / PAGE_LINES) - 1) * PAGE_LINES;
  const last = Math.min(count, Math.max(first, PAGE_LINES) + 3 * PAGE_LINES);
  const lines = Array.from({ length: last - first }, (_, index) => drawLine(file as SourceFile, first + index + 1));
  const more = (id: string, hidden: number, line: number) =>
    hidden > 0 && html('button.note', { id, onclick: () => drawLines(line) }, words().lines(hidden));
  show('source', more('lines-above', first, first), ...lines, more('lines-below', count - last, last));
  reveal(byId('source'), lines[around - first - 1]);
}

function drawTabs(run: Run): void {
  const open = (chosen: SourceFile) => {
    file = chosen;
    drawTabs(run);
    drawLines(1);
  };
  if (run.files.length > MOST_TABS) {
    const options = run.files.map((each) => html('option', { selected: each === file }, each.name));
    const onchange = ({ target }: Event) => open(run.files[(target as HTMLSelectElement).selectedIndex]);
    show('files', html('select', { id: 'file-list', title: file?.path, onchange }, ...options));
    return;
  }
  const tab = (each: SourceFile, index: number) =>
    html(
      'button.tab',
      { id: `file-${index}`, title: each.path, 'aria-pressed': String(each === file), onclick: () => open(each) },
      each.name,
    );
  show('files', ...run.files.map(tab));
}

/** The main file, with nothing marked. */
export function showProgram(run: Run | undefined, itsEditor: Editor | undefined): void {
  editor = itsEditor;
  file = editor ? undefined : run?.files[0];
  site = pointed = undefined;
  show('files');
  drawLines(1);
}

export function drawSource(view: View): void {
  const { moment, selected } = view;
  editor = view.editor;
  const { run, step, index } = moment;
  const awaited = step.kind === 'wait' ? moment.nextTask : undefined;
  const about = step.subject ?? step.operation ?? (awaited && awaited.originAt <= index ? awaited : undefined);
  site = moment.site;
  pointed = selected && queuedPlace(originOf(selected, index));
  if (!pointed && !site && about && !step.failure && step.kind !== 'end' && step.kind !== 'finish')
    pointed = queuedPlace(about) ?? parsePlace(about.defined);
  const target = pointed && fileAt(run, pointed) ? pointed : site && placeOf(site);
  if (target) file = target === pointed ? fileAt(run, target) : site?.file;
  if (!file || !run.files.includes(file)) [file, lastLine] = [run.files[0], 1];
  if (editor?.isInUse) file = run.files.find((each) => editor?.isFor(each));

  byId('source-panel').dataset.lane = laneOf((selected ?? about)?.queue ?? 'script');
  drawTabs(run);
  drawLines(target?.line ?? lastLine);
}
