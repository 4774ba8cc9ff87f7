/** The tracing channel `node.test`, through which tools follow each test. */
import type { Body, Test } from './tree';

type Channel = { publish(message: object): void; runStores(message: object, run: () => unknown): unknown };

const { tracingChannel } = require<{
  tracingChannel(name: string): Record<'start' | 'end' | 'error', Channel>;
}>('../diagnostics_channel');
const channel = tracingChannel('node.test');

export function traced(test: Test, body: Body): Body {
  const message = { name: test.name, nesting: test.depth, file: test.entryFile, type: test.kind };
  const loop = binding('loop');
  function run(this: unknown, ...args: unknown[]): unknown {
    return channel.start.runStores(message, () => {
      const { context } = loop;
      test.cleanups.push(() => {
        const outer = loop.context;
        loop.context = context;
        const { error } = test;
        if (error && error.failureType !== 'subtestsFailed') channel.error.publish({ ...message, error: error.cause });
        channel.end.publish(message);
        loop.context = outer;
      });
      return Reflect.apply(body, this, args);
    });
  }
  return Object.defineProperty(run, 'length', { value: body.length });
}
