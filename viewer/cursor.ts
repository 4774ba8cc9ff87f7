/** Where one thread has got to while its events are read, and the making of a step from that. */
import type { Phase } from './format';
import { NEVER, type Operation, type Run, type Site, type Stack, type Step, type StepKind, type Thread } from './model';

export class Cursor {
  readonly thread: Thread;
  readonly running: Operation[] = [];
  lastOperation: Operation | undefined;
  /** What has rejected the promise that the host is reporting. */
  rejecter: Operation | undefined;
  /** An operation's first step is made late, since it is merged with the call that follows. */
  beginning: Operation | undefined;
  beginTime = 0;
  stack: Stack | undefined;
  lastSite: Site | undefined;
  /** A `return`, until its frame leaves or another step shows that it stays. */
  returning: Step | undefined;
  microseconds = 0;
  phase: Phase = 'script';
  turn = 0;

  constructor(
    readonly run: Run,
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

  get next(): number {
    return this.run.steps.length;
  }

  get detailed(): boolean {
    return this.thread.coarseAt === NEVER;
  }

  get lastAt(): number {
    return this.thread.steps.at(-1) ?? -1;
  }

  get lastStep(): Step | undefined {
    return this.run.steps[this.lastAt];
  }

  step(kind: StepKind, subject?: Operation, value = 0): Step {
    if (this.returning?.stack) {
      this.returning.kind = 'putOffReturn';
      this.returning.stack.frame.putOffReturn = this.returning;
      this.returning = undefined;
    }
    const { thread } = this;
    const time = this.microseconds / 1000;
    const operation = kind === 'end' ? undefined : this.running.at(-1);
    const step = {
      kind,
      thread,
      time,
      phase: this.phase,
      turn: this.turn,
      operation,
      stack: this.stack,
      subject,
      value,
      failure: undefined,
    };
    thread.steps.push(this.next);
    this.run.steps.push(step);
    return step;
  }

  showBeginning(): void {
    const operation = this.beginning;
    if (!operation) return;
    this.beginning = undefined;
    operation.beginAt = operation.goneAt = this.next;
    this.run.operations.push(operation);
    this.step('begin', operation).time = this.beginTime;
  }
}
