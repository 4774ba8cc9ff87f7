/**
 * Shares the time among the tests: first each to one departure, then deeper. No process is kept between rounds. Each
 * walks to its tests again, and searches them anew; the few orders of a smaller search are soon run a second time.
 */
import { type Searched, SUBTEST_MARK } from '../runners/records';
import type { Run } from './run';
import type { Test, Way } from './survey';
import { writeToken } from './token';

/** Milliseconds for starting a search, and for each of its orders beside the test's own. */
const START_COST = 15;
const ORDER_COST = 0.3;
/** The first deep round is short, so that the many small searches finish and leave their time to the large. */
const SHORT_ROUND = 0.15;
const LEAST_SHARE = 100;

interface Round {
  weights: Map<Test, number>;
  milliseconds: number;
  upTo: number;
  near?: string;
}

const sum = (numbers: Iterable<number>) => [...numbers].reduce((total, number) => total + number, 0);
const evenly = (tests: Test[]) => new Map(tests.map((test) => [test, 1]));
const costOfOneDeparture = (test: Test) => START_COST + (test.alternatives + 1) * (test.milliseconds + ORDER_COST);

export class Rounds {
  readonly #run: Run;
  readonly #tests: Test[];
  readonly #all: Map<string, Test>;
  /** Those that more time would not help. */
  readonly #closed = new Set<Test>();

  /** Those whose search has found a failure, if only of a subtest. */
  readonly #failed = new Set<Test>();

  /** `all` also has the tests that are not to be searched. */
  constructor(run: Run, tests: Test[], all: Test[]) {
    this.#run = run;
    this.#tests = tests;
    this.#all = new Map(all.map((test) => [test.id, test]));
  }

  get #open(): Test[] {
    return this.#tests.filter(
      (test) => test.report.verdict === 'pass' && !test.report.complete && !this.#closed.has(test),
    );
  }

  #take(test: Test, { problem, report, failure }: Searched): void {
    if (problem) {
      const error = problem.replace(/^rondo: /, '').trimEnd();
      Object.assign(test.report, { verdict: 'unsupported', error, cause: 'It passes in the default order.' });
    }
    if (!report) return;
    if (report.runs >= test.report.runs) test.report.runs = report.runs;
    test.report.completeUpTo = Math.max(test.report.completeUpTo, report.completeUpTo);
    test.report.complete = report.complete;
    if (report.leftAlone?.length) test.report.leftAlone = report.leftAlone;
    if (report.stopped === 'finished' || failure) this.#closed.add(test);
    if (!failure) return;
    // The walk has met the same error after the test's end, and has blamed what was running then.
    if (failure.kind === 'always') {
      this.#take(test, { problem: `it cannot be cut off at its end:\n${failure.error}` });
      return;
    }
    this.#failed.add(test);
    const [, subtest, error = failure.error] =
      new RegExp(`^${SUBTEST_MARK}(\\w+)\n(.*)`, 's').exec(failure.error) ?? [];
    const blamed = (this.#all.get(subtest) ?? test).report;
    test.report.complete &&= blamed === test.report;
    if (blamed.verdict !== 'pass') return;
    const replay = writeToken(test, failure.replay);
    Object.assign(blamed, { verdict: failure.kind, error: error.trimEnd(), cause: failure.cause.trimEnd(), replay });
  }

  /** Each job gets a stretch of the tests, so that few walks go the same way. */
  #split(weights: Map<Test, number>): Test[][] {
    const { jobs } = this.#run.options;
    const share = sum(weights.values()) / jobs;
    let before = 0;
    const lanes = Map.groupBy(weights.keys(), (test) => {
      const weight = weights.get(test) as number;
      before += weight;
      return Math.floor((before - weight / 2) / share);
    });
    return [...lanes.values()];
  }

  async #play({ weights, milliseconds, upTo, near }: Round): Promise<void> {
    const run = this.#run;
    const weightOf = (tests: Test[]) => sum(tests.map((test) => weights.get(test) as number));
    const lanes = this.#split(weights);
    const reserve = run.millisecondsLeft - milliseconds;
    const follow = async (lane: Test[]) => {
      const ways: [Way, Test[]][] = [...Map.groupBy(lane, (test) => test.way)];
      for (const [at, [way, tests]] of ways.entries()) {
        if (run.stopped) return;
        const rest = ways.slice(at);
        const free = run.millisecondsLeft - reserve - sum(rest.map(([each]) => each.milliseconds));
        const share = Math.max(1, (free * weightOf(tests)) / weightOf(rest.flatMap(([, each]) => each)));
        const search = {
          weights: Object.fromEntries(tests.map((test) => [test.id, weights.get(test) as number])),
          milliseconds: run.options.budget ? share : 0,
          jobs: Math.max(1, Math.round((run.options.jobs * weightOf(lane)) / sum(weights.values()))),
          ...{ runs: run.options.runs, upTo, near },
        };
        const unseen = new Set(tests);
        await run.walk({ ...way, search }, (record) => {
          const test = record.type === 'search' && tests.find(({ id }) => id === record.id);
          if (!test) return;
          unseen.delete(test);
          this.#take(test, record as Searched);
        });
        for (const test of run.stopped ? [] : unseen) {
          this.#take(test, { problem: 'a second run of its file did not get as far as this test.' });
        }
      }
    };
    await Promise.all(lanes.map(follow));
  }

  /** Tries the order of an old failure, and then those around it. */
  async searchNear(test: Test, near: string): Promise<void> {
    const milliseconds = this.#run.millisecondsLeft / (this.#open.length > 1 ? 3 : 1);
    if (this.#open.includes(test)) await this.#play({ weights: new Map([[test, 1]]), milliseconds, upTo: 0, near });
    this.#closed.add(test);
  }

  /** Whether the test and its subtests pass, in more than the default order if they have more. */
  hasCleared(test: Test): boolean {
    const { verdict, complete, runs } = test.report;
    return verdict === 'pass' && (complete || runs > 1) && !this.#failed.has(test);
  }

  /** The cheapest go first, so that a few large tests do not keep many small ones from their turn. */
  async #searchOneDeparture(): Promise<void> {
    const run = this.#run;
    const byCost = this.#open.sort((one, other) => costOfOneDeparture(one) - costOfOneDeparture(other));
    let room = (run.millisecondsLeft * run.options.jobs) / 2;
    const cheap = new Set(byCost.filter((test) => (room -= costOfOneDeparture(test)) > 0));
    for (const [isWanted, part] of [
      [(test: Test) => cheap.has(test), 1],
      [() => true, 0.75],
    ] as const) {
      const tests = this.#open.filter((test) => test.report.completeUpTo < 1 && isWanted(test));
      const weights = new Map(tests.map((test) => [test, costOfOneDeparture(test)]));
      await this.#play({ weights, milliseconds: run.millisecondsLeft * part, upTo: 1 });
    }
  }

  /** If the time is too short for all, it goes to those that have been searched least deeply and have most choices. */
  async #searchDeeper(part: number, lastShare: number): Promise<number> {
    const run = this.#run;
    const open = this.#open;
    const milliseconds = run.millisecondsLeft * part;
    const walking = sum([...new Set(open.map(({ way }) => way))].map((way) => way.milliseconds));
    const free = milliseconds * run.options.jobs - walking;
    const share = Math.max(free / open.length, part === 1 ? LEAST_SHARE : 0);
    // A search that has no more time than the last would only repeat it.
    if (share < LEAST_SHARE || share <= lastShare) return lastShare;
    const byNeed = open.toSorted(
      (one, other) => one.report.completeUpTo - other.report.completeUpTo || other.alternatives - one.alternatives,
    );
    const chosen = new Set(byNeed.slice(0, Math.max(0, Math.round(free / share))));
    await this.#play({ weights: evenly(open.filter((test) => chosen.has(test))), milliseconds, upTo: 0 });
    return share;
  }

  async searchAll(): Promise<void> {
    const run = this.#run;
    if (run.options.runs)
      return this.#play({ weights: evenly(this.#open), milliseconds: run.millisecondsLeft, upTo: 0 });
    await this.#searchOneDeparture();
    let share = await this.#searchDeeper(SHORT_ROUND, 0);
    for (let last = -1; share > last && !run.stopped && this.#open.length > 0; ) {
      last = share;
      share = await this.#searchDeeper(1, last);
    }
  }
}
