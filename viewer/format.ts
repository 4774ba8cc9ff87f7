/** The data in a trace page, as src/trace/format.h and src/trace/page.c write it. */

export const VERSION = 1;

export enum Event {
  Thread,
  Time,
  Phase,
  Queued,
  Ready,
  Cancelled,
  Begin,
  Microtask,
  End,
  Output,
  Uncaught,
  Enter,
  Statement,
  Return,
  Await,
  Yield,
  Resume,
  SetAside,
  Leave,
  Variables,
  Object,
  Freed,
  Dom,
  Coarse,
  Departure,
  ThreadEnd,
  Sent,
  Received,
  Job,
  Error,
  Tree,
}

/** What a microtask is for: see src/engine/microtasks.h. */
export enum Job {
  Other,
  Callback,
  Reaction,
  Await,
  Pass,
  Combine,
  Follow,
  Wrap,
  Unwrap,
  Import,
  Yield,
}

/** Below the kind, in a job's first field. */
export const JOB_IS_REJECTION = 1;
export const JOB_WAS_SETTLED = 2;
export const JOB_FLAG_BITS = 2;

export enum Leaving {
  Unknown,
  Plainly,
  ByException,
}

export enum ErrorNews {
  Thrown,
  Passes,
  Caught,
  Rejects,
  Unhandled,
}

const LOOP_QUEUES = [
  'script',
  'timers',
  'immediates',
  'pool',
  'network',
  'system',
  'pending',
  'closing',
  'messages',
  'dom',
  'input',
  'frames',
  'idle',
] as const;
export type Queue = (typeof LOOP_QUEUES)[number] | 'ticks' | 'microtasks';

export function queueOf(number: number): Queue {
  return LOOP_QUEUES[number] ?? 'ticks';
}

export const PHASES = [
  'script',
  'timers',
  'pending',
  'poll',
  'check',
  'close',
  'task',
  'render',
  'idle',
  'exit',
] as const;
export type Phase = (typeof PHASES)[number];

/** The low two bits of a value. The rest is the number of a text or an object. */
export enum Tag {
  Plain,
  String,
  Function,
  Object,
}

export interface OperationName {
  kind: string;
  place: string;
  aspect: string;
}

export interface StoredDeparture {
  kind: 'hold' | 'clock' | 'cut';
  value: number;
  /** In English, as a report has it. */
  text: string;
  subject: OperationName;
  until: OperationName;
}

export interface StoredRun {
  program: string;
  host: 'node' | 'node10' | 'browser';
  token: string;
  world: 'real' | 'simulated';
  end: 'exit' | 'idle' | 'limit' | 'stuck' | 'refused' | 'signal';
  status: number;
  /** By thread: the pid of a child process, negated for its workers. 0 or absent in the first process. */
  processes?: number[];
  maxSteps: number;
  cutShort: boolean;
  departures: StoredDeparture[];
  files: [path: number, source: number][];
  texts: string[];
  /** In base64. */
  events: string;
}

export interface StoredTrace {
  version: number;
  runs: StoredRun[];
}

const TYPE_BITS = 5;
const LONG = 7;
const FIXED_FIELDS = 7;

export type Visitor = (event: Event, fields: number[], count: number, index: number) => void;

/** Calls `visit` with each event. Fields that were left off read as 0, and the array is used again. */
export function readEvents(bytes: string, visit: Visitor) {
  const fields = new Array<number>(FIXED_FIELDS).fill(0);
  let offset = 0;
  const readNumber = () => {
    let number = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = bytes.charCodeAt(offset++);
      number += (byte & 127) * scale;
      if (!(byte >= 128)) return number;
    }
  };
  for (let index = 0; offset < bytes.length; index++) {
    const head = bytes.charCodeAt(offset++);
    const count = head >> TYPE_BITS === LONG ? readNumber() : head >> TYPE_BITS;
    for (let i = 0; i < count || i < FIXED_FIELDS; i++) fields[i] = i < count ? readNumber() : 0;
    visit(head & ((1 << TYPE_BITS) - 1), fields, count, index);
  }
}
