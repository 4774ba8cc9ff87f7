/** The report for people: the coverage first, and then the failures by kind. */
import { isFailure, type KnownFailure, type Report, type TestReport } from './report';

const { kinds, chances } = binding('reports');

const NOTES: Record<string, string> = {
  fetch: 'Tests replace fetch or XMLHttpRequest, whose answers came at once. With --network slow they may be late.',
  concurrent: 'Tests that the runner would overlap were run one at a time.',
};

const [BOLD, DIM, RED, GREEN, YELLOW] = [1, 2, 31, 32, 33];
const MOST_ERROR_LINES = 24;
const MOST_LISTED = 20;

type Paint = (text: string, ...styles: number[]) => string;

export const painter = (colours: boolean): Paint =>
  colours ? (text, ...styles) => `\x1b[${styles.join(';')}m${text}\x1b[0m` : (text) => text;

/** A test's own text must not steer the terminal. */
const printable = (text: string) => text.replace(/[\0-\x08\x0b-\x1f\x7f-\x9f]/g, '\ufffd');
const number = (value: number) => `${value}`.replace(/\B(?=(\d{3})+$)/g, ',');
export const count = (value: number, noun: string): string => `${number(value)} ${noun}${value === 1 ? '' : 's'}`;
const indent = (text: string) => printable(text).replace(/^(?=.)/gm, '  ');

/** Shortens the paths in an error. */
export const fromRoot = (text: string, root: string): string =>
  text
    .replaceAll(`file://${encodeURI(root)}/`, '')
    .replaceAll(` ${root}/`, ' ')
    .replaceAll(`(${root}/`, '(');

export const titleOf = ({ project, file, name }: KnownFailure | TestReport): string =>
  printable(`${project ? `[${project}] ` : ''}${file ? `${file} > ` : ''}${name}`).replaceAll('\n', ' ');

function cut(lines: string[], most: number): string[] {
  return lines.length > most ? [...lines.slice(0, most), `(and ${number(lines.length - most)} more)`] : lines;
}

export const hasOneOrder = (test: TestReport): boolean => test.verdict === 'pass' && test.complete && test.runs === 1;

export function coverageOf(test: TestReport): string {
  if (hasOneOrder(test)) return 'It has nothing to reorder.';
  if (test.complete) return `All orders pass, in ${count(test.runs, 'run')}.`;
  return `No failure in ${count(test.runs, 'order')}; complete up to ${count(test.completeUpTo, 'departure')}.`;
}

export function summaryOf({ tests }: Report): string {
  const passed = tests.filter((test) => test.verdict === 'pass' && !hasOneOrder(test));
  const parts = (pairs: [TestReport[], string, string?][]) =>
    pairs
      .filter(([some]) => some.length > 0)
      .map(([some, many, one = many]) => `${number(some.length)} ${some.length > 1 ? many : one}`);
  const having = (verdict: string) => tests.filter((test) => test.verdict === verdict);
  const depth = parts([
    [passed.filter(({ complete }) => complete), 'in every order'],
    [passed.filter((test) => !test.complete && test.completeUpTo > 0), 'up to 1 departure or more'],
    [
      passed.filter((test) => !test.complete && test.completeUpTo < 1),
      'in the default order but not up to 1 departure',
    ],
  ]);
  const shown = depth.length > 1 ? ` (${depth.join(', ')})` : depth.join('').replace(/^\S+/, '');
  const counts = parts([
    [tests.filter((test) => isFailure(test) && !test.accepted), 'fail', 'fails'],
    [tests.filter((test) => test.accepted), 'fail as the baseline says', 'fails as the baseline says'],
    [passed, `pass${shown}`, `passes${shown}`],
    [tests.filter(hasOneOrder), 'have nothing to reorder', 'has nothing to reorder'],
    [having('unsupported'), 'unsupported'],
    [having('skipped'), 'skipped'],
  ]);
  const orders = tests.reduce((total, { runs }) => total + runs, 0);
  return `${count(tests.length, 'test')} in ${count(orders, 'order')}${counts.length > 0 ? ': ' : ''}${counts.join(', ')}`;
}

/** The error, its cause, and how to see it again. */
export function detailsOf(test: TestReport, report: Report, paint = painter(false)): string {
  const parts = [indent(cut((test.error ?? '').split('\n'), MOST_ERROR_LINES).join('\n'))];
  const cause = test.cause ? [paint(indent(test.cause.replace(/^ {2}/gm, '')), YELLOW)] : [];
  if (test.confirmation) cause.push(`  It is ${printable(test.confirmation)}.`);
  const command = printable(`rondo test --replay ${test.replay}${report.arguments}`);
  const replay = test.replay ? [`  Replay it with:\n    ${paint(command, BOLD)}`] : [];
  return [...parts, [...cause, ...replay].join('\n')].filter(Boolean).join('\n\n');
}

function remarksOn(report: Report): string[] {
  const stops: Record<string, string> = {
    budget: 'Stopped when the time was up; --budget gives more.',
    runs: 'Stopped at the number of runs that --runs gave.',
    interrupted: 'Interrupted.',
    'missing shards': 'Some shards are missing.',
  };
  const leftAlone = new Set(report.tests.flatMap((test) => test.leftAlone ?? []));
  return [
    `Bounds: ${report.boundsText}. Loading, and hooks that run once for many tests, take the default order.`,
    leftAlone.size > 0 ? `Not tried: ${[...leftAlone].map((name) => chances[name] ?? name).join('; ')}.` : '',
    ...report.notes.map((note) => NOTES[note] ?? note),
    stops[report.stopped],
  ].filter(Boolean);
}

function sinceOf({ since, tests }: Report): string[] {
  const test = since && tests.find(({ file, name }) => file === since.file && name === since.name);
  if (!test) return [];
  const state = isFailure(test) ? 'It still fails.' : 'It could not be searched.';
  return [`${titleOf(test)}: ${since.gone ? `the failure is gone. ${coverageOf(test)}` : state.toLowerCase()}`];
}

export function writeText(report: Report, colours: boolean): string {
  const paint = painter(colours);
  const { tests, runner, shard, shards } = report;
  const summary = `${runner}: ${summaryOf(report)}${shards > 1 ? ` (shard ${shard} of ${shards})` : ''}`;
  const head = [
    paint(summary, BOLD, report.failed ? RED : report.complete ? GREEN : YELLOW),
    paint(remarksOn(report).join('\n'), DIM),
  ];
  const list = (heading: string, lines: string[]) =>
    lines.length > 0 ? [`${paint(heading, BOLD)}\n${indent(cut(lines, MOST_LISTED).join('\n'))}`] : [];

  const byKind = Map.groupBy(
    tests.filter((test) => isFailure(test) && !test.accepted),
    (test) => test.verdict,
  );
  const failures = [...new Set([...Object.keys(kinds), ...byKind.keys()])].flatMap((kind) =>
    (byKind.get(kind) ?? []).map(
      (test) =>
        `${paint(titleOf(test), BOLD, RED)}\n${paint(`Failure (${kind}): ${kinds[kind] ?? 'it fails'}`, RED)}\n\n${detailsOf(test, report, paint)}`,
    ),
  );
  const unsupported = tests.filter(({ verdict }) => verdict === 'unsupported');
  const reasons = [...Map.groupBy(unsupported, (test) => test.error?.split('\n', 1)[0]).values()].map(
    (group) =>
      `${paint(
        cut(
          group.map((test) => `unsupported: ${titleOf(test)}`),
          MOST_LISTED,
        ).join('\n'),
        YELLOW,
      )}\n\n${detailsOf(group[0], report)}`,
  );
  const withKind = (entry: KnownFailure) => `${entry.kind}: ${titleOf(entry)}`;
  return `${[
    head.join('\n'),
    ...sinceOf(report),
    ...failures,
    ...reasons,
    ...list(
      'Accepted by the baseline:',
      tests.filter((test) => test.accepted).map((test) => withKind({ ...test, kind: test.verdict })),
    ),
    ...list('In the baseline, but no longer failing:', report.noLongerFailing?.map(withKind) ?? []),
    ...list('Not run to their end:', report.filesNotRun),
  ].join('\n\n')}\n`;
}
