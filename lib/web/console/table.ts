import { inspect } from '../../base/inspect/inspect';
import { kindOf, peekIterator } from '../../base/inspect/kinds';
import type { InspectOptions } from '../../base/inspect/options';
import { displayWidth } from '../../base/inspect/width';
import { validateArray } from '../../base/validate';

/** A heading, and the cells below it. A row may have none. */
type Column = [heading: string, cells: (string | undefined)[]];
type Show = (value: unknown) => string;

const isPrimitive = (value: unknown) => Object(value) !== value;
const isList = (value: unknown) => Array.isArray(value) || ArrayBuffer.isView(value);

function draw(columns: Column[]): string {
  const widths = columns.map(([heading, cells]) =>
    cells.reduce((most, cell) => Math.max(most, displayWidth(cell ?? '')), displayWidth(heading)),
  );
  const rule = (left: string, middle: string, right: string) =>
    left + widths.map((width) => '─'.repeat(width + 2)).join(middle) + right;
  const row = (cells: string[]) =>
    `│ ${cells.map((cell, at) => cell + ' '.repeat(widths[at] - displayWidth(cell))).join(' │ ')} │`;
  return [
    rule('┌', '┬', '┐'),
    row(columns.map(([heading]) => heading)),
    rule('├', '┼', '┤'),
    ...columns[0][1].map((_, at) => row(columns.map(([, cells]) => cells[at] ?? ''))),
    rule('└', '┴', '┘'),
  ].join('\n');
}

function collectionColumns(items: unknown[], hasKeys: boolean, show: Show): Column[] {
  const indexes: Column = ['(iteration index)', items.map((_, at) => show(at))];
  if (!hasKeys) return [indexes, ['Values', items.map((item) => show(item))]];
  const pairs = items as [unknown, unknown][];
  return [indexes, ['Key', pairs.map(([key]) => show(key))], ['Values', pairs.map(([, value]) => show(value))]];
}

function recordColumns(data: object, wanted: string[] | undefined, show: Show): Column[] {
  const byKey: Record<string, string[]> = Object.create(null);
  const primitives: string[] = [];
  Object.values(data).forEach((item, at) => {
    if (!wanted && isPrimitive(item)) primitives[at] = show(item);
    else {
      for (const key of wanted ?? Object.keys(item)) {
        (byKey[key] ??= [])[at] = !isPrimitive(item) && Object.hasOwn(item, key) ? show(item[key]) : '';
      }
    }
  });
  const columns: Column[] = [['(index)', Object.keys(data)], ...Object.entries(byKey)];
  return primitives.length > 0 ? [...columns, ['Values', primitives]] : columns;
}

/** Undefined if `data` is not something that has rows. */
export function formatTable(data: unknown, wanted: unknown, options?: InspectOptions): string | undefined {
  if (wanted !== undefined) validateArray(wanted, 'properties');
  if (typeof data !== 'object' || data === null) return undefined;
  const show: Show = (value) => {
    const isWide = typeof value === 'object' && value !== null && !isList(value) && Object.keys(value).length > 2;
    return inspect(value, { depth: isWide ? -1 : 0, maxArrayLength: 3, breakLength: Infinity, ...options });
  };
  const kind = kindOf(data);
  if (kind === 'Map' || kind === 'Set')
    return draw(collectionColumns([...(data as Set<unknown>)], kind === 'Map', show));
  if (kind === 'Map Iterator' || kind === 'Set Iterator') {
    const { items, hasKeys } = peekIterator(data);
    return draw(collectionColumns(items, hasKeys, show));
  }
  return draw(recordColumns(data, wanted as string[] | undefined, show));
}
