/** Turns the events of one thread into its steps and operations. */
import { Cursor } from './cursor';
import { Event, JOB_FLAG_BITS, JOB_WAS_SETTLED, Job, PHASES, type Queue, queueOf } from './format';
import { FrameBuilder } from './frame-builder';
import { isBatch, isReady, isTask, NEVER, type Operation, type Origin, type Run } from './model';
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

/** What the builders of one run have in common. */
export interface Shared {
  /** By the index of the event. A closing is no message. */
  sendings: Map<number, Origin & { isMessage: boolean; isNotice: boolean }>;
  outputs: Outputs;
}

export class ThreadBuilder {
  readonly cursor: Cursor;
  readonly #frames: FrameBuilder;

  /** The operations that events name. Microtasks have no numbers. */
  #numbered: Operation[] = [];
  #microtasks: Operation[] = [];
  #nextMicrotask = 0;
  #nextSending: number | undefined;
  #phaseIsNew = false;
  #phaseAt = 0;

  constructor(
    run: Run,
    readonly shared: Shared,
    number: number,
  ) {
    this.cursor = new Cursor(run, number);
    this.#frames = new FrameBuilder(this.cursor, shared.outputs);
  }

  #parentFor(queue: Queue): Operation | undefined {
    const { cursor } = this;
    // The user is not the program's doing.
    if (queue === 'input') return undefined;
    // Between two operations the host acts on how the last has left things: a rejection, or nothing more to do.
    const isOwn = queue === 'script' || queue === 'dom';
    return cursor.running.at(-1) ?? cursor.rejecter ?? (isOwn ? cursor.lastOperation : undefined);
  }

  #addOperation(queue: Queue, kind: string, name: string, defined: string, place = '', deadline = -1): Operation {
    const { cursor } = this;
    cursor.showBeginning();
    const { thread } = cursor;
    const queuedAt = cursor.next;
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
      site: cursor.stack?.site,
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
    const { cursor } = this;
    const { texts } = cursor.run.stored;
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
    else if (operation.site && !isBatch(operation)) cursor.step('queue', operation);
    if (this.#nextSending === undefined) return;
    this.#receive(operation, this.#nextSending);
    this.#nextSending = undefined;
    // Unpacking a worker's data can queue microtasks ahead of its script.
    if (operation.queue === 'script') for (const early of this.#microtasks) early.parent ??= operation.parent;
  }

  #queueMicrotask([job, name, defined]: number[]): void {
    const { cursor } = this;
    const { texts } = cursor.run.stored;
    const operation = this.#addOperation('microtasks', '', texts[name], texts[defined]);
    operation.job = job >> JOB_FLAG_BITS;
    operation.jobFlags = job & ((1 << JOB_FLAG_BITS) - 1);
    // An `await`, a `yield` or a reaction's `return` has its effect after its frame has left the stack.
    const isSettling = operation.job !== Job.Callback && !(job & JOB_WAS_SETTLED);
    const isByReturn = isSettling && !cursor.stack && operation.parent?.queue === 'microtasks';
    if (isByReturn || cursor.lastStep?.kind === 'await' || operation.job === Job.Yield)
      operation.site = cursor.lastSite;
    this.#microtasks.push(operation);
    if (cursor.detailed) cursor.step('queue', operation);
  }

  #send(kind: number, place: string, index: number): void {
    const { cursor } = this;
    cursor.showBeginning();
    const site = cursor.stack?.site;
    if (site && TOLD_SENDINGS.has(cursor.run.stored.texts[kind]) && cursor.lastStep?.kind !== 'handOn')
      cursor.step('send', undefined, kind);
    const parent = cursor.running.at(-1) ?? cursor.lastOperation;
    this.shared.sendings.set(index, {
      parent,
      site,
      place,
      originAt: cursor.lastAt,
      isMessage: kind > 0,
      isNotice: cursor.run.stored.texts[kind] === 'notice',
    });
  }

  #receive(operation: Operation, index: number): void {
    const sending = this.shared.sendings.get(index);
    if (!sending) return;
    const { parent, originAt, isMessage, isNotice } = sending;
    if (isMessage && !operation.receipt && operation.queue !== 'script') this.cursor.run.deliveries.push(operation);
    operation.receipt ??= { waiting: originFields(operation), isMessage, isNotice };
    Object.assign(operation, sending.site || sending.place ? originFields(sending) : { parent, originAt });
  }

  #numberedOperation(since: number): Operation {
    return this.#numbered[this.#numbered.length - 1 - since];
  }

  #begin(operation: Operation): void {
    const { cursor } = this;
    cursor.showBeginning();
    const last = cursor.lastStep;
    if (isTask(operation)) {
      if (this.#phaseIsNew) this.#phaseAt = cursor.next;
      // libuv does not say when I/O became ready, only that this phase found it so.
      const earliest = Math.max(operation.queuedAt, operation.receipt ? operation.originAt + 1 : 0, this.#phaseAt);
      operation.readyAt = Math.min(operation.readyAt, earliest);
    }
    // All that runs is first seen in its queue.
    const wasSeen = !!last && operation.queuedAt <= cursor.lastAt && isReady(operation, cursor.lastAt, last.time);
    if (isTask(operation)) {
      const isTurn = this.#phaseIsNew && cursor.detailed && cursor.phase !== 'task';
      if ((isTurn || !wasSeen) && operation.queue !== 'script') cursor.step('turn', operation);
      this.#phaseIsNew = false;
    } else if (
      !wasSeen ||
      (cursor.detailed && last.operation?.frame && last.operation.endAt === NEVER && !cursor.stack)
    ) {
      // A page's microtasks run inside the task, after a callback has emptied the stack.
      cursor.step('end', last?.operation);
    }
    cursor.running.push(operation);
    cursor.rejecter = undefined;
    if (isBatch(operation)) operation.goneAt = cursor.next;
    else cursor.beginning = operation;
    cursor.beginTime = cursor.microseconds / 1000;
    cursor.lastSite = undefined;
  }

  #end(): void {
    const { cursor } = this;
    // Node emits `beforeExit` and `exit` whether or not anything listens.
    if (cursor.beginning?.queue === 'script' && cursor.phase === 'exit') cursor.beginning = undefined;
    cursor.showBeginning();
    this.#frames.endException();
    const operation = cursor.running.pop();
    if (!operation) return;
    // In a page, microtasks run inside a task, and each has already shown the empty stack.
    if (cursor.detailed && operation.frame && cursor.lastStep?.kind !== 'end') cursor.step('end', operation);
    operation.endAt = cursor.lastAt;
    if (operation.beginAt !== NEVER) cursor.lastOperation = operation;
  }

  #output([stream, number, leftOut, isHandedOn]: number[]): void {
    const { cursor } = this;
    const { outputs } = this.shared;
    const text = cursor.run.stored.texts[number];
    cursor.showBeginning();
    // A child process that shares the terminal hands its output to that at once.
    const last = cursor.lastStep;
    if (
      !isHandedOn &&
      cursor.lastAt === cursor.next - 1 &&
      last?.kind === 'handOn' &&
      cursor.run.stored.texts[last.value] === text
    )
      last.kind = 'output';
    else cursor.step(isHandedOn ? 'handOn' : 'output', undefined, number);
    const at = cursor.lastAt;
    const sourceAt = outputs.sourceOf(at, text, stream === 2);
    if (isHandedOn) outputs.handOn(sourceAt, text);
    else cursor.run.outputs.push({ at, sourceAt, text, isError: stream === 2, leftOut });
  }

  #passTime(microseconds: number): void {
    const { cursor } = this;
    const waits =
      microseconds >= LEAST_WAIT * 1000 &&
      cursor.running.length === 0 &&
      !cursor.stack &&
      cursor.thread.steps.length > 0;
    if (waits && cursor.detailed) cursor.step('wait').phase = 'poll';
    cursor.microseconds += microseconds;
  }

  add(event: Event, fields: number[], count: number, index: number): void {
    const { cursor } = this;
    const { run, thread } = cursor;
    const { texts } = run.stored;
    switch (event) {
      case Event.Time:
        this.#passTime(fields[0]);
        break;
      case Event.Phase:
        cursor.phase = PHASES[fields[0]];
        cursor.turn += fields[1];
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
          operation.queuedAt === cursor.next - 1 && cursor.stack ? operation.queuedAt : cursor.next,
        );
        break;
      }
      case Event.Cancelled: {
        const operation = this.#numberedOperation(fields[0]);
        if (operation.goneAt !== NEVER) break;
        operation.goneAt = cursor.next;
        if (cursor.stack && operation.site && !isBatch(operation)) cursor.step('cancel', operation);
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
      case Event.Dom:
      case Event.Tree: {
        const change = {
          keptAtStart: fields[0],
          keptAtEnd: fields[1],
          text: texts[fields[2]],
          isMarkup: event === Event.Dom,
        };
        thread.dom.push({ at: cursor.next, value: count > 0 ? change : undefined });
        break;
      }
      case Event.Coarse:
        thread.coarseAt = cursor.next;
        cursor.stack = cursor.lastSite = cursor.returning = undefined;
        this.#frames.endException();
        break;
      case Event.Departure: {
        const stored = run.stored.departures[run.departures.length];
        if (stored) run.departures.push({ ...stored, at: cursor.next });
        if (fields[0] > 0) this.#numberedOperation(fields[0] - 1).heldAt = cursor.next;
        break;
      }
      case Event.ThreadEnd:
        thread.endAt = cursor.next;
        break;
      default:
        this.#frames.add(event, fields, count);
    }
  }

  /** A run can stop in the middle of an operation. */
  finish(): void {
    const { cursor } = this;
    cursor.showBeginning();
    for (const operation of cursor.running) operation.endAt = cursor.next;
    cursor.step('finish').failure = this.shared.outputs.lastFailure();
  }
}
