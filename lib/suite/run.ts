/** One `rondo test`: its time, and the processes that walk through its units. */
import type { Plan, WalkRecord } from '../runners/records';
import type { Project } from '../runners/runner';
import type { Options } from './options';
import { type Child, clearTimeout, fs, gather, kill, now, process, setTimeout, spawn } from './system';

/** A search that has found a failure as the time runs out still has it to explain. */
const MILLISECONDS_TO_EXPLAIN = 4000;

export type Walk = Omit<Plan, 'project' | 'folder' | 'pattern'> & { words?: string[] };

export class Run {
  stopped: 'budget' | 'interrupted' | undefined;
  readonly started = now();
  readonly #stop = Promise.withResolvers<void>();
  readonly #interruption = Promise.withResolvers<void>();
  readonly #walkers = new Map<Child, { isSearching: boolean }>();
  readonly #deadline?: Timeout;
  #plans = 0;

  constructor(
    readonly options: Options,
    readonly project: Project,
    readonly folder: string,
  ) {
    if (options.budget) this.#deadline = setTimeout(() => this.stop('budget'), options.budget);
  }

  /** What follows the search is not bound by its budget. */
  endSearch(): void {
    clearTimeout(this.#deadline);
  }

  get millisecondsLeft(): number {
    return this.options.budget ? this.started + this.options.budget - now() : Number.POSITIVE_INFINITY;
  }

  get whenStopped(): Promise<void> {
    return this.#stop.promise;
  }

  get whenInterrupted(): Promise<void> {
    return this.#interruption.promise;
  }

  stop(reason: 'budget' | 'interrupted'): void {
    const isRepeated = this.stopped === 'interrupted';
    if (!isRepeated) this.stopped = reason;
    this.#stop.resolve();
    if (reason === 'interrupted') this.#interruption.resolve();
    for (const [child, { isSearching }] of this.#walkers) {
      if (isSearching && !isRepeated) {
        child.kill('SIGINT');
        setTimeout(() => kill(child.pid), MILLISECONDS_TO_EXPLAIN);
      } else {
        kill(child.pid);
      }
    }
  }

  /** Resolves with the words for a crash, if there was one. */
  walk(walk: Walk, hear: (record: WalkRecord) => void): Promise<string | undefined> {
    const { options, project, folder } = this;
    const file = `${folder}/plan-${++this.#plans}.json`;
    const plan: Plan = { ...walk, project, folder, pattern: options.pattern };
    fs.writeFileSync(file, JSON.stringify(plan));
    const child = spawn(
      process.execPath,
      ['test', '--walk', file, ...options.words, ...(walk.words ?? []), ...(options.har ? ['--har', options.har] : [])],
      {
        stdio: ['ignore', 'pipe', 'pipe'],
      },
    );
    const state = { isSearching: false };
    this.#walkers.set(child, state);
    return new Promise((resolve, reject) => {
      child.on('error', reject);
      const errors = gather(child.stdio[2]);
      let rest = '';
      child.stdio[1].setEncoding('utf8').on('data', (text) => {
        const lines = (rest + text).split('\n');
        rest = lines.pop() as string;
        for (const line of lines) {
          const record: WalkRecord = JSON.parse(line);
          state.isSearching = record.type === 'begin' && walk.search?.weights[record.id] !== undefined;
          hear(record);
        }
      });
      child.on('close', (status, signal) => {
        this.#walkers.delete(child);
        resolve(signal ? `rondo was ended by ${signal}.` : status ? errors().trim() : undefined);
      });
    });
  }
}
