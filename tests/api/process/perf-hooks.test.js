const assert = require('assert');
const hooks = require('perf_hooks');

assert.strictEqual(hooks.performance, performance);
assert.strictEqual(hooks.PerformanceObserver, PerformanceObserver);

const histogram = hooks.createHistogram();
for (let value = 1; value <= 100; value++) histogram.record(value);
const { count, min, max, mean } = histogram;
assert.deepStrictEqual([count, min, max, mean, histogram.percentile(90)], [100, 1, 100, 50.5, 90]);
assert.strictEqual(histogram.stddev.toFixed(3), '28.866');
assert.strictEqual(histogram.percentiles.get(75), 75);
assert.throws(() => histogram.record(0), { code: 'ERR_OUT_OF_RANGE' });
histogram.reset();
assert.ok(Number.isNaN(histogram.mean));

const order = [];
new PerformanceObserver((list) =>
  order.push(
    list
      .getEntries()
      .map(({ name }) => name)
      .join(),
  ),
).observe({
  entryTypes: ['mark', 'function'],
});
setImmediate(() => order.push('before'));
performance.mark('mark');
const double = performance.timerify(
  function double(value) {
    return value * 2;
  },
  { histogram },
);
assert.deepStrictEqual([double(2), histogram.count], [4, 1]);
setImmediate(() => order.push('after'));

const delay = hooks.monitorEventLoopDelay({ resolution: 1 });
assert.deepStrictEqual([delay.enable(), delay.enable()], [true, false]);
const waiting = setInterval(() => delay.count > 0 && clearInterval(waiting), 2);

process.on('exit', () => {
  assert.deepStrictEqual(order, ['before', 'mark,double', 'after']);
  assert.ok(delay.max > 0 && delay.disable());
});
