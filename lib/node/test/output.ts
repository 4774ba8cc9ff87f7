/** Joins a run to the reporters and the destinations that the command line names. */
import { invalidArgValue } from '../../base/errors';
import { optionValues } from '../../base/node-options';
import type { Send, TestEvent } from './events';
import type { Format } from './report-lines';
import { isChild } from './settings';
import { inScope } from './tree';

type Stream = NodeStream & { emit(type: string, data: unknown): void; push(event: TestEvent | null): void };
type NodeStream = {
  pipe(to: unknown): unknown;
  destroy(error: unknown): void;
  on(type: string, listener: AnyFunction): NodeStream;
};

const loop = binding('loop');
const REPORTING = { isReporter: true };
const streams = () =>
  require<{
    Readable: new (options: object) => Stream;
    compose(...stages: unknown[]): NodeStream;
    finished(stream: unknown, done: () => void): void;
  }>('../stream');

/** What `run()` returns, and what a reporter reads. */
export function openEventStream(): [Stream, Send] {
  class TestsStream extends streams().Readable {}
  const stream = new TestsStream({ objectMode: true, read() {} });
  const send: Send = (event) => {
    if (event) stream.emit(event.type, event.data);
    stream.push(event);
  };
  return [stream, send];
}

function plainFormat(name: string): Format | undefined {
  const { spec, tap, dot }: typeof import('./report-lines') = require('./report-lines');
  return new Map(Object.entries({ spec, tap, dot })).get(name)?.();
}

async function loadReporter(name: string): Promise<unknown> {
  const { importFromHere }: typeof import('../../loader/modules/import') = require('../../loader/modules/import');
  const known = new Map(Object.entries(require<object>('./reporters')));
  const loaded =
    known.get(name) ??
    (await importFromHere(name).then((module) => Reflect.get(module as object, 'default') ?? module));
  return Object.hasOwn(loaded.prototype ?? {}, 'constructor') ? new loaded() : loaded;
}

async function connect(
  source: Stream,
  name: string,
  destination: string,
  fail: (error: unknown) => void,
): Promise<void> {
  const text = streams()
    .compose(source, await loadReporter(name))
    .on('error', fail);
  const isStandard = destination === 'stdout' || destination === 'stderr';
  const { createWriteStream } = require<{ createWriteStream(path: string): NodeStream }>('../fs');
  const target = isStandard ? loop.node.process()[destination] : createWriteStream(destination).on('error', fail);
  text.pipe(target);
  await new Promise<void>((resolve) => streams().finished(isStandard ? text : target, resolve));
}

/** `flushed` settles once every reporter has ended. The usual ones write at once, and load no streams. */
export function openOutput(fail: (error: unknown) => void): { send: Send; flushed: Promise<unknown> } {
  const [named, places] = [optionValues('--test-reporter'), optionValues('--test-reporter-destination')];
  const names = isChild() || named.length + places.length === 0 ? ['spec'] : named;
  const destinations = isChild() || (names.length === 1 && places.length === 0) ? ['stdout'] : places;
  if (names.length !== destinations.length)
    throw invalidArgValue('--test-reporter', names, "must match the number of specified '--test-reporter-destination'");
  const connections: Promise<void>[] = [];
  const receivers = names.map((name, at): Send => {
    const descriptor = ['stdout', 'stderr'].indexOf(destinations[at]) + 1;
    const format = isChild()
      ? require<typeof import('./child-events')>('./child-events').encodeEvent
      : plainFormat(name);
    if (format && descriptor) return (event) => loop.write(descriptor as 1 | 2, format(event));
    const [source, send] = openEventStream();
    connections.push(inScope(REPORTING, () => connect(source, name, destinations[at], fail).catch(fail)));
    return (event) => inScope(REPORTING, () => send(event));
  });
  return {
    send(event) {
      for (const receive of receivers) receive(event);
    },
    flushed: Promise.all(connections),
  };
}
