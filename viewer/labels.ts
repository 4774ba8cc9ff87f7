/** What the page calls files, places, functions, operations and values. */
import { Tag } from './format';
import {
  entryAt,
  type Frame,
  type Operation,
  lineOf,
  type Run,
  type Site,
  type SourceFile,
  type Thread,
} from './model';
import type { Moment } from './moment';
import { words } from './words';

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** The end of a path, with as many folders as it takes to tell it from the others. */
export function shortName(path: string, others: string[]): string {
  const parts = path.split('/');
  let name = parts.pop() as string;
  while (parts.length > 0 && others.some((other) => other !== path && `/${other}`.endsWith(`/${name}`))) {
    name = `${parts.pop()}/${name}`;
  }
  return name;
}

export function threadName({ number, process }: Thread): string {
  if (process > 0) return words().process(process);
  if (process < 0) return `${words().worker(number)} · ${words().process(-process)}`;
  return number === 0 ? words().mainThread : words().worker(number);
}

/** Of two orders, the second is the default. */
export function orderLabel(run: Run, runs: Run[]): string {
  if (run !== runs[0]) return words().defaultOrder;
  return run.stored.status === 0 ? words().otherOrder : words().failingOrder;
}

export function clip(text: string, length: number): string {
  const line = text
    .slice(0, length * 8)
    .replace(/\s+/g, ' ')
    .trim();
  return line.length > length ? `${line.slice(0, length - 1)}…` : line;
}

/** Drops colours and cursor movements that were meant for a terminal. */
export function withoutEscapes(text: string): string {
  return text.replace(/\x1b\[[\d;?]*[a-z]/gi, '');
}

export function milliseconds(time: number): string {
  return `${Number(time.toFixed(time < 100 ? 1 : 0)).toLocaleString('en')} ms`;
}

export interface Place {
  path: string;
  line: number;
}

export function parsePlace(place: string): Place | undefined {
  const colon = place.lastIndexOf(':');
  return colon < 0 ? undefined : { path: place.slice(0, colon), line: Number(place.slice(colon + 1)) };
}

export function placeOf(site: Site): Place {
  return { path: site.file.path, line: lineOf(site) };
}

export function fileAt(run: Run, place: Place): SourceFile | undefined {
  return run.files.find(({ path }) => path === place.path);
}

export function queuedPlace(operation: Operation): Place | undefined {
  return parsePlace(operation.place) ?? (operation.site?.end ? placeOf(operation.site) : undefined);
}

/** The file's name is left out if the program has only that one. */
export function placeLabel(run: Run, place: Place | undefined): string {
  if (!place) return '';
  const isOnly = run.files.length === 1 && run.files[0].path === place.path;
  if (isOnly) return words().line(place.line);
  const name =
    fileAt(run, place)?.name ??
    shortName(
      place.path,
      run.files.map(({ path }) => path),
    );
  return `${name}:${place.line}`;
}

/** A function without a name goes by how its text starts. */
export function frameLabel({ name, site, end }: Frame): string {
  if (site.end === 0) return site.file.name;
  if (name) return `${name}()`;
  return clip(site.file.text.slice(site.start, end), 40);
}

export function kindLabel(operation: Operation): string {
  if (operation.queue === 'ticks') return 'nextTick';
  return operation.queue === 'microtasks' ? words().microtask : operation.kind || words().task;
}

/** What it will run. Empty if that is only the runtime's own code. */
export function callbackLabel(operation: Operation): string {
  if (operation.frame && (operation.resumes || !operation.name || operation.defined || !isNamedByCaller(operation))) {
    const name = frameLabel(operation.frame);
    return operation.resumes ? words().restOf(name) : name;
  }
  if (operation.defined)
    return operation.name ? `${operation.name}()` : words().functionAt(parsePlace(operation.defined)?.line ?? 0);
  if (!isNamedByCaller(operation) || !operation.name) return '';
  return /^(log|info|warn|error|debug)$/.test(operation.name) ? `console.${operation.name}()` : `${operation.name}()`;
}

/** For these the program hands over the function itself. Other callbacks are wrapped by the runtime. */
function isNamedByCaller(operation: Operation): boolean {
  return operation.queue === 'timers' || operation.queue === 'immediates' || operation.queue === 'ticks';
}

export function operationLabel(operation: Operation): string {
  return callbackLabel(operation) || kindLabel(operation);
}

/** For where room is short. */
export function withoutArrow(label: string): string {
  return label.replace(/^\(\) => (\{ )?/, '');
}

export function valueLabel({ run, thread, index }: Moment, value: number): string {
  const number = Math.floor(value / 4);
  const text = run.stored.texts[number];
  switch (value % 4) {
    case Tag.String:
      return JSON.stringify(text);
    case Tag.Function:
      return `ƒ ${text}`;
    case Tag.Object:
      return entryAt(thread.objects.get(number)?.contents ?? [], index)?.value.title ?? '…';
    default:
      return text;
  }
}
