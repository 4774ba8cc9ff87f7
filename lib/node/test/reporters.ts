import { unsupported } from '../../base/errors';
import type { TestEvent } from './events';
import * as formats from './report-lines';

async function* reportWith(format: formats.Format, events: AsyncIterable<TestEvent>) {
  for await (const event of events) {
    const text = format(event);
    if (text) yield text;
  }
  yield format(null);
}

export const tap = (events: AsyncIterable<TestEvent>) => reportWith(formats.tap(), events);
export const dot = (events: AsyncIterable<TestEvent>) => reportWith(formats.dot(), events);

/** A stream, as on Node, with or without `new`. */
export function spec(): object {
  type Done = (error: null, text: string) => void;
  const { Transform } = require<{ Transform: new (options: object) => object }>('../stream');
  const format = formats.spec();
  return new Transform({
    writableObjectMode: true,
    transform: (event: TestEvent, _encoding: string, done: Done) => done(null, format(event)),
    flush: (done: Done) => done(null, format(null)),
  });
}

export const junit = (events: AsyncIterable<TestEvent>) =>
  reportWith(require<typeof import('./junit')>('./junit').junit(), events);

export function lcov(): never {
  throw unsupported('The lcov reporter');
}
