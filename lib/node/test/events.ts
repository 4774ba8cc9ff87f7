/** What reporters are told. https://nodejs.org/api/test.html#class-testsstream */

export type Failure = Error & { code: string; failureType: string; cause: unknown };

export interface EventData {
  name: string;
  nesting: number;
  testNumber?: number;
  classname?: string;
  file?: string;
  entryFile?: string;
  line?: number;
  column?: number;
  skip?: boolean | string;
  todo?: boolean | string;
  expectFailure?: boolean | string;
  details?: { duration_ms: number; type: string; passed?: boolean; error?: Failure };
  count?: number;
  message?: string;
  success?: boolean;
  tests?: EventData[];
}

export interface TestEvent {
  type: string;
  data: EventData;
}

/** Gets each event, and then null. */
export type Send = (event: TestEvent | null) => void;

export const isFailure = (error: unknown): error is Failure => (error as Failure)?.code === 'ERR_TEST_FAILURE';

export function failure(failureType: string, cause: unknown): Failure {
  const given = (cause as Error | undefined)?.message ?? cause;
  const message =
    typeof given === 'string' ? given : require<typeof import('../../base/errors')>('../../base/errors').show(given);
  return Object.assign(new Error(message), { code: 'ERR_TEST_FAILURE', failureType, cause });
}

const CANCELLATIONS = ['cancelledByParent', 'testTimeoutFailure', 'testAborted'];

/** The totals of a run, from its results. */
export class Tally {
  readonly counts = { tests: 0, failed: 0, passed: 0, cancelled: 0, skipped: 0, todo: 0, topLevel: 0, suites: 0 };
  success = true;

  add({ nesting, skip, todo, details }: EventData): void {
    const { counts } = this;
    const error = details?.error;
    if (nesting === 0) counts.topLevel++;
    if (error && todo === undefined && skip === undefined) this.success = false;
    if (details?.type === 'suite') return void counts.suites++;
    counts.tests++;
    if (skip !== undefined) counts.skipped++;
    else if (todo !== undefined) counts.todo++;
    else counts[!error ? 'passed' : CANCELLATIONS.includes(error.failureType) ? 'cancelled' : 'failed']++;
  }

  lines(duration_ms: number): string[] {
    const { tests, suites, passed: pass, failed: fail, cancelled, skipped, todo } = this.counts;
    const totals = { tests, suites, pass, fail, cancelled, skipped, todo, duration_ms };
    return Object.entries(totals).map((total) => total.join(' '));
  }
}

export const isTotal = (message = '') =>
  /^(?:tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) \S+$/.test(message);
