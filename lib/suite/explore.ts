/** From a project's units to the report: every default order, and then the searches. */
import { isUnder, type Unit } from '../runners/runner';
import { isWanted } from '../runners/selection';
import { askNode } from './real-runner';
import type { Report } from './report';
import { count, fromRoot, summaryOf } from './report-text';
import { Rounds } from './rounds';
import type { Run } from './run';
import { hasFailed, OUTSIDE, type Survey, surveyUnit, type Test } from './survey';
import { clearTimeout, inParallel, now, Problem, path, process } from './system';
import { readToken, type TestToken, writeToken } from './token';

const loop = binding('loop');
const native = binding('reports');

export function findTest(tests: Iterable<Test>, { file, id }: TestToken): Test {
  const all = [...tests];
  const found = all.find((test) => test.id === id);
  if (found) return found;
  const fault = all.find((test) => test.titles[0] === OUTSIDE)?.report.error;
  throw new Problem(
    fault
      ? `${file} did not get as far as the token's test:\n${fault}`
      : `${file} no longer has the token's test. Was it renamed?`,
  );
}

function describeRun({ options, project, stopped }: Run, surveys: Survey[], tests: Test[]): Report {
  const { runner, major, paths } = project;
  const words = [
    ...(options.runner ? ['--runner', options.runner] : []),
    ...options.allowRun.flatMap((name) => ['--allow-run', name]),
    ...(options.har ? ['--har', path.relative(project.root, options.har)] : []),
    ...(surveys[0]?.unit.file ? [] : paths.map((each) => each || '.')),
  ];
  const isCut = tests.some(({ report }) => report.verdict === 'pass' && !report.complete);
  return {
    format: 1,
    runner: major ? `${runner} ${major}` : 'node:test',
    failed: false,
    complete: false,
    stopped:
      stopped === 'interrupted'
        ? stopped
        : !isCut && !surveys.some((each) => each.isCut)
          ? 'finished'
          : (stopped ?? (options.runs ? 'runs' : 'budget')),
    arguments: words.map((word) => ` ${native.escapeShell(word)}`).join(''),
    bounds: options.bounds,
    boundsText: options.boundsText,
    shard: options.shard,
    shards: options.shards,
    notes: [...new Set(surveys.flatMap(({ notes }) => [...notes]))],
    filesNotRun: surveys.filter((survey) => survey.isCut).map(({ unit }) => unit.file ?? '.'),
    tests: tests.map(({ report }) => ({ ...report, error: report.error && fromRoot(report.error, project.root) })),
  };
}

/** Until the result is called. */
function showProgress(run: Run, describe: () => string): () => void {
  if (!run.options.progress) return () => {};
  const show = () => {
    const line = `${((now() - run.started) / 1000).toFixed(1)} s: ${describe()}`;
    loop.write(2, `\r\x1b[K${line.slice(0, (process.stderr.columns || 80) - 1)}`);
  };
  const timer = binding('timers').setInterval(show, 200);
  return () => {
    clearTimeout(timer);
    loop.write(2, '\r\x1b[K');
  };
}

export async function exploreSuite(run: Run, everyUnit: Unit[]): Promise<Report> {
  const { options, project } = run;
  const { shard, shards, jobs } = options;
  // With enough files, a shard need not even load the others.
  const splitsFiles = shards > 1 && everyUnit.length >= 4 * shards;
  const units = everyUnit.filter((_, at) => !splitsFiles || at % shards === shard - 1);
  const surveys = units.map((unit): Survey => ({ unit, tests: new Map(), notes: new Set(), isCut: true }));
  const all = () => surveys.flatMap((survey) => [...survey.tests.values()]);
  const isOurs = (test: Test) =>
    splitsFiles ||
    Number.parseInt(test.id.replace(/\W/g, '').slice(-6), 36) % shards === shard - 1 ||
    (shard === 1 && !test.id);
  const isChosen = (test: Test) =>
    test.titles[0] === OUTSIDE || (isUnder(test.file, project.paths) && isWanted(test, options.pattern));
  let tests: Test[] | undefined;
  const endProgress = showProgress(run, () =>
    tests
      ? summaryOf(describeRun(run, surveys, tests))
      : `default orders: ${surveys.filter(({ isCut }) => !isCut).length} of ${count(surveys.length, 'file')}, ${count(all().length, 'test')}`,
  );
  try {
    await inParallel([...units.keys()], jobs, async (at) => {
      surveys[at] = await surveyUnit(run, units[at]);
    });
    // It is in no file, so the configuration is at fault, or what that loads.
    const [fault, ...others] = all();
    if (fault?.file === '' && others.length === 0)
      throw new Problem(`${project.runner} did not start:\n${fault.report.error}`);
    if (!run.stopped && !splitsFiles && !all().some(isChosen)) {
      throw new Problem(
        options.pattern === undefined ? 'the test files hold no test.' : `no test's name matches ${options.pattern}.`,
      );
    }
    const token = options.since === undefined || run.stopped ? undefined : readToken(options.since);
    const isElsewhere = splitsFiles && !units.some(({ file }) => file === token?.file);
    const found = token && !isElsewhere ? findTest(all(), token) : undefined;
    tests = all().filter((test) => (test === found || isChosen(test)) && isOurs(test));
    const old = tests.find((test) => test === found);
    const failed = tests.filter(hasFailed);
    for (const test of failed)
      if (test.titles[0] !== OUTSIDE) test.report.replay = writeToken(test, options.defaultOrder);
    const doubted = Map.groupBy(all(), (test) => `${test.way.unit.index} ${test.file}`);
    const checks = inParallel(
      [...doubted.values()].filter((file) => file.some((test) => failed.includes(test))),
      jobs,
      (file) => askNode(run, file),
    );
    const rounds = new Rounds(run, tests, all());
    if (token && old) await rounds.searchNear(old, token.order);
    if (options.runs !== 1) await rounds.searchAll();
    await checks;
    run.endSearch();
    if (options.confirm)
      await require<typeof import('./repro-test')>('./repro-test').confirmFailures(run, tests, all());
    const report = describeRun(run, surveys, tests);
    if (old) report.since = { file: old.file, name: old.report.name, gone: rounds.hasCleared(old) };
    return report;
  } finally {
    endProgress();
  }
}
