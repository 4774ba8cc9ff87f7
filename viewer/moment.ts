/** The state of a run at one step. */
import type { Queue } from './format';
import { countUpTo, isBatch, type Job, type Run, type Site, type Step, type Thread } from './model';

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

/** The first few jobs of a queue, and how many it has in all. */
export class Waiting {
  readonly jobs: Job[] = [];
  count = 0;

  constructor(readonly rank: (job: Job) => number) {}

  add(job: Job): void {
    const { jobs, rank } = this;
    this.count++;
    if (jobs.length === MOST_SHOWN && rank(job) >= rank(jobs[MOST_SHOWN - 1])) return;
    jobs.splice(countUpTo(jobs, rank(job), rank), 0, job);
    jobs.length = Math.min(jobs.length, MOST_SHOWN);
  }
}

export class Moment {
  readonly step: Step;
  readonly thread: Thread;
  /** What could run, in the order in which it will. */
  readonly ready = new Map<Lane, Waiting>();
  /** What waits for the clock or the world. */
  readonly outside = new Map<Queue, Waiting>();

  constructor(
    readonly run: Run,
    readonly index: number,
  ) {
    this.step = run.steps[index];
    this.thread = this.step.thread;
    // A browser turns a due timer into a task. Under libuv it is due by the clock alone.
    const now = run.stored.host === 'browser' ? -1 : this.step.time;
    for (const job of this.thread.jobs) {
      if (job.queuedAt > index) break;
      if (job.goneAt <= index || job.queue === 'script' || isBatch(job)) continue;
      if (job.readyAt <= index || (job.deadline >= 0 && job.deadline <= now)) {
        listIn(this.ready, laneOf(job.queue), byStart).add(job);
      } else {
        listIn(this.outside, job.queue, byDeadline).add(job);
      }
    }
  }

  get isCoarse(): boolean {
    return this.index >= this.thread.coarseAt;
  }

  /** The part of the source that this step is about. */
  get site(): Site | undefined {
    const { kind, subject, stack } = this.step;
    const thrower = kind === 'uncaught' ? this.run.steps[this.index - 1]?.stack : undefined;
    const site = kind === 'queue' ? subject?.site : (thrower ?? stack)?.site;
    return site?.end ? site : undefined;
  }

  has(...lanes: Lane[]): boolean {
    return lanes.some((lane) => this.ready.has(lane));
  }
}

const byStart = (job: Job) => job.beginAt;
const byDeadline = (job: Job) => job.deadline;

function listIn<Key>(lists: Map<Key, Waiting>, key: Key, rank: (job: Job) => number): Waiting {
  let list = lists.get(key);
  if (!list) lists.set(key, (list = new Waiting(rank)));
  return list;
}
