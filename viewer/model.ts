/**
 * A run, arranged so that any step can be shown without replaying those before it: everything knows the steps
 * between which it exists. A field named `…At` is the index of a step, or NEVER.
 */
import type { Phase, Queue, StoredDeparture, StoredRun } from './format';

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

/** A task, a tick or a microtask. */
export interface Operation {
  number: number;
  thread: Thread;
  queue: Queue;
  /** The runtime's word for it, such as `readFile`. */
  kind: string;
  /** The callback's name, and "file:line" if it is the program's. */
  name: string;
  defined: string;
  /** Where it was queued: "file:line", the statement, or both. */
  place: string;
  site: Site | undefined;
  parent: Operation | undefined;
  /** In milliseconds, or -1. */
  deadline: number;
  /** The first of the program's functions that it ran, and the await at which that went on, if it did. */
  frame: Frame | undefined;
  resumes: Site | undefined;
  /** The step that queued it, which for a message is its sender's. */
  originAt: number;
  queuedAt: number;
  readyAt: number;
  beginAt: number;
  /** It begins, or is cancelled. */
  goneAt: number;
  endAt: number;
  heldAt: number;
}

export interface DomChange {
  keptAtStart: number;
  keptAtEnd: number;
  text: string;
}

export interface Thread {
  number: number;
  /** As in `StoredRun.processes`. */
  process: number;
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
  | 'throw'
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
}

export interface Output {
  at: number;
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
  threads: Thread[];
  steps: Step[];
  /** All that ran, in order. */
  operations: Operation[];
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

/** A frame or an idle period. The page shows the callbacks in it, which are operations too. */
export function isBatch({ queue, kind }: Operation): boolean {
  return (queue === 'frames' || queue === 'idle') && !kind.startsWith('request');
}

export function isTask(operation: Operation): boolean {
  return operation.queue !== 'ticks' && operation.queue !== 'microtasks';
}
