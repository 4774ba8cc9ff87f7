/** A page's tree at each step, as the rows of the DOM panel. src/api/dom/snapshot.h describes an outline. */
import { outlineOfMarkup } from './first-release';
import { countUpTo, type Thread } from './model';

const KEPT_EVERY = 64;
const NOWHERE = Number.POSITIVE_INFINITY;

export interface Row {
  depth: number;
  /** An element's start tag, or a shadow root. Empty for text. */
  tag: string;
  /** An element that holds nothing but text has that on its own row. */
  text: string;
  /** What a control has that its markup does not say, such as what was typed. */
  state: string;
  change?: 'changed' | 'removed';
}

/** The outline after each KEPT_EVERY changes, so that no step has far to go. */
const kept = new WeakMap<Thread, string[]>();

function outlineAfter(thread: Thread, count: number): string {
  const versions = kept.get(thread) ?? [''];
  kept.set(thread, versions);
  const nearest = Math.min(versions.length - 1, Math.floor(count / KEPT_EVERY));
  let text = versions[nearest];
  for (let index = nearest * KEPT_EVERY; index < count; index++) {
    const change = thread.dom[index].value;
    if (change) text = text.slice(0, change.keptAtStart) + change.text + text.slice(text.length - change.keptAtEnd);
    if (index + 1 === versions.length * KEPT_EVERY) versions.push(text);
  }
  return text && thread.dom[0].value?.isMarkup ? outlineOfMarkup(text) : text;
}

/** After so many of the thread's changes. */
export function rowsAfter(thread: Thread, count: number): Row[] {
  const lines = [...outlineAfter(thread, count).matchAll(/(\d+)(?:"([^\n]*)|([^\t\n]*)\t?([^\n]*))\n/g)];
  const rows: Row[] = [];
  lines.forEach(([, digits, text = '', tag = '', state = ''], index) => {
    const depth = Number(digits);
    const above = rows.at(-1);
    const isOnlyChild = text && above?.depth === depth - 1 && !(Number(lines[index + 1]?.[1]) >= depth);
    if (isOnlyChild) above.text = text;
    else rows.push({ depth, tag, text, state: state.replaceAll('\t', ' ') });
  });
  return rows;
}

const keyOf = ({ depth, tag, text, state }: Row) => `${depth}${tag}\n${text}\n${state}`;
const nodeOf = ({ depth, tag }: Row) => `${depth}${tag.split(/[ >]/)[0]}`;

/** Marks the rows that differ from those before, and puts back those that are gone. */
export function withChanges(rows: Row[], before: Row[]): Row[] {
  const [keys, oldKeys] = [rows.map(keyOf), before.map(keyOf)];
  const places = (list: string[]) => Map.groupBy(list.keys(), (index) => list[index]);
  const [placesNow, placesBefore] = [places(keys), places(oldKeys)];
  const distance = (found: number[] = [], from: number) =>
    (found[countUpTo(found, from - 1, (place) => place)] ?? NOWHERE) - from;
  const merged: Row[] = [];
  for (let [now, old] = [0, 0]; now < rows.length || old < before.length; ) {
    // How many rows were added if the old one comes again, and how many were removed if the new one was there.
    const added = distance(placesNow.get(oldKeys[old]), now);
    const removed = distance(placesBefore.get(keys[now]), old);
    const isAligned = rows.length - now === before.length - old;
    const isReplaced = isAligned
      ? keys[now + 1] === oldKeys[old + 1] || Math.max(added, removed) === NOWHERE
      : Math.min(added, removed) === NOWHERE;
    const isEdited = added > 0 && isReplaced && rows[now] && before[old] && nodeOf(rows[now]) === nodeOf(before[old]);
    if (added === 0 || isEdited) {
      merged.push(isEdited ? { ...rows[now], change: 'changed' } : rows[now]);
      now++;
      old++;
    } else if (old < before.length && (now === rows.length || removed <= added)) {
      merged.push({ ...before[old++], change: 'removed' });
    } else {
      merged.push({ ...rows[now++], change: 'changed' });
    }
  }
  return merged;
}
