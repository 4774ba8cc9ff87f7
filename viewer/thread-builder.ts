/** Turns the events of one thread into its steps, jobs and frames. */
import { Event, PHASES, type Phase, type Queue, queueOf } from './format';
import { type Frame, type History, isBatch, isTask, type Job, NEVER, type Run, type Site } from './model';
import type { Stack, Step, StepKind, Thread, Variable } from './model';

/** A shorter gap between tasks is not worth a step of its own. In milliseconds. */
const LEAST_WAIT = 2;

/** What is in these needs nothing from outside. */
const READY_AT_ONCE = new Set<Queue>(['ticks', 'microtasks', 'immediates', 'pending', 'closing', 'frames', 'idle']);

/** The events that the recorder puts a marker after. A microtask was queued between two of them. */
export const MARKED = new Set([
  Event.Queued,
  Event.Sent,
  Event.Begin,
  Event.End,
  Event.Output,
  Event.Uncaught,
  Event.Enter,
  Event.Statement,
  Event.Return,
  Event.Await,
  Event.Yield,
  Event.Resume,
]);

function remember<Value>(history: History<Value>, at: number, value: Value): void {
  history.push({ at, value });
}

/** Where a message or a worker came from. */
export type Origin = Pick<Job, 'parent' | 'site' | 'place' | 'originAt'>;

export class ThreadBuilder {
  readonly thread: Thread;
  /** Microtasks that were queued since the last marked event, and have no job yet. */
  unplaced = 0;

  /** The jobs that events name. Microtasks have no numbers. */
  #numbered: Job[] = [];
  #microtasks: Job[] = [];
  #nextMicrotask = 0;
  #running: Job[] = [];
  /** A job's first step is made late, since it is merged with the call that follows. */
  #beginning: Job | undefined;
  #beginTime = 0;
  #frames: Frame[] = [];
  #variables = new Map<number, History<Variable[]>>();
  #stack: Stack | undefined;
  #lastSite: Site | undefined;
  #nextOrigin: Origin | undefined;
  #microseconds = 0;
  #phase: Phase = 'script';
  #turn = 0;
  #phaseIsNew = false;
  #phaseAt = 0;

  constructor(
    readonly run: Run,
    /** By the index of the event that sent it. */
    readonly origins: Map<number, Origin>,
    number: number,
  ) {
    const coarseAt = run.stored.maxSteps === 0 ? 0 : NEVER;
    this.thread = { number, jobs: [], objects: new Map(), suspensions: [], dom: [], steps: [], coarseAt, endAt: NEVER };
  }

  get #next(): number {
    return this.run.steps.length;
  }

  get #detailed(): boolean {
    return this.thread.coarseAt === NEVER;
  }

  step(kind: StepKind, subject?: Job, value = 0): Step {
    const { thread } = this;
    const time = this.#microseconds / 1000;
    const job = kind === 'end' ? undefined : this.#running.at(-1);
    const step = { kind, thread, time, phase: this.#phase, turn: this.#turn, job, stack: this.#stack, subject, value };
    thread.steps.push(this.#next);
    this.run.steps.push(step);
    return step;
  }

  showBeginning(): void {
    const job = this.#beginning;
    if (!job) return;
    this.#beginning = undefined;
    job.beginAt = job.goneAt = this.#next;
    this.run.jobs.push(job);
    this.step('begin', job).time = this.#beginTime;
  }

  #addJob(queue: Queue, kind = '', name = '', defined = '', place = '', deadline = -1): Job {
    this.showBeginning();
    const { thread } = this;
    const queuedAt = this.#next;
    const job: Job = {
      number: thread.jobs.length,
      thread,
      queue,
      kind,
      name,
      defined,
      place,
      site: this.#stack?.site ?? (queue === 'microtasks' ? this.#lastSite : undefined),
      // The user is not the program's doing.
      parent: queue === 'input' ? undefined : this.#running.at(-1),
      deadline,
      frame: undefined,
      resumes: undefined,
      originAt: queuedAt,
      queuedAt,
      readyAt: READY_AT_ONCE.has(queue) ? queuedAt : NEVER,
      beginAt: NEVER,
      goneAt: NEVER,
      endAt: NEVER,
      heldAt: NEVER,
    };
    thread.jobs.push(job);
    if (this.#detailed && job.site && !isBatch(job)) this.step('queue', job);
    if (this.#nextOrigin && queue !== 'microtasks') {
      Object.assign(job, this.#nextOrigin);
      this.#nextOrigin = undefined;
    }
    return job;
  }

  placeMicrotasks(count = this.unplaced): void {
    this.unplaced -= count;
    for (let i = 0; i < count; i++) this.#microtasks.push(this.#addJob('microtasks'));
  }

  #numberedJob(since: number): Job {
    return this.#numbered[this.#numbered.length - 1 - since];
  }

  #begin(job: Job): void {
    this.showBeginning();
    // A page's microtasks run inside the task, after a callback has emptied the stack.
    const last = this.run.steps.at(-1);
    if (this.#detailed && !isTask(job) && last?.stack && last.thread === this.thread && !this.#stack)
      this.step('end', last.job);
    if (isTask(job)) {
      const isLibuv = this.run.stored.host !== 'browser';
      if (this.#phaseIsNew) this.#phaseAt = this.#next;
      // libuv does not say when I/O became ready, only that this phase found it so.
      job.readyAt = Math.min(job.readyAt, Math.max(job.queuedAt, this.#phaseAt));
      const isNews = job.readyAt === this.#next || (this.#phaseIsNew && (isLibuv || this.#phase !== 'task'));
      if (isNews && this.#detailed && job.queue !== 'script') this.step('turn', job);
      this.#phaseIsNew = false;
    }
    this.#running.push(job);
    if (isBatch(job)) job.goneAt = this.#next;
    else this.#beginning = job;
    this.#beginTime = this.#microseconds / 1000;
    this.#lastSite = undefined;
  }

  #end(): void {
    // Node emits `beforeExit` and `exit` whether or not anything listens.
    if (this.#beginning?.queue === 'script' && this.#phase === 'exit') this.#beginning = undefined;
    this.showBeginning();
    const job = this.#running.pop();
    if (!job) return;
    // In a page, microtasks run inside a task, and each has already shown the empty stack.
    if (this.#detailed && job.frame && this.run.steps.at(-1)?.kind !== 'end') this.step('end', job);
    job.endAt = this.#next - 1;
  }

  /** The function starts or goes on. */
  #push(kind: StepKind, frame: Frame, site: Site): void {
    const job = this.#running.at(-1);
    if (job && !job.frame) this.#attribute(job, frame);
    this.#endSuspension(frame);
    this.#stack = { frame, site, below: this.#stack };
    if (this.#beginning) this.showBeginning();
    else this.step(kind);
  }

  #attribute(job: Job, frame: Frame): void {
    job.frame = frame;
    job.resumes = frame.suspension?.site;
    // An await of something that is settled queues its own continuation.
    if (job.queue === 'microtasks' && job.queuedAt === (frame.suspension?.at ?? NEVER)) job.site = job.resumes;
  }

  #endSuspension(frame: Frame): void {
    if (frame.suspension) frame.suspension.goneAt = this.#next;
    frame.suspension = undefined;
  }

  #move(kind: StepKind, [start, end, value]: number[]): void {
    if (!this.#stack) return;
    const { frame, below } = this.#stack;
    frame.returned ||= kind === 'return';
    // The end of a file's top level is no place in it.
    if (end === 0) return;
    this.#lastSite = { file: frame.site.file, start, end };
    this.#stack = { frame, site: this.#lastSite, below };
    this.step(kind, undefined, value);
  }

  #suspend(isYield: boolean, value = 0): void {
    if (!this.#stack) return;
    const { frame, site, below } = this.#stack;
    this.#stack = below;
    frame.hasYielded ||= isYield;
    frame.suspension = { frame, site, isYield, value, at: this.#next, goneAt: NEVER };
    this.thread.suspensions.push(frame.suspension);
  }

  #leave(frame: Frame): void {
    const job = this.#running.at(-1);
    if (this.#stack?.frame === frame) {
      if (!frame.returned) this.step('throw');
      this.#stack = this.#stack.below;
    } else if (job?.queue === 'microtasks' && !job.frame && frame.suspension?.isYield === false) {
      // The awaited promise was rejected, and nothing caught that.
      this.#attribute(job, frame);
    }
    this.#endSuspension(frame);
  }

  /** A frame's first variables come ahead of the frame. */
  #variablesOf(frame: number): History<Variable[]> {
    const history = this.#variables.get(frame) ?? [];
    this.#variables.set(frame, history);
    return history;
  }

  #addVariables(fields: number[], count: number): void {
    const variables = new Map<string, Variable>();
    for (let i = 1; i < count; ) {
      for (const label of this.run.stored.texts[fields[i++]].split(' ')) {
        const name = label.replace('^', '');
        variables.set(name, { name, value: fields[i++], captured: name !== label });
      }
    }
    remember(this.#variablesOf(fields[0]), this.#next, [...variables.values()]);
  }

  #addObject(fields: number[], count: number): void {
    const [number, title, leftOut] = fields;
    const object = this.thread.objects.get(number) ?? { number, contents: [], goneAt: NEVER };
    this.thread.objects.set(number, object);
    const entries: [number, number][] = [];
    for (let i = 3; i < count; i += 2) entries.push([fields[i], fields[i + 1]]);
    remember(object.contents, this.#next, { title: this.run.stored.texts[title], entries, leftOut });
  }

  #passTime(microseconds: number): void {
    const waits = microseconds >= LEAST_WAIT * 1000 && this.#running.length === 0 && this.thread.steps.length > 0;
    if (waits && this.#detailed) this.step('wait').phase = 'poll';
    this.#microseconds += microseconds;
  }

  add(event: Event, fields: number[], count: number, index: number): void {
    const { run, thread } = this;
    const { texts } = run.stored;
    switch (event) {
      case Event.Time:
        this.#passTime(fields[0]);
        break;
      case Event.Phase:
        this.#phase = PHASES[fields[0]];
        this.#turn += fields[1];
        this.#phaseIsNew = true;
        break;
      case Event.Queued: {
        const [queue, kind, name, defined, place, deadline] = fields;
        this.#numbered.push(
          this.#addJob(queueOf(queue), texts[kind], texts[name], texts[defined], texts[place], deadline - 1),
        );
        break;
      }
      case Event.Sent: {
        this.showBeginning();
        const site = this.#stack?.site;
        this.origins.set(index, {
          parent: this.#running.at(-1),
          site,
          place: texts[fields[1]],
          originAt: this.#next - (site ? 0 : 1),
        });
        if (site) this.step('send', undefined, fields[0]);
        break;
      }
      case Event.Received:
        this.#nextOrigin = this.origins.get(index - fields[0]);
        break;
      case Event.Ready: {
        const job = this.#numberedJob(fields[0]);
        // What is ready as soon as it is queued is shown so in the same step.
        job.readyAt = Math.min(job.readyAt, job.queuedAt === this.#next - 1 && this.#stack ? job.queuedAt : this.#next);
        break;
      }
      case Event.Cancelled: {
        const job = this.#numberedJob(fields[0]);
        if (job.goneAt !== NEVER) break;
        job.goneAt = this.#next;
        if (this.#stack && job.site && !isBatch(job)) this.step('cancel', job);
        break;
      }
      case Event.Begin:
        this.#begin(this.#numberedJob(fields[0]));
        break;
      case Event.Microtask:
        // Any others that are not yet placed were queued by this one, before it made an event.
        if (this.#nextMicrotask === this.#microtasks.length) this.placeMicrotasks(1);
        this.#begin(this.#microtasks[this.#nextMicrotask++]);
        break;
      case Event.End:
        this.#end();
        break;
      case Event.Output:
        this.showBeginning();
        run.outputs.push({ at: this.#next, text: texts[fields[1]], isError: fields[0] === 2, leftOut: fields[2] });
        this.step('output', undefined, fields[1]);
        break;
      case Event.Uncaught:
        this.showBeginning();
        // The top level of a script that has thrown is still held by a variable of the global scope.
        if (this.#stack && !this.#stack.below && this.#stack.frame.site.end === 0) this.#leave(this.#stack.frame);
        this.step('uncaught', undefined, fields[0]);
        break;
      case Event.Enter: {
        const site = { file: run.files[fields[0]], start: fields[1], end: fields[2] };
        const variables = this.#variablesOf(this.#frames.length);
        const frame = { name: texts[fields[3]], site, end: fields[4], variables, returned: false };
        this.#frames.push(frame);
        this.#push('call', frame, site);
        break;
      }
      case Event.Statement:
        this.#move('statement', fields);
        break;
      case Event.Return:
        this.#move('return', fields);
        break;
      case Event.Await:
      case Event.Yield:
        this.#move(event === Event.Await ? 'await' : 'yield', fields);
        this.#suspend(event === Event.Yield, fields[2]);
        break;
      case Event.Resume: {
        const frame = this.#frames[fields[0]];
        this.#push('resume', frame, frame.suspension?.site ?? frame.site);
        break;
      }
      case Event.SetAside:
        if (this.#stack?.frame.site.end === 0) this.#stack = this.#stack.below;
        else this.#suspend(false);
        break;
      case Event.Leave:
        this.#leave(this.#frames[fields[0]]);
        break;
      case Event.Variables:
        this.#addVariables(fields, count);
        break;
      case Event.Object:
        this.#addObject(fields, count);
        break;
      case Event.Freed: {
        const object = thread.objects.get(fields[0]);
        if (object) object.goneAt = this.#next;
        break;
      }
      case Event.Dom: {
        const change = { keptAtStart: fields[0], keptAtEnd: fields[1], text: texts[fields[2]] };
        remember(thread.dom, this.#next, count > 0 ? change : undefined);
        break;
      }
      case Event.Coarse:
        thread.coarseAt = this.#next;
        this.#stack = this.#lastSite = undefined;
        break;
      case Event.Departure: {
        const stored = run.stored.departures[run.departures.length];
        if (stored) run.departures.push({ ...stored, at: this.#next });
        if (fields[0] > 0) this.#numberedJob(fields[0] - 1).heldAt = this.#next;
        break;
      }
      case Event.ThreadEnd:
        thread.endAt = this.#next;
        break;
    }
  }

  /** A run can stop in the middle of a job. */
  finish(): void {
    this.showBeginning();
    for (const job of this.#running) job.endAt = this.#next;
    this.step('finish');
  }
}
