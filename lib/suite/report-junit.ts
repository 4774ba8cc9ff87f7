/** The report as JUnit XML, with a case for each test. */
import { isFailure, type Report, type TestReport } from './report';
import { coverageOf, detailsOf } from './report-text';

const { escapeXml } = binding('reports');

type Outcome = [tag: 'failure' | 'error' | 'skipped' | 'system-out', message: string, text: string];

function outcomeOf(test: TestReport, report: Report): Outcome {
  const message = `${test.verdict}: ${test.error?.split('\n', 1)[0]}`;
  if (test.verdict === 'pass') return ['system-out', '', coverageOf(test)];
  if (test.verdict === 'skipped') return ['skipped', '', ''];
  if (test.accepted) return ['skipped', `accepted by the baseline, ${message}`, detailsOf(test, report)];
  return [isFailure(test) ? 'failure' : 'skipped', message, detailsOf(test, report)];
}

function writeSuite(file: string, cases: [name: string, outcome: Outcome][]): string {
  const total = (wanted: string) => cases.filter(([, [tag]]) => tag === wanted).length;
  const counts = `tests="${cases.length}" failures="${total('failure')}" errors="${total('error')}" skipped="${total('skipped')}"`;
  const lines = cases.map(([name, [tag, message, text]]) => {
    const inner = `<${tag}${message && ` message="${escapeXml(message)}"`}>${escapeXml(text)}</${tag}>`;
    return `    <testcase classname="${escapeXml(file)}" name="${escapeXml(name)}">${inner}</testcase>\n`;
  });
  return `  <testsuite name="${escapeXml(file)}" ${counts}>\n${lines.join('')}  </testsuite>\n`;
}

export function writeJunit(report: Report): string {
  const files = Map.groupBy(report.tests, ({ project, file }) => (project ? `[${project}] ${file}` : file));
  const suites = [...files].map(([file, tests]) =>
    writeSuite(
      file,
      tests.map((test) => [test.name, outcomeOf(test, report)]),
    ),
  );
  const missing = [...report.filesNotRun, ...(report.stopped === 'missing shards' ? ['missing shards'] : [])];
  suites.push(...missing.map((file) => writeSuite(file, [['(the rest)', ['error', 'not run', '']]])));
  return `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="rondo test">\n${suites.join('')}</testsuites>\n`;
}
