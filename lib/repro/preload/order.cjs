// --- Keeping the order. Each step waits for those above it. ---

const { AsyncResource } = require('node:async_hooks');
const { closeSync, openSync, readSync, rmSync, writeSync } = require('node:fs');
const { clearTimeout, setTimeout } = require('node:timers');
const { MessageChannel } = require('node:worker_threads');

const now = performance.now.bind(performance);
const sleep = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
const say = (text) => writeSync(2, `rondo repro: ${text}\n`);
const nameOf = (step) => (step.nth > 1 ? `${step.what} (number ${step.nth})` : step.what);

const ours = ORDER.filter((step) => step.what && (step.thread ?? 'main') === thread);
const patterns = [...new Set(ours.map((step) => step.what))].map((what) => {
  const source = what.replace(/[\\^$.+?()[\]{}|]/g, '\\$&').replaceAll('*', '.*');
  return { what, regex: new RegExp(`^${source}$`, 's'), count: 0 };
});
const held = [];
let lastProgress, alarm;

// A byte for each step, which threads and processes share through a file.
const done = Buffer.alloc(ORDER.length);
let board;
const nextStep = () => {
  if (board) readSync(board, done, 0, done.length, 0);
  return ORDER[done.indexOf(0)];
};
const isDue = (step) => ORDER.indexOf(step) <= ORDER.indexOf(nextStep() ?? step);

// The program makes a call, or something comes in. The result has the steps that belong to it.
function track(what) {
  const matching = patterns.filter(({ regex }) => regex.test(what));
  for (const pattern of matching) pattern.count++;
  const isIts = (step) => matching.some(({ what, count }) => step.what === what && (step.nth ?? 1) === count);
  const steps = ours.filter((step) => !step.others && isIts(step));
  for (const step of steps) step.wasMade = true;
  // What comes in beyond the steps above had not come when the simulation ended.
  const isLate = (step) => step.others && matching.some(({ what }) => what === step.what);
  return { steps, late: !IS_TEST || lastProgress ? ours.find(isLate) : undefined };
}

const stepOf = (call, does, trip) => call.steps.find((step) => (step.does ?? 'end') === does && step.trip === trip);

function finish(step) {
  if (!step || done[ORDER.indexOf(step)]) return;
  done[ORDER.indexOf(step)] = 1;
  if (board) writeSync(board, done, ORDER.indexOf(step), 1, ORDER.indexOf(step));
  lastProgress = now();
  review();
}

function giveUp(step) {
  if (step.what) say(`${nameOf(step)} did not come in time, so nothing is held any more`);
  ORDER.forEach(finish);
}

// Data that was one chunk gets a little longer, for the rest of it to come.
function timeLeft({ step, since, isShort }) {
  const wait = (step.after ?? 0) + (isShort?.() ? 100 : 0);
  return wait && (lastProgress ?? since) + wait - now();
}

function mayGo(entry) {
  const { step, lane, follows = (other) => lane && other.lane === lane } = entry;
  if (held.slice(0, held.includes(entry) ? held.indexOf(entry) : held.length).some(follows)) return false;
  if (!step || done[ORDER.indexOf(step)]) return true;
  let last = ORDER.indexOf(step);
  while (ORDER[last + 1]?.sameTurn && !done[last + 1] && ORDER[last + 1].isHere) last++;
  return isDue(step) && timeLeft(entry) <= 0 && !(ORDER[last + 1]?.sameTurn && !done[last + 1]);
}

function go({ step, run }) {
  // A call has acted only once it is back.
  if (step?.does !== 'act') finish(step);
  run();
}

// Runs `run` in its step's turn. Those of one lane keep their order, whether they are steps or not.
function gate(step, run, options) {
  const entry = { step, run, since: now(), ...options };
  if (step) step.isHere = true;
  const mustWait = entry.isDeferred || step?.after || (step && ORDER[ORDER.indexOf(step) + 1]?.sameTurn);
  if (!mustWait && mayGo(entry)) return go(entry);
  held.push({ ...entry, run: AsyncResource.bind(run) });
  review();
}

// What was held comes back in the phase that it belongs to: a timer among the timers, and the rest in the poll phase.
function release(isTimer) {
  const entry = held.find((each) => !!each.isTimer === isTimer && mayGo(each));
  if (entry) held.splice(held.indexOf(entry), 1);
  review();
  if (entry) go(entry);
}
const { port1: bell, port2: poll } = new MessageChannel();
poll.on('message', () => release(false)).unref();

function review() {
  clearTimeout(alarm);
  if (held.length === 0) return;
  alarm = setTimeout(checkPatience, 2);
  const entry = held.find(mayGo);
  if (!entry) return;
  if (!entry.isTimer) return bell.postMessage(0);
  for (const each of held) if (each.isTimer) setTimeout(release, 0, true);
}

function checkPatience() {
  const step = nextStep();
  if (board && step !== checkPatience.step) lastProgress = now();
  checkPatience.step = step;
  const waited = now() - Math.max(lastProgress ?? 0, held[0].since) - (step?.after ?? 0);
  // Node does not make quite the same calls as the simulation, so only those that the failure needs are waited for.
  if (waited > 200 && ours.includes(step) && !step.needed && !step.wasMade) finish(step);
  else if (step && waited > PATIENCE) giveUp(step);
  review();
}

// A synchronous call waits for other threads, and for calls that are in the thread pool.
function block(step) {
  if (!step) return;
  for (let start = now(), next; !isDue(step); sleep(1)) {
    if (next !== nextStep()) [start, next] = [now(), nextStep()];
    if (ours.includes(next)) {
      if (!next.isHere || !['open', 'act'].includes(next.does)) break;
      const at = held.findIndex((entry) => entry.step === next);
      if (at >= 0) go(held.splice(at, 1)[0]);
      sleep(20);
      finish(next);
    } else if (next && now() - start > PATIENCE) giveUp(next);
  }
  if (step.stall) sleep(step.stall);
}

function errorOf({ fails: code, syscall }, path) {
  const errno = -require('node:os').constants.errno[code];
  const [, words] = require('node:util').getSystemErrorMap().get(errno);
  const message = path === null ? `${syscall} ${code}` : `${code}: ${words}, ${syscall}${path ? ` '${path}'` : ''}`;
  return Object.assign(new Error(message), { errno, code, syscall }, path && { path });
}

process.on('exit', () => {
  // A test runner's own processes make none of the calls.
  if (process.execArgv.includes('--test') || /\b(vitest|ava)(\.mjs|\/entrypoints.*)?$/.test(process.argv[1])) return;
  const missing = ours.filter((step) => step.needed && !step.wasMade && !step.others).map(nameOf);
  for (const name of new Set(missing)) say(`the program no longer has this, so it ran on without: ${name}`);
});
