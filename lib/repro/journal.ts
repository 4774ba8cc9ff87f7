/** Reads the journal of a replay (src/schedule/journal.c and ./record.ts write it) as calls, and what they did when. */
import type { Part } from './parts';

/** An operation of the simulation's. */
interface Name {
  cause: string;
  kind: string;
}

export interface Departure {
  sort: 'hold' | 'clock' | 'value';
  subject: Name;
  until: Name;
  value: number;
  words: string;
  /** The line that followed it. */
  at: number;
}

/** What the preload's `track` is told. */
interface Tracked {
  what: string;
  part: Part;
  paths?: (string | null)[];
  isTimer?: boolean;
  isImmediate?: boolean;
  /** Nothing in the program started it. */
  isArrival?: boolean;
}

/** Places are the numbers of lines, and times are the simulation's milliseconds. */
export interface Call extends Tracked {
  thread: string;
  /** That of the test which made it. */
  file?: string;
  at: number;
  time: number;
  /** That in whose callback it was made. */
  parent?: Call;
  /** Its system calls. */
  effects: Moment[];
  writes: boolean;
  readAt?: number;
  events: Event[];
  isSync?: boolean;
}

export interface Moment {
  at: number;
  time: number;
}

interface Told {
  does: 'end' | 'close' | 'refused' | 'reset' | 'return' | 'random';
  code?: string;
  syscall?: string;
  byte?: number;
  length?: number;
  text?: string;
}

export interface Event extends Moment, Told {
  call: Call;
}

type Line = { world: string; departures: number; time?: number } & (
  | { type: 'named' | 'task' | 'read' | 'write' | 'data'; cause: string }
  | ({ type: 'call'; id: number } & Tracked)
  | ({ type: 'event'; id: number } & Told)
  | ({ type: 'departure' } & Departure)
  | { type: 'test'; file: string }
  | { type: 'thread'; name: string }
  | { type: 'begin' | 'stop' }
  | { type: 'end'; delay: number }
);

interface Thread {
  name: string;
  calls: Map<number, Call>;
  /** The operation whose callback is running, and where that began. */
  task: string;
  taskAt: number;
  /** The call that is starting, and so owns the next operation. */
  starting?: Call;
  latest?: Call;
  parent?: Call;
}

export class Journal {
  readonly calls: Call[] = [];
  readonly departures: Departure[] = [];
  /** The names that `mkdtemp` made up. */
  readonly randomNames: string[] = [];
  /** The lines of the test that the token is for. */
  begin = 0;
  end = Number.POSITIVE_INFINITY;
  delay = 0;
  duration = 0;
  /** That of the latest test to have begun. */
  file?: string;
  readonly #owners = new Map<string, Call>();
  readonly #parents = new Map<string, string>();
  readonly #firstEvents = new Map<string, Event>();
  readonly #tasks = new Set<string>();

  constructor(text: string) {
    const threads = new Map<string, Thread>();
    const places: number[] = [];
    let time = 0;
    for (const [at, json] of text.trimEnd().split('\n').entries()) {
      const line: Line = JSON.parse(json);
      time = line.time ?? time;
      while (places.length < line.departures) places.push(at);
      if (line.type === 'departure') this.departures.push({ ...line, at: places[this.departures.length] ?? at });
      else if (line.type === 'begin') this.begin = at;
      else if (line.type === 'test') this.file = this.end < at ? this.file : line.file;
      else if (line.type === 'stop') this.end = at;
      else if (line.type === 'end') this.delay = line.delay;
      else if (line.type === 'thread')
        threads.set(line.world, { name: line.name, calls: new Map(), task: '', taskAt: 0 });
      else if (threads.has(line.world)) this.#read(line, threads.get(line.world) as Thread, { at, time });
    }
    this.duration = time - (this.calls[0]?.time ?? time);
  }

  #read(line: Line, thread: Thread, moment: Moment): void {
    if (line.type === 'task') {
      Object.assign(thread, { task: line.cause, taskAt: moment.at, starting: undefined, latest: undefined });
      thread.parent = this.#owners.get(line.cause) ?? this.#firstEvents.get(this.#parents.get(line.cause) ?? '')?.call;
      const call = this.#owners.get(line.cause);
      // The timer of a late answer has run.
      if (call?.part === 'mocks') call.events.push({ ...moment, does: 'end', call });
      if (moment.at < this.end) this.#tasks.add(line.cause);
    } else if (line.type === 'named') {
      // One call, such as `rm`, may go to the pool many times.
      const running = this.#owners.get(thread.task);
      const owner = thread.starting ?? (running?.events.length === 0 ? running : undefined);
      if (owner) this.#owners.set(line.cause, owner);
      this.#parents.set(line.cause, thread.task);
      thread.starting = undefined;
    } else if (line.type === 'read' || line.type === 'write' || line.type === 'data') {
      const call = line.cause === '0' ? thread.latest?.isSync && thread.latest : this.#owners.get(line.cause);
      if (!call) return;
      if (line.type === 'data') call.readAt ??= moment.at;
      // What follows the first read of a whole file only finds its end.
      else if (
        !(
          call.readAt &&
          call.what.startsWith('readFile') &&
          call.effects.some(({ at }) => at > (call.readAt as number))
        )
      )
        call.effects.push(moment);
      call.writes ||= line.type === 'write';
    } else if (line.type === 'call') {
      const { name, parent } = thread;
      const call: Call = {
        ...line,
        ...moment,
        thread: name,
        file: this.file,
        parent,
        effects: [],
        writes: false,
        events: [],
      };
      call.isSync = /^(\w+Sync|watch) /.test(call.what);
      this.calls.push(call);
      thread.calls.set(line.id, call);
      thread.latest = call;
      thread.starting = call.isSync || call.isArrival || call.part === 'clock' ? undefined : call;
    } else if (line.type === 'event') {
      const call = thread.calls.get(line.id) as Call;
      const event: Event = { ...line, ...moment, call };
      if (line.does === 'random') return void this.randomNames.push(`${line.text}`.split('/').at(-1) as string);
      thread.latest = thread.starting = undefined;
      if (line.does === 'return' && call.effects.length === 0) call.effects.push(moment);
      if (line.does === 'return') return;
      // One that ends in the callback that made it has not gone through the loop.
      call.events.push(call.at > thread.taskAt && !call.isArrival ? { ...event, does: 'return' } : event);
      if (!this.#firstEvents.has(thread.task)) this.#firstEvents.set(thread.task, event);
      thread.parent = call;
    }
  }

  ownerOf({ cause }: Name): Call | undefined {
    return this.#owners.get(cause);
  }

  hasRun({ cause }: Name): boolean {
    return this.#tasks.has(cause);
  }

  /** The first that the program saw of an operation, or else of one that it led to. */
  eventOf({ cause }: Name): Event | undefined {
    const direct = this.#firstEvents.get(cause) ?? this.#owners.get(cause)?.events[0];
    if (direct) return direct;
    const family = new Set([cause]);
    for (const [child, parent] of this.#parents) {
      if (!family.has(parent)) continue;
      if (this.#firstEvents.has(child)) return this.#firstEvents.get(child);
      family.add(child);
    }
    return undefined;
  }
}
