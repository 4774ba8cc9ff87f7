/** A console's methods, whatever it writes to. */
import { formatWithOptions } from '../../base/inspect/format';
import type { InspectOptions } from '../../base/inspect/options';

export type Descriptor = 1 | 2;

export type ConsoleMethods = Record<
  | 'log'
  | 'info'
  | 'debug'
  | 'warn'
  | 'error'
  | 'dir'
  | 'time'
  | 'timeEnd'
  | 'timeLog'
  | 'trace'
  | 'assert'
  | 'clear'
  | 'count'
  | 'countReset'
  | 'group'
  | 'groupCollapsed'
  | 'groupEnd'
  | 'table'
  | 'dirxml',
  (...args: unknown[]) => void
>;

export interface Sink {
  /** The console that programs see. Its other methods print through its `log`, `warn` and `error`, patched or not. */
  self: ConsoleMethods;
  groupIndentation: number;
  write(descriptor: Descriptor, text: string): void;
  inspectOptions(descriptor: Descriptor): InspectOptions | undefined;
  clear(): void;
  indented?(isIndented: boolean): void;
}

const loop = binding('loop');

function formatDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Number(milliseconds.toFixed(3))}ms`;
  if (milliseconds < 60_000) return `${(milliseconds / 1000).toFixed(3)}s`;
  const seconds = ((milliseconds % 60_000) / 1000).toFixed(3).padStart(6, '0');
  const minutes = Math.floor(milliseconds / 60_000);
  if (minutes < 60) return `${minutes}:${seconds} (m:ss.mmm)`;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, '0')}:${seconds} (h:mm:ss.mmm)`;
}

export function createMethods(sink: Sink): ConsoleMethods {
  const { self } = sink;
  const counts = new Map<string, number>();
  const timers = new Map<string, number>();
  let indentation = '';

  function writeLine(descriptor: Descriptor, text: string): void {
    sink.write(descriptor, `${indentation}${indentation ? text.replaceAll('\n', `\n${indentation}`) : text}\n`);
  }

  const format = (descriptor: Descriptor, args: unknown[]) => formatWithOptions(sink.inspectOptions(descriptor), args);
  const log = (...args: unknown[]) => writeLine(1, format(1, args));
  const error = (...args: unknown[]) => writeLine(2, format(2, args));

  function complain(message: string): void {
    if (loop.scope === 'node') loop.node.process().emitWarning(message);
    else writeLine(2, message);
  }

  function indentBy(steps: number): void {
    indentation = ' '.repeat(Math.max(indentation.length + steps * sink.groupIndentation, 0));
    sink.indented?.(indentation !== '');
  }

  function group(...label: unknown[]): void {
    if (label.length > 0) self.log(...label);
    indentBy(1);
  }

  function logTime(method: string, label: string, data: unknown[]): void {
    const start = timers.get(label);
    if (start === undefined) complain(`No such label '${label}' for console.${method}()`);
    else self.log('%s: %s', label, formatDuration(loop.now() - start), ...data);
  }

  return {
    log,
    info: log,
    debug: log,
    warn: error,
    error,

    dir(value, options) {
      const { inspect }: typeof import('../../base/inspect/inspect') = require('../../base/inspect/inspect');
      writeLine(1, inspect(value, { customInspect: false, ...sink.inspectOptions(1), ...(options as object) }));
    },

    time(label = 'default') {
      if (timers.has(`${label}`)) complain(`Label '${label}' already exists for console.time()`);
      else timers.set(`${label}`, loop.now());
    },

    timeEnd(label = 'default') {
      logTime('timeEnd', `${label}`, []);
      timers.delete(`${label}`);
    },

    timeLog: (label = 'default', ...data) => logTime('timeLog', `${label}`, data),

    trace(...args) {
      const report = { name: 'Trace', message: format(2, args), stack: '' };
      Error.captureStackTrace(report, self.trace);
      self.error(report.stack);
    },

    assert(condition, ...args) {
      if (condition) return;
      if (typeof args[0] === 'string') args[0] = `Assertion failed: ${args[0]}`;
      else args.unshift('Assertion failed');
      self.warn(...args);
    },

    clear: () => sink.clear(),

    count(label = 'default') {
      const count = (counts.get(`${label}`) ?? 0) + 1;
      counts.set(`${label}`, count);
      self.log(`${label}: ${count}`);
    },

    countReset(label = 'default') {
      if (!counts.delete(`${label}`)) complain(`Count for '${label}' does not exist`);
    },

    group,
    groupEnd: () => indentBy(-1),

    table(data, columns) {
      const { formatTable }: typeof import('./table') = require('./table');
      self.log(formatTable(data, columns, sink.inspectOptions(1)) ?? data);
    },

    dirxml: log,
    groupCollapsed: group,
  };
}
