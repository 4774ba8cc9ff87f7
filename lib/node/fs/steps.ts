/**
 * Each file operation is written once, as a function whose first parameter is `done`. Given a callback it goes through
 * the pool; given `undefined` it runs at once, and returns or throws. One of several calls is a generator of steps.
 * @inert
 */
import { filePromises } from '../../base/handles';
import type { Signal } from '../stream/types';

// biome-ignore lint/suspicious/noExplicitAny: each operation has a result of its own
type Result = any;

export type FileError = Error & { code?: string; errno?: number };
export type Callback = (error: FileError | null, result?: Result, more?: unknown) => void;
export type Done = Callback | undefined;
export type Operation = (done: Done, ...args: Result[]) => unknown;
export type Step = (done: Done) => unknown;
export type Steps<Value = void> = Generator<Step, Value, Result>;

const { nextTick } = binding('loop');

/** What `fs` had before the program could change it. */
export const unpatched: { fsync?: unknown } = {};

/** Passes the step's result through `convert`. */
export function converted(done: Done, convert: (result: Result) => unknown, step: Step): unknown {
  if (!done) return convert(step(undefined));
  return step((error, result) => (error ? done(error) : done(null, convert(result))));
}

export const tick: Step = (done) => done && nextTick(done, null);

export function checkSignal(signal: Signal | undefined): void {
  if (signal?.aborted) throw require<typeof import('./error')>('./error').aborted(signal);
}

export function run(done: Done, steps: Steps<unknown>): unknown {
  if (done) return runLater(done, steps);
  for (let next = steps.next(); ; ) {
    if (next.done) return next.value;
    let result: unknown;
    try {
      result = next.value(undefined);
    } catch (error) {
      next = steps.throw(error);
      continue;
    }
    next = steps.next(result);
  }
}

function runLater(done: Callback, steps: Steps<unknown>): void {
  const advance: Callback = (error, result) => {
    let next: IteratorResult<Step, unknown>;
    try {
      next = error ? steps.throw(error) : steps.next(result);
    } catch (thrown) {
      return done(thrown as FileError);
    }
    if (!next.done) next.value(advance);
    else if (next.value === undefined) done(null);
    else done(null, next.value);
  };
  advance(null);
}

/** Gives `undefined` if the step fails with one of the codes. */
export function* unless(step: Step, ...codes: string[]): Steps<Result> {
  try {
    return yield step;
  } catch (error) {
    if (!codes.includes((error as FileError).code as string)) throw error;
  }
}

/** Through the pool they run side by side, and the first failure is reported at once. There must be at least one. */
export function together(all: Steps<unknown>[]): Step {
  return (done) => {
    if (!done) return all.map((steps) => run(undefined, steps));
    const results: unknown[] = [];
    let left = all.length;
    all.forEach((steps, index) => {
      runLater((error, result) => {
        if (left === 0) return;
        results[index] = result;
        left = error ? 0 : left - 1;
        if (left === 0) done(error, results);
      }, steps);
    });
  };
}

/** A promise of an operation's result, which a bad argument rejects too. */
export function promised(operation: Operation, args: unknown[]): Promise<Result> {
  return new Promise((resolve, reject) => {
    operation(
      (error, result) => {
        filePromises.count--;
        if (error) reject(error);
        else resolve(result);
      },
      ...args,
    );
    filePromises.count++;
  });
}
