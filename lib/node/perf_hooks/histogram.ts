/** The histograms of perf_hooks. */
import { outOfRange } from '../../base/errors';
import { validateInteger, validateNumber } from '../../base/validate';

const { elapsed } = binding('system');
const timers = binding('timers');

/** Counts whole numbers. Percentiles are good to so many figures, which bounds the memory; the rest is exact. */
export class Histogram {
  #counts = new Map<number, number>();
  #totals = Histogram.#emptyTotals();
  #highest: number;
  #digits: number;

  static #emptyTotals() {
    return { count: 0, exceeds: 0, min: 2 ** 63, max: 0, sum: 0, squares: 0 };
  }

  constructor(highest = Number.MAX_SAFE_INTEGER, figures = 3) {
    this.#digits = figures + 1;
    this.#highest = highest;
  }

  static count(histogram: Histogram, value: number, times = 1): void {
    const totals = histogram.#totals;
    if (value > histogram.#highest) return void (totals.exceeds += times);
    const bucket = Number(value.toPrecision(histogram.#digits));
    histogram.#counts.set(bucket, (histogram.#counts.get(bucket) ?? 0) + times);
    totals.count += times;
    totals.sum += value * times;
    totals.squares += value * value * times;
    totals.min = Math.min(totals.min, value);
    totals.max = Math.max(totals.max, value);
  }

  static merge(into: Histogram, from: Histogram): void {
    for (const [value, times] of [...from.#counts]) Histogram.count(into, value, times);
  }

  get count() {
    return this.#totals.count;
  }

  get exceeds() {
    return this.#totals.exceeds;
  }

  get min() {
    return this.#totals.min;
  }

  get max() {
    return this.#totals.max;
  }

  get mean() {
    return this.#totals.sum / this.count;
  }

  get stddev() {
    return Math.sqrt(Math.max(0, this.#totals.squares / this.count - this.mean ** 2));
  }

  percentile(percent: number): number {
    validateNumber(percent, 'percentile');
    if (!(percent > 0 && percent <= 100)) throw outOfRange('percentile', '> 0 && <= 100', percent);
    let left = Math.round((this.count * percent) / 100);
    for (const [value, times] of [...this.#counts].sort(([a], [b]) => a - b)) {
      left -= times;
      if (left <= 0) return Math.min(Math.max(value, this.min), this.max);
    }
    return 0;
  }

  /** Each step halves what is left above it, until it reaches the largest value. */
  get percentiles(): Map<number, number> {
    const found = new Map(this.count > 0 ? [[0, this.min]] : []);
    for (let above = 50; above * this.count >= 50; above /= 2) found.set(100 - above, this.percentile(100 - above));
    return found.set(100, this.max);
  }

  reset(): void {
    this.#counts.clear();
    this.#totals = Histogram.#emptyTotals();
  }

  toJSON() {
    const { count, min, max, mean, exceeds, stddev } = this;
    return { count, min, max, mean, exceeds, stddev, percentiles: Object.fromEntries(this.percentiles) };
  }
}

export class RecordableHistogram extends Histogram {
  #previous: number | undefined;

  record(value: number | bigint): void {
    const number = typeof value === 'bigint' ? Number(value) : value;
    validateInteger(number, 'val', 1);
    Histogram.count(this, number);
  }

  recordDelta(): void {
    const time = elapsed();
    if (this.#previous !== undefined) Histogram.count(this, time - this.#previous);
    this.#previous = time;
  }

  add(other: Histogram): void {
    Histogram.merge(this, other);
  }
}

/** Samples the nanoseconds between the runs of a timer that does not keep the loop alive. */
export class LoopDelayHistogram extends Histogram {
  #resolution: number;
  #timer: Timeout | undefined;

  constructor(resolution: number) {
    super();
    this.#resolution = resolution;
  }

  enable(): boolean {
    if (this.#timer) return false;
    let previous = elapsed();
    const sample = () => {
      const time = elapsed();
      Histogram.count(this, time - previous);
      previous = time;
    };
    this.#timer = timers.setInterval(sample, this.#resolution).unref();
    return true;
  }

  disable(): boolean {
    const wasEnabled = this.#timer !== undefined;
    timers.clearInterval(this.#timer);
    this.#timer = undefined;
    return wasEnabled;
  }
}
