/** The failures that a project knows of, and accepts for now. */
import { isFailure, type KnownFailure, type Report, readJson, type TestReport, toJson } from './report';
import { save } from './system';

const keyOf = ({ project, file, name }: KnownFailure | TestReport) => JSON.stringify([project, file, name]);

export const readBaseline = (file: string): KnownFailure[] =>
  readJson<{ failures: KnownFailure[] }>(file, 'failures', ['file', 'name', 'kind']).failures;

/** Only a test that was searched says anything about its entries. */
function noLongerFailing(known: KnownFailure[], { tests }: Report): KnownFailure[] {
  const byKey = Map.groupBy(tests, keyOf);
  const isMended = (test: TestReport, kind: string) =>
    isFailure(test)
      ? test.verdict !== kind
      : test.verdict === 'pass' && (kind === 'always' || test.complete || test.completeUpTo > 0);
  return known.filter((entry) => byKey.get(keyOf(entry))?.every((test) => isMended(test, entry.kind)));
}

export function applyBaseline(known: KnownFailure[], report: Report): void {
  const accepted = new Set(known.map((entry) => keyOf(entry) + entry.kind));
  for (const test of report.tests) test.accepted = accepted.has(keyOf(test) + test.verdict) || undefined;
  report.noLongerFailing = noLongerFailing(known, report);
}

/** Keeps the entries of tests that this run has not searched. Returns the new entries. */
export function updateBaseline(file: string, known: KnownFailure[], report: Report): KnownFailure[] {
  const gone = noLongerFailing(known, report);
  const found = report.tests
    .filter(isFailure)
    .map(({ file, name, project, verdict }) => ({ file, name, project, kind: verdict }));
  const entries = new Map(
    [...known.filter((entry) => !gone.includes(entry)), ...found].map((entry) => [keyOf(entry) + entry.kind, entry]),
  );
  const failures = [...entries.keys()].sort().map((key) => entries.get(key) as KnownFailure);
  save(file, toJson({ format: 1, failures }, 'failures'));
  return failures;
}
