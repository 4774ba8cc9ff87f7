import { defineLate } from '../../base/late';
import { active, Harness } from './harness';
import type { Options } from './options';
import { openOutput } from './output';
import { commandLineSettings } from './settings';
import { type Body, currentScope, declare, type HookName, observer, type Test } from './tree';

const loop = binding('loop');

/** For a file that is run by itself. */
function startHarness(): Harness {
  const settings = commandLineSettings();
  // `rondo test` stands for `node --test`.
  if (observer.current) settings.heedsMarks = false;
  const output = openOutput((error) => harness.abandon(error));
  const harness: Harness = new Harness(settings, observer.current ? () => {} : output.send, true);
  if (!observer.current) harness.flushed = output.flushed;
  harness.entryFile = loop.node.commandLine().args[0];
  const open = () => harness.root.openOnceBuilt();
  const setUp = harness.setUp();
  if (setUp) setUp.then(open, (error) => harness.abandon(error));
  else loop.queueMicrotask(open);
  return harness;
}

const running = () => currentScope().test;
const parent = () => running() ?? (active.harness ?? startHarness()).root;

function declarer(kind: Test['kind']) {
  const withOptions =
    (options?: Options) =>
    (...args: unknown[]) =>
      declare(parent(), kind, args, options);
  const shorthands = ['skip', 'todo', 'only', 'expectFailure'].map((name) => [name, withOptions({ [name]: true })]);
  return Object.assign(withOptions(), Object.fromEntries(shorthands));
}

const hook = (name: HookName) => (body: Body, options?: object) => parent().addHook(name, body, options);

const test = declarer('test');
const suite = declarer('suite');
const hooks = {
  before: hook('before'),
  after: hook('after'),
  beforeEach: hook('beforeEach'),
  afterEach: hook('afterEach'),
};
Object.assign(test, { test, it: test, suite, describe: suite, getTestContext: () => running()?.context }, hooks);

const LATE: Record<string, () => unknown> = {
  run: () => require<typeof import('./run')>('./run').run,
  mock: () => new (require<typeof import('./mock')>('./mock').MockTracker)(),
  snapshot: () => require<typeof import('./snapshots')>('./snapshots').settings,
  assert: () => ({ register: require<typeof import('./assertions')>('./assertions').register }),
};
defineLate(test, Object.keys(LATE), (name) => LATE[name]());

export = test;
