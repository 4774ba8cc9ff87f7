// Prints the turn of the microtask queue in which each form of await, yield and for await goes on.
const settled = (value) => Promise.resolve(value);

function iterableOf(deliver, canClose) {
  let count = 0;
  const iterator = { next: () => deliver({ done: count++ > 0 }) };
  if (canClose) iterator.return = () => deliver({});
  return { [Symbol.asyncIterator]: () => iterator };
}

async function* guarded(log) {
  try {
    yield 1;
  } finally {
    log('cleanup');
  }
}

// Each is a generator, and the calls that are made on it at once.
const generators = {
  yieldValue: [async function* (log) { yield 1; log('resumed'); }, 'next', 'next'],
  yieldPromise: [async function* (log) { yield settled(); log('resumed'); }, 'next', 'next'],
  yieldRejected: [async function* (log) { try { yield Promise.reject(); } catch (error) { log('caught'); } }, 'next'],
  empty: [async function* () {}, 'next', 'next'],
  returnNothing: [async function* () { return; }, 'next'],
  returnPromise: [async function* (log) { try { return settled(); } finally { log('cleanup'); } }, 'next'],
  closed: [guarded, 'next', 'return'],
  thrownInto: [guarded, 'next', 'throw'],
  delegateToAsync: [async function* (log) { yield* guarded(log); log('resumed'); }, 'next', 'next'],
  delegateToArray: [async function* (log) { yield* [1, settled()]; log('resumed'); }, 'next', 'next', 'next'],
  delegateToPlain: [async function* (log) { yield* iterableOf((x) => x); log('resumed'); }, 'next', 'next'],
  throwToDelegate: [async function* (log) { yield* guarded(log); }, 'next', 'throw'],
};

const functions = {
  async loopOverArray(log) { for await (const item of [1, settled()]) log('item'); },
  async loopOverGenerator(log) { for await (const item of guarded(log)) log('item'); },
  async loopOverPlain(log) { for await (const item of iterableOf((x) => x)) log('item'); },
  async loopOverRejection() { for await (const item of [Promise.reject()]); },
  async breakFromArray() { for await (const item of [1, 2]) break; },
  async breakFromSyncGenerator() { for await (const item of (function* () { yield 1; })()) break; },
  async breakWithoutClosing() { for await (const item of iterableOf(settled)) break; },
  async breakAndClose() { for await (const item of iterableOf(settled, true)) break; },
  async returnAndClose(log) { for await (const item of guarded(log)) return; },
  async throwAndClose(log) { for await (const item of guarded(log)) throw item; },
  async awaitTwice() { await await (0, settled()); },
  async awaitRejection() { await Promise.reject(); },
};

const watch = (promise, log) => promise.then(() => log('fulfilled'), () => log('rejected'));
const forms = [
  ...Object.entries(functions).map(([name, run]) => [name, (log) => watch(run(log), log)]),
  ...Object.entries(generators).map(([name, [generate, ...calls]]) => [name, (log) => {
    const generator = generate(log);
    for (const call of calls) watch(generator[call](), log);
  }]),
];

(function runNext() {
  const [name, run] = forms.shift();
  const notes = [];
  let turn = 0;
  const count = () => turn < 20 && settled().then(() => { turn++; count(); });
  count();
  run((what) => notes.push(`${what} ${turn}`));
  setImmediate(() => {
    console.log(`${name}: ${notes.join(', ')}`);
    if (forms.length > 0) runNext();
  });
})();
