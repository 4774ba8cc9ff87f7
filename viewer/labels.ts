/** What the page calls files, places, functions, operations and values. */
import { Job, Tag } from './format';
import {
  type Departure,
  entryAt,
  type Frame,
  isTask,
  lineOf,
  type Operation,
  type Origin,
  type Place,
  parsePlace,
  plainPath,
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

export function departureLabel({ files }: Run, departure: Departure): string {
  // A report's path may be relative, and for a module it is part of a URL.
  const nameOf = (place: string) =>
    files.find(({ path }) => [`/${place}`, plainPath(`file:///${place}`)].some((end) => `/${path}`.endsWith(end)))
      ?.name;
  return words()
    .departure(departure)
    .replace(/(?<=\((?:from )?|（)(?!from )[^()（]+?(?=:\d+[,)）])/g, (place) => nameOf(place) ?? place);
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

/** Two operands mostly differ at their ends, as paths do. */
export function clipMiddle(text: string, length: number): string {
  const line = clip(text, 1000);
  const head = Math.floor(length / 3);
  return line.length > length ? `${line.slice(0, head)}…${line.slice(head + 1 - length)}` : line;
}

/** Drops colours and cursor movements that were meant for a terminal. */
export function withoutEscapes(text: string): string {
  return text.replace(/\x1b\[[\d;?]*[a-z]/gi, '');
}

export function milliseconds(time: number): string {
  return `${Number(time.toFixed(time < 100 ? 1 : 0)).toLocaleString('en')} ms`;
}

export { type Place, parsePlace };

export function placeOf(site: Site): Place {
  return { path: site.file.path, line: lineOf(site) };
}

export function fileAt(run: Run, place: Place): SourceFile | undefined {
  return run.files.find(({ path }) => path === place.path);
}

export function queuedPlace({ place, site }: Origin): Place | undefined {
  return parsePlace(place) ?? (site?.end ? placeOf(site) : undefined);
}

function packageOf(path: string): string | undefined {
  return /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1];
}

/** The file's name is left out if the program has only that one. */
export function placeLabel(run: Run, place: Place | undefined): string {
  if (!place) return '';
  const isOnly = run.files.length === 1 && run.files[0].path === place.path;
  if (isOnly) return words().line(place.line);
  const paths = run.files.map(({ path }) => path);
  const ofPackage = packageOf(place.path);
  const name =
    fileAt(run, place)?.name ?? (ofPackage ? `${ofPackage}/${baseName(place.path)}` : shortName(place.path, paths));
  return `${name}:${place.line}`;
}

/** A function without a name goes by how its text starts. */
export function frameLabel({ name, site, end }: Frame): string {
  if (site.end === 0) return site.file.name || '[script]';
  if (name) return `${name}()`;
  return clip(site.file.text.slice(site.start, end), 40);
}

export function kindLabel(operation: Operation): string {
  if (operation.queue === 'ticks') return 'nextTick';
  return operation.queue === 'microtasks' ? words().microtask : operation.kind || words().task;
}

function anonymousLabel(defined: string): string {
  const ofPackage = packageOf(defined);
  return ofPackage ? words().functionIn(ofPackage) : words().functionAt(parsePlace(defined)?.line ?? 0);
}

/** What it will run. Empty if that is only the runtime's own code. */
export function callbackLabel(operation: Operation): string {
  const { frame, resumes, name, defined, job } = operation;
  if (isConsoleCall(operation)) return `console.${name}()`;
  if (frame) return resumes ? words().restOf(frameLabel(frame)) : frameLabel(frame);
  if (!defined) return '';
  const label = name && name !== '<eval>' ? `${name}()` : anonymousLabel(defined);
  return job === Job.Await ? words().restOf(label) : job === Job.Yield ? words().yieldedBy(label) : label;
}

/** Of the runtime's functions, these are the ones that programs hand over as callbacks. */
export function isConsoleCall({ name, defined }: Operation): boolean {
  return !defined && /^(log|info|warn|error|debug)$/.test(name);
}

export function operationLabel(operation: Operation): string {
  const jobs: Record<string, string> = words().jobs;
  return callbackLabel(operation) || jobs[Job[operation.job]] || kindLabel(operation);
}

/** What it is about. A timer shows when it is due instead, and data has no subject until it is sent. */
export function operandLabel(operation: Operation, step: number): string {
  if (operation.receipt?.isNotice) return words().notice;
  const isKnown = operation.deadline < 0 && !(operation.receipt?.isMessage && step < operation.originAt);
  return isKnown ? clipMiddle(operation.operand, 40) : '';
}

const twinNumbers = new WeakMap<Operation, number>();

/** "#2" for the second of the tasks that one callback has queued from one place about one thing. Otherwise empty. */
export function twinLabel(operation: Operation): string {
  if (!twinNumbers.has(operation)) {
    const groups = new Map<string, Operation[]>();
    for (const each of operation.thread.operations) {
      const { parent, kind, operand, place, site } = each;
      const key = [parent?.thread.number, parent?.number, kind, operand, place, site?.start].join();
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key)?.push(each);
    }
    for (const group of groups.values()) {
      for (const [index, each] of group.entries())
        twinNumbers.set(each, group.length > 1 && isTask(each) ? index + 1 : 0);
    }
  }
  return twinNumbers.get(operation) ? `#${twinNumbers.get(operation)}` : '';
}

export function threadName({ number, process, worker }: Thread): string {
  if (process > 0) return words().process(process);
  if (process < 0) return `${words().worker(worker)} · ${words().process(-process)}`;
  return number === 0 ? words().mainThread : words().worker(worker);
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
