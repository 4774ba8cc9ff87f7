/** Turns the events of one thread into its steps, operations and frames. */
import { Event, PHASES, type Phase, type Queue, queueOf } from './format';
import { type Frame, type History, isBatch, isTask, type Operation, NEVER, type Run, type Site } from './model';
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
export type Origin = Pick<Operation, 'parent' | 'site' | 'place' | 'originAt'>;

export class ThreadBuilder {
  readonly thread: Thread;
  /** Microtasks that were queued since the last marked event, and have no operation yet. */
  unplaced = 0;

  /** The operations that events name. Microtasks have no numbers. */
  #numbered: Operation[] = [];
  #microtasks: Operation[] = [];
  #nextMicrotask = 0;
  #running: Operation[] = [];
  /** An operation's first step is made late, since it is merged with the call that follows. */
  #beginning: Operation | undefined;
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
    this.thread = {
      number,
      process: run.stored.processes?.[number] ?? 0,
      operations: [],
      objects: new Map(),
      suspensions: [],
      dom: [],
      steps: [],
      coarseAt,
      endAt: NEVER,
    };
  }

  get #next(): number {
    return this.run.steps.length;
  }

  get #detailed(): boolean {
    return this.thread.coarseAt === NEVER;
  }

  step(kind: StepKind, subject?: Operation, value = 0): Step {
    const { thread } = this;
    const time = this.#microseconds / 1000;
    const operation = kind === 'end' ? undefined : this.#running.at(-1);
    const step = {
      kind,
      thread,
      time,
      phase: this.#phase,
      turn: this.#turn,
      operation,
      stack: this.#stack,
      subject,
      value,
    };
    thread.steps.push(this.#next);
    this.run.steps.push(step);
    return step;
  }

  showBeginning(): void {
    const operation = this.#beginning;
    if (!operation) return;
    this.#beginning = undefined;
    operation.beginAt = operation.goneAt = this.#next;
    this.run.operations.push(operation);
    this.step('begin', operation).time = this.#beginTime;
  }

  #addOperation(queue: Queue, kind = '', name = '', defined = '', place = '', deadline = -1): Operation {
    this.showBeginning();
    const { thread } = this;
    const queuedAt = this.#next;
    const operation: Operation = {
      number: thread.operations.length,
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
    thread.operations.push(operation);
    if (this.#detailed && operation.site && !isBatch(operation)) this.step('queue', operation);
    if (this.#nextOrigin && queue !== 'microtasks') {
      Object.assign(operation, this.#nextOrigin);
      this.#nextOrigin = undefined;
    }
    return operation;
  }

  placeMicrotasks(count = this.unplaced): void {
    this.unplaced -= count;
    for (let i = 0; i < count; i++) this.#microtasks.push(this.#addOperation('microtasks'));
  }

  #numberedOperation(since: number): Operation {
    return this.#numbered[this.#numbered.length - 1 - since];
  }

  #begin(operation: Operation): void {
    this.showBeginning();
    // A page's microtasks run inside the task, after a callback has emptied the stack.
    const last = this.run.steps.at(-1);
    if (this.#detailed && !isTask(operation) && last?.stack && last.thread === this.thread && !this.#stack)
      this.step('end', last.operation);
    if (isTask(operation)) {
      const isLibuv = this.run.stored.host !== 'browser';
      if (this.#phaseIsNew) this.#phaseAt = this.#next;
      // libuv does not say when I/O became ready, only that this phase found it so.
      operation.readyAt = Math.min(operation.readyAt, Math.max(operation.queuedAt, this.#phaseAt));
      const isNews = operation.readyAt === this.#next || (this.#phaseIsNew && (isLibuv || this.#phase !== 'task'));
      if (isNews && this.#detailed && operation.queue !== 'script') this.step('turn', operation);
      this.#phaseIsNew = false;
    }
    this.#running.push(operation);
    if (isBatch(operation)) operation.goneAt = this.#next;
    else this.#beginning = operation;
    this.#beginTime = this.#microseconds / 1000;
    this.#lastSite = undefined;
  }

  #end(): void {
    // Node emits `beforeExit` and `exit` whether or not anything listens.
    if (this.#beginning?.queue === 'script' && this.#phase === 'exit') this.#beginning = undefined;
    this.showBeginning();
    const operation = this.#running.pop();
    if (!operation) return;
    // In a page, microtasks run inside a task, and each has already shown the empty stack.
    if (this.#detailed && operation.frame && this.run.steps.at(-1)?.kind !== 'end') this.step('end', operation);
    operation.endAt = this.#next - 1;
  }

  /** The function starts or goes on. */
  #push(kind: StepKind, frame: Frame, site: Site): void {
    const operation = this.#running.at(-1);
    if (operation && !operation.frame) this.#attribute(operation, frame);
    this.#endSuspension(frame);
    this.#stack = { frame, site, below: this.#stack };
    if (this.#beginning) this.showBeginning();
    else this.step(kind);
  }

  #attribute(operation: Operation, frame: Frame): void {
    operation.frame = frame;
    operation.resumes = frame.suspension?.site;
    // An await of something that is settled queues its own continuation.
    if (operation.queue === 'microtasks' && operation.queuedAt === (frame.suspension?.at ?? NEVER))
      operation.site = operation.resumes;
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
    const operation = this.#running.at(-1);
    if (this.#stack?.frame === frame) {
      if (!frame.returned) this.step('throw');
      this.#stack = this.#stack.below;
    } else if (operation?.queue === 'microtasks' && !operation.frame && frame.suspension?.isYield === false) {
      // The awaited promise was rejected, and nothing caught that.
      this.#attribute(operation, frame);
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
          this.#addOperation(queueOf(queue), texts[kind], texts[name], texts[defined], texts[place], deadline - 1),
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
        const operation = this.#numberedOperation(fields[0]);
        // What is ready as soon as it is queued is shown so in the same step.
        operation.readyAt = Math.min(
          operation.readyAt,
          operation.queuedAt === this.#next - 1 && this.#stack ? operation.queuedAt : this.#next,
        );
        break;
      }
      case Event.Cancelled: {
        const operation = this.#numberedOperation(fields[0]);
        if (operation.goneAt !== NEVER) break;
        operation.goneAt = this.#next;
        if (this.#stack && operation.site && !isBatch(operation)) this.step('cancel', operation);
        break;
      }
      case Event.Begin:
        this.#begin(this.#numberedOperation(fields[0]));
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
        if (fields[0] > 0) this.#numberedOperation(fields[0] - 1).heldAt = this.#next;
        break;
      }
      case Event.ThreadEnd:
        thread.endAt = this.#next;
        break;
    }
  }

  /** A run can stop in the middle of an operation. */
  finish(): void {
    this.showBeginning();
    for (const operation of this.#running) operation.endAt = this.#next;
    this.step('finish');
  }
}
