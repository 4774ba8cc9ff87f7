// --- The answers of a mock that has replaced `fetch` ---

const knownFetches = new WeakSet([globalThis.fetch]);
let fetchDepth = 0;

function holdAnswers(mock) {
  if (typeof mock !== 'function' || knownFetches.has(mock)) return mock;
  const standIn = new Proxy(mock, {
    apply(_, self, args) {
      // A mock may call the one before it.
      const step = fetchDepth++ === 0 && stepOf(track(`answer to fetch of ${args[0]?.url ?? args[0]}`), 'end');
      let answer;
      try {
        answer = Reflect.apply(mock, self, args);
      } finally {
        fetchDepth--;
      }
      if (!step) return answer;
      return new Promise((fulfil, reject) => {
        const signal = args[1]?.signal ?? args[0]?.signal;
        signal?.addEventListener('abort', () => reject(signal.reason));
        const settle = () => gate(step, () => fulfil(answer));
        Promise.resolve(answer).then(settle, settle);
      });
    },
  });
  knownFetches.add(standIn);
  return standIn;
}

let currentFetch = globalThis.fetch;
const accessors = { get: () => currentFetch, set: (mock) => (currentFetch = holdAnswers(mock)) };
Object.defineProperty(globalThis, 'fetch', { ...accessors, enumerable: true, configurable: true });
for (const owner of [Object, Reflect]) {
  wrap(owner, 'defineProperty', (define, [object, key, given]) => {
    const isFetch = object === globalThis && key === 'fetch' && given?.value;
    return define(object, key, isFetch ? { ...given, value: holdAnswers(given.value) } : given);
  });
}
