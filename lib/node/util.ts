/** What packages call as they load is here. All else loads when it is first read. */
import type { InspectOptions } from '../internal/inspect/options';
import { defineLate, exportLate } from '../internal/late';

const errors = (): typeof import('../internal/errors') => require('../internal/errors');
let formats: typeof import('../internal/inspect/format') | undefined;
const formatter = () => (formats ??= require<NonNullable<typeof formats>>('../internal/inspect/format'));

export { callbackify, promisify } from '../internal/util/promisify';
export { debuglog, debuglog as debug, deprecate } from '../internal/util/notices';

export function format(...args: unknown[]): string {
  return formatter().formatWithOptions(undefined, args);
}

export function formatWithOptions(options: InspectOptions, ...args: unknown[]): string {
  if (typeof options !== 'object' || options === null)
    throw errors().invalidArgType('inspectOptions', 'object', options);
  return formatter().formatWithOptions(options, args);
}

export function inherits(child: { prototype: object }, parent: { prototype: object }): void {
  if (child === undefined || child === null) throw errors().invalidArgType('ctor', 'Function', child);
  if (parent === undefined || parent === null) throw errors().invalidArgType('superCtor', 'Function', parent);
  if (parent.prototype === undefined) throw errors().invalidArgType('superCtor.prototype', 'Object', undefined);
  Object.defineProperty(child, 'super_', { value: parent, writable: true, configurable: true });
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

export const isArray = Array.isArray;
export const toUSVString = (value: unknown) => `${value}`.toWellFormed();

export function _extend(target: object, source: unknown): object {
  return typeof source === 'object' ? Object.assign(target, source) : target;
}

defineLate(exports, ['types'], () => require('./util/types'));
exportLate(exports, (): typeof import('../internal/inspect/inspect') => require('../internal/inspect/inspect'), [
  'inspect',
]);
exportLate(exports, (): typeof import('../internal/assert/equal') => require('../internal/assert/equal'), [
  'isDeepStrictEqual',
]);
exportLate(exports, (): typeof import('../internal/call-sites') => require('../internal/call-sites'), ['getCallSites']);
exportLate(exports, (): typeof import('../web/encoding') => require('../web/encoding'), ['TextDecoder', 'TextEncoder']);
exportLate(exports, (): typeof import('../internal/util/arguments') => require('../internal/util/arguments'), [
  'parseArgs',
]);
exportLate(exports, (): typeof import('../internal/util/mime') => require('../internal/util/mime'), [
  'MIMEType',
  'MIMEParams',
]);
exportLate(exports, (): typeof import('../internal/util/style') => require('../internal/util/style'), [
  'styleText',
  'stripVTControlCharacters',
]);
exportLate(exports, (): typeof import('../internal/util/assorted') => require('../internal/util/assorted'), [
  'aborted',
  'convertProcessSignalToExitCode',
  'diff',
  'getSystemErrorMap',
  'getSystemErrorMessage',
  'getSystemErrorName',
  'markPromiseAsHandled',
  'parseEnv',
]);
