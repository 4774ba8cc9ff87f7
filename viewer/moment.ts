/** The state of a run at one step. */
import type { Queue } from './format';
import {
  countUpTo,
  isBatch,
  isReady,
  isTask,
  type Operation,
  type Run,
  type Site,
  type Step,
  type Thread,
} from './model';

/** The queues that the page draws. Each has a colour. */
export type Lane =
  | 'script'
  | 'ticks'
  | 'microtasks'
  | 'timers'
  | 'io'
  | 'immediates'
  | 'closing'
  | 'messages'
  | 'dom'
  | 'input'
  | 'frames'
  | 'idle';

export function laneOf(queue: Queue): Lane {
  return queue === 'pool' || queue === 'network' || queue === 'system' || queue === 'pending' ? 'io' : queue;
}

const MOST_SHOWN = 12;

/** The first few operations of a queue, and how many it has in all. */
export class Waiting {
  readonly operations: Operation[] = [];
  count = 0;

  constructor(readonly rank: (operation: Operation) => number) {}

  add(operation: Operation): void {
    const { operations, rank } = this;
    this.count++;
    if (operations.length === MOST_SHOWN && rank(operation) >= rank(operations[MOST_SHOWN - 1])) return;
    operations.splice(countUpTo(operations, rank(operation), rank), 0, operation);
    operations.length = Math.min(operations.length, MOST_SHOWN);
  }
}

export class Moment {
  readonly step: Step;
  readonly thread: Thread;
  /** What could run, in the order in which it will. */
  readonly ready = new Map<Lane, Waiting>();
  /** What waits for the clock or the world. */
  readonly outside = new Map<Queue, Waiting>();
  /** What any thread has sent, and is not yet ready for its receiver. */
  readonly inFlight = new Waiting(({ originAt }) => originAt);
  /** How many more of those are only the runtime's own, such as a worker's word that it is online. */
  notices = 0;

  constructor(
    readonly run: Run,
    readonly index: number,
  ) {
    this.step = run.steps[index];
    this.thread = this.step.thread;
    // Another thread's queues are not shown, so what has reached them is still under way.
    const isInFlight = ({ receipt, originAt, thread, readyAt, goneAt }: Operation) =>
      receipt?.isMessage && originAt <= index && index < goneAt && (index < readyAt || thread !== this.thread);
    for (const operation of run.deliveries) {
      if (!isInFlight(operation)) continue;
      if (operation.receipt?.isNotice && operation.heldAt > index) this.notices++;
      else this.inFlight.add(operation);
    }
    for (const operation of this.thread.operations) {
      if (operation.queuedAt > index) break;
      if (operation.goneAt <= index || operation.queue === 'script' || isBatch(operation)) continue;
      if (isReady(operation, index, this.step.time)) {
        listIn(this.ready, laneOf(operation.queue), byRank).add(operation);
      } else if (!isInFlight(operation)) {
        listIn(this.outside, operation.queue, byDeadline).add(operation);
      }
    }
  }

  get isCoarse(): boolean {
    return this.index >= this.thread.coarseAt;
  }

  /** The part of the source that this step is about. */
  get site(): Site | undefined {
    const { kind, subject, stack, failure } = this.step;
    const site = (failure ?? (kind === 'queue' && subject?.queue === 'microtasks' ? subject : stack))?.site;
    return site?.end ? site : undefined;
  }

  /** The task that this thread runs next, whether or not it is queued yet. */
  get nextTask(): Operation | undefined {
    const { operations } = this.run;
    for (let next = countUpTo(operations, this.index, ({ beginAt }) => beginAt); next < operations.length; next++) {
      if (operations[next].thread === this.thread && isTask(operations[next])) return operations[next];
    }
    return undefined;
  }

  has(...lanes: Lane[]): boolean {
    return lanes.some((lane) => this.ready.has(lane));
  }
}

const byRank = (operation: Operation) => operation.rank;
const byDeadline = (operation: Operation) => operation.deadline;

function listIn<Key>(lists: Map<Key, Waiting>, key: Key, rank: (operation: Operation) => number): Waiting {
  let list = lists.get(key);
  if (!list) lists.set(key, (list = new Waiting(rank)));
  return list;
}
