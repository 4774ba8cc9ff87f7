/** The methods of Readable that are named after those of arrays. */
import { codedError } from '../../base/errors';
import { validateFunction, validateInteger } from '../../base/validate';
import { newController, onAbort, signalOf } from './abort';
import { aborted, outOfRange } from './errors';
import { finished } from './finished';
import { Slot } from '../events/listeners';
import { Readable } from './readable';
import type { Chunk, Signal } from './types';

type Visitor = (chunk: Chunk, options: { signal: Signal }) => unknown;

interface Options {
  signal?: Signal;
  concurrency?: number;
  highWaterMark?: number;
}

const SKIP = Symbol('skip');
const END = Symbol('end');

const until = (slot: Slot) => new Promise<void>((resolve) => (slot.held = resolve));

function checkSignal(signal: Signal | undefined): void {
  if (signal?.aborted) throw aborted();
}

/** Yields the results in order, while up to `concurrency` calls run and up to `capacity` results wait. */
async function* mapInOrder(source: Readable, visit: Visitor, signal: Signal, concurrency: number, capacity: number) {
  const results: unknown[] = [];
  const producer = new Slot();
  const consumer = new Slot();
  const context = { signal };
  let running = 0;
  let isStopped = false;

  const hasRoom = () => running < concurrency && results.length < capacity;
  const wakeProducer = () => void (!isStopped && hasRoom() && producer.release());
  const track = (result: Promise<unknown>) => {
    const fulfilled = () => {
      running--;
      wakeProducer();
    };
    running++;
    result.then(fulfilled, () => (isStopped = true));
    results.push(result);
    consumer.release();
  };
  const produce = async () => {
    try {
      for await (const chunk of source) {
        if (isStopped) return;
        checkSignal(signal);
        try {
          track(Promise.resolve(visit(chunk, context)));
        } catch (error) {
          track(Promise.reject(error));
        }
        if (!isStopped && !hasRoom()) await until(producer);
      }
      results.push(END);
    } catch (error) {
      track(Promise.reject(error));
    } finally {
      isStopped = true;
      consumer.release();
    }
  };

  produce();
  try {
    for (;;) {
      while (results.length === 0) await until(consumer);
      const value = await results[0];
      if (value === END) return;
      checkSignal(signal);
      if (value !== SKIP) yield value;
      results.shift();
      wakeProducer();
    }
  } finally {
    isStopped = true;
    producer.release();
  }
}

function mapped(source: Readable, visit: Visitor, options?: Options): AsyncGenerator<Chunk> {
  validateFunction(visit, 'fn');
  const signal = signalOf(options) ?? newController().signal;
  const concurrency = Math.floor(options?.concurrency ?? 1);
  const spare = Math.floor(options?.highWaterMark ?? concurrency - 1);
  validateInteger(concurrency, 'options.concurrency', 1);
  validateInteger(spare, 'options.highWaterMark', 0);
  return mapInOrder(source, visit, signal, concurrency, concurrency + spare);
}

function filtered(source: Readable, test: Visitor, options?: Options): AsyncGenerator<Chunk> {
  validateFunction(test, 'fn');
  return mapped(source, async (chunk, context) => ((await test(chunk, context)) ? chunk : SKIP), options);
}

/** Yields the chunks from index `start` up to `end`. */
async function* slice(source: Readable, start: number, end: number, signal: Signal | undefined) {
  let index = 0;
  checkSignal(signal);
  for await (const chunk of source) {
    checkSignal(signal);
    if (index >= start && index < end) yield chunk;
    if (++index >= end) return;
  }
}

function toCount(given: unknown): number {
  const count = Number(given) || 0;
  if (count < 0) throw outOfRange('number', '>= 0', count);
  return count;
}

async function* flatten(groups: AsyncIterable<Chunk>) {
  for await (const group of groups) yield* group as Iterable<Chunk>;
}

export function map(this: Readable, visit: Visitor, options?: Options): Readable {
  return Readable.from(mapped(this, visit, options));
}

export function filter(this: Readable, test: Visitor, options?: Options): Readable {
  return Readable.from(filtered(this, test, options));
}

export function flatMap(this: Readable, visit: Visitor, options?: Options): Readable {
  return Readable.from(flatten(mapped(this, visit, options)));
}

export function drop(this: Readable, count: number, options?: Options): Readable {
  return Readable.from(slice(this, toCount(count), Infinity, signalOf(options)));
}

export function take(this: Readable, count: number, options?: Options): Readable {
  return Readable.from(slice(this, 0, toCount(count), signalOf(options)));
}

/** Makes an operator that stops at the first match. The engine's `for await` would not wait for `return`. */
function atFirstMatch<Answer>(answer: (first: IteratorResult<Chunk>) => Answer) {
  return async function (this: Readable, test: Visitor, options?: Options): Promise<Answer> {
    const matches = filtered(this, test, options);
    const first = await matches.next();
    if (!first.done) await matches.return(undefined);
    return answer(first);
  };
}

export const find = atFirstMatch((first) => first.value);
export const some = atFirstMatch((first) => !first.done);

export async function every(this: Readable, test: Visitor, options?: Options): Promise<boolean> {
  validateFunction(test, 'fn');
  return !(await some.call(this, async (chunk, context) => !(await test(chunk, context)), options));
}

export async function forEach(this: Readable, visit: Visitor, options?: Options): Promise<void> {
  validateFunction(visit, 'fn');
  const visitAndSkip: Visitor = async (chunk, context) => {
    await visit(chunk, context);
    return SKIP;
  };
  for await (const _ of mapped(this, visitAndSkip, options));
}

export async function toArray(this: Readable, options?: Options): Promise<Chunk[]> {
  const signal = signalOf(options);
  const chunks = [];
  for await (const chunk of this) {
    if (signal?.aborted) throw aborted(signal);
    chunks.push(chunk);
  }
  return chunks;
}

export async function reduce(
  this: Readable,
  reducer: (total: unknown, chunk: Chunk, options: { signal: Signal }) => unknown,
  ...rest: [initial?: unknown, options?: Options]
): Promise<unknown> {
  validateFunction(reducer, 'reducer');
  const signal = signalOf(rest[1]);
  if (signal?.aborted) {
    const error = aborted(signal);
    await new Promise((resolve) => finished(this.destroy(error), resolve));
    throw error;
  }
  const controller = newController();
  const forgetSignal = signal && onAbort(signal, () => controller.abort());
  let total = rest.length > 0 ? rest[0] : SKIP;
  try {
    for await (const chunk of this) {
      checkSignal(signal);
      total = total === SKIP ? chunk : await reducer(total, chunk, { signal: controller.signal });
    }
  } finally {
    forgetSignal?.();
    controller.abort();
  }
  if (total !== SKIP) return total;
  throw codedError(TypeError, 'ERR_MISSING_ARGS', 'Reduce of an empty stream requires an initial value');
}
