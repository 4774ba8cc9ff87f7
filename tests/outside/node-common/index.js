// Stands in for test/common of Node's source, which needs Node's internals. It has what the chosen tests use.
const assert = require('node:assert');
const { inspect } = require('node:util');

const expectations = [];
process.on('exit', (status) => {
  const unmet = status === 0 ? expectations.filter(({ calls, least, most }) => calls < least || calls > most) : [];
  for (const { calls, least, origin } of unmet) console.error(`called ${calls} times, not ${least}: ${origin.stack}`);
  if (unmet.length > 0) process.exitCode = 1;
});

function counted(callback, count, allowsMore) {
  const least = (typeof callback === 'number' ? callback : count) ?? 1;
  const body = typeof callback === 'function' ? callback : () => {};
  const expectation = { calls: 0, least, most: allowsMore ? Number.POSITIVE_INFINITY : least, origin: new Error() };
  expectations.push(expectation);
  return function (...args) {
    expectation.calls++;
    return body.apply(this, args);
  };
}

const mustCall = (callback, count) => counted(callback, count, false);

/** Takes a name and one message, or a list of [message, code]; or else an object of those by name. */
function expectWarning(names, messages, code) {
  const byName = typeof names === 'string' ? { [names]: code ? [[messages, code]] : messages } : names;
  for (const [name, given] of Object.entries(byName)) {
    const list = typeof given === 'string' ? [given] : given;
    const awaited = (name === 'DeprecationWarning' && typeof list[0] === 'string' ? [list] : list).map(
      (entry) => [entry].flat()[0],
    );
    const check = mustCall(({ message }) => {
      const expected = awaited.shift();
      if (expected instanceof RegExp) assert.match(message, expected);
      else assert.strictEqual(message, expected);
    }, awaited.length);
    process.on('warning', (warning) => warning.name === name && check(warning));
  }
}

module.exports = {
  isMainThread: require('node:worker_threads').isMainThread,
  isWindows: false,
  localhostIPv4: '127.0.0.1',
  mustCall,
  mustCallAtLeast: (callback, count) => counted(callback, count, true),
  mustNotCall:
    (message) =>
    (...args) =>
      assert.fail(`${message ?? 'unexpected call'}: ${inspect(args)}`),
  mustSucceed: (callback, count) =>
    mustCall((error, ...results) => {
      assert.ifError(error);
      return callback?.(...results);
    }, count),
  expectsError: (shape, count) =>
    mustCall((error) => {
      assert.throws(() => {
        throw error;
      }, shape);
      return true;
    }, count),
  expectWarning,
  platformTimeout: (milliseconds) => milliseconds,
  skipIfWorker() {},
  // Node's own checks that no test leaks a global, which this does not.
  allowGlobals() {},
};
