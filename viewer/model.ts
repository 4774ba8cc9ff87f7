/**
 * A run, arranged so that any step can be shown without replaying those before it: everything knows the steps
 * between which it exists. A field named `…At` is the index of a step, or NEVER.
 */
import type { Job, Phase, Queue, StoredDeparture, StoredRun } from './format';

export const NEVER = 2 ** 30 - 1;

export interface SourceFile {
  path: string;
  /** As much of the path as tells it from the run's other files. */
  name: string;
  text: string;
  lineStarts: number[];
}

export interface Site {
  file: SourceFile;
  start: number;
  end: number;
}

/** The values that something has had, in order. */
export type History<Value> = { at: number; value: Value }[];

export interface Variable {
  name: string;
  value: number;
  /** It belongs to a function around this one. */
  captured: boolean;
}

export interface Frame {
  name: string;
  /** The head of the function. It is empty for the top level of a file. */
  site: Site;
  /** Where the whole function ends. */
  end: number;
  variables: History<Variable[]>;
  returned: boolean;
  hasYielded?: boolean;
  /** A `return` that has had to wait for a `finally`. */
  putOffReturn?: Step;
  /** The number of an exception that does. */
  putOffError?: number;
  suspension?: Suspension;
}

export interface Suspension {
  frame: Frame;
  site: Site;
  isYield: boolean;
  /** What it awaits or has yielded. */
  value: number;
  at: number;
  goneAt: number;
}

/** The top of a call stack. Steps share what is below. */
export interface Stack {
  frame: Frame;
  site: Site;
  below: Stack | undefined;
}

export interface Contents {
  title: string;
  entries: [key: number, value: number][];
  leftOut: number;
}

export interface HeapObject {
  number: number;
  contents: History<Contents>;
  goneAt: number;
}

/** Where an operation came from. */
export interface Origin {
  parent: Operation | undefined;
  /** "file:line", the statement, or both. */
  place: string;
  site: Site | undefined;
  originAt: number;
}

/** A task, a tick or a microtask. One that delivers what was sent has its sender for its origin. */
export interface Operation extends Origin {
  number: number;
  thread: Thread;
  queue: Queue;
  /** The runtime's word for it, such as `readFile`. */
  kind: string;
  /** The callback's name, and "file:line" if it is the program's. */
  name: string;
  defined: string;
  /** What it is about, such as a file's name. */
  operand: string;
  /** Of a microtask. `jobFlags` are those of format.ts. */
  job: Job;
  jobFlags: number;
  /** If it was sent: how the waiting for it began, whether it carries anything, and whether that is the runtime's. */
  receipt: { waiting: Origin; isMessage: boolean; isNotice: boolean } | undefined;
  /** In milliseconds, or -1. */
  deadline: number;
  /** The first of the program's functions that it ran, and the await at which that went on, if it did. */
  frame: Frame | undefined;
  resumes: Site | undefined;
  queuedAt: number;
  readyAt: number;
  beginAt: number;
  /** It begins, or is cancelled. */
  goneAt: number;
  endAt: number;
  heldAt: number;
  /** Its place in its queue: `beginAt`, or if it never runs, just ahead of what is behind it. */
  rank: number;
}

export interface DomChange {
  keptAtStart: number;
  keptAtEnd: number;
  text: string;
  /** The first release recorded markup, and not an outline. */
  isMarkup: boolean;
}

export interface Thread {
  number: number;
  /** As in `StoredRun.processes`. */
  process: number;
  /** Its place among the workers of its process, from 1. */
  worker: number;
  operations: Operation[];
  objects: Map<number, HeapObject>;
  suspensions: Suspension[];
  /** Undefined once changes are no longer recorded. */
  dom: History<DomChange | undefined>;
  steps: number[];
  /** From here on there are only tasks. */
  coarseAt: number;
  endAt: number;
}

export type StepKind =
  | 'begin'
  | 'end'
  | 'turn'
  | 'wait'
  | 'queue'
  | 'send'
  | 'cancel'
  | 'output'
  | 'uncaught'
  | 'call'
  | 'statement'
  | 'return'
  | 'putOffReturn'
  | 'raise'
  | 'throw'
  | 'close'
  | 'catch'
  | 'reject'
  | 'unhandled'
  | 'handOn'
  | 'await'
  | 'yield'
  | 'resume'
  | 'finish';

export interface Step {
  kind: StepKind;
  thread: Thread;
  /** In milliseconds. */
  time: number;
  phase: Phase;
  turn: number;
  /** What is running. */
  operation: Operation | undefined;
  stack: Stack | undefined;
  /** What is queued, cancelled, finished, or about to run. */
  subject: Operation | undefined;
  /** What is returned, awaited or yielded, as a value; what is printed, thrown or sent, as a text. */
  value: number;
  /** Of a step that reports an error or prints it. */
  failure: Failure | undefined;
}

export interface Failure {
  text: string;
  /** The step that threw it. Past the limit of steps, that which reports it. */
  at: number;
  site: Site | undefined;
}

export interface Output {
  at: number;
  /** The step that is behind it: the throw of an error, or the printing by another thread. Otherwise `at`. */
  sourceAt: number;
  text: string;
  isError: boolean;
  /** In bytes. */
  leftOut: number;
}

export interface Departure extends StoredDeparture {
  at: number;
}

export interface Run {
  stored: StoredRun;
  files: SourceFile[];
  /** As events number them. A file that was tried as a script and then run as a module has two numbers. */
  numberedFiles: SourceFile[];
  threads: Thread[];
  steps: Step[];
  /** All that ran, in order. */
  operations: Operation[];
  /** Those that deliver a message or data, on any thread. */
  deliveries: Operation[];
  outputs: Output[];
  departures: Departure[];
}

/** How many items at the start of a sorted list have a key that is at most `limit`. */
export function countUpTo<Item>(items: Item[], limit: number, key: (item: Item) => number): number {
  let low = 0;
  for (let high = items.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (key(items[middle]) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function entryAt<Value>(history: History<Value>, step: number): History<Value>[number] | undefined {
  return history[countUpTo(history, step, ({ at }) => at) - 1];
}

export function lineOf({ file, start }: Site): number {
  return countUpTo(file.lineStarts, start, (offset) => offset);
}

export interface Place {
  path: string;
  line: number;
}

/** Node knows an ES module by its URL. */
export function plainPath(name: string): string {
  if (!name.startsWith('file:///')) return name;
  try {
    return decodeURIComponent(name.slice('file://'.length));
  } catch {
    return name;
  }
}

export function parsePlace(place: string): Place | undefined {
  const colon = place.lastIndexOf(':');
  return colon < 0 ? undefined : { path: plainPath(place.slice(0, colon)), line: Number(place.slice(colon + 1)) };
}

/** The line that "file:line" names, if the page has that file. */
export function lineSite({ files }: Run, place: string): Site | undefined {
  const { path, line = 0 } = parsePlace(place) ?? {};
  const file = files.find((each) => each.path === path);
  const start = file?.lineStarts[line - 1];
  return file && start !== undefined ? { file, start, end: file.lineStarts[line] ?? file.text.length } : undefined;
}

/** Until something is sent to it, an operation that waits has only the code that listens for its origin. */
export function originOf(operation: Operation, step: number): Origin {
  return operation.receipt && step < operation.originAt ? operation.receipt.waiting : operation;
}

/** A timer is ready by the clock alone, also while the loop cannot look at it. */
export function isReady({ readyAt, deadline }: Operation, step: number, time: number): boolean {
  return readyAt <= step || (deadline >= 0 && deadline <= time);
}

/** A frame or an idle period. The page shows the callbacks in it, which are operations too. */
export function isBatch({ queue, kind }: Operation): boolean {
  return (queue === 'frames' || queue === 'idle') && !kind.startsWith('request');
}

export function isTask(operation: Operation): boolean {
  return operation.queue !== 'ticks' && operation.queue !== 'microtasks';
}
