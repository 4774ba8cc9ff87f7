/** The arguments that many file operations share, checked and turned into what the binding takes. */
import type { Signal } from '../stream/types';
import { validateAbortSignal, validateInteger } from '../../base/validate';
import { constants } from './constants';

export const errors = (): typeof import('../../base/errors') => require('../../base/errors');
export const fileErrors = (): typeof import('./error') => require('./error');
export const warnings = (): typeof import('../../base/warnings') => require('../../base/warnings');

/** Every option of every operation. Each checks those that it reads. */
export interface Options {
  encoding?: string | null;
  flag?: string | number;
  mode?: string | number;
  signal?: Signal;
  flush?: boolean;
  bigint?: boolean;
  throwIfNoEntry?: boolean;
  withFileTypes?: boolean;
  recursive?: boolean;
  force?: boolean;
  maxRetries?: number;
  retryDelay?: number;
  bufferSize?: number;
  buffer?: unknown;
}

export type GivenOptions = Options | string | null | undefined;

export const NO_OPTIONS: Options = Object.freeze({});

export function toPath(given: unknown, name = 'path'): FilePath {
  if (typeof given === 'string' && !given.includes('\0')) return given;
  let path = given;
  if (typeof path === 'object' && path !== null && !(path instanceof Uint8Array) && 'href' in path) {
    const urls: typeof import('../url/files') = require('../url/files');
    if (urls.isURL(path)) path = urls.fileURLToPath(path);
  }
  if (typeof path !== 'string' && !(path instanceof Uint8Array)) {
    throw errors().invalidArgType(name, ['string', 'Buffer', 'URL'], path);
  }
  if (typeof path === 'string' ? !path.includes('\0') : !path.includes(0)) return path;
  throw errors().invalidArgValue(name, path, 'must be a string, Uint8Array, or URL without null bytes');
}

export function pathText(path: FilePath): string {
  return typeof path === 'string' ? path : binding('text').decode(path);
}

export function toDescriptor(given: unknown): number {
  if (typeof given !== 'number' || (given | 0) !== given || given < 0) validateInteger(given, 'fd', 0, 2 ** 31 - 1);
  return given as number;
}

export function toFile(given: unknown): FilePath | number {
  return typeof given === 'number' && (given | 0) === given ? given : toPath(given);
}

export function toOptions(given: GivenOptions): Options {
  if (given === undefined || given === null || typeof given === 'function') return NO_OPTIONS;
  const options = typeof given === 'string' ? { encoding: given } : given;
  if (typeof options !== 'object') throw errors().invalidArgType('options', ['string', 'Object'], given);
  const { encoding, signal } = options;
  if (encoding && encoding !== 'utf8' && encoding !== 'buffer') {
    const { normalizeEncoding }: typeof import('../../base/text/encodings') = require('../../base/text/encodings');
    if (!normalizeEncoding(encoding)) throw errors().invalidArgValue('encoding', encoding, 'is invalid encoding');
  }
  if (signal !== undefined) validateAbortSignal(signal, 'options.signal');
  return options;
}

/** How to return a name, which is text by default. */
export function nameForm({ encoding }: Options): TextForm {
  return encoding === 'buffer' ? null : encoding || false;
}

export function inForm(name: string, form: TextForm): FilePath {
  if (form === false) return name;
  const bytes = require<typeof import('../buffer')>('../buffer').Buffer.from(name);
  return form === null ? bytes : bytes.toString(form as string);
}

/** How to return a file's contents, which are bytes by default. */
export function contentsForm({ encoding }: Options): TextForm {
  return (encoding !== 'buffer' && encoding) || null;
}

const { O_APPEND, O_CREAT, O_EXCL, O_RDWR, O_SYNC, O_TRUNC, O_WRONLY } = constants;
const ACCESS: Record<string, number> = { r: 0, w: O_WRONLY | O_CREAT | O_TRUNC, a: O_WRONLY | O_CREAT | O_APPEND };

export function toFlags(given: unknown, name = 'flags'): number {
  if (given === 'r' || given === 'w' || given === 'a') return ACCESS[given];
  if (given === undefined || given === null) return 0;
  if (typeof given === 'number') {
    validateInteger(given, name, -(2 ** 31), 2 ** 31 - 1);
    return given;
  }
  if (typeof given !== 'string' || !/^(?:[rwa]|[ra]s|s[ra]|[wa]x|x[wa])\+?$/.test(given)) {
    throw errors().invalidArgValue('flags', given);
  }
  let flags = ACCESS[given.replace(/[sx+]/g, '')];
  if (given.endsWith('+')) flags = (flags & ~O_WRONLY) | O_RDWR;
  return flags | (given.includes('x') ? O_EXCL : 0) | (given.includes('s') ? O_SYNC : 0);
}

export function toMode(given: unknown, fallback?: number): number {
  let mode = given ?? fallback;
  if (typeof mode === 'string') {
    const reason = 'must be a 32-bit unsigned integer or an octal string';
    if (!/^[0-7]+$/.test(mode)) throw errors().invalidArgValue('mode', mode, reason);
    mode = Number.parseInt(mode, 8);
  }
  validateInteger(mode, 'mode', 0, 2 ** 32 - 1);
  return mode;
}

/** The `mode` of `access` and of `copyFile`: three bits. */
export function toBits(given: unknown): number {
  const bits = given ?? 0;
  if (typeof bits !== 'number')
    throw errors().codedError(TypeError, 'ERR_INVALID_ARG_TYPE', 'mode must be int32 or null/undefined');
  if (!(bits > -1 && bits < 8))
    throw errors().codedError(RangeError, 'ERR_OUT_OF_RANGE', `mode is out of range: >= 0 && <= 7. Received ${bits}`);
  return bits;
}

export function toOwner(given: unknown, name: string): number {
  validateInteger(given, name, -1, 2 ** 32 - 1);
  return given;
}

export function toLength(length: unknown = 0): number {
  validateInteger(length, 'len');
  return Math.max(length, 0);
}

/** In seconds. A negative number means now. */
export function toTime(given: unknown, name = 'time'): number {
  if (typeof given === 'string' && !Number.isNaN(Number(given))) return Number(given);
  if (typeof given === 'number' && Number.isFinite(given)) return given < 0 ? Date.now() / 1000 : given;
  if (given instanceof Date) return given.getTime() / 1000;
  throw errors().invalidArgType(name, ['Date', 'Time in seconds'], given);
}

/** UTF-8 stays a string, which the binding writes without a copy in between. */
export function toData(given: unknown, encoding: string | null | undefined, name: string): ArrayBufferView | string {
  if (typeof given === 'string')
    return !encoding || encoding === 'utf8' ? given : binding('text').encode(given, encoding);
  if (ArrayBuffer.isView(given)) return given;
  throw errors().invalidArgType(name, ['string', 'Buffer', 'TypedArray', 'DataView'], given);
}
