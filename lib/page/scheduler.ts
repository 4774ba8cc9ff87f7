/** https://wicg.github.io/scheduling-apis/ */
import { AbortController, AbortSignal, isAbortSignal, onAbort } from '../web/abort';
import { defineEventHandlers, describeEvent, Event, fire } from '../web/events';
import { defineInterface, domException, illegalConstructor } from '../web/webidl';

const loop = binding('loop');

const PRIORITIES = ['background', 'user-visible', 'user-blocking'];

function toPriority(given: unknown): string {
  if (!PRIORITIES.includes(`${given}`)) throw new TypeError(`'${given}' is not a task's priority.`);
  return `${given}`;
}

/** What a task passes on to its `yield`. Without a priority of its own, it follows its signal's. */
interface Settings {
  priority?: string;
  signal?: AbortSignal;
}

interface Task extends Settings {
  isContinuation: boolean;
  run(): void;
}

const priorities = new WeakMap<object, string>();

/** A continuation goes ahead of the tasks of its priority. */
function rankOf({ priority, signal, isContinuation }: Task): number {
  const name = priority ?? (signal && priorities.get(signal)) ?? 'user-visible';
  return PRIORITIES.indexOf(name) * 2 + Number(isContinuation);
}

/** The rank of all other tasks, such as timers and messages. */
const USUAL = 2;

/** By rank, oldest first. A task is only a turn to run the best of these, so that one can be moved or aborted. */
const waiting = Array.from({ length: PRIORITIES.length * 2 }, () => new Map<Task, number>());
let taskCount = 0;
let hasBackgroundTurn = false;
let current: Settings | undefined;

function runBest(lowestRank: number): void {
  const rank = waiting.findLastIndex((tasks) => tasks.size > 0);
  if (rank < lowestRank) return;
  const [task] = waiting[rank].keys();
  waiting[rank].delete(task);
  current = task;
  task.run();
  loop.checkpoint();
  current = undefined;
}

function queueBackgroundTurn(): void {
  if (hasBackgroundTurn || waiting[0].size + waiting[1].size === 0) return;
  hasBackgroundTurn = true;
  loop.queueTask('closing', 'background', () => {
    hasBackgroundTurn = false;
    if (!binding('browser').hasRunnableTask()) runBest(0);
    queueBackgroundTurn();
  });
}

function queueTurn(rank: number): void {
  if (rank < USUAL) queueBackgroundTurn();
  else if (rank === USUAL) loop.queueTask('closing', 'postTask', () => runBest(USUAL));
  else loop.queueLooseTask('pending', 'postTask', () => runBest(USUAL), true);
}

function schedule(settings: Settings, delay: number, callback: (() => unknown) | undefined): Promise<unknown> {
  const { promise, resolve, reject } = Promise.withResolvers();
  const { priority, signal } = settings;
  signal?.throwIfAborted();
  const call = () => {
    try {
      resolve(callback?.());
    } catch (error) {
      reject(error);
    }
    withdraw?.();
  };
  const task: Task = { priority, signal, isContinuation: !callback, run: () => loop.invoke(call) };
  const enqueue = () => {
    waiting[rankOf(task)].set(task, taskCount++);
    queueTurn(rankOf(task));
  };
  const timer = delay > 0 ? binding('timers').startTimer(enqueue, delay) : undefined;
  const withdraw =
    signal &&
    onAbort(signal, () => {
      timer?.close();
      waiting[rankOf(task)].delete(task);
      reject(signal.reason);
    });
  if (!timer) enqueue();
  return promise;
}

const CREATE = Symbol('create');

/** @global window worker */
export class Scheduler {
  constructor(key: symbol) {
    if (key !== CREATE) throw illegalConstructor();
  }

  postTask(
    callback: () => unknown,
    options: (Settings & { delay?: number }) | undefined = undefined,
  ): Promise<unknown> {
    try {
      const { delay = 0, priority, signal } = options ?? {};
      if (typeof callback !== 'function') throw new TypeError('postTask: the callback is not a function');
      if (!Number.isFinite(Number(delay)) || delay <= -1) throw new TypeError('postTask: the delay is out of range');
      if (signal !== undefined && !isAbortSignal(signal)) throw new TypeError('postTask: the signal is no AbortSignal');
      const settings = { priority: priority === undefined ? undefined : toPriority(priority), signal };
      return schedule(settings, Math.trunc(delay), callback);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  yield(): Promise<unknown> {
    return current?.signal?.aborted ? Promise.reject(current.signal.reason) : schedule(current ?? {}, 0, undefined);
  }
}
defineInterface(Scheduler);

/** @global window worker enumerable */
export const scheduler = new Scheduler(CREATE);

/** @global window worker */
export const TaskPriorityChangeEvent = describeEvent('TaskPriorityChangeEvent', Event, { previousPriority: '' });

/** @global window worker */
export class TaskSignal extends AbortSignal {
  get priority(): string | undefined {
    return priorities.get(this);
  }
}
defineEventHandlers(TaskSignal.prototype, ['prioritychange']);
defineInterface(TaskSignal);

/** @global window worker */
export class TaskController extends AbortController {
  #isChanging = false;

  constructor(init: { priority?: string } | undefined = undefined) {
    super();
    priorities.set(
      Object.setPrototypeOf(this.signal, TaskSignal.prototype),
      toPriority(init?.priority ?? 'user-visible'),
    );
  }

  setPriority(given: string): void {
    const [priority, previousPriority] = [toPriority(given), priorities.get(this.signal)];
    if (this.#isChanging) throw domException('The priority is being changed already.', 'NotAllowedError');
    if (priority === previousPriority) return;
    priorities.set(this.signal, priority);
    const all = waiting.flatMap((tasks) => [...tasks]).sort((a, b) => a[1] - b[1]);
    for (const tasks of waiting) tasks.clear();
    for (const [task, order] of all) waiting[rankOf(task)].set(task, order);
    for (const [task] of all) if (task.signal === this.signal) queueTurn(rankOf(task));
    this.#isChanging = true;
    fire(this.signal, new TaskPriorityChangeEvent('prioritychange', { previousPriority }));
    this.#isChanging = false;
  }
}
defineInterface(TaskController);
