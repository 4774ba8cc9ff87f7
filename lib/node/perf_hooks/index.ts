import { exportLate } from '../../base/late';
import type { RecordableHistogram } from './histogram';
import { validateFunction, validateInteger, validateObject } from '../../base/validate';
import { Performance, performance } from '../../web/performance';

const { now } = binding('loop');

const histograms = (): typeof import('./histogram') => require('./histogram');
const timeline = (): typeof import('../../web/performance/performance-timeline') =>
  require('../../web/performance/performance-timeline');
const userTiming = (): typeof import('../../web/performance/user-timing') =>
  require('../../web/performance/user-timing');

function createHistogram(options: { highest?: number | bigint } = {}) {
  validateObject(options, 'options');
  return new (histograms().RecordableHistogram)(Number(options.highest ?? Number.MAX_SAFE_INTEGER));
}

function monitorEventLoopDelay(options: { resolution?: number } = {}) {
  validateObject(options, 'options');
  const { resolution = 10 } = options;
  validateInteger(resolution, 'options.resolution', 1);
  return new (histograms().LoopDelayHistogram)(resolution);
}

/** Wraps a function so that observers of `function` entries hear how long each call, or its promise, took. */
function timerify(timed: AnyFunction, options: { histogram?: RecordableHistogram } = {}): AnyFunction {
  validateFunction(timed, 'fn');
  validateObject(options, 'options');
  function wrapper(this: unknown, ...args: unknown[]) {
    const start = now();
    const report = () => {
      const duration = now() - start;
      options.histogram?.record(Math.max(1, Math.ceil(duration * 1e6)));
      const entry = new (userTiming().DetailedEntry)(
        timeline().INTERNAL,
        timed.name,
        'function',
        start,
        duration,
        args,
      );
      timeline().record(Object.assign(entry, args));
    };
    const result = new.target ? Reflect.construct(timed, args) : Reflect.apply(timed, this, args);
    if (!new.target && typeof result?.finally === 'function') return result.finally(report);
    report();
    return result;
  }
  return Object.defineProperties(wrapper, {
    name: { value: `timerified ${timed.name}` },
    length: { value: timed.length },
  });
}

const hooks = { Performance, performance, createHistogram, monitorEventLoopDelay, timerify };
exportLate(hooks, timeline, ['PerformanceEntry', 'PerformanceObserver', 'PerformanceObserverEntryList']);
exportLate(hooks, userTiming, ['PerformanceMark', 'PerformanceMeasure']);

export = hooks;
