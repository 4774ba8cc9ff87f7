/** Deprecation warnings and NODE_DEBUG logs. */

interface Process {
  pid: number;
  env: Record<string, string | undefined>;
  noDeprecation?: boolean;
  stderr: { write(text: string): void };
  emitWarning(message: string, type: string, code?: string): void;
}

const process = (): Process => require('../process');
const errors = (): typeof import('../../base/errors') => require('../../base/errors');
const warnedCodes = new Set<string>();

export function deprecate(
  original: AnyFunction,
  message: string,
  code?: string,
  options?: { modifyPrototype?: boolean },
) {
  if (code !== undefined && typeof code !== 'string') throw errors().invalidArgType('code', 'string', code);
  let hasWarned = false;
  function deprecated(this: unknown, ...args: unknown[]): unknown {
    if (!hasWarned && !process().noDeprecation) {
      hasWarned = true;
      if (code === undefined || !warnedCodes.has(code)) process().emitWarning(message, 'DeprecationWarning', code);
      if (code !== undefined) warnedCodes.add(code);
    }
    return new.target ? Reflect.construct(original, args, new.target) : Reflect.apply(original, this, args);
  }
  if (options?.modifyPrototype ?? true) {
    Object.setPrototypeOf(deprecated, original);
    if (original.prototype) deprecated.prototype = original.prototype;
    Object.defineProperty(deprecated, 'length', { value: original.length });
  }
  return deprecated;
}

function isDebugged(section: string): boolean {
  const wanted = process().env.NODE_DEBUG;
  if (!wanted) return false;
  const patterns = wanted.split(',').map((name) => name.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*'));
  return new RegExp(`^(?:${patterns.join('|')})$`, 'i').test(section);
}

type Log = (...args: unknown[]) => void;

export function debuglog(section: string, firstUse?: (log: Log) => void): Log {
  let isEnabled: boolean | undefined;
  const enabled = () => (isEnabled ??= isDebugged(section));
  const log: Log = (...args) => {
    const announce = firstUse;
    firstUse = undefined;
    if (typeof announce === 'function') announce(log);
    if (!enabled()) return;
    const { formatWithOptions }: typeof import('../../base/inspect/format') = require('../../base/inspect/format');
    const { hasColors }: typeof import('../../web/console/streams') = require('../../web/console/streams');
    const { pid, stderr } = process();
    const show = (values: unknown[]) => formatWithOptions({ colors: hasColors(stderr as never) }, values);
    stderr.write(`${section.toUpperCase()} ${show([pid])}: ${show(args)}\n`);
  };
  return Object.defineProperty(log, 'enabled', { get: enabled, enumerable: true, configurable: true });
}
