/** `rondo test`, and `rondo merge` of its reports. This runs for real; the tests run in the processes that it starts. */
import { kindOf } from '../base/files';
import type { Program } from '../base/host';
import { isUnder, RUNNERS, type Unit } from '../runners/runner';
import { isWanted } from '../runners/selection';
import { applyBaseline, readBaseline, updateBaseline } from './baseline';
import { exploreSuite, findTest } from './explore';
import { type Helper, startHelper } from './helper';
import type { Options } from './options';
import { findRoot, openProject } from './project';
import { replay } from './replay';
import { judge, merge, type Report, toJson } from './report';
import { writeJunit } from './report-junit';
import { writeText } from './report-text';
import { Run } from './run';
import { surveyUnit } from './survey';
import { fs, killAll, Problem, path, process, save } from './system';
import { readToken } from './token';

const loop = binding('loop');

const CUT_SHORT = 3;
const INTERRUPTED = 130;

/** Why a run without a failure is still no pass. */
function uncheckedIn({ tests, stopped, filesNotRun, shards }: Report): string | undefined {
  if (stopped === 'missing shards') return 'some shards are missing.';
  if (filesNotRun.length > 0) return 'not every test had run once when the time was up. Raise --budget.';
  const hasRun = tests.some(({ verdict }) => verdict !== 'skipped' && verdict !== 'unsupported');
  return hasRun || shards > 1 ? undefined : 'no test was run.';
}

function publish(options: Options, make: () => Report | Promise<Report>): Promise<number> {
  const { baseline, junit } = options;
  let known = baseline && (kindOf(baseline) || !options.updateBaseline) ? readBaseline(baseline) : [];
  return Promise.resolve(make()).then((report) => {
    const isInterrupted = report.stopped === 'interrupted';
    if (baseline && options.updateBaseline && !isInterrupted) known = updateBaseline(baseline, known, report);
    if (baseline) applyBaseline(known, report);
    judge(report);
    const written = loop.write(1, options.json ? toJson(report, 'tests') : writeText(report, options.colours));
    if (written < 0) throw new Problem('cannot write the report to standard output.');
    if (junit) save(junit, writeJunit(report));
    if (report.failed) return 1;
    if (isInterrupted) return INTERRUPTED;
    const unchecked = uncheckedIn(report);
    if (unchecked) throw new Problem(unchecked);
    return options.requireComplete && !report.complete ? CUT_SHORT : 0;
  });
}

async function replayIn(run: Run, units: Unit[], text: string): Promise<number> {
  const token = readToken(text);
  const tests = [];
  for (const unit of units.filter(({ file = token.file }) => file === token.file)) {
    tests.push(...(await surveyUnit(run, unit)).tests.values());
  }
  if (run.stopped) return INTERRUPTED;
  // The test may have been found by a path that was given then, and not now.
  if (!tests.some(({ id }) => id === token.id) && run.project.paths.length === 0) {
    run.project.paths.push(token.file);
    return replayIn(run, units.length > 0 ? units : [{}], text);
  }
  const test = findTest(tests, token);
  if (run.options.repro === undefined) return replay(run, test);
  return require<typeof import('./repro-test')>('./repro-test').writeRepro(run, test, tests);
}

async function test(options: Options): Promise<number> {
  isWanted({ file: '', titles: [] }, options.pattern);
  if (options.since !== undefined) readToken(options.since);
  const token = options.replay === undefined ? undefined : readToken(options.replay);
  const tokenFile = token && path.resolve(findRoot(), token.file);
  if (tokenFile && !kindOf(tokenFile)) throw new Problem(`the token's file ${token.file} is not in ${findRoot()}.`);
  const project = openProject(options.paths, options.runner);
  const runner = RUNNERS[project.runner]();
  if (token && !runner.sharesProcess) project.paths = [token.file];

  const { tmpdir } = require<{ tmpdir(): string }>('../node/os');
  const folder = require<typeof import('../base/files')>('../base/files').realPath(
    fs.mkdtempSync(`${tmpdir()}/rondo-test-`),
  );
  const run = new Run(options, project, folder);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => run.stop('interrupted'));
  const scratch = runner.scratch?.filter((each) => !kindOf(each)) ?? [];
  let helper: Helper | undefined;
  try {
    const find = async () => {
      const found =
        runner.units?.(project) ??
        (await Promise.race([(helper = startHelper(project, folder)).units, run.whenStopped]));
      if (!found) throw new Problem(`${project.runner} had not started when the run was stopped.`);
      const units = found.filter(({ file }) => file === undefined || isUnder(file, project.paths));
      const nameOf = (unit: Unit) => `${unit.project} ${unit.file}`;
      units.sort((one, other) => (nameOf(one) < nameOf(other) ? -1 : 1));
      if (units.length > 0 || token) return units;
      throw new Problem(`${project.runner} finds no test file in ${project.paths.join(', ') || project.root}.`);
    };
    if (options.replay !== undefined) return await replayIn(run, await find(), options.replay);
    return await publish(options, async () => exploreSuite(run, await find()));
  } finally {
    await helper?.close();
    killAll();
    for (const each of [folder, ...scratch]) fs.rmSync(each, { recursive: true, force: true });
  }
}

/** The main script. Its one argument is the Options, as JSON. */
export async function start(program: Program): Promise<void> {
  require('../node/host');
  const options: Options = JSON.parse(program.args[0]);
  // The command moves into the project's folder.
  for (const key of ['baseline', 'junit', 'har', 'repro'] as const) options[key] &&= path.resolve(options[key]);
  try {
    loop.stop(await (options.isMerge ? publish(options, () => merge(options.paths)) : test(options)));
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    loop.refuse(error.message);
  }
}
