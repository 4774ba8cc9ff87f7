import { invalidArgType } from '../../base/errors';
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

function createHistogram(options: { lowest?: number | bigint; highest?: number | bigint; figures?: number } = {}) {
  validateObject(options, 'options');
  const { lowest = 1, highest = Number.MAX_SAFE_INTEGER, figures = 3 } = options;
  const whole = (value: unknown) =>
    typeof value === 'bigint' ? Math.min(Number(value), Number.MAX_SAFE_INTEGER) : value;
  validateInteger(whole(lowest), 'options.lowest', 1);
  validateInteger(whole(highest), 'options.highest', 2 * Number(lowest));
  validateInteger(figures, 'options.figures', 1, 5);
  return new (histograms().RecordableHistogram)(Number(highest), figures);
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
  if (options.histogram !== undefined && !(options.histogram instanceof histograms().RecordableHistogram))
    throw invalidArgType('options.histogram', 'RecordableHistogram', options.histogram);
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
