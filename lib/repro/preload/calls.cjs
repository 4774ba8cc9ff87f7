// --- Knowing a call again: by its name, what it is about, and the file or package that makes it. ---

const { basename, resolve } = require('node:path');
const { isMainThread, threadId } = require('node:worker_threads');

const thread = (process.env.RONDO_REPRO_THREAD ?? 'main') + (isMainThread ? '' : `, worker ${threadId}`);
const BUILT_IN = /^(node|rondo):/;
const RUNNER = /^(@?(vitest|jest)\b.*|vite(-node)?|tinypool|mocha|ava|tape)$/;

// Undefined for what the test runner calls, and for what Node does unless `mayBeIndirect` is set.
function caller(mayBeIndirect) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (_, sites) => sites, stackTraceLimit: 16 });
  const sites = new Error().stack;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  // It is only text while another stack is being formatted.
  for (const site of Array.isArray(sites) ? sites : []) {
    const file = site.isAsync() ? undefined : site.getFileName();
    if (!file || file === __filename || /^(node|rondo):.*\b(util|events)\b|\/(jsdom|happy-dom)\//.test(file)) continue;
    if (/^(node|rondo):.*fs\/streams/.test(file)) return 'a stream';
    if (BUILT_IN.test(file) && mayBeIndirect) continue;
    const name = /.*node_modules\/((@[^/]+\/)?[^/]+)/.exec(file)?.[1];
    if (BUILT_IN.test(file) || RUNNER.test(name)) break;
    return name ?? basename(file.startsWith('file:') ? require('node:url').fileURLToPath(file) : file);
  }
}

// `replacement` gets the original, bound to its `this`; the arguments; and that `this`.
function wrap(owner, name, replacement) {
  const original = owner?.[name];
  if (typeof original !== 'function') return;
  function wrapper(...args) {
    return replacement((...given) => Reflect.apply(original, this, given), args, this);
  }
  const { prototype, arguments: _, caller: __, ...members } = Object.getOwnPropertyDescriptors(original);
  const enumerable = Object.prototype.propertyIsEnumerable.call(owner, name);
  const value = Object.defineProperties(wrapper, members);
  Object.defineProperty(owner, name, { value, enumerable, writable: true, configurable: true });
}

// A call that ends in a callback, or in a promise. `start` may stand between it and the original.
function holdCall(owner, name, isPromise, describe, start = (_, original, args) => original(...args)) {
  wrap(owner, name, (original, args, self) => {
    const from = (isPromise || typeof args.at(-1) === 'function') && caller();
    if (!from) return original(...args);
    const call = describe(args, from, self);
    const end = (run, error, result) => {
      record(call, 'end', { code: error?.code, syscall: error?.syscall });
      call.onEnd?.(result);
      finish(stepOf(call, 'act'));
      gate(stepOf(call, 'end'), run);
    };
    if (isPromise) {
      return new Promise((fulfil, reject) => {
        start(call, original, args).then(
          (value) => end(() => fulfil(value), null, value),
          (error) => end(() => reject(error), error),
        );
      });
    }
    const callback = args.pop();
    return start(call, original, [...args, (...results) => end(() => callback(...results), ...results)]);
  });
}

// Something has come in by itself, such as a message.
function holdArrival(part, what, run, options) {
  const call = track(what, { part, isArrival: true });
  record(call, 'end');
  gate(stepOf(call, 'end') ?? call.late, run, options);
  return true;
}
