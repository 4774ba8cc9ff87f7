// --- Workers, child processes and signals ---

const { ChildProcess } = require('node:child_process');
const workers = require('node:worker_threads');

wrap(workers.Worker.prototype, 'emit', (emit, event, worker) => {
  if (!['message', 'error', 'exit'].includes(event[0])) return emit(...event);
  worker[Symbol.for('rondo.id')] ??= worker.threadId;
  const what = `${event[0]} from worker${event[0] === 'message' ? ` ${worker[Symbol.for('rondo.id')]}` : ''}`;
  return holdArrival('threads', what, () => emit(...event), { lane: worker });
});
// Node drops the listeners as a worker ends, which must wait for its last messages.
wrap(workers.Worker.prototype, 'removeAllListeners', (original, args, worker) => {
  if (worker.threadId !== -1 && caller()) return original(...args);
  gate(undefined, () => original(...args), { lane: worker });
  return worker;
});

wrap(process, 'emit', (emit, event) => {
  if (!/^(SIG[A-Z\d]+|message|disconnect)$/.test(String(event[0])) || (IS_TEST && thread === 'main'))
    return emit(...event);
  return holdArrival('threads', `${event[0]} to the process`, () => emit(...event), {
    lane: event[0][0] === 'S' || process,
  });
});

let children = 0;
wrap(ChildProcess.prototype, 'spawn', (spawn, [options], child) => {
  if (!caller(true)) return spawn(options);
  const name = `child ${++children}`;
  const fault = stepOf(track(`spawn of ${name}`, { part: 'threads' }), 'act');
  if (fault) child._handle.spawn = () => errorOf(fault).errno;
  finish(fault);
  const envPairs = [...options.envPairs, `RONDO_REPRO_THREAD=${thread}, ${name}`];
  const result = spawn({ ...options, envPairs: passOn(envPairs).filter(isLastOfItsName) });
  for (const pipe of ['stdout', 'stderr'])
    if (child[pipe]) beginInput(child[pipe], `data on the ${pipe} of ${name}`, 'threads');
  wrap(child, 'emit', (emit, event) => {
    const lane = event[0] === 'exit' ? child : name;
    const run = () => emit(...event);
    if (event[0] === 'message' || event[0] === 'exit')
      return holdArrival('threads', `${event[0]} from ${name}`, run, { lane });
    if (event[0] !== 'close' && event[0] !== 'disconnect') return run();
    gate(undefined, run, {
      lane,
      follows: (other) => other.lane === lane || (event[0] === 'close' && other.lane === child),
    });
    return true;
  });
  return result;
});

function isLastOfItsName(pair, at, pairs) {
  return pairs.findLastIndex((other) => other.startsWith(pair.slice(0, pair.indexOf('=') + 1))) === at;
}
