// --- Timers. One may wait for what a faster machine would have done first. An immediate never waits. ---

const timers = require('node:timers');
const timerPromises = require('node:timers/promises');
let timersStarted = 0;

function startTimer(name, delay, from) {
  const ms = Math.max(Math.trunc(delay) || 1, 1);
  const next = () => track(`${name} of ${ms} ms in ${from}`, { part: 'timers', isTimer: true });
  let call = next();
  block(stepOf(call, 'start'));
  finish(stepOf(call, 'start'));
  // Node's timers can be a little early by the clock, which the simulation's are not.
  const due = call.steps.length > 0 && now() + ms + 1;
  const number = ++timersStarted;
  return (run) => {
    call ??= next();
    record(call, 'end');
    const step = stepOf(call, 'end');
    if (step && due - now() < 3) sleep(due - now());
    call = undefined;
    // It never overtakes one that was started before it and is no longer.
    const follows = (other) => other.isTimer && (!step || (other.number <= number && other.ms <= ms));
    gate(step, run, { isTimer: true, number, ms, follows });
  };
}

function startImmediate(from) {
  const call = track(`setImmediate in ${from}`, { part: 'timers', isImmediate: true });
  const step = stepOf(call, 'end');
  // What is to come first needs a moment to get ready.
  if (step?.stall) process.nextTick(sleep, step.stall);
  return (run) => {
    record(call, 'end');
    finish(step);
    run();
  };
}

for (const name of ['setTimeout', 'setInterval', 'setImmediate']) {
  const start = (delay, from) => (name === 'setImmediate' ? startImmediate(from) : startTimer(name, delay, from));
  wrap(timers, name, (original, [callback, ...rest]) => {
    const from = typeof callback === 'function' && caller();
    if (!from) return original(callback, ...rest);
    const fire = start(rest[0], from);
    function fired(...args) {
      const wasCleared = () => name !== 'setImmediate' && timer._onTimeout === null;
      fire(() => wasCleared() || callback.apply(this, args));
    }
    const timer = original(fired, ...rest);
    return timer;
  });
  globalThis[name] = timers[name];
  if (name === 'setInterval') continue;
  wrap(timerPromises, name, (original, args) => {
    const from = caller();
    if (!from) return original(...args);
    const fire = start(args[0], from);
    return new Promise((fulfil, reject) => original(...args).then((value) => fire(() => fulfil(value)), reject));
  });
}
