/** Lays runs over each other, so that they share a branch for as long as the same things happen in them. */
import { type Departure, isTask, type Operation, type Run } from '../model';

/** A task begins, something is printed, or the run ends. */
export interface Happening {
  at: number;
  /** The same in two runs that have been alike so far, if the same thing happens. */
  key: string;
  task?: Operation;
  printed?: string;
}

export interface Branch {
  /** The runs that go this way, the plainest first. With only one, the branch ends in its leaf. */
  runs: Run[];
  /** What happens along it, as the first of the runs has it. */
  happenings: Happening[];
  /** Those that all of its runs take by its end, and that no branch before it has. */
  departures: Departure[];
  forks: Branch[];
}

function happeningsOf(run: Run): Happening[] {
  const happenings: Happening[] = [];
  for (const { number, operations } of run.threads) {
    const counts = new Map<string, number>();
    for (const task of operations.filter(isTask)) {
      const sort = [number, task.kind, task.place, task.site?.start].join();
      counts.set(sort, (counts.get(sort) ?? 0) + 1);
      if (task.beginAt < run.steps.length)
        happenings.push({ at: task.beginAt, key: `${sort}#${counts.get(sort)}`, task });
    }
  }
  for (const { at, text, isError } of run.outputs) {
    if (!isError) happenings.push({ at, key: `>${text}`, printed: text });
  }
  happenings.push({ at: run.steps.length - 1, key: 'end' });
  return happenings.sort((one, other) => one.at - other.at);
}

export function growTree(allRuns: Run[]): Branch {
  const lists = new Map(allRuns.map((run) => [run, happeningsOf(run)]));
  const listOf = (run: Run) => lists.get(run) as Happening[];

  function grow(runs: Run[], start: number, told: Set<string>): Branch {
    const list = listOf(runs[0]);
    let end = start;
    while (end < list.length && runs.every((run) => listOf(run)[end].key === list[end].key)) end++;
    const takenBy = (run: Run) => run.departures.filter(({ at }) => at <= (listOf(run)[end - 1]?.at ?? -1));
    const isShared = ({ text }: Departure) => runs.every((run) => takenBy(run).some((other) => other.text === text));
    const departures = takenBy(runs[0]).filter((departure) => !told.has(departure.text) && isShared(departure));
    // Runs that are alike to their ends can still differ in their status or their error.
    const groups = new Map<unknown, Run[]>();
    for (const run of runs.length > 1 ? runs : []) {
      const key = listOf(run)[end]?.key ?? run;
      groups.set(key, [...(groups.get(key) ?? []), run]);
    }
    const nowTold = new Set([...told, ...departures.map(({ text }) => text)]);
    const forks = [...groups.values()].map((group) => grow(group, end, nowTold));
    return { runs, happenings: list.slice(start, end), departures, forks };
  }
  return grow(allRuns, 0, new Set());
}

export function depthOf({ forks }: Branch): number {
  return 1 + Math.max(0, ...forks.map(depthOf));
}
