/** Lays out an object's formatted entries: on one line, in columns, or a line each. */
import type { Context } from './options';

export interface Frame {
  /** What stands for the object itself, such as `[Function: f]` or an error's stack. */
  base: string;
  /** Such as `Map(1) {`. */
  open: string;
  close: string;
  /** The items, if it is a list. Short ones are set in columns. */
  list?: ArrayLike<unknown>;
}

const MOST_COLUMNS = 15;
const SEPARATOR = ', '.length;
/** A character is about this many times as tall as it is wide. Columns aim at a square block. */
const CHARACTER_HEIGHT = 2.5;

function widthOf(text: string): number {
  if (!/[^ -~]/.test(text)) return text.length;
  const { displayWidth }: typeof import('./width') = require('./width');
  return displayWidth(text);
}

function fitsOnLine({ options }: Context, entries: string[], taken: number): boolean {
  let length = taken + entries.length;
  for (let i = 0; i < entries.length && length <= options.breakLength; i++) {
    length += options.colors ? entries[i].replace(/\x1b\[\d\d?m/g, '').length : entries[i].length;
  }
  return length <= options.breakLength;
}

/** 1 or less if the entries are too long, or too unequal, for columns. */
function countColumns({ options, indentation }: Context, widths: number[], entryCount: number): number {
  const total = widths.reduce((sum, width) => sum + width + SEPARATOR, 0);
  const widest = widths.reduce((most, width) => Math.max(most, width), 0);
  const cell = widest + SEPARATOR;
  if (cell * 3 + indentation >= options.breakLength || (widest > 6 && total / cell <= 5)) return 1;
  const slack = Math.sqrt(cell - total / entryCount);
  const typical = Math.max(cell - 3 - slack, 1);
  return Math.min(
    Math.round(Math.sqrt(CHARACTER_HEIGHT * typical * widths.length) / typical),
    Math.floor((options.breakLength - indentation) / cell),
    (options.compact as number) * 4,
    MOST_COLUMNS,
  );
}

function inColumns(context: Context, entries: string[], list: ArrayLike<unknown>): string[] {
  // "... 5 more items" gets a row of its own.
  const cells = entries.length > (context.options.maxArrayLength ?? Infinity) ? entries.slice(0, -1) : entries;
  const widths = cells.map(widthOf);
  const columns = countColumns(context, widths, entries.length);
  if (columns <= 1) return entries;

  const columnWidths: number[] = new Array(columns).fill(0);
  for (let at = 0; at < widths.length; at++)
    columnWidths[at % columns] = Math.max(columnWidths[at % columns], widths[at]);
  const alignsRight = entries.every((_, at) => typeof list[at] === 'number' || typeof list[at] === 'bigint');
  const rows = [];
  for (let start = 0; start < cells.length; start += columns) {
    const end = Math.min(start + columns, cells.length);
    let row = '';
    for (let at = start; at < end; at++) {
      const padding = ' '.repeat(columnWidths[at - start] - widths[at]);
      if (alignsRight) row += padding;
      row += at === end - 1 ? cells[at] : alignsRight ? `${cells[at]}, ` : `${cells[at]}, ${padding}`;
    }
    rows.push(row);
  }
  return cells === entries ? rows : [...rows, entries[entries.length - 1]];
}

/** The style of `compact: true`, which opens and closes on the lines of the entries. */
function layOutTightly(context: Context, { base, open, close }: Frame, entries: string[]): string {
  const head = base ? `${open} ${base}` : open;
  if (!base.includes('\n') && fitsOnLine(context, entries, 0)) return `${head} ${entries.join(', ')} ${close}`;
  const newline = `\n${' '.repeat(context.indentation + 2)}`;
  return `${head}${head.length === 1 ? ' ' : newline}${entries.join(`,${newline}`)} ${close}`;
}

export function layOut(context: Context, frame: Frame, entries: string[], level: number): string {
  const { compact } = context.options;
  if (compact === true) return layOutTightly(context, frame, entries);
  const { base, open, close, list } = frame;
  const head = base ? `${base} ${open}` : open;
  let rows = entries;
  if (compact && compact >= 1) {
    if (list && entries.length > 6) rows = inColumns(context, entries, list);
    // Only the innermost `compact` levels may share a line.
    if (rows.length === entries.length && context.latestLevel - level < compact && !base.includes('\n')) {
      const taken = rows.length + context.indentation + open.length + base.length + 10;
      const line = fitsOnLine(context, rows, taken) ? rows.join(', ') : '\n';
      if (!line.includes('\n')) return `${head} ${line} ${close}`;
    }
  }
  const newline = `\n${' '.repeat(context.indentation)}`;
  return `${head}${newline}  ${rows.join(`,${newline}  `)}${newline}${close}`;
}
