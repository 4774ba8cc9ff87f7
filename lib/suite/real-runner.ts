/** A test that fails in the default order is the project's fault only if it also fails on Node. */
import { kindOf, readText } from '../base/files';
import { type RealRun, RUNNERS } from '../runners/runner';
import { NO_NODE } from './helper';
import type { Run } from './run';
import { hasFailed, OUTSIDE, type Test } from './survey';
import { clearTimeout, gather, kill, process, setTimeout, spawn } from './system';

const LEAST_MILLISECONDS = 15000;
const WITHOUT_BUDGET = 120000;

let reports = 0;

interface Outcome {
  status?: number | null;
  output: string;
  problem?: string;
}

function runNode(run: Run, { args, env }: RealRun): Promise<Outcome> {
  // With CI set, no runner writes a snapshot.
  const child = spawn('node', [...run.project.nodeArgs, ...args], {
    stdio: ['ignore', 'pipe', 'ignore'],
    env: { ...process.env, ...env, CI: '1' },
  });
  return new Promise((resolve) => {
    child.on('error', () => resolve({ output: '', problem: NO_NODE }));
    if (!child.pid) return;
    const output = gather(child.stdio[1]);
    const timer = setTimeout(
      () => kill(child.pid),
      Math.max(LEAST_MILLISECONDS, run.options.budget / 4 || WITHOUT_BUDGET),
    );
    run.whenInterrupted.then(() => kill(child.pid));
    child.on('close', (status) => {
      clearTimeout(timer);
      resolve({ status, output: output(), problem: status === null ? 'the run on Node did not end' : undefined });
    });
  });
}

/** `tests` are those of one file, and of one unit. */
export async function askNode(run: Run, tests: Test[]): Promise<void> {
  const [{ file, way }] = tests;
  const titles = tests.filter(({ isRefused }) => isRefused).map(({ titles }) => titles.at(-1) as string);
  const files = way.skip.filter((each) => each !== file && kindOf(each));
  const reportFile = `${run.folder}/report-${++reports}`;
  const real = RUNNERS[run.project.runner]().onNode(run.project, { ...way.unit, file }, { titles, files }, reportFile);
  const outcome: Outcome =
    real && file && !titles.includes(OUTSIDE) && !run.stopped
      ? await runNode(run, real)
      : { output: '', problem: 'it was not run there' };
  const report = kindOf(reportFile) ? readText(reportFile) : outcome.output;
  const passed = (test: Test) => report !== '' && Boolean(real?.passed(test, report));
  const failed = tests.filter(hasFailed);
  // A runner can also fail a run in which each test passes, for an error that nothing has caught.
  const isExplained = tests.some(
    (test) => test.titles[0] !== OUTSIDE && test.report.verdict !== 'skipped' && !test.isRefused && !passed(test),
  );
  for (const test of failed) {
    const passes = outcome.status === 0 || (isExplained && test.titles[0] !== OUTSIDE && passed(test));
    if (passes) test.report.verdict = 'unsupported';
    test.report.cause = passes
      ? 'It passes on Node, so this is a fault of rondo, or of an order that Node seldom takes.'
      : outcome.problem
        ? `It fails in the default order. Whether it does on Node is not known: ${outcome.problem}.`
        : 'It fails in the default order, and on Node.';
  }
}
