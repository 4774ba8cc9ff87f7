/** https://w3c.github.io/user-timing/ */
import { codedError, missingArgs } from '../../base/errors';
import { validateNumber, validateObject, validateString } from '../../base/validate';
import { DOMException } from '../dom-exception';
import { defineInterface } from '../webidl';
import { INTERNAL, latestMark, PerformanceEntry, record } from './performance-timeline';

const { readClock: now, scope } = binding('loop');

function copyOf(detail: unknown): unknown {
  if (detail === undefined || detail === null) return null;
  return require<typeof import('../messaging/structured-clone')>('../messaging/structured-clone').structuredClone(
    detail,
  );
}

function validateTime(time: number): number {
  if (time < 0) throw codedError(TypeError, 'ERR_PERFORMANCE_INVALID_TIMESTAMP', `${time} is not a valid timestamp`);
  return time;
}

export class DetailedEntry extends PerformanceEntry {
  #detail: unknown;

  constructor(key: symbol, name: string, entryType: string, startTime: number, duration: number, detail: unknown) {
    super(key, name, entryType, startTime, duration);
    this.#detail = detail;
  }

  get detail() {
    return this.#detail;
  }

  override toJSON(): object {
    return { ...super.toJSON(), detail: this.#detail };
  }
}

interface MarkOptions {
  startTime?: number;
  detail?: unknown;
}

/** @global node window worker */
export class PerformanceMark extends DetailedEntry {
  constructor(...args: [name: string, options?: MarkOptions | null]) {
    if ((args.length as number) === 0) throw missingArgs('name');
    const options = args[1] ?? {};
    validateObject(options, 'options');
    const startTime = options.startTime ?? now();
    validateNumber(startTime, 'startTime');
    super(INTERNAL, `${args[0]}`, 'mark', validateTime(startTime), 0, copyOf(options.detail));
  }
}

/** @global node window worker */
export class PerformanceMeasure extends DetailedEntry {}

defineInterface(PerformanceMark);
defineInterface(PerformanceMeasure);

export const mark = (...args: [name: string, options?: MarkOptions]) => record(new PerformanceMark(...args));

function timeOf(markOrTime: string | number): number {
  if (typeof markOrTime === 'number') return validateTime(markOrTime);
  const found = latestMark(`${markOrTime}`);
  if (found) return found.startTime;
  if (scope === 'window' && markOrTime === 'navigationStart') return 0;
  throw new DOMException(`The "${markOrTime}" performance mark has not been set`, 'SyntaxError');
}

interface MeasureOptions {
  start?: string | number;
  end?: string | number;
  duration?: number;
  detail?: unknown;
}

export function measure(name: string, startOrOptions?: string | MeasureOptions | null, endMark?: string) {
  if (scope === 'node') validateString(name, 'name');
  const hasOptions = typeof startOrOptions === 'object';
  const options: MeasureOptions = hasOptions ? (startOrOptions ?? {}) : { start: startOrOptions };
  const { start, end = endMark, duration, detail } = options;
  const conflict = (message: string) => codedError(TypeError, 'ERR_PERFORMANCE_MEASURE_INVALID_OPTIONS', message);
  if (hasOptions && endMark !== undefined && (start ?? options.end) !== undefined) {
    throw conflict('endMark must not be specified');
  }
  if (start !== undefined && end !== undefined && duration !== undefined) {
    throw conflict('Must not have options.start, options.end, and options.duration specified');
  }

  const length = duration === undefined ? undefined : validateTime(duration);
  const from = start === undefined ? undefined : timeOf(start);
  const to = end !== undefined ? timeOf(end) : from !== undefined && length !== undefined ? from + length : now();
  const startTime = from ?? (end !== undefined && length !== undefined ? to - length : 0);
  return record(new PerformanceMeasure(INTERNAL, `${name}`, 'measure', startTime, to - startTime, copyOf(detail)));
}
