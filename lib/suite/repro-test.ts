/** `rondo test --repro` and `--confirm`: a test's failing order, under the project's own runner on Node. */
import { kindOf, readText } from '../base/files';
import { Journal } from '../repro/journal';
import { isShownIn, readFailure } from '../repro/likeness';
import { lettersOf } from '../runners/real-runs';
import { type RealRun, RUNNERS } from '../runners/runner';
import {
  cannotExport,
  checkOutput,
  confirmation,
  escapeShell,
  execute,
  exportJournal,
  remarkIn,
  specifierOf,
} from './proof';
import { replayQuietly } from './replay';
import type { Run } from './run';
import type { Test } from './survey';
import { path, process } from './system';

const MILLISECONDS_TO_RUN = 120000;
const MILLISECONDS_TO_HANG = 5000;
/** The preload must be in the thread that runs the test, and that must be a process's main one. */
const IN_MAIN_THREAD: Record<string, string[]> = {
  vitest: ['--pool=forks'],
  jest: ['--runInBand'],
  ava: ['--no-worker-threads'],
};
const FOR_PROGRAMS =
  /^--(json|tap|outputFile=.*|(test-)?reporter=.*|no-cache|ci|coverage.*=false|.*fsModuleCache=false|watch(All)?=false|allowOnly)$/;

let attempts = 0;

/** Each runner has its own words for a test that does not end. */
const timesOut = (text: string) => /\btime(d )?out\b|never resolved|still pending|has already resolved/i.test(text);

function isHang(text: string): boolean {
  const failure = readFailure(text);
  return !failure || (!failure.place && timesOut(failure.lines[0]));
}

/** `all` are the tests of its unit, of which those that the simulation has refused are not to run for real. */
async function exportTest(run: Run, test: Test, all: Test[], token: string, output?: string) {
  const { project, folder, options } = run;
  if (options.har) throw cannotExport('on Node the requests would go out, and not to the recording of --har');
  const stem = `${folder}/proof-${++attempts}`;
  const { file, way } = test;
  const titles = all
    .filter((each) => each.isRefused && each.file === file)
    .map(({ titles }) => titles.at(-1) as string);
  const files = way.skip.filter((each) => each !== file && kindOf(each));
  const real = RUNNERS[project.runner]().onNode(project, { ...way.unit, file }, { titles, files }, stem);
  if (!real) throw cannotExport(`${project.runner} cannot leave out the tests of ${file} that the simulation refuses`);
  const stop = await replayQuietly(run, test, ['--replay', token, '--journal', `${stem}.journal`]);
  const journal = new Journal(readText(`${stem}.journal`));
  // Node's own runner waits for ever by default.
  const needsLimit = project.runner === 'node' && isHang(stop.failure);
  const limit = needsLimit ? [`--test-timeout=${journal.duration + MILLISECONDS_TO_HANG}`] : [];
  const args = [...project.nodeArgs, ...limit, ...real.args, ...(IN_MAIN_THREAD[project.runner] ?? [])];
  const preload = output ?? `${stem}.order.cjs`;
  const requirement = (specifier: string) =>
    `--require ${/^[\w./-]+$/.test(specifier) ? specifier : JSON.stringify(specifier)}`;
  const words = args.filter((word) => !FOR_PROGRAMS.test(word) && !word.includes(stem));
  const shown = ['node', ...words.map((word) => word.replace(`${project.root}/`, ''))].map(escapeShell).join(' ');
  const command = `NODE_OPTIONS=${escapeShell(requirement(specifierOf(preload)))} ${shown}`;
  exportJournal(journal, preload, { token, command, isTest: true });
  if (journal.begin === 0) throw cannotExport(`the replay did not get as far as the test: ${stop.failure.trim()}`);
  // With CI set, no runner writes a snapshot.
  const env = { ...real.env, CI: '1', NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} ${requirement(preload)}` };
  return { stop, journal, command, real: { ...real, args, env } satisfies RealRun, reportFile: stem };
}

export async function writeRepro(run: Run, test: Test, all: Test[]): Promise<number> {
  const { repro, replay } = run.options as { repro: string; replay: string };
  checkOutput(repro);
  const { command, stop } = await exportTest(run, test, all, replay, repro);
  const note = stop.status === 0 && stop.exits ? ' The test passes in that order.' : '';
  binding('loop').write(
    1,
    `Wrote ${path.relative('.', repro)}.${note} Run it in the project's folder with:\n  ${command}\n`,
  );
  return 0;
}

interface JsonResult {
  title: string;
  failureMessages?: string[];
}

/** What the runner's report, in Jest's JSON or in TAP, says of this test's failure. */
function complaintIn(report: string, { titles }: Test): string {
  const title = titles.at(-1) as string;
  if (report.startsWith('{')) {
    const files: { assertionResults: JsonResult[] }[] = JSON.parse(report).testResults;
    const results = files.flatMap((file) => file.assertionResults).filter((each) => each.title === title);
    return results.flatMap(({ failureMessages = [] }) => failureMessages).join('\n');
  }
  const isIts = (part: string) => lettersOf(part.split('\n', 1)[0]).endsWith(lettersOf(title));
  // Node writes a message of one line as a string's literal.
  const tap = report.replace(/^ *error: ['"`].*/gm, (line) => line.replace(/\\([\\'"`])/g, '$1'));
  const parts = tap.split(/^(?= *(?:not )?ok \d)/m).filter((part) => /^ *not ok/.test(part) && isIts(part));
  // tape numbers assertions, and names its tests in comments.
  return (parts.length > 0 ? parts : tap.split(/^# /m).filter(isIts)).join('\n');
}

async function findDoubt(run: Run, test: Test, all: Test[]): Promise<string | undefined> {
  const { stop, journal, real, reportFile } = await exportTest(run, test, all, test.report.replay as string);
  const { status, stdout, stderr } = await execute('node', real.args, MILLISECONDS_TO_RUN, real.env);
  const report = kindOf(reportFile) ? readText(reportFile) : stdout;
  const remark = remarkIn(`${stderr}\n${stdout}`);
  if (status === null) return `the run did not end${remark}`;
  if (status === 0) return `it passed${remark}`;
  // An error that nothing has caught may be no test's.
  const complaint = complaintIn(report, test) || stderr;
  const failure = readFailure(stop.failure);
  const isSame =
    failure && !isHang(stop.failure) ? isShownIn(complaint, failure, journal.randomNames) : timesOut(complaint);
  if (isSame) return undefined;
  if (report !== '' && real.passed(test, report)) return `it passed${remark}`;
  return `it failed in another way${readFailure(complaint)?.lines[0].replace(/^/, ', with ') ?? ''}${remark}`;
}

/** One at a time, since tests that run for real may share ports and files. */
export async function confirmFailures(run: Run, tests: Test[], all: Test[]): Promise<void> {
  for (const test of tests) {
    const { verdict, replay } = test.report;
    if (!replay || verdict === 'unsupported' || run.stopped === 'interrupted') continue;
    const unit = all.filter(({ way }) => way.unit.index === test.way.unit.index);
    const stopped = run.whenInterrupted.then(() => 'not confirmed: the attempt was cut short');
    test.report.confirmation = await Promise.race([confirmation(() => findDoubt(run, test, unit)), stopped]);
  }
}
