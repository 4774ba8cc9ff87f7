/** Turns a run's events into the steps that the page shows. */
import { Event, readEvents, type StoredRun } from './format';
import { shortName } from './labels';
import type { Run, SourceFile } from './model';
import { MARKED, type Origin, ThreadBuilder } from './thread-builder';

function sourceFile(path: string, text: string, paths: string[]): SourceFile {
  const lineStarts = [0];
  for (let offset = text.indexOf('\n'); offset >= 0; offset = text.indexOf('\n', offset + 1)) {
    lineStarts.push(offset + 1);
  }
  return { path, name: shortName(path, paths), text, lineStarts };
}

export function buildRun(stored: StoredRun): Run {
  const paths = stored.files.map(([path]) => stored.texts[path]);
  const files = stored.files.map(([path, text]) => sourceFile(stored.texts[path], stored.texts[text], paths));
  const run: Run = { stored, files, threads: [], steps: [], operations: [], outputs: [], departures: [] };
  const bytes = atob(stored.events);

  // The recorder learns when a microtask was queued only as it runs, so that takes a pass of its own.
  const microtasksAfter = new Uint32Array(bytes.length);
  readEvents(bytes, (event, fields, _count, index) => {
    if (event === Event.Microtask) microtasksAfter[index - fields[0]]++;
  });

  const origins = new Map<number, Origin>();
  const builders: ThreadBuilder[] = [];
  const builderOf = (thread: number) => {
    while (builders.length <= thread) builders.push(new ThreadBuilder(run, origins, builders.length));
    return builders[thread];
  };
  let builder = builderOf(0);
  readEvents(bytes, (event, fields, count, index) => {
    if (event === Event.Thread) {
      builder = builderOf(fields[0]);
    } else {
      if (builder.unplaced > 0 && MARKED.has(event)) builder.placeMicrotasks();
      builder.add(event, fields, count, index);
    }
    builder.unplaced += microtasksAfter[index];
  });
  for (const other of builders) other.showBeginning();
  builders[0].finish();
  run.threads = builders.map(({ thread }) => thread);
  return run;
}
