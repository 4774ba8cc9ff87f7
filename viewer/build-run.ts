/** Turns a run's events into the steps that the page shows. */
import { readEventsWithJobs } from './first-release';
import { Event, type Queue, type StoredRun } from './format';
import { shortName } from './labels';
import { NEVER, plainPath, type Run, type SourceFile, type Thread } from './model';
import { Outputs } from './outputs';
import { type Shared, ThreadBuilder } from './thread-builder';

function sourceFile(path: string, text: string, paths: string[]): SourceFile {
  const lineStarts = [0];
  for (let offset = text.indexOf('\n'); offset >= 0; offset = text.indexOf('\n', offset + 1)) {
    lineStarts.push(offset + 1);
  }
  return { path, name: shortName(path, paths), text, lineStarts };
}

function filesOf({ files, texts }: StoredRun): SourceFile[] {
  const paths = files.map(([path]) => plainPath(texts[path]));
  const made: SourceFile[] = [];
  for (const [number, path] of paths.entries()) {
    const text = texts[files[number][1]];
    made.push(made.find((file) => file.path === path && file.text === text) ?? sourceFile(path, text, paths));
  }
  return made;
}

/** Small enough for a million operations that never run to fit between two steps. */
const RANK_STEP = 2 ** -20;

/** What never runs stands where it would have: timers by their deadlines, and all else by age. */
function rankOperations({ operations }: Thread): void {
  const behind = new Map<Queue, number>();
  for (const operation of operations.toSorted((a, b) => a.deadline - b.deadline).reverse()) {
    const next = behind.get(operation.queue) ?? NEVER;
    operation.rank = operation.beginAt === NEVER ? next - RANK_STEP : operation.beginAt;
    behind.set(operation.queue, Math.min(next, operation.rank));
  }
}

export function buildRun(stored: StoredRun): Run {
  const numberedFiles = filesOf(stored);
  const run: Run = {
    stored,
    files: [...new Set(numberedFiles)],
    numberedFiles,
    threads: [],
    steps: [],
    operations: [],
    deliveries: [],
    outputs: [],
    departures: [],
  };
  const shared: Shared = { sendings: new Map(), outputs: new Outputs(run) };
  const builders: ThreadBuilder[] = [];
  const builderOf = (thread: number) => {
    while (builders.length <= thread) builders.push(new ThreadBuilder(run, shared, builders.length));
    return builders[thread];
  };
  let builder = builderOf(0);
  readEventsWithJobs(atob(stored.events), (event, fields, count, index) => {
    if (event === Event.Thread) builder = builderOf(fields[0]);
    else builder.add(event, fields, count, index);
  });
  for (const other of builders) other.cursor.showBeginning();
  builders[0].finish();
  run.threads = builders.map(({ cursor }) => cursor.thread);
  run.threads.forEach(rankOperations);
  return run;
}
