/** What packages call as they load is here. All else loads when it is first read. */
import type { InspectOptions } from '../../base/inspect/options';
import { defineLate, exportLate } from '../../base/late';

const errors = (): typeof import('../../base/errors') => require('../../base/errors');
let formats: typeof import('../../base/inspect/format') | undefined;
const formatter = () => (formats ??= require<NonNullable<typeof formats>>('../../base/inspect/format'));

export { callbackify, promisify } from './promisify';
export { debuglog, debuglog as debug, deprecate } from './notices';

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

defineLate(exports, ['types'], () => require('./types'));
exportLate(exports, (): typeof import('./inspect') => require('./inspect'), ['inspect']);
exportLate(exports, (): typeof import('../assert/equal') => require('../assert/equal'), ['isDeepStrictEqual']);
exportLate(exports, (): typeof import('../../loader/call-sites') => require('../../loader/call-sites'), [
  'getCallSites',
]);
exportLate(exports, (): typeof import('../../web/encoding') => require('../../web/encoding'), [
  'TextDecoder',
  'TextEncoder',
]);
exportLate(exports, (): typeof import('./arguments') => require('./arguments'), ['parseArgs']);
exportLate(exports, (): typeof import('./mime') => require('./mime'), ['MIMEType', 'MIMEParams']);
exportLate(exports, (): typeof import('./style') => require('./style'), ['styleText', 'stripVTControlCharacters']);
exportLate(exports, (): typeof import('./assorted') => require('./assorted'), [
  '_errnoException',
  '_exceptionWithHostPort',
  'aborted',
  'convertProcessSignalToExitCode',
  'diff',
  'getSystemErrorMap',
  'getSystemErrorMessage',
  'getSystemErrorName',
  'markPromiseAsHandled',
]);
exportLate(exports, (): typeof import('../process/env-file') => require('../process/env-file'), ['parseEnv']);
exportLate(exports, (): typeof import('../../web/messaging/signals') => require('../../web/messaging/signals'), [
  'transferableAbortController',
  'transferableAbortSignal',
]);
