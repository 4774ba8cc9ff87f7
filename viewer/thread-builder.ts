/** Turns the events of one thread into its steps, operations and frames. */
import { Exceptions } from './exceptions';
import {
  ErrorNews,
  Event,
  JOB_FLAG_BITS,
  JOB_WAS_SETTLED,
  Job,
  Leaving,
  PHASES,
  type Phase,
  type Queue,
  queueOf,
} from './format';
import {
  type Failure,
  type Frame,
  type History,
  isBatch,
  isReady,
  isTask,
  NEVER,
  type Operation,
  type Origin,
} from './model';
import {
  lineSite,
  type Run,
  type Site,
  type Stack,
  type Step,
  type StepKind,
  type Thread,
  type Variable,
} from './model';
import type { Outputs } from './outputs';

/** A shorter gap between tasks is not worth a step of its own. In milliseconds. */
const LEAST_WAIT = 2;

/** What is in these needs nothing from outside. */
const READY_AT_ONCE = new Set<Queue>(['ticks', 'microtasks', 'immediates', 'pending', 'closing', 'frames', 'idle']);

/** Of the others, such as a worker's word that it is online, the program knows nothing. */
const TOLD_SENDINGS = new Set(['message', 'worker', 'process', 'data']);

function originFields({ parent, place, site, originAt }: Origin): Origin {
  return { parent, place, site, originAt };
}

function remember<Value>(history: History<Value>, at: number, value: Value): void {
  history.push({ at, value });
}

/** What the builders of one run have in common. */
export interface Shared {
  /** By the index of the event. A closing is no message. */
  sendings: Map<number, Origin & { isMessage: boolean; isNotice: boolean }>;
  outputs: Outputs;
}

export class ThreadBuilder {
  readonly thread: Thread;

  /** The operations that events name. Microtasks have no numbers. */
  #numbered: Operation[] = [];
  #microtasks: Operation[] = [];
  #nextMicrotask = 0;
  #running: Operation[] = [];
  #lastOperation: Operation | undefined;
  /** What has rejected the promise that the host is reporting. */
  #rejecter: Operation | undefined;
  /** An operation's first step is made late, since it is merged with the call that follows. */
  #beginning: Operation | undefined;
  #beginTime = 0;
  #frames: Frame[] = [];
  #variables = new Map<number, History<Variable[]>>();
  #stack: Stack | undefined;
  #lastSite: Site | undefined;
  #nextSending: number | undefined;
  #exceptions = new Exceptions();
  /** The error that the next statement, which is the head of a `catch`, takes. */
  #caught: number | undefined;
  /** A `return`, until its frame leaves or another step shows that it stays. */
  #returning: Step | undefined;
  #microseconds = 0;
  #phase: Phase = 'script';
  #turn = 0;
  #phaseIsNew = false;
  #phaseAt = 0;

  constructor(
    readonly run: Run,
    readonly shared: Shared,
    number: number,
  ) {
    const coarseAt = run.stored.maxSteps === 0 ? 0 : NEVER;
    const processOf = (thread: number) => run.stored.processes?.[thread] ?? 0;
    const siblings = Array.from({ length: number }, (_, earlier) => processOf(earlier + 1));
    this.thread = {
      number,
      process: processOf(number),
      worker: siblings.filter((process) => process === processOf(number)).length,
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

  get #lastAt(): number {
    return this.thread.steps.at(-1) ?? -1;
  }

  get #lastStep(): Step | undefined {
    return this.run.steps[this.#lastAt];
  }

  step(kind: StepKind, subject?: Operation, value = 0): Step {
    if (this.#returning?.stack) {
      this.#returning.kind = 'putOffReturn';
      this.#returning.stack.frame.putOffReturn = this.#returning;
      this.#returning = undefined;
    }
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
      failure: undefined,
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

  #parentFor(queue: Queue): Operation | undefined {
    // The user is not the program's doing.
    if (queue === 'input') return undefined;
    // Between two operations the host acts on how the last has left things: a rejection, or nothing more to do.
    const isOwn = queue === 'script' || queue === 'dom';
    return this.#running.at(-1) ?? this.#rejecter ?? (isOwn ? this.#lastOperation : undefined);
  }

  #addOperation(queue: Queue, kind: string, name: string, defined: string, place = '', deadline = -1): Operation {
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
      operand: '',
      job: Job.Other,
      jobFlags: 0,
      receipt: undefined,
      place,
      site: this.#stack?.site,
      parent: this.#parentFor(queue),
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
      rank: NEVER,
    };
    thread.operations.push(operation);
    return operation;
  }

  #queue([queue, kind, name, defined, place, deadline, previous]: number[]): void {
    const { texts } = this.run.stored;
    const last = previous > 0 ? this.#numberedOperation(previous - 1) : undefined;
    const operation = this.#addOperation(
      queueOf(queue),
      texts[kind],
      texts[name],
      texts[defined],
      texts[place],
      deadline - 1,
    );
    this.#numbered.push(operation);
    // The next of a series is still what the line that began it asked for. One that was cancelled is no parent.
    if (last)
      Object.assign(
        operation,
        originFields(last.receipt?.waiting ?? last),
        last.goneAt === last.beginAt && { parent: last },
      );
    else if (operation.site && !isBatch(operation)) this.step('queue', operation);
    if (this.#nextSending === undefined) return;
    this.#receive(operation, this.#nextSending);
    this.#nextSending = undefined;
    // Unpacking a worker's data can queue microtasks ahead of its script.
    if (operation.queue === 'script') for (const early of this.#microtasks) early.parent ??= operation.parent;
  }

  #queueMicrotask([job, name, defined]: number[]): void {
    const { texts } = this.run.stored;
    const operation = this.#addOperation('microtasks', '', texts[name], texts[defined]);
    operation.job = job >> JOB_FLAG_BITS;
    operation.jobFlags = job & ((1 << JOB_FLAG_BITS) - 1);
    // An `await`, a `yield` or a reaction's `return` has its effect after its frame has left the stack.
    const isSettling = operation.job !== Job.Callback && !(job & JOB_WAS_SETTLED);
    const isByReturn = isSettling && !this.#stack && operation.parent?.queue === 'microtasks';
    if (isByReturn || this.#lastStep?.kind === 'await' || operation.job === Job.Yield) operation.site = this.#lastSite;
    this.#microtasks.push(operation);
    if (this.#detailed) this.step('queue', operation);
  }

  #send(kind: number, place: string, index: number): void {
    this.showBeginning();
    const site = this.#stack?.site;
    if (site && TOLD_SENDINGS.has(this.run.stored.texts[kind]) && this.#lastStep?.kind !== 'handOn')
      this.step('send', undefined, kind);
    const parent = this.#running.at(-1) ?? this.#lastOperation;
    this.shared.sendings.set(index, {
      parent,
      site,
      place,
      originAt: this.#lastAt,
      isMessage: kind > 0,
      isNotice: this.run.stored.texts[kind] === 'notice',
    });
  }

  #receive(operation: Operation, index: number): void {
    const sending = this.shared.sendings.get(index);
    if (!sending) return;
    const { parent, originAt, isMessage, isNotice } = sending;
    if (isMessage && !operation.receipt && operation.queue !== 'script') this.run.deliveries.push(operation);
    operation.receipt ??= { waiting: originFields(operation), isMessage, isNotice };
    Object.assign(operation, sending.site || sending.place ? originFields(sending) : { parent, originAt });
  }

  #numberedOperation(since: number): Operation {
    return this.#numbered[this.#numbered.length - 1 - since];
  }

  #begin(operation: Operation): void {
    this.showBeginning();
    const last = this.#lastStep;
    if (isTask(operation)) {
      if (this.#phaseIsNew) this.#phaseAt = this.#next;
      // libuv does not say when I/O became ready, only that this phase found it so.
      const earliest = Math.max(operation.queuedAt, operation.receipt ? operation.originAt + 1 : 0, this.#phaseAt);
      operation.readyAt = Math.min(operation.readyAt, earliest);
    }
    // All that runs is first seen in its queue.
    const wasSeen = !!last && operation.queuedAt <= this.#lastAt && isReady(operation, this.#lastAt, last.time);
    if (isTask(operation)) {
      const isTurn = this.#phaseIsNew && this.#detailed && this.#phase !== 'task';
      if ((isTurn || !wasSeen) && operation.queue !== 'script') this.step('turn', operation);
      this.#phaseIsNew = false;
    } else if (
      !wasSeen ||
      (this.#detailed && last.operation?.frame && last.operation.endAt === NEVER && !this.#stack)
    ) {
      // A page's microtasks run inside the task, after a callback has emptied the stack.
      this.step('end', last?.operation);
    }
    this.#running.push(operation);
    this.#rejecter = undefined;
    if (isBatch(operation)) operation.goneAt = this.#next;
    else this.#beginning = operation;
    this.#beginTime = this.#microseconds / 1000;
    this.#lastSite = undefined;
  }

  #end(): void {
    // Node emits `beforeExit` and `exit` whether or not anything listens.
    if (this.#beginning?.queue === 'script' && this.#phase === 'exit') this.#beginning = undefined;
    this.showBeginning();
    this.#exceptions.end();
    const operation = this.#running.pop();
    if (!operation) return;
    // In a page, microtasks run inside a task, and each has already shown the empty stack.
    if (this.#detailed && operation.frame && this.#lastStep?.kind !== 'end') this.step('end', operation);
    operation.endAt = this.#lastAt;
    if (operation.beginAt !== NEVER) this.#lastOperation = operation;
  }

  /** The function starts or goes on. */
  #push(kind: StepKind, frame: Frame, site: Site): void {
    const operation = this.#running.at(-1);
    if (operation && !operation.frame) Object.assign(operation, { frame, resumes: frame.suspension?.site });
    this.#exceptions.end();
    this.#endSuspension(frame);
    this.#stack = { frame, site, below: this.#stack };
    if (this.#beginning) this.showBeginning();
    else this.step(kind);
  }

  #endSuspension(frame: Frame): void {
    if (frame.suspension) frame.suspension.goneAt = this.#next;
    frame.suspension = undefined;
  }

  #move(kind: StepKind, [start, end, value]: number[]): void {
    if (!this.#stack) return;
    const { frame, below } = this.#stack;
    frame.returned ||= kind === 'return';
    // The end of a file's top level is no place in it, and nor is a package's part of a bundle.
    this.#lastSite = end === 0 ? undefined : { file: frame.site.file, start, end };
    this.#stack = { frame, site: this.#lastSite ?? frame.site, below };
    if (!this.#lastSite) return;
    this.#exceptions.end();
    const step =
      this.#caught === undefined ? this.step(kind, undefined, value) : this.step('catch', undefined, this.#caught);
    this.#caught = undefined;
    if (kind === 'return') this.#returning = step;
  }

  #suspend(isYield: boolean, value = 0): void {
    if (!this.#stack) return;
    const { frame, site, below } = this.#stack;
    this.#stack = below;
    this.#returning = undefined;
    frame.hasYielded ||= isYield;
    frame.suspension = { frame, site, isYield, value, at: this.#next, goneAt: NEVER };
    this.thread.suspensions.push(frame.suspension);
  }

  #leave(frame: Frame, leaving: Leaving): void {
    const operation = this.#running.at(-1);
    const { suspension } = frame;
    const throws = leaving === Leaving.Unknown ? !frame.returned && !frame.hasYielded : leaving === Leaving.ByException;
    // The awaited promise was rejected, and nothing caught that.
    if (throws && suspension && operation?.queue === 'microtasks' && !operation.frame && !this.#exceptions.isFlying())
      this.#push('resume', frame, suspension.site);
    this.#endSuspension(frame);
    if (this.#stack?.frame !== frame) return;
    const hasJustReturned = this.#returning?.stack?.frame === frame;
    this.#returning = undefined;
    if (throws) {
      this.#raise(frame.putOffError ?? 0);
      this.#lastSite = this.#stack.site;
      this.step('throw');
    } else if (!frame.returned) {
      this.step('close');
    } else if (frame.putOffReturn && !hasJustReturned) {
      this.#stack = frame.putOffReturn.stack ?? this.#stack;
      this.step('return', undefined, frame.putOffReturn.value);
    }
    this.#stack = this.#stack.below;
  }

  /** An exception has shown itself. Unless it is known to be under way, the top frame's statement has thrown it. */
  #raise(number: number): void {
    if (this.#exceptions.isFlying(number) || !this.#stack) return;
    const goesOn = number > 0 && this.#stack.frame.putOffError === number;
    const step = goesOn ? undefined : this.step('raise');
    this.#exceptions.begin(step, this.#lastAt, goesOn ? number : 0);
  }

  #noteError([news, text, number, place]: number[]): void {
    const exceptions = this.#exceptions;
    this.showBeginning();
    if (news === ErrorNews.Unhandled) {
      this.#report('unhandled', text, number, place);
    } else if (news === ErrorNews.Rejects) {
      const wasThrown = exceptions.isFlying(number);
      exceptions.identify(number, text);
      exceptions.end();
      // A rejection that only travels down a chain shows in the microtasks that carry it.
      const isNew = !wasThrown && (this.#stack || exceptions.originOf(number) === undefined);
      if (wasThrown || isNew) this.step('reject', undefined, text);
      if (isNew) exceptions.originate(number, this.#lastAt);
      // A framework may take it, and print it later.
      if (wasThrown || isNew) this.shared.outputs.expect(this.#failureOf(text, number, 0));
    } else if (news === ErrorNews.Thrown) {
      exceptions.begin(this.step('raise', undefined, text), this.#lastAt, number);
      exceptions.originate(number, this.#lastAt);
      this.shared.outputs.expect(this.#failureOf(text, number, 0));
    } else if (this.#stack) {
      this.#raise(number);
      exceptions.identify(number, text);
      this.#stack.frame.putOffError = news === ErrorNews.Passes ? number : undefined;
      if (news === ErrorNews.Caught) this.#caught = text;
    }
  }

  #failureOf(text: number, number: number, place: number): Failure {
    const { run } = this;
    const at = this.#exceptions.originOf(number);
    const site = run.steps[at ?? -1]?.stack?.site ?? lineSite(run, run.stored.texts[place]);
    return { text: run.stored.texts[text], at: at ?? this.#lastAt, site };
  }

  /** An error has reached the host. */
  #report(kind: StepKind, text: number, number: number, place: number): void {
    this.#exceptions.identify(number, text);
    const step = this.step(kind, undefined, text);
    const failure = this.#failureOf(text, number, place);
    step.failure = this.shared.outputs.report(failure);
    this.#exceptions.end();
    this.#rejecter = this.run.steps[failure.at].operation ?? this.#lastOperation;
  }

  #output([stream, number, leftOut, isHandedOn]: number[]): void {
    const { outputs } = this.shared;
    const text = this.run.stored.texts[number];
    this.showBeginning();
    // A child process that shares the terminal hands its output to that at once.
    const last = this.#lastStep;
    if (
      !isHandedOn &&
      this.#lastAt === this.#next - 1 &&
      last?.kind === 'handOn' &&
      this.run.stored.texts[last.value] === text
    )
      last.kind = 'output';
    else this.step(isHandedOn ? 'handOn' : 'output', undefined, number);
    const at = this.#lastAt;
    const sourceAt = outputs.sourceOf(at, text, stream === 2);
    if (isHandedOn) outputs.handOn(sourceAt, text);
    else this.run.outputs.push({ at, sourceAt, text, isError: stream === 2, leftOut });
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
    const waits =
      microseconds >= LEAST_WAIT * 1000 && this.#running.length === 0 && !this.#stack && this.thread.steps.length > 0;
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
      case Event.Queued:
        this.#queue(fields);
        break;
      case Event.Job:
        this.#queueMicrotask(fields);
        break;
      case Event.Sent:
        this.#send(fields[0], texts[fields[1]], index);
        break;
      case Event.Received:
        if (fields[1] > 0) this.#receive(this.#numberedOperation(fields[1] - 1), index - fields[0]);
        else this.#nextSending = index - fields[0];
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
      case Event.Begin: {
        const operation = this.#numberedOperation(fields[0]);
        operation.operand = texts[fields[1]];
        this.#begin(operation);
        break;
      }
      case Event.Microtask:
        this.#begin(this.#microtasks[this.#nextMicrotask++]);
        break;
      case Event.End:
        this.#end();
        break;
      case Event.Output:
        this.#output(fields);
        break;
      case Event.Error:
        this.#noteError(fields);
        break;
      case Event.Uncaught:
        this.showBeginning();
        // The top level of a script that has thrown is still held by a variable of the global scope.
        if (this.#stack && !this.#stack.below && this.#stack.frame.site.end === 0)
          this.#leave(this.#stack.frame, Leaving.ByException);
        this.#report('uncaught', fields[0], fields[1], fields[2]);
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
        this.#leave(this.#frames[fields[0]], fields[1]);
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
      case Event.Dom:
      case Event.Tree: {
        const change = {
          keptAtStart: fields[0],
          keptAtEnd: fields[1],
          text: texts[fields[2]],
          isMarkup: event === Event.Dom,
        };
        remember(thread.dom, this.#next, count > 0 ? change : undefined);
        break;
      }
      case Event.Coarse:
        thread.coarseAt = this.#next;
        this.#stack = this.#lastSite = this.#returning = undefined;
        this.#exceptions.end();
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
