/**
 * A walk through one unit's tests, in the default order. The adapters say where each test begins and ends. A search
 * forks at a beginning, and each of its orders stops at that test's end.
 */
import { ownClients } from '../web/fetch/own-clients';
import { readText } from '../base/files';
import type { Program } from '../base/host';
import { failedTests } from '../node/test/filter';
import { describeError, isRondosLimit } from './errors';
import { requireFrom } from './packages';
import { type Plan, type Searched, type State, SUBTEST_MARK, type WalkRecord } from './records';
import { type Identity, isUnder, RUNNERS } from './runner';
import { watchdogs } from './watchdog';

const native = binding('walk');
const findings = binding('findings');
const loop = binding('loop');
const timers = binding('timers');

/** Less would be lost in starting the search's processes. */
const LEAST_MILLISECONDS = 100;

export interface Running {
  id: string;
  parent?: Running;
  errors: string[];
  /** The first subtest to have failed. */
  culprit?: Running;
  isUnsupported?: boolean;
  start: [alternatives: number, milliseconds: number];
}

export let plan: Plan;

const namesakes = new Map<string, number>();
const running: Running[] = [];
/** In an order or a replay: the test that it is about. */
let target: Running | undefined;
let isEnding = false;
let weightLeft = 0;
let millisecondsLeft = 0;

function tell(record: WalkRecord): void {
  if (!target) native.tell(JSON.stringify(record));
}

let wire: { encode(value: unknown): string; decode(text: string): unknown } | undefined;

/** Calls a method of the helper on Node. */
export function ask<Answer>(...question: unknown[]): Answer {
  wire ??= requireFrom<NonNullable<typeof wire>>(plan.folder, './wire.cjs');
  const { value, error } = wire.decode(native.ask(wire.encode(question))) as {
    value: Answer;
    error?: { message: string };
  };
  if (error) throw Object.assign(new Error(error.message), error);
  return value;
}

/** FNV-1a, twice over. Tokens hold it, so it must not change. */
function hash(text: string): string {
  let [low, high] = [0x811c9dc5, 0x01000193];
  for (let at = 0; at < text.length; at++) {
    low = Math.imul(low ^ text.charCodeAt(at), 0x01000193);
    high = Math.imul(high ^ low, 0x01000193);
  }
  return ((high >>> 16) * 2 ** 32 + (low >>> 0)).toString(36);
}

export const fromRoot = (file: string): string =>
  require<typeof import('../node/path')>('../node/path').relative(plan.project.root, file);

function announce({ file, titles }: Identity, parent?: Running): string {
  const name = JSON.stringify([plan.unit.project, file, titles]);
  const count = namesakes.get(name) ?? 0;
  namesakes.set(name, count + 1);
  const id = hash(`${name}${count}`);
  tell({ type: 'begin', id, parent: parent?.id, file, titles });
  return id;
}

/** Tells the walk of all its tests, so that it can end at once if none is wanted. */
export function collected(tests: Identity[]): void {
  const { isWanted }: typeof import('./selection') = require('./selection');
  if (!tests.some((test) => isWanted(test, plan.pattern))) finish();
}

/** Whether the tests of this file are to run at all. */
export const isNamed = (file: string): boolean => isUnder(file, plan.project.paths);

/** In a unit of many files: the code that runs next is this file's. */
export const enter = (file: string | undefined): void => tell({ type: 'file', file });

/** A test that the runner itself passes over. */
export function skipped(test: Identity, parent?: Running): void {
  tell({ type: 'end', id: announce(test, parent), state: 'skipped', alternatives: 0, milliseconds: 0 });
}

/** Returns undefined in each order. */
function searchFromHere(id: string): Searched | undefined {
  const { weights, runs, upTo, jobs, near } = plan.search as NonNullable<Plan['search']>;
  const share =
    plan.search?.milliseconds && Math.max(LEAST_MILLISECONDS, (millisecondsLeft * weights[id]) / weightLeft);
  const json = native.search(Math.ceil(share ?? 0), runs, upTo, jobs, near);
  if (json === undefined) return undefined;
  const searched: Searched & { milliseconds: number } = JSON.parse(json);
  millisecondsLeft -= searched.milliseconds;
  weightLeft -= weights[id];
  delete weights[id];
  tell({ type: 'search', id, ...searched });
  if (Object.keys(weights).length === 0 || searched.report?.stopped === 'interrupted') finish();
  return searched;
}

/** A test starts, ahead of its hooks. If the result is undefined, neither it nor they may run. */
export function begin(test: Identity, parent?: Running): Running | undefined {
  if (isEnding) return undefined;
  const id = announce(test, parent);
  if (plan.skip.includes(id)) return undefined;
  binding('journal').write(JSON.stringify({ type: 'test', file: test.file }));
  native.begin(id, running.length > 0 || target !== undefined);
  const started: Running = { id, parent, errors: [], start: native.progress() };
  if (!target && plan.replay === id) {
    native.follow();
    binding('journal').write('{"type": "begin"}');
    target = started;
  } else if (!target && plan.search?.weights[id] !== undefined) {
    if (!searchFromHere(id)) target = started;
  } else if (!target && plan.isCareful) {
    const json = native.search(0, 1, 0, 1);
    const trial: Searched | undefined = json === undefined ? undefined : JSON.parse(json);
    if (!trial) target = started;
    else if (trial.problem || trial.failure) return void tell({ type: 'trial', id, ...trial });
  }
  if (target === started || !target) findings.noteUnfinished(test.titles.join(' > '));
  if (target === started) watchdogs.bark = () => loop.stop(0);
  native.setPatience(true);
  running.push(started);
  return started;
}

/** An error of this test, or else of the one that is running, or else of its file. `text` may be the runner's words. */
export function fail(error: unknown, test = running.at(-1), text = describeError(error)): void {
  const isRondos = isRondosLimit(error);
  const blamed = test && running.includes(test) ? test : (running.at(-1) ?? (isEnding ? target : undefined));
  if (!blamed) {
    faultIn(plan.unit.file, error, text);
    return;
  }
  if (isRondos && target) loop.refuse(text);
  blamed.isUnsupported ||= isRondos;
  blamed.errors.push(text);
}

/** An error that belongs to no test, such as one in loading the file or in a hook for all of its tests. */
export function faultIn(file: string | undefined, error: unknown, text = describeError(error)): void {
  tell({ type: 'fault', file, error: text, isRondos: isRondosLimit(error) });
}

function isMocked(client: string): boolean {
  const { value } = Object.getOwnPropertyDescriptor(globalThis, client) ?? {};
  return typeof value === 'function' && !ownClients.has(value);
}

function errorOf(test: Running): string | undefined {
  if (test.errors.length > 0) return [...new Set(test.errors)].join('\n\n');
  if (!test.culprit) return undefined;
  const error = errorOf(test.culprit) as string;
  return error.startsWith(SUBTEST_MARK) ? error : `${SUBTEST_MARK}${test.culprit.id}\n${error}`;
}

const endOrder = (test: Running) => native.conclude(errorOf(test) ?? '');

/** A test has ended, with its hooks. If that ends an order, the result never settles, and the runner is to wait. */
export function end(test: Running, isSkipped = false): Promise<never> | undefined {
  const at = running.indexOf(test);
  if (at >= 0) running.splice(at, 1);
  const error = errorOf(test);
  if (error !== undefined && test.parent) test.parent.culprit ??= test;
  if (test === target && !isEnding) {
    isEnding = true;
    native.stopChoosing();
    binding('journal').write('{"type": "stop"}');
    // Rejections that nothing handles are reported before then.
    timers.setImmediate(() => endOrder(test));
  } else if (at >= 0 && !target) {
    const [alternatives, milliseconds] = native.progress().map((total, index) => total - test.start[index]);
    if (!native.hasSlowNetwork && ['fetch', 'XMLHttpRequest'].some(isMocked)) note('fetch');
    const server = error && native.missingServer();
    if (running.length === 0) findings.noteUnfinished();
    native.setPatience(running.length > 0);
    const state: State =
      server || test.isUnsupported ? 'unsupported' : error ? 'failed' : isSkipped ? 'skipped' : 'passed';
    tell({ type: 'end', id: test.id, state, error: server || error, alternatives, milliseconds });
  }
  return isEnding ? new Promise(() => {}) : undefined;
}

export const hasEnded = (): boolean => isEnding;

/** Names a kind of chance that the walk leaves alone. */
export const note = (text: string): void => tell({ type: 'note', text });

/** All tests that are known have run. More may follow, unless the walk is finished too. */
export const caughtUp = (): void => tell({ type: 'done' });

export function finish(): void {
  if (target) return;
  caughtUp();
  loop.stop(0);
}

/** The run is ending by itself. An error of the test that is running says more than that it is unfinished. */
function onExit(): void {
  const test = target ?? running.at(-1);
  if (test && (isEnding || test.errors.length > 0)) endOrder(test);
}

/** The main script of a walk. Its one argument is the path of the plan. */
export function start(program: Program): void {
  plan = JSON.parse(readText(program.args[0]));
  weightLeft = Object.values(plan.search?.weights ?? {}).reduce((sum, weight) => sum + weight, 0);
  millisecondsLeft = plan.search?.milliseconds ?? 0;
  require('../node/host');
  failedTests.areNoted = false;
  require<NodeProcess>('../node/process').on('exit', onExit);
  binding('journal').start();
  const runner = RUNNERS[plan.project.runner]();
  for (const name of runner.packages) native.ignoreReadingsIn(`/node_modules/${name}/`);
  const stop = (error: unknown) => {
    faultIn(plan.unit.file, error);
    loop.stop(1);
  };
  try {
    Promise.resolve(runner.run(plan.project, plan.unit)).catch(stop);
  } catch (error) {
    stop(error);
  }
}
