/** `rondo test --replay`: one test in one order, with its output. */
import type { Stop } from '../runners/records';
import { SUBTEST_MARK } from '../runners/records';
import { fromRoot, titleOf } from './report-text';
import type { Run } from './run';
import type { Test } from './survey';
import { Problem } from './system';

const loop = binding('loop');

/** `words` are further options for the walk. */
export async function replayQuietly(run: Run, test: Test, words: string[], write?: typeof loop.write): Promise<Stop> {
  let stop: Stop | undefined;
  const { verdict, error } = test.report;
  if (verdict === 'skipped') throw new Problem(`${titleOf(test.report)} is now skipped.`);
  if (verdict === 'unsupported') throw new Problem(`${titleOf(test.report)} cannot run: ${error}`);
  const skip = test.way.skip.filter((id) => id !== test.id);
  const crash = await run.walk({ ...test.way, skip, replay: test.id, words }, (record) => {
    if (record.type === 'output') write?.(record.stream, record.text);
    if (record.type === 'stop') stop = record;
  });
  if (!stop || stop.isRondos) throw new Problem((stop?.failure ?? (crash as string)).replace(/^rondo: /, '').trim());
  if (stop.misfit) {
    throw new Problem(
      `the replay token stops fitting the test at ${stop.misfit}. So this was not that order; to look for the failure again, use --since in place of --replay.`,
    );
  }
  return stop;
}

export async function replay(run: Run, test: Test): Promise<number> {
  const stop = await replayQuietly(run, test, [], loop.write);
  const hasFailed = stop.status !== 0 || !stop.exits;
  const failure = stop.failure.replace(new RegExp(`^${SUBTEST_MARK}\\w+\n`), '').trimEnd();
  const lines = [
    `${titleOf(test.report)} ${hasFailed ? 'fails' : 'passes'} in this order.`,
    stop.cause?.trimEnd(),
    hasFailed && `\n${fromRoot(failure, run.project.root)}`,
  ];
  loop.write(1, `${lines.filter(Boolean).join('\n')}\n`);
  return Number(hasFailed);
}
