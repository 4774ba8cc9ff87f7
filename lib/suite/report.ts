/** What `rondo test` has found, as `--json` prints it. docs/formats.md describes it. */
import { readText } from '../base/files';
import { Problem } from './system';

export interface TestReport {
  file: string;
  name: string;
  project?: string;
  verdict: string;
  complete: boolean;
  runs: number;
  completeUpTo: number;
  leftAlone?: string[];
  error?: string;
  cause?: string;
  replay?: string;
  /** With --confirm: "confirmed on Node 26", or "not confirmed: " and why. */
  confirmation?: string;
  /** The baseline has this failure. */
  accepted?: boolean;
}

export interface KnownFailure {
  file: string;
  name: string;
  project?: string;
  kind: string;
}

export interface Report {
  format: 1;
  runner: string;
  failed: boolean;
  complete: boolean;
  stopped: 'finished' | 'budget' | 'runs' | 'interrupted' | 'missing shards';
  /** The shell words that follow a token. */
  arguments: string;
  bounds: object;
  boundsText: string;
  shard: number;
  shards: number;
  /** What the walks have left alone, beside what each search has. */
  notes: string[];
  /** The time ran out before each of their tests had run once. */
  filesNotRun: string[];
  /** Entries of the baseline whose tests were searched, and did not fail so. */
  noLongerFailing?: KnownFailure[];
  since?: { file: string; name: string; gone: boolean };
  tests: TestReport[];
}

export const isFailure = ({ verdict }: TestReport): boolean => !['pass', 'skipped', 'unsupported'].includes(verdict);

/** Sets `failed` and `complete`. */
export function judge(report: Report): void {
  report.failed = report.tests.some((test) => isFailure(test) && !test.accepted);
  report.complete =
    report.stopped !== 'missing shards' &&
    report.filesNotRun.length === 0 &&
    report.tests.every(
      (test) => test.verdict === 'skipped' || test.accepted || (test.verdict === 'pass' && test.complete),
    );
}

/** A line for each item of its last key, so that two such files can be compared. */
export function toJson(object: object, list: string): string {
  const { [list]: items, ...rest } = object as Record<string, unknown[]>;
  const lines = items.map((item) => `\n    ${JSON.stringify(item)}`);
  return `${JSON.stringify(rest, null, 2).slice(0, -2)},\n  "${list}": [${lines.join(',')}\n  ]\n}\n`;
}

/** Of a report or a baseline, each of whose items has these keys with text. */
export function readJson<Contents>(file: string, list: string, keys: string[]): Contents {
  let contents: Record<string, unknown> | null;
  try {
    contents = JSON.parse(readText(file));
  } catch (error) {
    throw new Problem(`cannot read ${file}: ${(error as Error).message}.`);
  }
  if (Number(contents?.format) > 1)
    throw new Problem(`cannot read ${file}: it was written by a later version of rondo.`);
  const items = contents?.[list];
  if (Array.isArray(items) && items.every((item) => keys.every((key) => typeof item?.[key] === 'string'))) {
    return contents as Contents;
  }
  throw new Problem(`cannot read ${file}: "${list}" is missing or wrong.`);
}

export function merge(files: string[]): Report {
  const shards = files.map((file) => readJson<Report>(file, 'tests', ['file', 'name', 'verdict']));
  const settingsOf = (shard: Report) => JSON.stringify([shard.runner, shard.arguments, shard.bounds, shard.shards]);
  const seen = new Set<number>();
  for (const [at, shard] of shards.entries()) {
    const refuse = (cause: string) =>
      new Problem(`cannot merge ${files[at]}: ${cause}. Give the --json reports of one run's shards.`);
    if (!Array.isArray(shard.notes) || !Array.isArray(shard.filesNotRun)) throw refuse('it is no report of rondo test');
    if (settingsOf(shard) !== settingsOf(shards[0]))
      throw refuse('its runner, its options or its number of shards differ');
    if (seen.has(shard.shard)) throw refuse(`shard ${shard.shard} has been given already`);
    seen.add(shard.shard);
  }
  const cut = shards.find(({ stopped }) => stopped !== 'finished');
  return {
    ...shards[0],
    stopped: seen.size < shards[0].shards ? 'missing shards' : (cut?.stopped ?? 'finished'),
    shard: 1,
    shards: 1,
    notes: [...new Set(shards.flatMap(({ notes }) => notes))],
    filesNotRun: [...new Set(shards.flatMap(({ filesNotRun }) => filesNotRun))],
    noLongerFailing: shards[0].noLongerFailing && shards.flatMap(({ noLongerFailing = [] }) => noLongerFailing),
    since: shards.find(({ since }) => since)?.since,
    tests: shards
      .flatMap(({ tests }) => tests)
      .sort((one, other) => +(one.file > other.file) - +(one.file < other.file)),
  };
}
