import { unsupported } from '../../base/errors';
import { defineLate } from '../../base/late';
import { addHook } from './context';
import { optionValues } from '../../base/node-options';
import { toPattern } from './filter';
import { Harness, type TestEvent } from './harness';
import { type Body, current, declare, type HookName, type Options, type Test } from './tree';

type Patterns = string | RegExp | (string | RegExp)[];

interface RunOptions {
  files?: string[];
  isolation?: string;
  concurrency?: Options['concurrency'];
  timeout?: number;
  testNamePatterns?: Patterns;
  testSkipPatterns?: Patterns;
  setup?(events: object): unknown;
}

interface EventStream {
  emit(type: string, data: unknown): void;
  push(event: TestEvent | null): void;
  destroy(error: unknown): void;
}

const patternsOf = (option: string, given?: Patterns) => [given ?? optionValues(option)].flat().map(toPattern);

let harness: Harness | undefined;

/** A file that is run by itself reports on standard output. */
function startHarness(): Harness {
  const { spec, tap, dot }: typeof import('./report-lines') = require('./report-lines');
  const [name = 'spec'] = optionValues('--test-reporter');
  const format = new Map(Object.entries({ spec, tap, dot })).get(name)?.();
  if (!format) throw unsupported(`The reporter "${name}"`);
  const loop = binding('loop');
  const started = new Harness({
    patterns: patternsOf('--test-name-pattern'),
    skipPatterns: patternsOf('--test-skip-pattern'),
    send: (event) => loop.write(1, format(event)),
    ownsProcess: true,
  });
  loop.queueMicrotask(() => started.root.open());
  return started;
}

function parent(): Test {
  return (current.getStore() as Test | undefined) ?? (harness ??= startHarness()).root;
}

function declarer(kind: Test['kind']) {
  const withOptions =
    (options?: Options) =>
    (...args: unknown[]) =>
      declare(parent(), kind, args, options);
  const shorthands = {
    skip: withOptions({ skip: true }),
    todo: withOptions({ todo: true }),
    only: withOptions({ only: true }),
  };
  return Object.assign(withOptions(), shorthands);
}

const hook = (name: HookName) => (body: Body, options?: object) => addHook(parent(), name, body, options);

function run(options: RunOptions = {}): EventStream {
  const { files, isolation, concurrency, timeout } = options;
  if (isolation !== 'none' || !files) throw unsupported("test.run without `files` and `isolation: 'none'`");
  const { Readable } = require<{ Readable: new (options: object) => EventStream }>('../stream');
  const events = new Readable({ objectMode: true, read() {} });
  const started = new Harness({
    patterns: patternsOf('--test-name-pattern', options.testNamePatterns),
    skipPatterns: patternsOf('--test-skip-pattern', options.testSkipPatterns),
    send(event) {
      if (event) events.emit(event.type, event.data);
      events.push(event);
    },
    ownsProcess: false,
  });
  const { root } = started;
  Object.assign(root.options, { concurrency, timeout });
  harness = started;
  const load = async () => {
    const { importFromHere }: typeof import('../../loader/modules/import') = require('../../loader/modules/import');
    const { urlOfPath }: typeof import('../../loader/modules/paths') = require('../../loader/modules/paths');
    await options.setup?.(events);
    for (const file of files) {
      await importFromHere(urlOfPath(file)).catch(
        (error) => void declare(root, 'test', [file, () => Promise.reject(error)]),
      );
    }
    root.open();
  };
  load().catch((error) => events.destroy(error));
  return events;
}

const test = declarer('test');
const suite = declarer('suite');
const hooks = {
  before: hook('before'),
  after: hook('after'),
  beforeEach: hook('beforeEach'),
  afterEach: hook('afterEach'),
};
Object.assign(test, { test, it: test, suite, describe: suite, run }, hooks);
defineLate(test, ['mock'], () => new (require<typeof import('./mock')>('./mock').MockTracker)());

export = test;
