/**
 * Runs each test in the default order, which also tells how much there is to search. A test that ends the process is
 * left out of later walks. Mocha and tape share one process among all files, so one walk has them all.
 */
import { type Stop, SUBTEST_MARK, type WalkRecord } from '../runners/records';
import type { Identity, Unit } from '../runners/runner';
import type { TestReport } from './report';
import type { Run, Walk } from './run';
import { now } from './system';

export const OUTSIDE = '(outside any test)';

/** How to get to a test again. */
export interface Way extends Walk {
  /** What a walk takes without any search. */
  milliseconds: number;
}

export interface Test extends Identity {
  id: string;
  parent?: string;
  way: Way;
  report: TestReport;
  /** Of the default order: the orders that are one departure away, and its processor time. */
  alternatives: number;
  milliseconds: number;
  /** The simulation has refused it, so it is not to be run for real either. */
  isRefused?: boolean;
}

export interface Survey {
  unit: Unit;
  tests: Map<string, Test>;
  notes: Set<string>;
  /** The time ran out before its end. */
  isCut: boolean;
}

export const hasFailed = ({ report }: Test): boolean => report.verdict === 'always';

function addTest(survey: Survey, way: Way, id: string, { file, titles }: Identity, parent?: string): Test {
  const name = titles.join(' > ');
  const report = { file, name, project: way.unit.project, verdict: 'pass', complete: false, runs: 1, completeUpTo: 0 };
  const test = { id, file, titles, parent, way, report, alternatives: 0, milliseconds: 0 };
  survey.tests.set(id, test);
  return test;
}

function blame(test: Test, error: string, isRondos: boolean): void {
  const verdict = isRondos ? 'unsupported' : 'always';
  Object.assign(test.report, { verdict, error: error.replace(/^rondo: /, '').trimEnd(), complete: false });
}

/** One walk. Returns whether another, with more left out, would get further. */
async function attempt(run: Run, survey: Survey, way: Way, isCareful: boolean): Promise<boolean> {
  const open = new Map<string, Identity & { parent?: string }>();
  let file: string | undefined;
  let isDone = false;
  let stop: Stop | undefined;
  let hasFailure = false;
  const close = (id: string) => {
    const begun = open.get(id) as Identity & { parent?: string };
    open.delete(id);
    return addTest(survey, way, id, begun, begun.parent);
  };
  const fault = (place = way.unit.file ?? '', error: string, isRondos: boolean) => {
    const known = survey.tests.get(place);
    hasFailure = true;
    const test = known ?? addTest(survey, way, place, { file: place, titles: [OUTSIDE] });
    if (!known) blame(test, error, isRondos);
    test.isRefused ||= isRondos;
  };
  const leaveOut = (id: string, error: string, isRondos: boolean) => {
    const test = close(id);
    blame(test, error, isRondos);
    test.isRefused = isRondos;
    way.skip.push(id);
  };
  const hear = (record: WalkRecord) => {
    if (record.type === 'begin' && !way.skip.includes(record.id)) open.set(record.id, record);
    else if (record.type === 'file') file = record.file;
    else if (record.type === 'note') survey.notes.add(record.text);
    else if (record.type === 'done') isDone = true;
    else if (record.type === 'stop') stop = record;
    else if (record.type === 'fault') fault(record.file ?? file, record.error, record.isRondos);
    else if (record.type === 'trial')
      leaveOut(record.id, record.problem ?? (record.failure?.error as string), !!record.problem);
    else if (record.type === 'end') {
      const { id, state, error, alternatives, milliseconds } = record;
      const test = Object.assign(close(id), { alternatives, milliseconds });
      hasFailure ||= error !== undefined;
      if (state === 'skipped') Object.assign(test.report, { verdict: 'skipped', runs: 0 });
      // A subtest's failure is reported under its own name, and leaves no sound order to depart from.
      else if (error?.startsWith(SUBTEST_MARK)) blame(test, 'A subtest fails in the default order.', true);
      else if (error !== undefined) blame(test, error, (test.isRefused = state === 'unsupported'));
      else test.report.complete = alternatives === 0;
    }
  };

  const started = now();
  const crash = await run.walk({ ...way, isCareful }, hear);
  way.milliseconds = now() - started;
  survey.isCut = !stop && run.stopped !== undefined;
  if (survey.isCut) return false;
  const isRondos = !stop || stop.isRondos;
  const error = stop
    ? stop.failure || (stop.exits ? `The process ended with status ${stop.status}.` : 'It never ends.')
    : (crash as string);
  const innermost = [...open.keys()].at(-1);
  if (innermost) {
    leaveOut(innermost, error, isRondos);
    return true;
  }
  if (isDone && !isRondos && (stop?.status === 0 || hasFailure)) return false;
  fault(file, error, isRondos);
  if (file === undefined || way.skip.includes(file)) return false;
  way.skip.push(file);
  return true;
}

async function surveyIn(run: Run, unit: Unit, isReal: boolean): Promise<Survey> {
  const survey: Survey = { unit, tests: new Map(), notes: new Set(), isCut: true };
  const way: Way = { unit, isReal, skip: [], milliseconds: 0 };
  // After two tests that end the process, there are likely more, and starting over for each would take too long.
  for (let attempts = 0; !run.stopped && (await attempt(run, survey, way, attempts > 1)); attempts++);
  return survey;
}

/** A test that fails in a stand-in for its environment is taken from the real one, if it passes there. */
export async function surveyUnit(run: Run, unit: Unit): Promise<Survey> {
  const survey = await surveyIn(run, unit, false);
  const isDoubtful = (test: Test) => hasFailed(test) || test.report.error?.includes(' is not implemented in rondo');
  if (!unit.hasStandIn || ![...survey.tests.values()].some(isDoubtful)) return survey;
  const real = await surveyIn(run, unit, true);
  const file = unit.file as string;
  if (real.isCut || (real.tests.has(file) && real.tests.size === 1)) return survey;
  if (survey.tests.has(file)) return real;
  for (const [id, test] of real.tests) {
    const first = survey.tests.get(id);
    if (first && isDoubtful(first) && test.report.verdict === 'pass') survey.tests.set(id, test);
  }
  return survey;
}
